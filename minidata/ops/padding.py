"""Batches of tensors that differ in size."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.specs import TensorSpec, as_shape, reshaped, spec_of
from minidata.elements.structure import flatten, flatten_like, pack, paths, rebuild
from minidata.elements.tensors import dtype_name, dtype_of, is_dataset, shape_of, string
from minidata.errors import DataLossError, InvalidArgumentError
from minidata.exercise import exercise
from minidata.ops.batching import chunk, columns, stack_columns
from minidata.tf1.placeholder_search import find_placeholders


@exercise
def pad(tensor: Any, shape: tuple[int, ...], value: Any) -> Any:
    """Return a new array of `shape` with `tensor` in its first corner, and `value` elsewhere.

    Raise `DataLossError` if `tensor` is longer than `shape` on any axis. The two have the same
    number of axes, one or more. The result has the dtype of `tensor`, which you must not change.
    `value` is a number or `bytes`: put it in with `array.fill(value)`.

    >>> pad(np.array([[1, 2]]), (2, 3), -1)
    array([[ 1,  2, -1],
           [-1, -1, -1]])
    """
    if any(size > room for size, room in zip(tensor.shape, shape, strict=True)):
        raise DataLossError(f"a tensor of shape {tensor.shape} does not fit in {shape}")
    padded = np.empty(shape, tensor.dtype)
    padded.fill(value)
    corner = tuple(slice(size) for size in tensor.shape)
    padded[corner] = tensor
    return padded


def padded_batch(
    elements: Iterable[Any], size: int, shapes: Any, values: Any, drop_remainder: bool
) -> Iterator[Any]:
    """Yield batches whose tensors are padded to `shapes`, or else to the longest in the batch."""
    for group in chunk(elements, size, drop_remainder):
        nest, padded = group[0], []
        settings = zip(paths(nest), _shapes(nest, shapes), _values(nest, values), strict=True)
        for column, (path, shape, value) in zip(columns(group), settings, strict=True):
            try:
                padded.append(_pad_column(column, shape, value))
            except (DataLossError, InvalidArgumentError) as error:
                raise type(error)(f"cannot pad {path}: {error}") from None
        yield stack_columns(nest, padded)


def padded_spec(size: int | None, shapes: Any, values: Any, spec: Any) -> Any:
    """Return the spec of the batches, or raise if the settings cannot fit the elements."""
    if find_placeholders([shapes, values]):
        return reshaped(spec, lambda shape: (size, *[None] * len(shape)))
    leaves = []
    settings = zip(flatten(spec), _shapes(spec, shapes), _values(spec, values), strict=True)
    for leaf, shape, value in settings:
        _check_settings(leaf, shape, value)
        sizes = leaf.shape if shape is None else shape
        leaves.append(replace(leaf, shape=None if sizes is None else (size, *sizes)))
    return pack(spec, leaves)


def _pad_column(column: list[Any], shape: Any, value: Any) -> list[Any]:
    if column[0] is None or is_dataset(column[0]):
        raise TypeError(f"padded_batch pads only dense tensors, not {column[0]}")
    _check_settings(replace(spec_of(column[0]), shape=None), shape, value)
    found = [shape_of(tensor) for tensor in column]
    ranks = {len(sizes) for sizes in (found if shape is None else [*found, shape])}
    if len(ranks) > 1:
        raise InvalidArgumentError(f"padding cannot add axes, and the ranks are {sorted(ranks)}")
    if ranks == {0}:
        return column
    longest = [max(sizes) for sizes in zip(*found, strict=True)]
    target = tuple(m if n is None else n for m, n in zip(longest, shape or longest, strict=True))
    dtype = dtype_of(column[0])
    filler = to_tensor((b"" if dtype == string else 0) if value is None else value, dtype)
    return [pad(tensor, target, filler) for tensor in column]


def _check_settings(spec: Any, shape: Any, value: Any) -> None:
    if type(spec) is not TensorSpec:
        raise TypeError(f"padded_batch pads only dense tensors, not {spec}")
    if spec.shape is not None and shape is not None:
        pairs = zip(spec.shape, shape, strict=False)
        if len(spec.shape) != len(shape) or any(m and n is not None and m > n for m, n in pairs):
            raise ValueError(f"elements of shape {spec.shape} cannot be padded to {shape}")
    if value is not None and spec.dtype is not None:
        given = to_tensor(value)
        if shape_of(given):
            raise ValueError(f"a padding value must be a scalar, got {value!r:.80}")
        kind, wanted = dtype_of(given).kind, spec.dtype.kind
        if (kind == "O") != (wanted == "O") or (kind == "f" and wanted != "f"):
            raise TypeError(f"cannot pad {dtype_name(spec.dtype)} tensors with {value!r:.80}")


def _shapes(nest: Any, shapes: Any) -> list[Any]:
    """List the padded shape of each leaf, with `None` wherever the longest decides."""
    if shapes is None:
        return [None] * len(flatten(nest))
    return [
        None if sizes is None else as_shape([None if n == -1 else n for n in np.ravel(sizes)])
        for sizes in flatten_like(nest, shapes)
    ]


def _values(nest: Any, values: Any) -> list[Any]:
    """List the padding value of each leaf. A single value, or `None`, serves a whole branch."""
    if not isinstance(values, tuple | dict):
        return [values] * len(flatten(nest))
    if not isinstance(nest, tuple | dict):
        return [values]
    branches = [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else nest
    pairs = zip(branches, flatten_like(rebuild(nest, [0] * len(nest)), values), strict=True)
    return [value for branch, given in pairs for value in _values(branch, given)]

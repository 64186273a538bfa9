"""Batches: group the elements, and stack them leaf by leaf."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from minidata.elements.sparse import SparseTensor
from minidata.elements.structure import outline, pack, paths
from minidata.elements.tensors import is_sparse, shape_of
from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise


@exercise
def chunk(elements: Iterable[Any], size: int, drop_remainder: bool) -> Iterator[list[Any]]:
    """Yield new lists of `size` consecutive elements, reading only what each list needs.

    Yield a shorter last list too, unless `drop_remainder` is true. No list is empty. `elements` is
    any iterable, perhaps endless; do not change it. `size` is at least 1. You may use `islice`.

    >>> list(chunk(range(5), 2, drop_remainder=False))
    [[0, 1], [2, 3], [4]]
    """
    source = iter(elements)
    while group := list(islice(source, size)):
        if len(group) == size or not drop_remainder:
            yield group


@exercise
def stack(tensors: list[Any]) -> Any:
    """Join one or more tensors of one dtype into a new array, along a new first axis.

    If two shapes differ, raise `InvalidArgumentError` with both in the message. `shape_of(tensor)`
    gives a shape, even for `bytes`. The array has the tensors' dtype, which for `bytes` is
    `object`.

    >>> stack([np.array([1, 2]), np.array([3, 4])]).shape
    (2, 2)
    >>> stack([b"a", b"bc"])
    array([b'a', b'bc'], dtype=object)
    """
    shape = shape_of(tensors[0])
    for tensor in tensors:
        if shape_of(tensor) != shape:
            raise InvalidArgumentError(f"the shapes {shape} and {shape_of(tensor)} differ")
    if isinstance(tensors[0], bytes):
        return np.array(tensors, dtype=object)
    return np.array(tensors)


def columns(group: list[Any]) -> list[list[Any]]:
    """Turn a list of nests into one list for each leaf.

    >>> columns([(1, "a"), (2, "b")])
    [[1, 2], ['a', 'b']]
    """
    first = group[0]
    for element in group:
        if not _alike(first, element):
            raise InvalidArgumentError(
                f"cannot batch elements of two structures, {outline(first)} and {outline(element)}"
            )
    if not isinstance(first, tuple | dict):
        return [group]
    keys = sorted(first) if isinstance(first, dict) else range(len(first))
    return [column for key in keys for column in columns([element[key] for element in group])]


def _alike(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return isinstance(b, dict) and a.keys() == b.keys()
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b)
    return not isinstance(b, tuple | dict)


def stack_columns(nest: Any, leaves: list[list[Any]]) -> Any:
    """Make one batch, shaped like `nest`, from the list of tensors for each leaf."""
    stacked = []
    for place, column in enumerate(leaves):
        try:
            stacked.append(_stack_leaves(column))
        except InvalidArgumentError as error:
            advice = " To even out shapes, use padded_batch." if "shape" in str(error) else ""
            raise InvalidArgumentError(
                f"cannot batch {paths(nest)[place]}: {error}.{advice}"
            ) from None
    return pack(nest, stacked)


def _stack_leaves(column: list[Any]) -> Any:
    kinds = set(map(type, column))
    if all(issubclass(kind, np.ndarray | np.generic | bytes) for kind in kinds):
        batch = stack(column)
        if batch.dtype.kind == "S" or (
            batch.dtype.kind == "O" and set(map(type, batch.flat)) - {bytes}
        ):
            raise InvalidArgumentError("some elements are strings and some are numbers")
        return batch
    if all(map(is_sparse, column)):
        return SparseTensor.stack(column)
    if kinds == {type(None)}:
        return None
    names = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise InvalidArgumentError(
        f"only tensors stack, not {names}. For windows, use flat_map(lambda w: w.batch(size))"
    )


def batch(elements: Iterable[Any], size: int, drop_remainder: bool) -> Iterator[Any]:
    """Yield nests in which each tensor holds `size` elements along a new first axis."""
    for group in chunk(elements, size, drop_remainder):
        yield stack_columns(group[0], columns(group))

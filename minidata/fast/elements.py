"""Slicing, mapping and batching with less work for each element.

The plain code flattens and packs every nest. Here the common nests are taken apart and put
together by `zip`, and a leaf is judged by its exact type.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

from minidata.elements.conversion import holds_only_bytes, to_element
from minidata.elements.structure import flatten
from minidata.errors import InvalidArgumentError
from minidata.fast import replaces, rows
from minidata.ops.batching import chunk, columns, stack_columns
from minidata.runtime import steps
from minidata.runtime.fast_path import UnusualError
from minidata.runtime.iteration import Runner

_SCALARS = frozenset({bytes, *(np.dtype(code).type for code in "?bBhHiIlLqQefdFD")})
_NUMBER_KINDS = "biufc"


@replaces(steps.sliced, "slices", "count_slices", "pack")
def slices(tensors: Any) -> Iterator[Any]:
    """Return the rows of a nest of equally long arrays.

    >>> list(slices({"x": np.eye(2, dtype=int)}))
    [{'x': array([1, 0])}, {'x': array([0, 1])}]
    """
    lengths = {leaf.shape[:1] if type(leaf) is np.ndarray else () for leaf in flatten(tensors)}
    if len(lengths) != 1 or () in lengths:
        raise UnusualError
    return _slices(tensors)


def _slices(tensors: Any) -> Iterator[Any]:
    if type(tensors) is np.ndarray:
        return iter(tensors) if tensors.ndim == 1 else map(np.ndarray.copy, tensors)
    if not tensors:
        raise UnusualError
    if isinstance(tensors, dict):
        return (dict(zip(tensors, row, strict=True)) for row in _slices(tuple(tensors.values())))
    tuples = zip(*map(_slices, tensors), strict=True)
    return starmap(type(tensors), tuples) if hasattr(tensors, "_fields") else tuples


@replaces(steps.mapped, "map_elements", "map_structure", "pack")
def mapped(
    source: Runner, map_func: Callable[..., Any], num_parallel_calls: int | None
) -> Iterator[Any]:
    if num_parallel_calls is not None:
        raise UnusualError
    return _results(iter(source), map_func)


def _results(elements: Iterable[Any], function: Callable[..., Any]) -> Iterator[Any]:
    """Yield what the user's own function returns for each element, as tensors."""
    for element in elements:
        result = function(*element) if type(element) is tuple else function(element)
        result = tuple(result) if isinstance(result, list) else result
        try:
            converted = _converted(result)
        except (TypeError, ValueError):
            converted = None  # Of several faults, the plain code chooses which to report.
        yield to_element(result) if converted is None else converted


def _converted(value: Any) -> Any:
    kind = type(value)
    if kind is tuple:
        return tuple([part if type(part) in _SCALARS else _converted(part) for part in value])
    if kind is np.ndarray and value.ndim and _is_tensor(value):
        return value
    if kind is dict:
        converted = value.copy()
        for key in sorted(value):
            if type(value[key]) not in _SCALARS:
                converted[key] = _converted(value[key])
        return converted
    return value if kind in _SCALARS else to_element(value)


def _is_tensor(array: Any) -> bool:
    kind = array.dtype.kind
    return holds_only_bytes(array) if kind == "O" else kind in _NUMBER_KINDS


@replaces(steps.batched, "chunk", "stack", "pack")
def batched(source: Runner, batch_size: int, drop_remainder: bool) -> Iterator[Any]:
    with suppress(UnusualError):
        return rows.gathered(source, batch_size, drop_remainder)
    return _batches(iter(source), batch_size, drop_remainder)


def _batches(elements: Iterable[Any], size: int, drop_remainder: bool) -> Iterator[Any]:
    """Yield batches of any elements."""
    for group in chunk(elements, size, drop_remainder):
        try:
            stacked = _stacked(group)
        except (InvalidArgumentError, KeyError, ValueError):
            stacked = None  # The plain code's error names the leaf's place in the whole element.
        yield stack_columns(group[0], columns(group)) if stacked is None else stacked


def _stacked(group: list[Any]) -> Any:
    first, kinds = group[0], set(map(type, group))
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind in _SCALARS:
        return np.fromiter(group, object if kind is bytes else kind, len(group))
    if kind is np.ndarray and (array := np.array(group)).dtype.kind in _NUMBER_KINDS:
        return array
    if kind is tuple:
        return tuple(_stacked(list(column)) for column in zip(*group, strict=True))
    if kind is dict and len(set(map(len, group))) == 1:
        return {key: _stacked(list(map(itemgetter(key), group))) for key in first}
    return stack_columns(first, columns(group))

"""Slicing, mapping and batching with less work for each element.

The plain code flattens and packs every nest. Here the common nests are taken apart and put
together by `zip`, and a leaf is judged by its exact type.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

from minidata.conversion import to_element
from minidata.crews import check_stopped
from minidata.errors import InvalidArgumentError
from minidata.fast import replaces
from minidata.ops.batching import chunk, columns, stack_columns
from minidata.twins import UnusualError

_SCALARS = frozenset({bytes, *(np.dtype(code).type for code in "?bBhHiIlLqQefdFD")})
_NUMBER_KINDS = "biufc"


@replaces("slices", "count_slices", "pack")
def slices(tensors: Any) -> Iterator[Any]:
    """Return the rows of a nest of equally long arrays.

    >>> list(slices({"x": np.eye(2, dtype=int)}))
    [{'x': array([1, 0])}, {'x': array([0, 1])}]
    """
    if type(tensors) is np.ndarray:
        return iter(tensors) if tensors.ndim == 1 else map(np.ndarray.copy, tensors)
    if not isinstance(tensors, tuple | dict) or not tensors:
        raise UnusualError
    if isinstance(tensors, dict):
        return (dict(zip(tensors, row, strict=True)) for row in slices(tuple(tensors.values())))
    rows = zip(*map(slices, tensors), strict=True)
    return starmap(type(tensors), rows) if hasattr(tensors, "_fields") else rows


@replaces("map_elements", "map_structure", "pack")
def map_elements(elements: Iterable[Any], function: Callable[..., Any]) -> Iterator[Any]:
    """Yield what the user's own function returns for each element, as tensors."""
    for element in elements:
        check_stopped()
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
    if kind is np.ndarray and value.ndim and value.dtype.kind in _NUMBER_KINDS:
        return value
    if kind is dict:
        converted = value.copy()
        for key in sorted(value):
            if type(value[key]) not in _SCALARS:
                converted[key] = _converted(value[key])
        return converted
    return value if kind in _SCALARS else to_element(value)


@replaces("chunk", "stack", "pack")
def batch(elements: Iterable[Any], size: int, drop_remainder: bool) -> Iterator[Any]:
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

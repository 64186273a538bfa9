"""Transformations that remember something of the elements before."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata.elements.conversion import to_element
from minidata.elements.structure import flatten
from minidata.elements.tensors import copy_element
from minidata.errors import FailedPreconditionError
from minidata.pipeline.cardinality import INFINITE
from minidata.wording import counted


def scan(elements: Iterable[Any], state: Any, function: Callable[..., Any]) -> Iterator[Any]:
    """Yield each output of `state, output = function(state, element)`.

    >>> [int(total) for total in scan([1, 2, 3], 0, lambda total, x: (total + x, total + x))]
    [1, 3, 6]
    """
    state = copy_element(state)
    for element in elements:
        result = function(state, element)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(f"scan_func must return (new state, output), got {result!r:.80}")
        state, output = to_element(tuple(tuple(x) if isinstance(x, list) else x for x in result))
        yield copy_element(output)  # It may be the state itself.


def unique(elements: Iterable[Any]) -> Iterator[Any]:
    """Yield each element the first time that it comes.

    >>> list(unique([b"a", b"b", b"a"]))
    [b'a', b'b']
    """
    seen = set()
    for element in elements:
        key = tuple(map(_hashable, flatten(element)))
        if key not in seen:
            seen.add(key)
            yield element


def _hashable(leaf: Any) -> Any:
    return (leaf.shape, *leaf.ravel().tolist()) if isinstance(leaf, np.ndarray) else leaf


def groups(
    elements: Iterable[Any], key_of: Callable[[Any], int], size_of: Callable[[int], int]
) -> Iterator[tuple[int, list[Any]]]:
    """Yield a key with its elements whenever it has enough of them, and at the end the rest.

    >>> list(groups(range(5), lambda x: x % 2, lambda key: 2))
    [(0, [0, 2]), (1, [1, 3]), (0, [4])]
    """
    waiting: dict[int, list[Any]] = {}
    sizes: dict[int, int] = {}
    for element in elements:
        if (key := key_of(element)) not in sizes:
            sizes[key] = size_of(key)
        waiting.setdefault(key, []).append(element)
        if len(waiting[key]) == sizes[key]:
            yield key, waiting.pop(key)
    yield from sorted(waiting.items())


def exactly(elements: Iterable[Any], count: int) -> Iterator[Any]:
    """Yield the elements, and raise as soon as it is known that they are not `count`."""
    due = "no end" if count == INFINITE else counted(count, "element")
    found = 0
    for found, element in enumerate(elements, start=1):
        if found > count != INFINITE:
            raise FailedPreconditionError(f"the dataset should have {due}, but has more")
        yield element
    if found != count:
        raise FailedPreconditionError(f"the dataset should have {due}, but has {found:,}")

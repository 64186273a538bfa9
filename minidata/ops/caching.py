"""Remembering a pass, so that later ones need not compute it again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from minidata.elements.tensors import copy_element
from minidata.exercise import exercise


@dataclass
class Memory:
    """What all passes over one cached dataset share."""

    length: int | None = None  # How many elements a whole pass has, if that is known.
    elements: list[Any] | None = None  # A whole pass, once there has been one.
    origin: Any = None  # The random numbers that the stored pass was made with, for a saved state.


@exercise
def cache(elements: Iterable[Any], memory: Any) -> Iterator[Any]:
    """Yield the elements, and store a whole pass in `memory.elements` for later passes to replay.

    A pass is whole when `elements` ends, or when you have read `memory.length` elements (`None` if
    unknown): then store it before you yield the last. Store nothing from part of a pass, and do not
    read ahead. The caller may change an element, so store `copy_element(element)`.

    If `memory.elements` is not `None`, yield copies from it, and do not touch `elements`.

    >>> memory = Memory()
    >>> list(cache([1, 2], memory)), list(cache([], memory))
    ([1, 2], [1, 2])
    """
    if memory.elements is not None:
        yield from map(copy_element, memory.elements)
        return
    seen = []
    for element in elements:
        seen.append(copy_element(element))
        if len(seen) == memory.length:
            memory.elements = seen
        yield element
    memory.elements = seen  # The input has ended.

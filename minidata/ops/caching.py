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
    """Yield one pass: from the list `memory.elements`, or from `elements` while that is `None`.

    A pass from memory does not touch `elements`. Any other pass reads nothing beyond the element it
    yields, and sets `memory.elements` to a list of them all as soon as it is known to be whole:
    when `elements` ends, or when you have read `memory.length` elements, before you yield the last.
    That length is `None` if unknown. A pass that is left earlier, or fails, stores nothing.

    Whoever gets an element may change it, and that must not change what is stored:
    `copy_element(element)` makes a separate copy of a nest of tensors.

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

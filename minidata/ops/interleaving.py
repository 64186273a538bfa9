"""Reading several datasets in turn."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.exercise import exercise
from minidata.ops.mapping import call_with


@exercise
def interleave(
    elements: Iterable[Any], function: Callable[..., Any], cycle_length: int, block_length: int
) -> Iterator[Any]:
    """Yield from `cycle_length` slots in turn, up to `block_length` values a turn.

    The slots start empty. On its turn, an empty slot takes the next element, holds an iterator
    over `call_with(function, element)`, and yields from it at once. A slot that gives less than a
    whole block, or nothing, becomes empty, and its turn is over. Stop when no element is left and
    all slots are empty. Any input may be empty or endless: read nothing until it is needed.

    >>> "".join(interleave(["a", "BBBB", "cc"], iter, cycle_length=2, block_length=1))
    'aBBcBcB'
    """
    sources = (iter(call_with(function, element)) for element in elements)
    slots: deque[Any] = deque([None] * cycle_length)
    while slots:
        slot = slots.popleft()
        if slot is None:
            slot = next(sources, None)
        if slot is None:
            continue
        yielded = 0
        for value in islice(slot, block_length):
            yield value
            yielded += 1
        slots.append(slot if yielded == block_length else None)

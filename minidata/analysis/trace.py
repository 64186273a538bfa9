"""Watch a shuffle from outside. Whatever it has read and not yielded, it holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from minidata.analysis.law import checked_sizes
from minidata.analysis.orders import Order, least_buffer
from minidata.analysis.runs import Shuffle, checked_outputs, first_rng


@dataclass(frozen=True)
class ShuffleStep:
    """The moment at which a shuffle yields, or ends."""

    read: int  # How many inputs it has read.
    slots: tuple[int | None, ...]  # What it holds, `pick` included. Past the buffer's size: extra.
    pick: int | None  # What it yields; None when it ends.
    before: tuple[int, ...]  # What it yielded earlier.
    fault: str  # What no right shuffle would do here, if anything.
    is_cut_short: bool = False  # Whether an error ended the shuffle here.


def trace_shuffle(
    n: int,
    buffer_size: int,
    seed: int = 0,
    shuffle: Shuffle | None = None,
    on_error: Callable[[Exception], str] | None = None,
) -> list[ShuffleStep]:
    """Return a step for each element that the shuffle yields, and one for its end.

    With `on_error`, an error after the first read ends the steps, and is put into words as the
    last one's fault.

    >>> [(step.slots, step.pick) for step in trace_shuffle(3, 1)]
    [((0,), 0), ((1,), 1), ((2,), 2), ((None,), None)]
    """
    checked_sizes(n, buffer_size)
    read = 0

    def source() -> Iterator[int]:
        nonlocal read
        for element in range(n):
            read += 1
            yield element

    picks: list[tuple[int, int | None]] = []
    ending = ""
    try:
        for pick in checked_outputs(source(), n, buffer_size, first_rng(seed), shuffle):
            picks.append((read, pick))
    except Exception as error:
        if on_error is None or not read:
            raise
        ending = on_error(error)
    *steps, last = _steps([*picks, (read, None)], n, buffer_size)
    return [*steps, replace(last, fault=ending or last.fault, is_cut_short=bool(ending))]


def trace_order(order: Order, buffer_size: int | None = None) -> list[ShuffleStep]:
    """Return the steps by which a buffer would give this order, reading as little as it could.

    >>> [step.slots for step in trace_order(np.array([1, 0, 2]))]
    [(0, 1), (0, 2), (None, 2), (None, None)]
    """
    size = least_buffer(order) if buffer_size is None else buffer_size
    n, _ = checked_sizes(int(np.max(order, initial=-1)) + 1, size)
    due = np.minimum(np.arange(len(order)) + size, n)
    reads = np.maximum(due, np.maximum.accumulate(order) + 1)
    picks = [(int(read), int(pick)) for read, pick in zip(reads, order, strict=True)]
    return _steps([*picks, (n, None)], n, size)


def _steps(events: list[tuple[int, int | None]], n: int, size: int) -> list[ShuffleStep]:
    """Give each element the first free slot when it is read, and free the slot when it leaves."""
    slots: list[int | None] = [None] * min(size, n)
    steps: list[ShuffleStep] = []
    before: tuple[int, ...] = ()
    for read, pick in events:
        arrivals = [*slots[size:], *range(steps[-1].read if steps else 0, read)]
        waiting = (element for element in arrivals if element is not None)
        slots = [next(waiting, None) if held is None else held for held in slots[:size]]
        slots.extend(waiting)
        fault = _fault(read, slots, pick, before, n, size)
        steps.append(ShuffleStep(read, tuple(slots), pick, before, fault))
        if pick is not None:
            slots = [None if held == pick else held for held in slots]
            before = (*before, pick)
    return steps


def _fault(
    read: int, slots: list[int | None], pick: int | None, before: tuple[int, ...], n: int, size: int
) -> str:
    held = len(slots) - slots.count(None)
    if pick is None:
        lost = n - len(set(before))
        return f"{lost} of {n} never came out" if lost else ""
    if pick in before:
        return f"{pick} has come out before"
    if pick not in slots:
        return f"{pick} has not been read"
    if held > size + 1:  # A shuffle may read the next input just before it yields.
        return f"it holds {held}, not {size}"
    if pick not in slots[:size]:
        return f"{pick} is too early for a buffer of {size}"
    return ""

"""Run a shuffle and watch it from outside. Whatever it has read and not yielded, it holds."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from minidata.analysis.law import checked_sizes
from minidata.analysis.orders import Order, least_buffer
from minidata.ops import shuffling
from minidata.seeds import Epochs

Shuffle = Callable[[Iterable[Any], int, Any], Iterable[Any]]  # As the exercise `shuffle` is.


@dataclass(frozen=True)
class Step:
    """The moment at which a shuffle yields, or ends."""

    read: int  # How many inputs it has read.
    slots: tuple[int | None, ...]  # What it holds, `pick` included. Past the buffer's size: extra.
    pick: int | None  # What it yields; None when it ends.
    before: tuple[int, ...]  # What it yielded earlier.
    fault: str  # What no right shuffle would do here, if anything.


def run_shuffle(n: int, buffer_size: int, seed: int = 0, shuffle: Shuffle | None = None) -> Order:
    """Return the order in which `shuffle`, by default the plugged-in one, yields `range(n)`.

    It is the order of a first pass over `Dataset.range(n).shuffle(buffer_size, seed)`.

    >>> run_shuffle(10, 3, seed=42)
    array([0, 3, 4, 2, 1, 5, 8, 6, 7, 9])
    """
    return next(shuffle_runs(n, buffer_size, seed, shuffle))


def shuffle_runs(n: int, buffer_size: int, seed: int, shuffle: Shuffle | None) -> Iterator[Order]:
    """Yield the orders of one run after another, all from one stream of random numbers."""
    checked_sizes(n, buffer_size)
    rng = _rng(seed)
    while True:
        yield np.fromiter(_outputs(range(n), n, buffer_size, rng, shuffle), np.int64)


def trace_shuffle(
    n: int, buffer_size: int, seed: int = 0, shuffle: Shuffle | None = None
) -> list[Step]:
    """Return a step for each element that the shuffle yields, and one for its end.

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

    picks = [(read, pick) for pick in _outputs(source(), n, buffer_size, _rng(seed), shuffle)]
    return _steps([*picks, (read, None)], n, buffer_size)


def trace_order(order: Order, buffer_size: int | None = None) -> list[Step]:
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


def _outputs(
    source: Iterable[int], n: int, buffer_size: int, rng: Any, shuffle: Shuffle | None
) -> Iterator[int]:
    """Yield what the shuffle yields, as long as that makes sense."""
    outputs = (shuffle or shuffling.shuffle)(source, buffer_size, rng)
    if not isinstance(outputs, Iterable):
        raise TypeError(f"The shuffle returned {reprlib.repr(outputs)}. Does it `yield`?")
    for count, output in enumerate(outputs):
        if not (isinstance(output, (int, np.integer)) and 0 <= output < n):
            raise ValueError(f"The shuffle yielded {reprlib.repr(output)}, which is not an input.")
        if count > 2 * n:
            raise ValueError(f"The shuffle yielded over twice its {n:,} inputs. Does it ever end?")
        yield int(output)


def _rng(seed: int) -> Any:
    return Epochs(seed, reshuffle=True).next_rng()


def _steps(events: list[tuple[int, int | None]], n: int, size: int) -> list[Step]:
    """Give each element the first free slot when it is read, and free the slot when it leaves."""
    slots: list[int | None] = [None] * min(size, n)
    steps: list[Step] = []
    before: tuple[int, ...] = ()
    for read, pick in events:
        arrivals = [*slots[size:], *range(steps[-1].read if steps else 0, read)]
        waiting = (element for element in arrivals if element is not None)
        slots = [next(waiting, None) if held is None else held for held in slots[:size]]
        slots.extend(waiting)
        fault = _fault(read, slots, pick, before, n, size)
        steps.append(Step(read, tuple(slots), pick, before, fault))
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

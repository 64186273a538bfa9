"""The points in a pass from which a stage can start again."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from minidata.pipeline.stage import Stage

MAX_MARKS = 1024  # Of one stage. Past that, the older ones are thinned out.
FILTER_STRIDE = 64  # A mark costs as much as a few calls of a quick predicate.

# A point at which a stage held nothing, so that it can start there: how many elements it had given,
# how many it had used (for `repeat`, how many epochs), and the journal's counts.
Mark = tuple[int, int, dict[object, int]]
Start = Callable[[], Iterator[Any]]


def stride_of(stage: Stage) -> int | None:
    """Return how many inputs lie between a stage's marks: 0 for an epoch, `None` if it has none."""
    if "filenames" in stage.arguments:
        return 1 if stage.inputs and not stage.has_threads else None
    return {"repeat": 0, "flat_map": 1, "unbatch": 1, "filter": FILTER_STRIDE}.get(stage.name)


class Tally:
    """Counts the elements that pass, at the speed of compiled code."""

    def __init__(self, given: int = 0) -> None:
        self._left = itertools.repeat(True, sys.maxsize - given)

    def counted(self, elements: Iterator[Any]) -> Iterator[Any]:
        return itertools.compress(elements, self._left)

    @property
    def given(self) -> int:
        return sys.maxsize - self._left.__length_hint__()


class Marks:
    """The marks of one stage. Old ones are kept, since a thread may be far ahead of the user."""

    def __init__(self, counts: dict[object, int], given: int = 0, used: int = 0) -> None:
        self.kept: list[Mark] = [(given, used, {})]
        self._counts, self._used = counts, used
        self.tally = Tally(given)

    def read(self, stride: int, start: Start) -> Iterator[Any]:
        """Start a pass over the stage's input, and mark it."""
        if stride:
            return itertools.chain.from_iterable(self._stretches(start(), stride))
        self._mark(1)
        return start()

    def _stretches(self, elements: Iterator[Any], stride: int) -> Iterator[Iterable[Any]]:
        for first in elements:
            self._mark(stride)
            yield (first,)
            if stride > 1:
                yield itertools.islice(elements, stride - 1)

    def _mark(self, stride: int) -> None:
        if self._used > self.kept[-1][1]:
            self.kept.append((self.tally.given, self._used, self._counts.copy()))
        if len(self.kept) > MAX_MARKS:
            del self.kept[1 : MAX_MARKS // 2 : 2]
        self._used += stride

"""Inputs that watch how an answer uses them."""

import weakref
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import numpy as np

from minidata.school.checks.expectations import Endless, fail
from minidata.school.checks.showing import show

MAX_PULLS = 100_000


class CountingSource:
    """A re-iterable that counts its passes and pulls. With no values it is 0, 1, 2, ... for ever.

    It has no length and no indexing, as a file being read has none. Any `later` values are those
    of the later passes, in turn, and the last of them are those of all passes after that. A
    pass ends by raising the error `then`, if there is one.
    """

    def __init__(
        self,
        values: Iterable[Any] | None = None,
        *later: Iterable[Any],
        then: Exception | None = None,
    ) -> None:
        self.error = then
        self._values = [] if values is None else [list(each) for each in (values, *later)]
        self.passes = 0
        self.pulled = 0

    def __iter__(self) -> Iterator[Any]:
        self.passes += 1
        if self.passes > MAX_PULLS:
            raise Endless("Your code starts the input again and again. When should it stop?")
        values = map(self._count, self._values[: self.passes][-1] if self._values else count())
        return values if self.error is None else _then_raise(values, self.error)

    def _count(self, value: Any) -> Any:
        self.pulled += 1
        if self.pulled > MAX_PULLS:
            fail(
                f"Your code read {MAX_PULLS:,} elements and was still reading. The input "
                "may be endless, so it cannot be counted or turned into a list first."
            )
        return value

    def __repr__(self) -> str:
        then = "" if self.error is None else f", then={self.error!r}"
        return f"tutor.stream({', '.join(map(show, self._values))}{then})"


def _then_raise(values: Iterator[Any], error: Exception) -> Iterator[Any]:
    yield from values
    raise error


class Token:
    """An element that has only an identity."""

    def __repr__(self) -> str:
        return "object()"


class TrackedSource:
    """A stream of fresh objects that knows the most that were ever in memory at once."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._alive: weakref.WeakSet[Token] = weakref.WeakSet()
        self.most_alive = 0

    def __iter__(self) -> Iterator[Token]:
        for _ in range(self._length):
            self._alive.add(token := Token())
            self.most_alive = max(self.most_alive, len(self._alive))
            yield token

    def __repr__(self) -> str:
        return f"(object() for _ in range({self._length}))"


# Python's own errors name an input's class, so these go by the names that a report uses.
CountingSource.__name__ = TrackedSource.__name__ = "stream"
Token.__name__ = "object"


def awkward_elements() -> list[Any]:
    """Return elements that break code which tests their truth, compares them or hashes them."""
    return [0, None, "", np.array([1, 2]), False, [], None, {"a": 1}, 0, np.array([1, 2])]

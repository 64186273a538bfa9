"""Going through a dataset again and again."""

from collections.abc import Iterable, Iterator
from typing import Any

from minidata.exercise import exercise


@exercise
def repeat(dataset: Iterable[Any], count: int | None) -> Iterator[Any]:
    """Yield the elements of `count` passes over `dataset`, one pass after another.

    If `count` is `None`, go on until a pass is empty. If it is a number, 0 or more, make that many
    passes, empty or not.

    Each pass may hold other values, so start it with its own `for` loop, and start no extra pass.
    Do not read ahead.

    >>> list(repeat("ab", 2)), list(repeat("", None))
    (['a', 'b', 'a', 'b'], [])
    """
    passes = 0
    while count is None or passes < count:
        empty = True
        for element in dataset:
            empty = False
            yield element
        if empty and count is None:
            return
        passes += 1

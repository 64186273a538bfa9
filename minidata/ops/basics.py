"""The first generators: counting, cutting and joining."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.exercise import exercise


def take(elements: Iterable[Any], count: int) -> Iterator[Any]:
    """Yield the first `count` elements, or all if there are fewer, and read no more than that.

    >>> list(take("abcde", 2))
    ['a', 'b']
    """
    if count == 0:
        return
    for taken, element in enumerate(elements, start=1):
        yield element
        if taken == count:
            return


@exercise
def count_up(start: int, stop: int, step: int) -> Iterator[int]:
    """Yield `start`, `start + step`, `start + 2 * step`, ... for as long as they are below `stop`.

    All three are ints, and `step` is at least 1. If `start` is not below `stop`, yield nothing.
    Make each number only when it is asked for: `stop` may be huge.

    >>> list(count_up(2, 11, 3))
    [2, 5, 8]
    """
    number = start
    while number < stop:
        yield number
        number += step


@exercise
def skip(elements: Iterable[Any], count: int) -> Iterator[Any]:
    """Leave out the first `count` elements, and yield the rest.

    `count` is 0 or more, and may be more than there are elements. The input may be endless: read
    only as far as you must, keep no list, and do not change it. You may use `islice`.

    >>> list(skip("abcde", 2))
    ['c', 'd', 'e']
    """
    yield from islice(elements, count, None)


@exercise
def concatenate(first: Iterable[Any], second: Iterable[Any]) -> Iterator[Any]:
    """Yield the elements of `first`, and then those of `second`.

    Either input may be endless: read only as far as you must, keep no list, and change neither.

    >>> list(concatenate("ab", [1, 2]))
    ['a', 'b', 1, 2]
    """
    yield from first
    yield from second

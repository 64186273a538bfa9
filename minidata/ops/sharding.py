"""Dealing one dataset out into several."""

from collections.abc import Iterable, Iterator
from typing import Any

from minidata.exercise import exercise


@exercise
def shard(elements: Iterable[Any], num_shards: int, index: int) -> Iterator[Any]:
    """Yield the elements at positions `index`, `index + num_shards`, ..., counted from 0.

    `elements` is any iterable, perhaps endless, of any values, and `0 <= index < num_shards`. Read
    nothing until an element is asked for, and nothing beyond the one you yield.

    >>> list(shard("abcdefg", 3, 1))
    ['b', 'e']
    """
    for position, element in enumerate(elements):
        if position % num_shards == index:
            yield element

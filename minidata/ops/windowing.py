"""Windows that slide over a dataset."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any


def windows(
    elements: Iterable[Any], size: int, shift: int, stride: int, drop_remainder: bool
) -> Iterator[list[Any]]:
    """Yield lists of `size` elements that lie `stride` apart; one starts every `shift` elements.

    >>> list(windows(range(4), 3, 1, 1, drop_remainder=False))
    [[0, 1, 2], [1, 2, 3], [2, 3], [3]]
    """
    source = iter(elements)
    span = (size - 1) * stride + 1
    held = list(islice(source, span))
    while len(held) == span or (held and not drop_remainder):
        yield held[::stride]
        gap = max(0, shift - span)
        held = held[shift:]
        held += islice(source, gap, gap + span - len(held))

"""Two measures of how well data is shuffled. They work on the output of any library."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from minidata.exercise import exercise


@exercise
def shuffle_score(order: Sequence[int]) -> float:
    """Return 1 minus the correlation between input position and output position.

    `order` is a list or an array that holds each of 0, 1, ..., n - 1 once: `order[j]` is the
    input position of the element that came out j-th. It must not be changed. The score is 0
    for no shuffle, about 1 for a full one, and 2 for a reversal. With fewer than two elements
    nothing can move, and it is 0.

    `np.corrcoef(a, b)[0, 1]` is the correlation between two sequences of numbers.

    >>> round(shuffle_score([0, 1, 2, 3]), 6)
    0.0
    >>> round(shuffle_score([1, 0, 3, 2]), 6)
    0.4
    """
    if len(order) < 2:
        return 0.0
    return float(1 - np.corrcoef(order, np.arange(len(order)))[0, 1])


@exercise
def label_mix(batches: Iterable[Any]) -> list[int]:
    """Return a list that gives, for each batch in turn, how many different labels it holds.

    `batches` is any iterable that ends. Each batch is a list or a one-dimensional array of
    labels, which are integers or strings, and must not be changed. Batches may differ in
    length, and an empty one holds 0 labels.

    >>> label_mix([[0, 0, 0], [0, 1, 0], [7, 2]])
    [1, 2, 2]
    """
    return [len(set(batch)) for batch in batches]

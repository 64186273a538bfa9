"""Two measures of how well data is shuffled. They work on the output of any library."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from minidata.exercise import exercise


@exercise
def shuffle_score(order: Sequence[int]) -> float:
    """Return 1 minus the correlation between input position and output position.

    `order[j]` is the input position of output j. It is a list or an array; do not change it.
    `np.corrcoef(a, b)[0, 1]` is the correlation of two sequences. With fewer than two elements, the
    score is 0.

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

    `batches` is any iterable that ends. A batch is a list or an array of integers or strings, and
    may be empty. Do not change it.

    >>> label_mix([[0, 0, 0], [0, 1, 0], [7, 2]])
    [1, 2, 2]
    """
    return [len(set(batch)) for batch in batches]

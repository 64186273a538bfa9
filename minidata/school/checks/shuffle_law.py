"""The law of a buffer shuffle, tested from its outputs alone, however its random numbers are drawn.

An accusation rests on `chance.surprise`, with trials that are independent if different seeds are.
"""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from minidata.school.checks.chance import surprise

Order = tuple[int, ...]
CONFIRMING_RUNS = 20_000


def possible_orders(n: int, buffer_size: int, start: Order = ()) -> Iterator[Order]:
    """Yield each order in which `range(n)` can leave the buffer. All are equally likely.

    >>> list(possible_orders(3, 2))
    [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0)]
    """
    if len(start) == n:
        yield start
    for element in range(min(n, len(start) + buffer_size)):
        if element not in start:
            yield from possible_orders(n, buffer_size, (*start, element))


def uneven_counts(
    run: Callable[[], Order], orders: Sequence[Order], runs: int
) -> Counter[Order] | None:
    """Return how often each order came, if they cannot be equally likely or another one came.

    Pearson's statistic on a few `runs` clears most right shuffles. It accuses none: a suspect is
    run many more times, and only those runs count.
    """
    counts = Counter(run() for _ in range(runs))
    if counts.keys() - set(orders):
        return counts
    mean, freedom = runs / len(orders), len(orders) - 1
    pearson = sum((counts[order] - mean) ** 2 / mean for order in orders)
    if pearson < freedom + 2.2 * math.sqrt(2 * freedom):
        return None
    counts = Counter(run() for _ in range(CONFIRMING_RUNS))
    return counts if surprise(counts, dict.fromkeys(orders, 1 / len(orders))) else None


def picks_by_age(order: Sequence[int], buffer_size: int, parts: int) -> Counter[int]:
    """Count the picks from each of the equal `parts` of a full buffer. Part 0 is the oldest.

    `order` is the start of a shuffle of 0, 1, 2, ..., and holds nothing that was not yet read.

    >>> picks_by_age([3, 0, 1], 4, parts=4)
    Counter({0: 2, 3: 1})
    """
    buffer, counts = list(range(buffer_size)), Counter[int]()
    for step, element in enumerate(order):
        rank = bisect.bisect_left(buffer, element)
        counts[parts * rank // buffer_size] += 1
        del buffer[rank]
        buffer.append(buffer_size + step)
    return counts

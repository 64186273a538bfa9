"""What a buffer shuffle does, exactly: where elements land, and how shuffled the result is.

Throughout, `n` elements pass through a buffer of `buffer_size`, and positions count from 0.
"""

import math
import operator
from bisect import bisect_left
from decimal import MAX_EMAX, Context, Decimal, localcontext

import numpy as np
from numpy.typing import NDArray

from minidata.exercise import exercise

MAX_EXACT_SPREAD = 10_000


@exercise
def position_law(n: int, buffer_size: int, i: int) -> list[float]:
    """Return a list of `n` probabilities: that input `i` is output 0, output 1, and so on.

    `n` elements pass through `shuffle`. Positions count from 0, and 0 <= i < n. `buffer_size`
    is at least 1, and may be more than `n`. Compute the probabilities: do not sample them.

    >>> position_law(4, 2, 0)
    [0.5, 0.25, 0.125, 0.125]
    >>> position_law(4, 2, 3)
    [0.0, 0.0, 0.5, 0.5]
    """
    chances = []
    waiting = 1.0  # The chance that input i has not come out yet.
    for j in range(n):
        in_buffer = min(buffer_size, n - j)
        chance = waiting / in_buffer if i < j + buffer_size else 0.0
        chances.append(chance)
        waiting -= chance
    return chances


def position_probabilities(n: int, buffer_size: int) -> NDArray[np.float64]:
    """Return an n by n table: entry `[i, j]` is the probability that input i is output j.

    >>> position_probabilities(3, 2)
    array([[0.5 , 0.25, 0.25],
           [0.5 , 0.25, 0.25],
           [0.  , 0.5 , 0.5 ]])
    """
    return band_probabilities(n, buffer_size, np.arange(checked_sizes(n, buffer_size)[0] + 1))


def band_probabilities(n: int, buffer_size: int, edges: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the chance that an input from band a comes out in band b, for each `[a, b]`.

    Band a holds the positions from `edges[a]` up to `edges[a + 1]`; the edges rise from 0 to n.
    This is the table of `position_probabilities` at a lower resolution, without its n² entries.

    >>> band_probabilities(4, 2, np.array([0, 2, 4]))
    array([[0.75, 0.25],
           [0.25, 0.75]])
    """
    n, size = checked_sizes(n, buffer_size)
    if n == 0:
        return np.zeros((0, 0))
    # Of the inputs below each edge, how many are expected not to have left at each other edge.
    stops, steps = edges[:, None], np.minimum(edges, n - size)
    waited = steps - np.maximum(stops - size, 0)  # Draws since the last of them went in.
    survivors = np.minimum(stops, size) * (1 - 1 / size) ** np.maximum(waited, 0)
    still_in = np.where(waited > 0, survivors, stops - steps) * np.minimum((n - edges) / size, 1)
    bands = np.diff(still_in, axis=0) / np.diff(edges)[:, None]
    return np.asarray(bands[:, :-1] - bands[:, 1:])


def displacement_probabilities(n: int, buffer_size: int) -> NDArray[np.float64]:
    """Return the expected share of elements that come out d places late, for d = 1 - n ... n - 1.

    >>> displacement_probabilities(4, 2).tolist()
    [0.0, 0.0, 0.375, 0.375, 0.15625, 0.0625, 0.03125]
    """
    n, size = checked_sizes(n, buffer_size)
    if n == 0:
        return np.zeros(0)
    late = np.arange(1 - n, n)
    last = n - size  # The step from which the buffer only drains.
    powers = (1 - 1 / size) ** np.arange(n + 1)
    sums = np.concatenate([[0], np.cumsum(powers)])

    def total(low: NDArray[np.int64], high: NDArray[np.int64]) -> NDArray[np.float64]:
        """Add up `powers[low:high]`."""
        low = np.clip(low, 0, n)
        return np.asarray(sums[np.clip(high, low, n)] - sums[low])

    def count(low: NDArray[np.int64], high: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.asarray(np.maximum(high - low, 0))

    # Inputs 0 ... size - 1 are there from the start, and leave before the drain or in it.
    first = total(late, np.minimum(late + size, last))
    first += powers[last] * count(np.maximum(late, last), np.minimum(late + size, n))
    # Each later input enters at one of the steps 1 ... last, and waits this many steps.
    waits = late + size - 1
    rest = powers[np.clip(waits, 0, n)] * count(waits + 1, np.full_like(waits, last))
    rest += total(waits - size + 1, np.minimum(waits + 1, last))
    return np.asarray((first + np.where(waits >= 0, rest, 0)) / (size * n))


def reachable_orders(n: int, buffer_size: int) -> int | Decimal:
    """Return how many of the n! orders can come out: B! × B^(n - B). All are equally likely.

    The result is an exact `int`, unless it has more than 4,000 digits, which is near the most
    that Python will print. Then it is a `Decimal` of three significant digits.

    >>> reachable_orders(10, 3)
    13122
    >>> reachable_orders(10**9, 1000)
    Decimal('4.02E+2999999567')
    """
    n, size = checked_sizes(n, buffer_size)
    with localcontext(prec=30 + len(str(n))):
        b = Decimal(size or 1)
        stirling = b * (b.ln() - 1) + (Decimal(math.tau) * b).ln() / 2 + 1 / (12 * b)
        log = (n - size) * b.ln() + (stirling if size > 20 else Decimal(math.lgamma(size + 1)))
        if log > 4000 * math.log(10):
            return log.exp(Context(prec=3, Emax=MAX_EMAX))
    return math.factorial(size) * int(size ** (n - size))


def expected_score(n: int, buffer_size: int) -> float:
    """Return the mean of `shuffle_score` over all the orders that can come out.

    It is a closed form, so a billion elements take no longer than ten.

    >>> round(expected_score(10_000, 1_000), 3)
    0.052
    >>> expected_score(10_000, 1), expected_score(10_000, 10_000)
    (0.0, 1.0)
    """
    n, size = checked_sizes(n, buffer_size)
    if size < 2:
        return 0.0
    # The score is 12 × Σ i × (i - E[output position of i]) / (n³ - n). An input that enters at
    # step s has E = s + (B - 1)(1 - q^(L - s) / 2), with q = 1 - 1/B and L = n - B. The sums
    # are geometric, and their terms nearly cancel: hence the many digits.
    with localcontext(prec=30 + 5 * len(str(n))):
        b, last = Decimal(size), n - size
        stays = (1 - 1 / b) ** last
        plain = b * (1 - stays)  # Σ q^k, for k below L.
        weighted = (b - 1) * plain - b * last * stays  # Σ k q^k, likewise.
        later = (b - 1) / 2 * ((n - 1) * plain - weighted)
        first = b * (b - 1) * ((2 * b - 1) / 6 - (b - 1) * (1 - stays / 2) / 2)
        return float(12 * (first + later) / (n**3 - n))


def score_spread(n: int, buffer_size: int) -> float:
    """Return the standard deviation of one run's score.

    It is exact up to 10,000 elements, and beyond that is scaled from 10,000.

    >>> round(score_spread(10, 10), 3), score_spread(10, 1)
    (0.333, 0.0)
    """
    n, size = checked_sizes(n, buffer_size)
    if size < 2:
        return 0.0
    if n > MAX_EXACT_SPREAD:
        scale = MAX_EXACT_SPREAD / n
        return score_spread(MAX_EXACT_SPREAD, int(size * scale) or 1) * math.sqrt(scale)
    # A pick moves the expected Σ i × j by (pick - the buffer's mean) × (how much later the others
    # will leave). Those moves are uncorrelated, so their variances add up. The loop follows the
    # expected mean of the buffer, the variance of that mean, and the expected variance inside it.
    stay = 1 - 1 / size
    mean, mean_variance, variance, total = (size - 1) / 2, 0.0, (size**2 - 1) / 12, 0.0
    for step in range(n - size):
        total += variance * (1 + (size - 1) * (1 - stay ** (n - size - step - 1) / 2)) ** 2
        mean_variance += variance / (size - 1) ** 2
        arrival = ((step + size - mean) ** 2 + mean_variance) * stay
        variance = variance * (size - 2) / (size - 1) + arrival / size
        mean = mean * stay + (step + size) / size
        mean_variance *= stay**2
    total += variance * size**2 * (size + 1) / 12  # The drain, which is a full shuffle.
    return 12 * math.sqrt(total) / (n**3 - n)


def smallest_buffer(n: int, score: float) -> int:
    """Return the smallest buffer whose expected score on `n` elements is at least `score`.

    >>> smallest_buffer(10_000, 0.9)
    7410
    """
    n, _ = checked_sizes(n, 1)
    best = expected_score(n, n or 1)
    if not score <= best:
        raise ValueError(f"No buffer reaches a score of {score} with n={n}: the most is {best:g}.")
    if score == 1:  # Near a huge n, several sizes round to it.
        return n
    return 1 + bisect_left(range(1, n), score, key=lambda size: expected_score(n, size))


def checked_sizes(n: int, buffer_size: int) -> tuple[int, int]:
    """Return `n` and the part of the buffer that gets used, or say which size is impossible."""
    for name, value, least in ("n", n, 0), ("buffer_size", buffer_size, 1):
        if not isinstance(value, int | np.integer):
            raise TypeError(f"{name} must be an integer, not {value!r}.")
        if value < least:
            raise ValueError(f"{name} must be at least {least}, not {value}.")
    return operator.index(n), operator.index(min(n, buffer_size))

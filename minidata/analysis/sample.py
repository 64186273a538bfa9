"""Runs of one shuffle, with each measurement set beside what the law predicts for it."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from minidata.analysis import law
from minidata.analysis.measures import shuffle_score
from minidata.analysis.orders import (
    Faults,
    Order,
    band_edges,
    band_shares,
    displacements,
    faults,
    least_buffer,
    order_of,
)
from minidata.analysis.runs import Shuffle, shuffle_runs


class Comparison(NamedTuple):
    """Shares of the elements, in bins that lie between `edges`."""

    edges: Order
    measured: NDArray[np.float64]
    exact: NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    """One or more orders in which `n` elements came out of a buffer.

    >>> sample = Sample.of([[1, 0, 2], [0, 2, 1]])
    >>> sample.n, sample.buffer_size, round(sample.score(), 6)
    (3, 2, 0.5)
    """

    orders: Sequence[Order]
    n: int
    buffer_size: int

    @classmethod
    def run(
        cls, n: int, buffer_size: int, runs: int = 1, seed: int = 0, shuffle: Shuffle | None = None
    ) -> Self:
        """Run a shuffle, by default the plugged-in one, this many times."""
        orders = list(islice(shuffle_runs(n, buffer_size, seed, shuffle), runs))
        return cls(orders, n, buffer_size)

    @classmethod
    def of(cls, passes: Iterable[Iterable[Any]], buffer_size: int | None = None) -> Self:
        """Read orders that any library made. Without a size, assume the least that fits them."""
        orders = [order_of(each) for each in passes]
        n = max((int(order.max(initial=-1)) + 1 for order in orders), default=0)
        if buffer_size is None:
            buffer_size = max(map(least_buffer, orders), default=1)
        return cls(orders, n, buffer_size)

    def __post_init__(self) -> None:
        law.checked_sizes(self.n, self.buffer_size)
        if not any(map(len, self.orders)):
            raise ValueError("No element came out, so there is nothing to measure.")

    def faults(self) -> Faults:
        """Count what is wrong with the first order."""
        return faults(self.orders[0], self.n, self.buffer_size)

    def score(self) -> float | None:
        """Score the first order, if it holds every input once."""
        lost, repeated, _ = self.faults()
        if lost or repeated:
            return None
        score: object = shuffle_score(self.orders[0].tolist())
        if not isinstance(score, Real) or not math.isfinite(score):
            raise TypeError(f"`shuffle_score` returned {reprlib.repr(score)}, not one number.")
        return float(score)

    def positions(self, bands: int = 20) -> Comparison:
        """Compare, for bands of positions, where the inputs came out."""
        edges = band_edges(self.n, bands)
        exact = law.band_probabilities(self.n, self.buffer_size, edges)
        return Comparison(edges, band_shares(self.orders, edges), exact)

    def position_of(self, i: int) -> NDArray[np.float64]:
        """Return the share of the runs in which input `i` was output 0, output 1, and so on."""
        places = np.concatenate([np.flatnonzero(order == i) for order in self.orders])
        return np.bincount(places, minlength=self.n)[: self.n] / len(self.orders)

    def displacements(self, bins: int = 40) -> Comparison:
        """Compare how many places late the elements came out. A bin begins at the earliest."""
        late = np.concatenate([displacements(order) for order in self.orders])
        earliest = 1 - min(self.buffer_size, self.n)
        chances = law.displacement_probabilities(self.n, self.buffer_size)
        tail = int(np.searchsorted(np.cumsum(chances), 0.99)) + 1 - self.n
        low, high = min(earliest, int(late.min())), max(-earliest, tail, int(late.max()))
        width = (high - low) // bins + 1
        edges = np.arange(low - (low - earliest) % width, high + width + 1, width)
        exact, _ = np.histogram(np.arange(1 - self.n, self.n), edges - 0.5, weights=chances)
        measured, _ = np.histogram(late, edges - 0.5)
        return Comparison(edges, measured / (self.n * len(self.orders)), exact.astype(float))

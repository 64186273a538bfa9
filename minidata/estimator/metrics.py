"""Figures that `evaluate` adds up over batches, in place of `tf.metrics`.

A batch does not report its result. It reports totals, which can be added to those of other
batches, and the result is computed once from the sum.

>>> (mean([1, 2]) + mean([3, 4]) + mean([5])).result()
np.float32(3.0)
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Metric:
    """The `totals` of one batch or more, and how to `finish` them into a result."""

    totals: NDArray[Any]
    finish: Callable[[NDArray[Any]], Any]

    def __add__(self, other: "Metric") -> "Metric":
        return Metric(np.add(self.totals, other.totals), self.finish)

    def result(self) -> Any:
        """Return the figure for all the batches that were added together."""
        return self.finish(self.totals)

    def __repr__(self) -> str:
        return f"Metric(totals={np.asarray(self.totals).tolist()})"


def _ratio(totals: NDArray[Any]) -> np.float32:
    total, count = totals
    return np.float32(total / count if count else 0)


def _paired(labels: ArrayLike, predictions: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return both flat. Left to NumPy, shapes (n,) and (n, 1) would make n × n pairs."""
    left, right = np.shape(labels), np.shape(predictions)
    if left != right and (*left, 1) != right and left != (*right, 1):
        raise ValueError(f"The labels have shape {left}, but the predictions have shape {right}.")
    return np.ravel(labels), np.ravel(predictions)


def mean(values: ArrayLike, weights: ArrayLike = 1) -> Metric:
    """The mean of all values, each counted by its weight; 0 if there are none."""
    weights = np.broadcast_to(weights, np.shape(values))
    total = np.multiply(values, weights, dtype=np.float64).sum()
    return Metric(np.array([total, weights.sum(dtype=np.float64)]), _ratio)


def accuracy(labels: ArrayLike, predictions: ArrayLike) -> Metric:
    """The share of predictions that equal their labels."""
    return mean(np.equal(*_paired(labels, predictions)))


def mean_squared_error(labels: ArrayLike, predictions: ArrayLike) -> Metric:
    """The mean of (label - prediction) squared."""
    return mean(np.subtract(*_paired(labels, predictions), dtype=np.float64) ** 2)


def _area(totals: NDArray[Any]) -> np.float32:
    negatives, positives = totals
    beaten = np.cumsum(negatives) - negatives / 2
    return _ratio(np.array([positives @ beaten, positives.sum() * negatives.sum()]))


def auc(labels: ArrayLike, predictions: ArrayLike, num_thresholds: int = 200) -> Metric:
    """The area under the ROC curve, from probabilities that are counted into equal bins.

    >>> (auc([0, 1], [0.1, 0.4]) + auc([0, 1], [0.6, 0.9])).result()
    np.float32(0.75)
    """
    truth, chances = _paired(labels, predictions)
    if not np.all((chances >= 0) & (chances <= 1)):
        raise ValueError("auc needs probabilities: every prediction must lie from 0 to 1.")
    bins = np.searchsorted(np.linspace(0, 1, num_thresholds)[1:-1], chances)
    counts = [np.bincount(bins, rows, num_thresholds - 1) for rows in (truth == 0, truth != 0)]
    return Metric(np.array(counts), _area)

"""A small given model of who clicks, and the figure that such models are judged by."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minidata.datasets.clicks import CLICK_IDS
from minidata.datasets.trainer import Array, limited

_USED = ("category_id", "brand_id", "device_id", "position")


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """Return the chance that a click scores above a non-click: 0.5 for guessing, 1 at best.

    This is the area under the ROC curve. A tie counts as half.

    >>> auc([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    0.75
    """
    truth, values = np.ravel(labels), np.ravel(scores)
    if len(truth) != len(values):
        raise ValueError(f"There are {len(truth)} labels, but {len(values)} scores.")
    if np.unique(truth).tolist() != [0, 1] or np.isnan(values).any():
        raise ValueError("AUC needs labels of both 0 and 1, no other label, and no NaN score.")
    others, clicks = np.sort(values[truth == 0]), values[truth == 1]
    beaten = np.searchsorted(others, clicks, "left") + np.searchsorted(others, clicks, "right")
    return float(beaten.mean() / 2 / len(others))


class ClickModel:
    """Logistic regression, by Adagrad, on batches that are dicts of click features.

    It has a weight for each category, brand, device and position, and one for whether the
    item's category is in `category_history`.
    """

    def __init__(self, rate: float = 0.3) -> None:
        self.rate = rate
        self.losses: list[float] = []
        self.weights = np.zeros(2 + sum(CLICK_IDS[name] for name in _USED))
        self._squares = np.full_like(self.weights, 1e-6)

    def _slots(self, batch: Mapping[str, Any]) -> Array:
        """Return, for each visit, the positions of the weights that apply to it."""
        history = np.asarray(batch["category_history"])
        if history.ndim != 2:
            raise ValueError(f"Expected a batch of histories, but got shape {history.shape}.")
        slots = [(history == np.reshape(batch["category_id"], (-1, 1))).any(axis=1)]
        start = 1
        for name in _USED:
            ids = np.ravel(batch[name])
            if len(wrong := ids[(ids < 1) | (ids > CLICK_IDS[name])]):
                raise ValueError(
                    f"{name} runs from 1 to {CLICK_IDS[name]}, but got {wrong[0]}. "
                    "Have names and values slipped out of step?"
                )
            slots.append(start + ids)
            start += CLICK_IDS[name]
        return np.column_stack(slots)

    def predict(self, batch: Mapping[str, Any]) -> Array:
        """Return the probability of a click for each visit of a batch."""
        return np.asarray(1 / (1 + np.exp(-self.weights[self._slots(batch)].sum(axis=1))))

    def train_step(self, batch: Mapping[str, Any]) -> float:
        """Learn from one batch, and return the loss that it had before."""
        slots = self._slots(batch)
        errors = self.predict(batch) - np.ravel(batch["label"])
        shares = np.repeat(errors / len(errors), slots.shape[1])
        gradient = np.bincount(slots.ravel(), shares, len(self.weights))
        self._squares += gradient**2
        self.weights -= self.rate * gradient / np.sqrt(self._squares)
        self.losses.append(float(-np.log1p(-abs(errors)).mean()))
        return self.losses[-1]


def train_click_model(batches: Iterable[Any], steps: int | None = None) -> ClickModel:
    """Return a new `ClickModel`, trained on dicts of click features, `label` among them.

    >>> from minidata.datasets import click_columns
    >>> model = train_click_model(click_columns(256, seed) for seed in range(1, 50))
    >>> unseen = click_columns(2000, seed=0)
    >>> auc(unseen["label"], model.predict(unseen)) > 0.78
    True
    """
    model = ClickModel()
    for batch in limited(batches, steps):
        model.train_step(batch)
    return model

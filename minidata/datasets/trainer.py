"""A small given trainer, so that a lesson can see what its pipeline does to a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minidata.pipeline.cardinality import INFINITE

Array = NDArray[Any]

CLASSES = 10
PIXELS = 64


def limited(batches: Iterable[Any], steps: int | None) -> Iterable[Any]:
    """Return the first `steps` batches, or all of them unless they are known to be endless."""
    if steps is None and hasattr(batches, "cardinality") and batches.cardinality() == INFINITE:
        raise ValueError("This dataset is endless. Pass `steps`, or give `repeat` a count.")
    return islice(batches, steps)


def as_rows(images: ArrayLike, pixels: int) -> Array:
    """Return a batch of images as a float32 matrix with one row for each image."""
    batch = np.asarray(images, dtype=np.float32)
    if batch.ndim < 2 or batch.size == 0 or batch[0].size != pixels:
        raise ValueError(
            f"Expected a batch, with one image of {pixels} values in each row, but got shape "
            f"{batch.shape}. Was the dataset batched, and only once?"
        )
    return batch.reshape(len(batch), pixels)


def as_labels(labels: ArrayLike, count: int) -> Array:
    """Return `count` labels as a vector, or say what is wrong with them."""
    vector = np.asarray(labels)
    if vector.shape not in ((count,), (count, 1)):
        raise ValueError(f"Expected {count} labels, one an image, but got shape {vector.shape}.")
    if vector.dtype.kind not in "iu" or vector.min() < 0 or vector.max() >= CLASSES:
        raise ValueError(f"Labels must be integers from 0 to {CLASSES - 1}, but got {vector!r}.")
    return vector.reshape(count)


def cross_entropy(scores: Array, labels: ArrayLike) -> tuple[float, Array]:
    """Return the mean of -log(probability of the right label), and its slope in each score.

    >>> round(cross_entropy(np.zeros((1, 10)), [3])[0], 3)  # log(10): a blind guess
    2.303
    """
    right = np.arange(len(scores)), as_labels(labels, len(scores))
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    slopes = np.exp(log_probabilities)
    slopes[right] -= 1
    return float(-log_probabilities[right].mean()), slopes / len(scores)


class Classifier(ABC):
    """A model that gives each image ten scores, one for each label. The highest wins."""

    def __init__(self) -> None:
        self.losses: list[float] = []
        """The loss of each batch that was trained on."""

    @abstractmethod
    def scores(self, images: ArrayLike) -> Array:
        """Return a row of ten scores for each image of a batch."""

    @abstractmethod
    def _learn(self, images: ArrayLike, labels: ArrayLike) -> float:
        """Change the weights, and return the loss from before."""

    def train_step(self, images: ArrayLike, labels: ArrayLike) -> float:
        """Learn from one batch, and return the loss that it had before."""
        self.losses.append(self._learn(images, labels))
        return self.losses[-1]

    def predict(self, images: ArrayLike) -> Array:
        """Return the likeliest label for each image of a batch."""
        return np.asarray(self.scores(images).argmax(axis=1))

    def loss(self, images: ArrayLike, labels: ArrayLike) -> float:
        """Return how wrong the model is on a batch: 2.3 for a blind guess, 0 at best."""
        return cross_entropy(self.scores(images), labels)[0]

    def accuracy(self, images: ArrayLike, labels: ArrayLike) -> float:
        """Return the share of a batch that is labelled rightly, from 0 to 1."""
        predicted = self.predict(images)
        return float(np.mean(predicted == as_labels(labels, len(predicted))))

    def fit(self, batches: Iterable[Any], steps: int | None = None) -> Self:
        """Take one step on each `(images, labels)` batch, or on the first `steps` of them."""
        for batch in limited(batches, steps):
            if not isinstance(batch, tuple | list) or len(batch) != 2:
                raise ValueError(f"Each batch must be a pair (images, labels), not {batch!r:.60}")
            self.train_step(*batch)
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, trained on {len(self.losses):,} batches>"


class Softmax(Classifier):
    """Softmax regression: one weight for each pixel and label, from zero, by gradient descent."""

    def __init__(self, rate: float = 0.5, pixels: int = PIXELS) -> None:
        super().__init__()
        self.rate = rate
        self.weights = np.zeros((pixels, CLASSES), np.float32)
        self.biases = np.zeros(CLASSES, np.float32)

    def scores(self, images: ArrayLike) -> Array:
        return np.asarray(as_rows(images, len(self.weights)) @ self.weights + self.biases)

    def _learn(self, images: ArrayLike, labels: ArrayLike) -> float:
        rows = as_rows(images, len(self.weights))
        loss, slopes = cross_entropy(self.scores(rows), labels)
        self.weights -= self.rate * rows.T @ slopes
        self.biases -= self.rate * slopes.sum(axis=0)
        return loss


def train_softmax(batches: Iterable[Any], steps: int | None = None, **settings: Any) -> Softmax:
    """Return a new `Softmax`, trained on `(images, labels)` batches with pixels from 0 to 1.

    >>> from minidata.datasets import held_out_digits, training_digits
    >>> model = train_softmax([training_digits()] * 100)
    >>> model.accuracy(*held_out_digits()) > 0.9
    True
    """
    return Softmax(**settings).fit(batches, steps)

"""A model that learns from a file of Examples."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .example import parse_example
from .records import FilePath, TFRecordDataset

SHUFFLE_BUFFER = 1500  # More digits than the file holds, since it may be sorted by label.


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    """Turn each row of scores into chances that add up to 1."""
    odds: NDArray[Any] = np.exp(scores - scores.max(axis=1, keepdims=True))  # Cannot overflow.
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def train(path: FilePath, epochs: int = 3) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Learn from a GZIP file of 8 x 8 digits. Return a function from rows of pixels to labels."""
    digits = TFRecordDataset(path, "GZIP").map(parse_example)
    weights = np.zeros((64, 10))
    for batch in digits.shuffle(SHUFFLE_BUFFER, seed=0).batch(32).repeat(epochs):
        images, labels = batch["pixels"] / 16, batch["label"].ravel()
        errors = softmax(images @ weights) - np.eye(10)[labels]
        weights -= images.T @ errors / len(labels)
    return lambda pixels: (pixels @ weights).argmax(axis=1)

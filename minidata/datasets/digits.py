"""1,797 handwritten digits of 8×8 pixels, and the course's split of them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Digits = tuple[NDArray[Any], NDArray[np.int64]]

FULL_INK = 16
HOLD_OUT_EVERY = 5


def load_digits(*, raw: bool = False) -> Digits:
    """Return the images and labels of all the digits, as new arrays.

    Pixels are float32 from 0 (paper) to 1 (ink). With `raw` they are uint8 from 0 to 16.

    >>> images, labels = load_digits()
    >>> images.shape, labels[:4]
    ((1797, 8, 8), array([0, 1, 2, 3]))
    """
    with np.load(Path(__file__).parent / "data" / "digits.npz") as stored:
        images, labels = stored["images"], stored["labels"].astype(np.int64)
    return (images if raw else images.astype(np.float32) / FULL_INK), labels


def training_digits(*, by_label: bool = False, raw: bool = False) -> Digits:
    """Return the 1,437 digits that are not held out: as stored, or all the zeros first.

    >>> images, labels = training_digits(by_label=True)
    >>> images.shape, labels[:3], labels[-3:]
    ((1437, 8, 8), array([0, 0, 0]), array([9, 9, 9]))
    """
    images, labels = load_digits(raw=raw)
    rows = np.flatnonzero(np.arange(len(labels)) % HOLD_OUT_EVERY)
    if by_label:
        rows = rows[np.argsort(labels[rows], kind="stable")]
    return images[rows], labels[rows]


def held_out_digits(*, raw: bool = False) -> Digits:
    """Return the test set: every fifth digit, which no model here is trained on.

    >>> held_out_digits()[0].shape
    (360, 8, 8)
    """
    images, labels = load_digits(raw=raw)
    return images[::HOLD_OUT_EVERY].copy(), labels[::HOLD_OUT_EVERY].copy()

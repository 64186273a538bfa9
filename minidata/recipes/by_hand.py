"""Feeding a model without a dataset: fine while all the data fits in memory."""

import numpy as np

from minidata.exercise import exercise


@exercise
def first_images(images: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` images, or all of them if there are fewer. `count` may be 0.

    >>> first_images(np.zeros((100, 8, 8)), 3).shape
    (3, 8, 8)
    """
    return images[:count]


@exercise
def list_batches(images: np.ndarray, size: int) -> list[np.ndarray]:
    """Return a list of arrays: the first `size` images, the next `size`, and so on.

    The last array is shorter if the images do not divide evenly. No array is empty.

    >>> [len(batch) for batch in list_batches(np.zeros((10, 8, 8)), 4)]
    [4, 4, 2]
    """
    batches = []
    for start in range(0, len(images), size):
        batches.append(images[start : start + size])
    return batches

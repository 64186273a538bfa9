"""Shuffle, repeat, batch and split, each in its right place."""

from minidata.dataset import Dataset
from minidata.exercise import exercise


@exercise
def fixed_split(dataset: Dataset, n: int, test_size: int, seed: int) -> tuple[Dataset, Dataset]:
    """Return the pair of datasets `(train, test)`, with `test_size` random elements in `test`.

    `dataset` holds `n` elements, and 0 < test_size < n. Each is equally likely to be in `test`, and
    the rest are in `train`. Neither part ever changes its members. `seed` decides the split. Use
    the methods of `dataset`, and read no element yourself.

    >>> train, test = fixed_split(Dataset.range(5), 5, 2, seed=1)
    >>> len(list(train)), len(list(test)), list(test) == list(test)
    (3, 2, True)
    """
    mixed = dataset.shuffle(n, seed=seed, reshuffle_each_iteration=False)
    return mixed.skip(test_size), mixed.take(test_size)


@exercise
def training_batches(dataset: Dataset, n: int, batch_size: int, epochs: int, seed: int) -> Dataset:
    """Return a dataset of shuffled batches that goes through `dataset` `epochs` times.

    Each epoch is a new full shuffle of the `n` elements of `dataset`, and `seed` decides the
    orders. A batch holds `batch_size` elements, all of one epoch, so the last of an epoch may be
    short. Use the methods of `dataset`, and read no element yourself.

    >>> [len(batch) for batch in training_batches(Dataset.range(5), 5, 2, epochs=2, seed=1)]
    [2, 2, 1, 2, 2, 1]
    """
    return dataset.shuffle(n, seed=seed).batch(batch_size).repeat(epochs)

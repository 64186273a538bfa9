"""Shuffle, repeat, batch and split, each in its right place."""

from minidata.dataset import Dataset
from minidata.exercise import exercise


@exercise
def fixed_split(dataset: Dataset, n: int, test_size: int, seed: int) -> tuple[Dataset, Dataset]:
    """Return the pair of datasets `(train, test)`, with `test_size` random elements in `test`.

    `dataset` holds `n` elements of any kind, the same on every pass, and 0 < test_size < n.
    Any of them is as likely as any other to be in `test`, and the rest are in `train`. Neither
    part ever changes its members. The same `seed` gives the same split, and another seed draws
    afresh. Build on the methods of `dataset`, and read none of its elements yourself.

    >>> train, test = fixed_split(Dataset.range(5), 5, 2, seed=1)
    >>> len(list(train)), len(list(test)), list(test) == list(test)
    (3, 2, True)
    """
    mixed = dataset.shuffle(n, seed=seed, reshuffle_each_iteration=False)
    return mixed.skip(test_size), mixed.take(test_size)


@exercise
def training_batches(dataset: Dataset, n: int, batch_size: int, epochs: int, seed: int) -> Dataset:
    """Return a dataset of batches that goes through `dataset` `epochs` times.

    `dataset` holds `n` elements, perhaps sorted by label. `n`, `batch_size` and `epochs` are at
    least 1. Each epoch holds every element once, in a new order, with all orders equally likely.
    No batch holds elements of two epochs. Each has `batch_size` elements, but the last of an
    epoch may be short. The same `seed` gives the same batches, and another seed draws afresh.
    Build on the methods of `dataset`, and read none of its elements yourself.

    >>> [len(batch) for batch in training_batches(Dataset.range(5), 5, 2, epochs=2, seed=1)]
    [2, 2, 1, 2, 2, 1]
    """
    return dataset.shuffle(n, seed=seed).batch(batch_size).repeat(epochs)

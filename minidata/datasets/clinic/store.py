"""Digits on a pretended disk, which counts what is read from it, and a shop's orders."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minidata.dataset import Dataset
from minidata.datasets.digits import Digits, held_out_digits, training_digits
from minidata.datasets.trainer import Array
from minidata.elements.specs import TensorSpec
from minidata.elements.tensors import float32, int64
from minidata.io.serializing import serialize_examples

Examples = tuple[Any, Array, Any]  # An id, an image and a label, or an array of each.

ROOM = 100  # How many images fit in memory.
EXAMPLE = TensorSpec((), int64), TensorSpec((8, 8), float32), TensorSpec((), int64)


class Store:
    """`n` digits, or all, drawn and ordered by a seed. Their ids count from 0, as they are stored.

    >>> store = Store(50, by_label=True)
    >>> ids, images, labels = store.read([0, 49])
    >>> len(store), labels, store.reads
    (50, array([0, 9]), 2)
    """

    def __init__(
        self, n: int | None = None, seed: int = 0, *, by_label: bool = False, held_out: bool = False
    ) -> None:
        images, labels = _digits(held_out)
        if n is not None and not 1 <= n <= len(labels):
            raise ValueError(f"A store holds from 1 to {len(labels):,} digits, not {n}.")
        rows = np.random.default_rng(seed).permutation(len(labels))[:n]
        if by_label:
            rows = rows[np.argsort(labels[rows], kind="stable")]
        self._images, self._labels = images[rows], labels[rows]
        self.reads = 0
        """How many images have been read."""

    def __len__(self) -> int:
        return len(self._labels)

    def __repr__(self) -> str:
        return f"<a store of {len(self):,} digits>"

    def read(self, ids: ArrayLike) -> Examples:
        """Return `(id, image, label)` for one id, or a batch for an array of ids."""
        wanted = np.array(ids)
        if wanted.dtype.kind not in "iu":
            raise TypeError(f"`read` takes an id or an array of ids, not {ids!r:.60}.")
        images = self._images.take(wanted, axis=0)
        self.reads += wanted.size
        return wanted.astype(np.int64)[()], images, self._labels.take(wanted)

    def scan(self) -> Iterator[Examples]:
        """Yield the examples as they are stored."""
        for number in range(len(self)):
            yield self.read(number)

    def dataset(self) -> Dataset:
        """Return a dataset of the examples as they are stored."""
        return Dataset.range(len(self)).map(self.read)

    def arrays(self) -> Examples:
        """Read everything: an array of ids, one of images, and one of labels."""
        return self.read(np.arange(len(self)))

    def columns(self) -> tuple[Dataset, Dataset, Dataset]:
        """Return a dataset of the ids, one of the images, and one of the labels."""
        ids = Dataset.range(len(self))
        return ids, ids.map(lambda i: self.read(i)[1]), ids.map(lambda i: self._labels[i])

    def files(self) -> list[Dataset]:
        """Return up to ten datasets of unequal lengths, which hold the examples between them."""
        sizes = np.unique(self._labels, return_counts=True)[1]
        spans = zip(np.cumsum(sizes) - sizes, np.cumsum(sizes), strict=True)
        return [Dataset.range(start, stop).map(self.read) for start, stop in spans]

    def records(self) -> Dataset:
        """Return a dataset with a serialized Example for each digit."""
        return Dataset.range(len(self)).map(self._record)

    def _record(self, number: int) -> bytes:
        ids, images, labels = self.read([number])
        name = "label" if number < 0.6 * len(self) else "lable"
        return serialize_examples({"id": ids, "image": images, name: labels})[0]


def orders(n: int = 1000, seed: int = 0) -> list[list[float]]:
    """Return invented orders, each a list of a customer's number and a price.

    >>> [type(value).__name__ for value in orders(1)[0]]
    ['int', 'float']
    """
    rng = np.random.default_rng(seed)
    customers, cents = rng.integers(40_000_000, 100_000_000, n), rng.integers(100, 10_000, n)
    return [[int(c), int(price) / 100] for c, price in zip(customers, cents, strict=True)]


@cache
def _digits(held_out: bool) -> Digits:
    return held_out_digits() if held_out else training_digits()

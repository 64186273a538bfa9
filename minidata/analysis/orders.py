"""Orders, and what can be counted in them.

An order is an array: `order[j]` is the input position of the element that came out j-th.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.pipeline.cardinality import INFINITE

Order = NDArray[np.int64]

MAX_ELEMENTS = 5_000_000


class Faults(NamedTuple):
    """How many elements did what no buffer shuffle lets them do."""

    lost: int
    repeated: int
    too_early: int

    def __str__(self) -> str:
        words = "lost", "repeated", "too early"
        return ", ".join(f"{n:,} {word}" for n, word in zip(self, words, strict=True) if n)


def order_of(data: Iterable[Any], source: Iterable[Any] | None = None) -> Order:
    """Return the order of one pass over `data`, from minidata, `tf.data`, PyTorch or a list.

    Its elements are input positions, batches of them, or tuples that begin with them, as
    `enumerate` makes. Or they are anything, and `source` gives the same elements unshuffled;
    equal elements are then taken to have kept their order.

    >>> order_of([[2, 0], [1]])
    array([2, 0, 1])
    >>> order_of(["c", "a", "b"], source="abc")
    array([2, 0, 1])
    """
    if source is not None:
        return _look_up(_read(data), _read(source))
    if isinstance(data, np.ndarray) and data.ndim == 1:
        return _positions(data)
    elements = [each[0] if isinstance(each, tuple) else each for each in _read(data)]
    if all(type(each) is int for each in elements):
        return _positions(elements)
    return np.concatenate([_positions(each) for each in elements])


def faults(order: Order, n: int, buffer_size: int | None = None) -> Faults:
    """Count what is wrong with an order of `n` inputs, if a buffer of this size made it.

    >>> print(faults(np.array([3, 0, 0]), n=4, buffer_size=2))
    2 lost, 1 repeated, 1 too early
    """
    different = int(np.count_nonzero(np.diff(np.sort(order), prepend=-1)))  # `unique` is slower.
    early = np.count_nonzero(displacements(order) <= -(buffer_size or n))
    return Faults(n - different, len(order) - different, int(early))


def displacements(order: Order) -> Order:
    """Return how many places late each element came out. A negative number means early.

    >>> displacements(np.array([2, 0, 1]))
    array([-2,  1,  1])
    """
    return np.arange(len(order)) - np.asarray(order, np.int64)


def least_buffer(order: Order) -> int:
    """Return the size of the smallest buffer from which this order could have come.

    >>> least_buffer(np.array([2, 0, 1]))
    3
    """
    return 1 - int(displacements(order).min(initial=0))


def band_edges(n: int, bands: int) -> Order:
    """Cut the positions 0 ... n - 1 into at most this many bands of nearly equal width.

    >>> band_edges(10, 4)
    array([ 0,  2,  5,  7, 10])
    """
    return np.unique(np.arange(bands + 1) * n // bands)


def band_shares(orders: Sequence[Order], edges: Order) -> NDArray[np.float64]:
    """Measure what `band_probabilities` predicts: the share of band a that came out in band b.

    >>> band_shares([np.array([0, 1]), np.array([1, 0])], band_edges(2, 2))
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    inputs = np.concatenate(orders)
    outputs = np.concatenate([np.arange(len(order)) for order in orders])
    counts, _, _ = np.histogram2d(inputs, outputs, bins=(edges - 0.5, edges - 0.5))
    return np.asarray(counts / (len(orders) * np.diff(edges)[:, None]))


def _read(data: Iterable[Any]) -> list[Any]:
    endless = hasattr(data, "cardinality") and data.cardinality() == INFINITE
    if endless or len(elements := list(islice(data, MAX_ELEMENTS + 1))) > MAX_ELEMENTS:
        raise ValueError(
            f"The data is endless, or has over {MAX_ELEMENTS:,} elements. Take one pass of it."
        )
    return elements


def _positions(values: Any) -> Order:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.ndim > 1 or array.min() < 0):
        raise ValueError(
            "An order holds input positions: whole numbers from 0 up. For other elements, "
            "call `enumerate()` before the shuffle, or use `order_of(shuffled, source=unshuffled)`."
        )
    return array.astype(np.int64).ravel()


def _look_up(elements: list[Any], source: list[Any]) -> Order:
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, element in enumerate(source):
        places[_key(element)].append(position)
    order = np.empty(len(elements), np.int64)
    for j, element in enumerate(elements):
        if not (found := places[_key(element)]):
            raise ValueError(f"Element {j} of the data is not in the source. Is only one batched?")
        order[j] = found[0]
        found.rotate(-1)
    return order


def _key(element: Any) -> Hashable:
    """Return something hashable that is equal for equal elements."""
    if isinstance(element, Mapping):
        return frozenset((name, _key(part)) for name, part in element.items())
    if isinstance(element, tuple | list):
        return tuple(map(_key, element))
    array = np.asarray(element)
    values = array.tobytes() if array.dtype.kind in "fc" else tuple(array.ravel().tolist())
    return array.shape, values

"""Three faults of order, detected from element ids. They work on the output of any library."""

from collections.abc import Iterable, Sequence
from typing import Any

from minidata.exercise import exercise


@exercise
def blended_epochs(order: Sequence[int], n: int) -> list[int]:
    """Return a list of the numbers of the epochs in which some id comes more than once.

    `order` is a list or an array of ids; do not change it. Its first `n` ids are epoch 0, the next
    `n` are epoch 1, and so on. The last epoch may be short, which is not a fault. List the numbers
    in increasing order.

    >>> blended_epochs([2, 0, 1, 1, 2, 0, 1], 3)
    []
    >>> blended_epochs([2, 0, 1, 1, 0, 1, 2, 2, 0], 3)
    [1, 2]
    """
    blended = []
    for number, start in enumerate(range(0, len(order), n)):
        epoch = order[start : start + n]
        if len(set(epoch)) < len(epoch):
            blended.append(number)
    return blended


@exercise
def frozen_batches(first: Iterable[Any], second: Iterable[Any]) -> int:
    """Count the batches of `second` that have exactly the same members as a batch of `first`.

    The order of the batches does not matter, nor does the order inside one. `first` and `second`
    are two epochs, and may be iterators. A batch is a list or an array of ids; do not change it. No
    id comes twice in an epoch.

    >>> frozen_batches([[0, 1], [2, 3], [4, 5]], [[5, 4], [0, 2], [1, 3]])
    1
    """
    known = {frozenset(batch) for batch in first}
    return sum(frozenset(batch) in known for batch in second)


@exercise
def leaked_ids(train: Iterable[int], test: Iterable[int], epochs: int) -> list[int]:
    """Return a sorted list of the ids that were ever in `train` and ever in `test`, each once.

    Make exactly `epochs` passes over each of the two iterables. Each pass may give other ids. An id
    counts even if it was in `train` in one epoch and in `test` in another.

    >>> leaked_ids([5, 1, 2], [2, 3, 5], epochs=2)
    [2, 5]
    """
    trained: set[int] = set()
    tested: set[int] = set()
    for _ in range(epochs):
        trained.update(train)
        tested.update(test)
    return sorted(map(int, trained & tested))

"""Three faults of order, detected from element ids. They work on the output of any library."""

from collections.abc import Iterable, Sequence
from typing import Any

from minidata.exercise import exercise


@exercise
def blended_epochs(order: Sequence[int], n: int) -> list[int]:
    """Return the numbers of the epochs in which some element comes more than once.

    `order` is a list or an array of ids, as they came out of a pipeline that repeats `n`
    different elements, and n >= 1. Leave it unchanged. Call its first `n` ids epoch 0, the next
    `n` epoch 1, and so on. The last epoch may be cut short; being short is no fault. The result
    is a list, in rising order.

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

    `first` and `second` are the batches of two epochs: any iterables that end, perhaps ones
    that can be read only once. A batch is a list or an array of integer ids, and no id comes
    twice in an epoch. Neither the order of the batches nor the order inside one matters. Leave
    the batches unchanged.

    >>> frozen_batches([[0, 1], [2, 3], [4, 5]], [[5, 4], [0, 2], [1, 3]])
    1
    """
    known = {frozenset(batch) for batch in first}
    return sum(frozenset(batch) in known for batch in second)


@exercise
def leaked_ids(train: Iterable[int], test: Iterable[int], epochs: int) -> list[int]:
    """Return a sorted list of the ids that were ever in `train` and ever in `test`, each once.

    `train` and `test` are datasets, or other iterables of integer ids that start again at each
    `for` loop. They may give other ids each time. Make exactly `epochs` passes over each, as a
    training run would; epochs >= 1. An id has leaked even if it was in `train` in one epoch and
    in `test` in another.

    >>> leaked_ids([5, 1, 2], [2, 3, 5], epochs=2)
    [2, 5]
    """
    trained: set[int] = set()
    tested: set[int] = set()
    for _ in range(epochs):
        trained.update(train)
        tested.update(test)
    return sorted(map(int, trained & tested))

"""The rules that every medal needs. Each broken one is told with its evidence."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minidata.datasets.challenge.disk import SHARD_LENGTH
from minidata.datasets.challenge.ledger import Ledger
from minidata.datasets.challenge.records import Stock
from minidata.datasets.trainer import Array
from minidata.errors import UsageError
from minidata.wording import counted

EPOCHS, BATCH_SIZE, ROOM = 4, 32, 200
MAX_PAIRS_AGAIN = 0.5


def rows_of(batch: Any, number: int, stock: Stock) -> Array:
    """Return the rows of a batch's examples, or raise `UsageError` if it is no true batch."""
    if unlike := _unlike_a_batch(batch):
        raise UsageError(f"Rule 1: batch {number} is not (ids, images, labels), but {unlike}")
    ids, images, labels = map(np.asarray, batch)
    shapes = ids.shape, images.shape, labels.shape
    if shapes == ((), (8, 8), ()):
        raise UsageError(
            f"Rule 1: batch {number} has the shapes {shapes}, so it is a single example. "
            f"Is `batch({BATCH_SIZE})` missing?"
        )
    if not ids.size or shapes != ((ids.size,), (ids.size, 8, 8), (ids.size,)):
        raise UsageError(
            f"Rule 1: batch {number} has the shapes {shapes}. With n examples, where n is at "
            "least 1, they must be ((n,), (n, 8, 8), (n,))."
        )
    if ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= len(stock.ids):
        raise UsageError(f"Rule 1: batch {number} has ids that no record has: {ids.tolist()!r:.60}")
    rows = np.argsort(stock.ids)[ids]
    if (damaged := stock.is_damaged[rows]).any():
        row = rows[damaged][0]
        raise UsageError(f"Rule 1: batch {number} holds a damaged record, {_named(row, stock)}.")
    for part, got, true in ("image", images, stock.images), ("label", labels, stock.labels):
        if (differs := (got != true[rows]).reshape(len(rows), -1).any(axis=1)).any():
            raise UsageError(
                f"Rule 1: in batch {number}, the {part} of {_named(rows[differs][0], stock)} "
                "is not what `parse` gives for that record."
            )
    return np.asarray(rows)


def _unlike_a_batch(batch: Any) -> str:
    """Say what came, if it is not three parts."""
    if not isinstance(batch, tuple | list):
        return f"of the type `{type(batch).__name__}`."
    if batch and all(isinstance(part, bytes) for part in batch):
        return "a list of records. Parse each one, and then make the batch."
    if batch and all(
        isinstance(part, tuple) and list(map(np.ndim, part)) == [0, 2, 0] for part in batch
    ):
        return "a list of examples. Make one array of the ids, one of images and one of labels."
    return "" if len(batch) == 3 else f"has {counted(len(batch), 'part')}."


def faults(batches: list[Array], stock: Stock, ledger: Ledger) -> Iterator[str]:
    """Describe each rule that these batches of rows break."""
    rows = np.concatenate(batches)
    if ledger.unread:
        yield (
            f"Rule 1: {counted(len(set(ledger.unread)), 'example')} came without being read from "
            f"this disk. The first is {_named(ledger.unread[0], stock)}."
        )
    if len(leaked := np.unique(rows[stock.is_test[rows]])):
        yield (
            f"Rule 2: {counted(len(leaked), 'test example')} leaked into training, such as "
            f"{_named(leaked[0], stock)}. So the test accuracy says nothing about new digits."
        )
    if uneven := _uneven(rows[stock.is_due[rows]], stock):
        yield f"Rule 3: {uneven}"
    sizes = np.array([len(batch) for batch in batches])
    if sizes.max() > BATCH_SIZE or (sizes < BATCH_SIZE).sum() > EPOCHS:
        odd = np.flatnonzero(sizes != BATCH_SIZE)
        yield (
            f"Rule 4: the size is not {BATCH_SIZE} in {len(odd):,} of {len(sizes):,} batches. "
            f"Batch {odd[0]} has {counted(sizes[odd[0]], 'example')}."
        )
    if not uneven and (again := pairs_again(batches, stock)) > MAX_PAIRS_AGAIN:
        yield (
            f"Rule 5: of the pairs that share a batch in one epoch, {again:.0%} share a batch in "
            f"the next too. The limit is {MAX_PAIRS_AGAIN:.0%}."
        )
    peak, request = ledger.peak()
    if peak > ROOM:
        yield (
            f"Rule 6: at request {request:,}, {peak:,} records were held, and there is room for "
            f"{ROOM}. Records count wherever they wait: in an open shard, a buffer, a cache, "
            "an unfinished batch or a list of batches."
        )


def pairs_again(batches: list[Array], stock: Stock) -> float:
    """Of the pairs that share a batch in an epoch, return the share that do so in the next."""
    rows = np.concatenate(batches)
    numbers = np.repeat(np.arange(len(batches)), [len(batch) for batch in batches])
    epochs, numbers = (x[stock.is_due[rows]].reshape(EPOCHS, -1) for x in (rows, numbers))
    homes = np.take_along_axis(numbers, epochs.argsort(axis=1), axis=1)  # Each example's batch.
    return _pairs(homes[:-1] * len(batches) + homes[1:]) / max(_pairs(homes[:-1]), 1)


def _pairs(groups: Array) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def _uneven(rows: Array, stock: Stock) -> str:
    """Say how these rows differ from whole epochs, if they do."""
    due = np.flatnonzero(stock.is_due)
    times = np.bincount(rows, minlength=len(stock.ids))[due]
    if len(missing := due[times == 0]):
        text = (
            f"{len(missing):,} of the {len(due):,} examples that are due never came. "
            f"The first is {_named(missing[0], stock)}."
        )
        if len(labels := set(stock.labels[missing].tolist())) <= 3:
            return f"{text} Their labels are {sorted(labels)}."
        if all(stock.is_damaged[row - row % SHARD_LENGTH : row].any() for row in missing):
            return f"{text} Each stands after a damaged record in its shard."
        return text
    if times.min() == times.max() != EPOCHS:
        return (
            f"every example came {counted(times[0], 'time')}, and there must be {EPOCHS} epochs. "
            "Does the pipeline repeat that often, and read the disk again each time?"
        )
    if (times != EPOCHS).any():
        odd = np.flatnonzero(times != EPOCHS)
        text = (
            f"{counted(len(odd), 'example')} did not come {EPOCHS} times. The first is "
            f"{_named(due[odd[0]], stock)}, which came {counted(times[odd[0]], 'time')}."
        )
        if len(rows) == EPOCHS * (len(due) - len(due) % BATCH_SIZE):
            return f"{text} Is the short last batch of each epoch dropped?"
        return text
    for number, epoch in enumerate(rows.reshape(EPOCHS, -1)):
        if (different := len(np.unique(epoch))) < len(due):
            return (
                f"epoch {number + 1} of {EPOCHS} holds only {different:,} different examples of "
                f"{len(due):,}. Some came again before all the others had come. "
                "Does a `shuffle` come after `repeat`?"
            )
    return ""


def _named(row: int, stock: Stock) -> str:
    shard, place = divmod(int(row), SHARD_LENGTH)
    return f"id {stock.ids[row]} (shard {shard}, record {place})"

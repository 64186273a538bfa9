"""Files, `interleave` and a buffer together, on rows that are stored by label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.analysis.orders import Order
from minidata.dataset import Dataset
from minidata.viz import piece
from minidata.viz.guard import FigureError, at_most
from minidata.viz.picture import Picture
from minidata.viz.shards import mixing
from minidata.viz.shuffle_training import batch_labels
from minidata.viz.widget import Control, Live, Widget

LABELS = 10
MAX_ROWS = 100_000


def stored_labels(n: int) -> NDArray[Any]:
    """Return the labels of `n` rows that are stored by label, equally many of each."""
    return np.arange(n) * LABELS // n


def shard_order(
    n: int, shards: int, cycle_length: int, buffer_size: int, shuffle_files: bool, seed: int
) -> Order:
    """Cut `range(n)` into shards, and read them as `list_files`, `interleave` and `shuffle` do.

    >>> shard_order(6, 3, 2, 1, False, 0)
    array([0, 2, 1, 3, 4, 5])
    """
    files = Dataset.range(shards).shuffle(shards if shuffle_files else 1, seed)
    rows = files.interleave(
        lambda k: Dataset.range(k * n // shards, (k + 1) * n // shards), cycle_length
    )
    return np.array(at_most(rows.shuffle(buffer_size, seed), n), np.int64)


def shard_mixer(
    n: int = 10_000,
    shards: int = 100,
    cycle_length: int = 4,
    buffer_size: int = 100,
    batch_size: int = 32,
    shuffle_files: bool = True,
    seed: int = 0,
) -> Widget:
    """Choose how many shards there are, how many are open at once and the buffer's size.

    The `n` rows have ten labels, and are stored in order of label.
    """
    _check_size("n", n, 100, MAX_ROWS)
    sizes = {"shards": shards, "cycle_length": cycle_length, "buffer_size": buffer_size}
    for name, size in (sizes | {"batch_size": batch_size}).items():
        _check_size(name, size, 1, n)
    labels = stored_labels(n)

    def draw(**values: Any) -> Picture:
        order = shard_order(n, **values)
        score, mix = mixing(order.tolist(), labels, batch_size)
        title = (
            "{shards:,} shards, {cycle_length:,} open, buffer of {buffer_size:,}: ".format(**values)
            + f"{mix:.1f} labels a batch, score {score:z.2f}"
        )
        batches = np.split(labels[order], range(batch_size, len(order), batch_size))
        picture = batch_labels(batches, title)
        return Picture(picture.figure, f"{title}. {picture.alt}")

    controls = {name: Control(size, 1, n) for name, size in sizes.items()} | {
        "shuffle_files": Control(shuffle_files, options=[False, True]),
        "seed": Control(seed, 0, 20),
    }
    data = {"n": n, "batch_size": batch_size, "global_seed": piece.global_seed()}
    return Widget(draw, controls, live=Live("shards", lambda **_: data))


def _check_size(name: str, size: object, low: int, high: int) -> None:
    if not (isinstance(size, int | np.integer) and low <= size <= high):
        limits = f"an integer from {low} to {high:,}"
        raise FigureError(f"No figure: {name} must be {limits}, not {size!r}.")

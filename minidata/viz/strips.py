"""The numbers behind the order figures: batches whose elements know their epoch."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from minidata.dataset import Dataset
from minidata.pipeline import stage_text
from minidata.viz.guard import FigureError, at_most
from minidata.wording import counted

STAGES = ("shuffle", "batch", "repeat")
ORDERS = tuple(itertools.permutations(STAGES))
USUAL_MARKS = ("short", "unmixed", "straddling", "with a duplicate", "early")
MAX_CELLS = 400
MAX_BATCH_SIZE = 32


class Cell(NamedTuple):
    """One element of a batch."""

    id: int
    epoch: int
    doubled: bool  # Its batch holds this id more than once.
    early: bool  # An element of an earlier epoch is still to come.


@dataclass(frozen=True)
class Strip:
    """The batches that a pipeline gave, and the line of code that made them."""

    code: str
    batches: list[list[Cell]]
    batch_size: int

    def marks(self, batch: list[Cell]) -> list[str]:
        """Name what is notable about one batch as a whole."""
        members = [{cell.id for cell in each} for each in self.batches]
        steps = {b.id - a.id for a, b in itertools.pairwise(batch)}
        is_full = len(batch) >= self.batch_size
        found = {
            "short": not is_full,
            "unmixed": is_full and steps == {1},
            "frozen": is_full and bool(steps) and members.count({c.id for c in batch}) > 1,
        }
        return [name for name, holds in found.items() if holds]

    @property
    def counts(self) -> dict[str, int]:
        """Count each thing that the figures mark. The last two are epochs and elements."""
        marks = Counter(mark for batch in self.batches for mark in self.marks(batch))
        cells = list(itertools.chain(*self.batches))
        falls = [(a.epoch, b.epoch) for a, b in itertools.pairwise(cells) if a.epoch > b.epoch]
        return {
            "short": marks["short"],
            "unmixed": marks["unmixed"],
            "frozen": marks["frozen"],
            "straddling": sum(len({cell.epoch for cell in batch}) > 1 for batch in self.batches),
            "with a duplicate": sum(any(cell.doubled for cell in batch) for batch in self.batches),
            "blended": len({epoch for high, low in falls for epoch in range(low, high + 1)}),
            "early": sum(cell.early for cell in cells),
        }

    def summary(self, shown: Sequence[str] = USUAL_MARKS) -> str:
        """Put the counts into words.

        >>> run_order(["repeat", "batch"], n=3, batch_size=4, epochs=2).summary()
        '2 batches: 1 short, 0 unmixed, 1 straddling, 1 with a duplicate; 0 epochs blended'
        """
        counts, text = self.counts, counted(len(self.batches), "batch", "batches")
        if listed := ", ".join(f"{counts[name]} {name}" for name in shown if name != "early"):
            text += f": {listed}"
        if "early" in shown:
            text += f"; {counts['blended']} epochs blended"
            if early := counts["early"]:
                text += f", {counted(early, 'element')} early"
        return text


def run_order(
    order: Sequence[str],
    n: int,
    batch_size: int,
    epochs: int,
    buffer_size: int = 1,
    drop_remainder: bool = False,
    seed: int = 0,
    dataset_class: Any = Dataset,
) -> Strip:
    """Put `range(n)` through the stages named in `order`, on whatever code is plugged in."""
    if "batch" not in order or len(set(order) & set(STAGES)) != len(order):
        raise FigureError(f"No figure: name batch, and perhaps shuffle and repeat, not {order!r}.")
    if min(n, epochs) < 1 or n * epochs > MAX_CELLS:
        raise FigureError(f"No figure: n × epochs must be from 1 to {MAX_CELLS}.")
    passes = [itertools.count() for _ in range(n)]

    def serial(element: Any) -> int:
        """Number the elements on from pass to pass, so that each one tells its epoch."""
        return int(element + n * next(passes[element]))

    arguments: dict[str, dict[str, Any]] = {
        "shuffle": {"buffer_size": buffer_size, "seed": seed},
        "batch": {"batch_size": batch_size, "drop_remainder": drop_remainder},
        "repeat": {"count": epochs},
    }
    dataset, calls = dataset_class.range(n).map(serial), [f"range({n})"]
    for name in order:
        dataset = getattr(dataset, name)(*arguments[name].values())
        calls.append(stage_text.call(name, arguments[name]))
    return _to_strip(".".join(calls), _read_batches(dataset), n, batch_size)


def strip_of(batches: Iterable[Any]) -> Strip:
    """Make a strip of any batches of ids. An id's k-th appearance is taken for its k-th epoch."""
    rows = _read_batches(batches)
    n = 1 + max(itertools.chain(*rows), default=0)
    appearances = {x: itertools.count() for x in itertools.chain(*rows)}
    serials = [[x + n * next(appearances[x]) for x in row] for row in rows]
    return _to_strip("", serials, n, max(map(len, rows), default=0))


def _read_batches(batches: Iterable[Any]) -> list[list[int]]:
    rows = [np.asarray(batch) for batch in at_most(batches, MAX_CELLS, "the pipeline")]
    for row in rows:
        if row.ndim != 1 or (row.size and (row.dtype.kind not in "iu" or row.min() < 0)):
            found = " ".join(repr(row).split())
            raise FigureError(f"No figure: a batch must be a row of ids from 0, not {found:.60}.")
    if sum(map(len, rows)) > MAX_CELLS or max(map(len, rows), default=0) > MAX_BATCH_SIZE:
        raise FigureError(
            f"No figure: there is room for {MAX_CELLS} elements, {MAX_BATCH_SIZE} to a batch."
        )
    return [row.tolist() for row in rows]


def _to_strip(code: str, rows: list[list[int]], n: int, batch_size: int) -> Strip:
    """Turn serial numbers, which are epoch × n + id, into cells."""
    epochs = [serial // n for row in rows for serial in row]
    early = (epoch > min(epochs[place:]) for place, epoch in enumerate(epochs))
    batches = []
    for row in rows:
        ids = [serial % n for serial in row]
        batches.append([Cell(s % n, s // n, ids.count(s % n) > 1, next(early)) for s in row])
    return Strip(code, batches, batch_size)

"""Running a pipeline on a new disk, and the medal that it wins."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from minidata import exercise
from minidata.dataset import Dataset
from minidata.datasets.challenge import rules
from minidata.datasets.challenge.disk import Disk, Refused
from minidata.datasets.trainer import Array, train_softmax
from minidata.errors import UsageError
from minidata.ops.mapping import call_with
from minidata.runtime.steps import assumed_cores

Pipeline = Callable[[Disk], Iterable[Any]]
MAX_BATCHES, COMPARED_BATCHES = 1_000, 10
CORES = 4


class Targets(NamedTuple):
    """The least that a medal needs of each measure."""

    throughput: int  # Examples a second, on the disk's clock.
    mix: float  # Different labels in a batch, on average.
    accuracy: int  # In percent.

    def __str__(self) -> str:
        return f"throughput {self.throughput}, label mix {self.mix}, accuracy {self.accuracy}%"


MEDALS = {
    "bronze": Targets(30, 7.0, 75),
    "silver": Targets(150, 9.0, 85),
    "gold": Targets(350, 9.3, 85),
}
_WORDS = ("a throughput", ""), ("a label mix", ""), ("an accuracy", "%")


@dataclass(frozen=True)
class Attempt:
    """The measures of one run, rounded down, and the rules that it broke."""

    throughput: int
    mix: float
    accuracy: int
    held: int
    leaks: int
    requests: int
    moved: int
    faults: tuple[str, ...]

    @property
    def result(self) -> str:
        """The medal, or why there is none, in a few words."""
        broken = sorted({fault.partition(":")[0].removeprefix("Rule ") for fault in self.faults})
        if broken:
            return f"breaks {'rule' if len(broken) == 1 else 'rules'} {', '.join(broken)}"
        return f"wins {self.medal or 'no medal'}"

    @property
    def medal(self) -> str | None:
        won = [medal for medal in MEDALS if not self.faults and not self.lacks(medal)]
        return won[-1] if won else None

    def lacks(self, medal: str) -> list[str]:
        """Describe each of a medal's targets that was missed."""
        measures = self.throughput, self.mix, self.accuracy
        return [
            f"{medal.title()} needs {name} of {target}{unit}, and this has {got}{unit}."
            for (name, unit), target, got in zip(_WORDS, MEDALS[medal], measures, strict=True)
            if got < target
        ]


def attempt(pipeline: Pipeline, seed: int = 0) -> Attempt:
    """Run `pipeline(Disk(seed))` to its end, and train a model on its batches.

    Raise `UsageError` if there is nothing to measure: no true batches, or no end of them.
    """
    disk = Disk(seed)
    batches = _batches(pipeline, disk, MAX_BATCHES)
    if len(batches) == MAX_BATCHES:
        raise UsageError(
            f"Rule 3: the pipeline was stopped after {MAX_BATCHES:,} batches, which held "
            f"{sum(map(len, batches)):,} examples. Does it end? Are its batches large enough?"
        )
    if not batches:
        raise UsageError("Rule 3: no batch came.")
    stock, ledger, rows = disk._stock, disk._ledger, np.concatenate(batches)
    faults = list(rules.faults(batches, stock, ledger))
    if not faults:
        again = _batches(pipeline, Disk(seed), COMPARED_BATCHES)
        if list(map(list, again)) != list(map(list, batches[:COMPARED_BATCHES])):
            faults.append("Rule 7: a second run gave other batches. Has every shuffle a seed?")
    model = train_softmax((stock.images[batch], stock.labels[batch]) for batch in batches)
    accuracy = model.accuracy(stock.images[stock.is_test], stock.labels[stock.is_test])
    labels = sum(len(set(stock.labels[batch].tolist())) for batch in batches)
    return Attempt(
        throughput=1000 * len(rows) // disk.clock,
        mix=10 * labels // len(batches) / 10,
        accuracy=int(round(100 * accuracy, 6)),
        held=ledger.peak()[0],
        leaks=int(stock.is_test[np.unique(rows)].sum()),
        requests=ledger.requests,
        moved=ledger.moved,
        faults=tuple(faults),
    )


def _batches(pipeline: Pipeline, disk: Disk, limit: int) -> list[Array]:
    """Return the rows in each batch, and note in the disk's ledger when they were handed out."""
    disk._thread, batches = threading.get_ident(), []
    try:
        with _same_on_every_machine():
            source = pipeline(disk)
            if not isinstance(source, Iterable):
                raise UsageError(
                    f"Rule 1: the function must return or yield batches, and gave {source!r:.60}."
                )
            for number, batch in enumerate(islice(source, limit)):
                if isinstance(batch, Dataset):
                    raise UsageError(
                        "Rule 1: a whole `Dataset` came in place of a batch. "
                        "Use `return` or `yield from` for a dataset, and `yield` for one batch."
                    )
                if not disk.clock:
                    raise UsageError(
                        "Rule 1: a batch came before anything was read from the disk that your "
                        "function was given. Use that disk, and no other."
                    )
                batches.append(rules.rows_of(batch, number, disk._stock))
                disk._ledger.use(batches[-1].tolist())
    except Refused as refusal:
        raise UsageError(str(refusal)) from None
    if disk._had_other_thread:
        raise UsageError(
            "Rule 7: a thread of your own used the disk, so the costs could differ from run to "
            "run. It gains nothing, since the disk serves one request at a time."
        )
    return batches


@contextmanager
def _same_on_every_machine() -> Iterator[None]:
    """Fix the number of cores, and have threaded stages work in turn, so no count is a race."""
    in_turn: dict[str, Callable[..., Any]] = {
        "prefetch": lambda elements, size: iter(elements),
        "parallel_map": lambda elements, function, calls: (
            call_with(function, element) for element in elements
        ),
    }
    token = assumed_cores.set(CORES)
    try:
        with exercise.swapped(in_turn):
            yield
    finally:
        assumed_cores.reset(token)

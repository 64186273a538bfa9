"""`profile`: where a pipeline's time goes, stage by stage, and what to try about it."""

import html
import importlib.util
import sys
import textwrap
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from time import perf_counter
from typing import Any, Self

from minidata.dataset import Dataset
from minidata.pipeline import arguments as check
from minidata.pipeline.stage import Stage
from minidata.runtime.iteration import Pass, Runner
from minidata.runtime.journal import Journal, apart
from minidata.wording import aligned, backticks_as_code, counted

QUICK_CALL_SECONDS = 0.0002  # Threads cost more than they save on a call that is quicker.


@dataclass
class StageTime:
    """How many elements a stage gave, and its own time: without that of the stages before it."""

    stage: Stage
    count: int = 0
    seconds: float = 0.0

    @property
    def call(self) -> str:
        return self.stage.call()

    @property
    def only_waits(self) -> bool:
        """A `prefetch` does no work: its time is spent waiting for the stages before it."""
        return self.stage.name == "prefetch"


@dataclass(frozen=True, repr=False)
class Profile:
    """Shows as a picture in a notebook, and as text anywhere else."""

    stages: list[StageTime]  # From the source on.
    seconds: float  # In all, by the clock.

    @property
    def slowest(self) -> StageTime:
        return max((row for row in self.stages if not row.only_waits), key=lambda row: row.seconds)

    @property
    def advice(self) -> str:
        """What to try on the slowest stage."""
        return _advice(self.slowest, [row.stage for row in self.stages])

    def picture(self) -> Any:
        """Draw a bar for each stage. This needs matplotlib."""
        from minidata.viz.profile_bars import profile_bars

        return profile_bars(self)

    def __repr__(self) -> str:
        work = sum(row.seconds for row in self.stages if not row.only_waits) or 1
        rows, slowest = [("stage", "elements", "own time", "share", "")], self.slowest
        for row in self.stages:
            share = "waits" if row.only_waits else f"{row.seconds / work:.0%}"
            numbers = f"{row.count:8,}", f"{1000 * row.seconds:,.1f} ms".rjust(10), share.rjust(5)
            rows.append((row.call, *numbers, "<- slowest" if row is slowest else ""))
        total = f"{counted(self.stages[-1].count, 'element')} in {1000 * self.seconds:,.1f} ms."
        advice = textwrap.wrap(f"{total} The slowest stage is {slowest.call}. {self.advice}", 88)
        return "\n".join([*aligned(rows, max_width=64), "", *advice])

    def _repr_mimebundle_(self, **_: Any) -> Any:
        if "ipykernel" not in sys.modules or not importlib.util.find_spec("matplotlib"):
            return None
        data, about = self.picture()._repr_mimebundle_()
        data["text/html"] += f"<p>{backticks_as_code(html.escape(self.advice))}</p>"
        return data, about


def profile(dataset: Dataset, elements: int = 100) -> Profile:
    """Read a dataset's first `elements` elements, and time each stage.

    The pipeline runs as it always does, threads included, but spends no epoch of a shuffle. A stage
    with threads is charged the time that was spent waiting for them.

    >>> import time
    >>> def load(number):
    ...     time.sleep(0.05)
    ...     return number
    >>> found = profile(Dataset.range(100).map(load).batch(3), 2)
    >>> found.slowest.call, [row.count for row in found.stages]
    ('map(load)', [6, 6, 2])
    """
    last = check.dataset(dataset, "profile takes minidata's")
    check.positive("elements", elements)
    times = {stage: StageTime(stage) for stage in last.walk()}
    running = Pass(_Timed(last, journal=Journal(take=apart()), times=times, row=times[last]))
    start = perf_counter()
    try:
        for _ in islice(running, elements):
            pass
        seconds = perf_counter() - start
    finally:
        running.close()
    return Profile([row for row in times.values() if row.seconds], seconds)


class _Clock(threading.local):
    inside = 0.0  # The time that this thread's running stage has spent in other stages.


_clock = _Clock()


@dataclass
class _Timed(Runner):
    """Adds its time to `row`. A dataset inside a function has none, and counts for its stage."""

    times: dict[Stage, StageTime] = field(default_factory=dict)
    row: StageTime | None = None
    runs_as_copy: bool = False  # `ignore_errors` runs a copy of its input, with stages put in.

    @property
    def is_shown(self) -> bool:
        return self.row is not None and self.row.stage.name == self.stage.name

    def __iter__(self) -> Iterator[Any]:
        elements = super().__iter__()
        return _timed(elements, self.row) if self.row and self.is_shown else elements

    def inputs(self, stage: Stage) -> list[Self]:
        inputs = super().inputs(stage)
        # A fast path may run copies of the stages, so each row is found by its place.
        rows = [self.row]
        if self.row and self.is_shown:
            rows = [self.times[shown] for shown in self.row.stage.inputs]
        for source, row in zip(inputs, rows, strict=False):
            source.times, source.row = self.times, row
            source.runs_as_copy = stage.name == "ignore_errors"
        return inputs

    def on(self, stage: Stage) -> Self:
        runner = super().on(stage)
        runner.times, runner.row = (
            self.times,
            self.row if self.runs_as_copy else self.times.get(stage),
        )
        return runner


def _timed(elements: Iterator[Any], row: StageTime) -> Iterator[Any]:
    """Time each read. The clock is read first and last, so that the timing is charged to nobody."""
    clock, end = _clock, object()
    while True:
        entered = perf_counter()
        outer, clock.inside = clock.inside, 0.0
        start = perf_counter()
        element = next(elements, end)
        row.seconds += perf_counter() - start - clock.inside
        row.count += element is not end
        clock.inside = outer - entered + perf_counter()
        if element is end:
            return
        yield element


def _advice(slowest: StageTime, stages: list[Stage]) -> str:
    stage = slowest.stage
    before = {each.name for each in stage.walk()}
    after = {each.name for each in stages[stages.index(stage) + 1 :]}
    tips = [_tip(slowest, is_batched=bool(before & {"batch", "padded_batch"}))]
    can_cache = "cache" not in before | after and not before & {"shuffle", "repeat"}
    if can_cache and (stage.name == "map" or not stage.inputs):
        tips.append("If it gives the same in every epoch and that fits in memory, `cache` it.")
    if "prefetch" not in after:
        tips.append("End with `prefetch`, so that the pipeline works while the model does.")
    return " ".join(tips)


def _tip(slowest: StageTime, is_batched: bool) -> str:
    name, arguments = slowest.stage.name, slowest.stage.arguments
    is_quick = slowest.seconds < QUICK_CALL_SECONDS * slowest.count
    threads = next((key for key in arguments if key.startswith("num_parallel_")), None)
    if name == "map" and is_quick and not is_batched:
        return "Its calls are quick but many: batch first, and map whole batches."
    if name == "from_generator":
        return (
            "Have the generator yield only names or numbers, and do its work in a parallel `map`."
        )
    if name in ("filter", "flat_map"):
        better = "a `map`" if name == "filter" else "`interleave`"
        return f"Move its work into {better}, which takes `num_parallel_calls`."
    if threads and arguments[threads] is None:
        return f"If it waits for a disk or a network, or runs compiled code, give it `{threads}`."
    if threads:
        return f"If it waits, raise `{threads}`. Python code gains nothing from threads."
    if name == "cache":
        return "It copies each element: cache whole batches, or smaller elements."
    return (
        "Its cost grows with the number and the size of its elements: make them fewer or smaller."
    )

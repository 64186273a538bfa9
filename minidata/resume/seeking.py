"""Starting a pass in the middle, by handing the position upstream.

The 10th batch of 32 starts at its input's 320th element, and a `repeat` has marked where each epoch
began. Where no such rule holds, a stage starts from its beginning and drops what was consumed. That
is right for any stage, and so a new one needs no rule.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from minidata.pipeline.cardinality import UNKNOWN
from minidata.pipeline.stage import Elements, Stage
from minidata.resume.deferring import Deferring, Gate, is_plain_arrays, made, rows_from
from minidata.resume.reach import kept_by, kept_upstream
from minidata.runtime import more_steps, steps
from minidata.runtime.iteration import SEEKABLE, Runner
from minidata.runtime.journal import Journal
from minidata.runtime.marks import Marks, Tally, stride_of


class Restart(NamedTuple):
    """The mark at which a stage starts again."""

    given: int
    used: int
    beyond: int  # How many elements it had given since.
    is_latest: bool  # No mark in between was thinned out.


class Seek(NamedTuple):
    """A stage that gives the rest of another's pass, if its inputs start at these positions."""

    stage: Stage
    positions: list[int]


def seek(stage: Stage, n: int, is_last_pass: bool) -> Seek | None:
    """Return how to leave out a stage's first `n` elements by arithmetic, if there is a way."""
    given = stage.arguments

    def changed(*positions: int, **arguments: Any) -> Seek:
        return Seek(replace(stage, arguments=given | arguments), list(positions))

    if stage.step in (steps.counted, more_steps.counted_on):
        return changed(start=given["start"] + n * given["step"])
    if stage.step is steps.sliced and is_plain_arrays(given["tensors"]):
        return changed(tensors=rows_from(given["tensors"], n))
    if stage.name not in SEEKABLE or not stage.inputs or not _can_part(stage):
        return None
    # These leave passes unread. How far they went decides which epochs the next pass gets.
    if stage.name in ("take", "zip", "concatenate") and not is_last_pass and kept_upstream(stage):
        return None
    match stage.name:
        case "batch" | "padded_batch":
            return changed(n * given["batch_size"])
        case "window":
            return changed(n * given["shift"])
        case "enumerate":
            return changed(n, start=given["start"] + n)
        case "take" if given["count"] >= 0:
            return changed(min(n, given["count"]), count=max(0, given["count"] - n))
        case "skip" if given["count"] >= 0:
            return changed(given["count"] + n, count=0)
        case "shard":
            shards = given["num_shards"]
            return changed((n - 1) * shards + given["index"] + 1, index=shards - 1)
        case "concatenate":
            return _seek_part(stage, n)
    return changed(*[n] * len(stage.inputs))


def _seek_part(stage: Stage, n: int) -> Seek | None:
    first, second = stage.inputs
    if any(source.cardinality == UNKNOWN for source in first.walk()):
        return None
    if n <= first.cardinality or first.cardinality < 0:
        return None if first.step is stage.step else Seek(stage, [n, 0])
    rest = replace(stage, step=_second)
    return None if second.step is stage.step else Seek(rest, [0, n - first.cardinality])


def _second(first: Runner, second: Runner) -> Elements:
    return iter(second)


def _can_part(stage: Stage) -> bool:
    """Tell whether each shuffle and cache belongs to one input, or to the stage's own function."""
    if len(stage.inputs) == 1 and not kept_by(stage):
        return True
    groups = [kept_by(stage), *map(kept_upstream, stage.inputs)]
    return sum(map(len, groups)) == len(set().union(*groups))


def restarts(
    stage: Stage, position: int, journal: Journal
) -> tuple[dict[str, Restart], dict[object, int]]:
    """Choose the marks to start from, by path, and count what the journal had dealt before them."""
    chosen: dict[str, Restart] = {}
    counts: dict[object, int] = {}
    pending = [(stage, "", position)]
    while pending:
        stage, path, n = pending.pop()
        positions = []
        if n and path in journal.marks and (stride_of(stage) == 0 or _can_part(stage)):
            marks = journal.marks[path]
            kept, n = marks.kept.copy(), min(n, marks.tally.given)
            after = max(1, sum(given < n for given, _, _ in kept))
            given, used, before = kept[after - 1]
            is_latest = after == len(kept) or kept[after][1] == used + 1
            chosen[path] = Restart(given, used, n - given, is_latest)
            owned = kept_by(stage) if stride_of(stage) else kept_upstream(stage)
            counts |= {each: before.get(each, 0) for each in owned}
            positions = [used] if stride_of(stage) else []
        elif n and (found := seek(stage, n, is_last_pass=True)):
            positions = found.positions
        for number, n in enumerate(positions):
            pending.append((stage.inputs[number], f"{path}/0.{number}", n))
    return chosen, counts


@dataclass
class Seeking(Deferring):
    """A runner whose first pass starts at `position`. Later ones are like any runner's."""

    position: int = 0
    restarts: dict[str, Restart] = field(default_factory=dict)

    def start(self) -> Elements:
        n, self.position = self.position, 0
        if not n:
            return super().start()
        if self.is_marked and self.path in self.restarts:
            return self._from_mark(self.restarts[self.path])
        if found := seek(self.stage, n, self.is_marked):
            inputs = self.inputs(self.stage)
            for source, position in zip(inputs, found.positions, strict=True):
                source.position, source.restarts = position, self.restarts
            return self.run(found.stage, inputs)
        return self._dropping(n, super().start)

    def _from_mark(self, restart: Restart) -> Elements:
        given, used, beyond, is_latest = restart
        stage, stride = self.stage, stride_of(self.stage) or 0
        marks = self.journal.marks[self.path] = Marks(self.journal.counts, given, used)
        [source] = inputs = self.inputs(stage)
        source.read_by = partial(marks.read, stride)
        if stride:
            source.position, source.met, source.restarts = used, used, self.restarts
        else:
            count = stage.arguments["count"]
            left = None if count is None or count < 0 else count - used
            stage, source.passes = replace(stage, arguments={"count": left}), used
            if is_latest and beyond:
                source.position = beyond
                marks.tally = Tally(given + beyond)
                return marks.tally.counted(self.run(replace(stage, step=_rest_of_repeat), inputs))
        return self._dropping(beyond, lambda: marks.tally.counted(self.run(stage, inputs)))

    def _dropping(self, count: int, start: Callable[[], Elements]) -> Elements:
        gate = self.gate = Gate()
        gate.set()
        try:
            elements = start()
            deque(itertools.islice(elements, count), maxlen=0)
        finally:
            gate.clear()
        return map(made, elements)


def _rest_of_repeat(source: Runner, count: int | None) -> Elements:
    """Finish an epoch and go on. Though nothing may be left of it, it was not an empty one."""

    def passes() -> Iterator[Elements]:
        yield first.pop()
        yield steps.repeated(source, None if count is None else count - 1)

    first = [iter(source)]
    return itertools.chain.from_iterable(passes())

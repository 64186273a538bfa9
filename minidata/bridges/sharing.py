"""One worker's share of a pipeline. The shares hold each element once, and repeat little work.

A `shard` goes as far upstream as it can without changing which rows come out. What lies before it
runs in every worker, but on notes (`resume.deferring`), of which each worker makes only its own.
"""

import functools
from dataclasses import replace
from typing import Any, Self

from minidata.elements.tensors import copy_element
from minidata.ops import sharding
from minidata.ops.caching import Memory
from minidata.pipeline.cardinality import INFINITE, UNKNOWN
from minidata.pipeline.stage import Elements, Stage
from minidata.resume.deferring import Deferring, Gate, Later, made
from minidata.resume.reach import extras_of, stages_of
from minidata.runtime import steps
from minidata.runtime.iteration import Runner
from minidata.runtime.journal import Journal, Origin, apart

_cached_notes: dict[int, tuple[Memory, Memory]] = {}  # By the id of the first, which stays empty.


def share_of(last: Stage, workers: int, index: int, key: str) -> Stage:
    """Return one worker's pipeline. Call it in that worker, since it settles what caches hold."""
    after, stage = [], last
    while _can_follow_a_shard(stage, workers):
        after.append(stage)
        stage = stage.inputs[0]
    names = stage.arguments.get("filenames")
    if isinstance(names, list) and len(names) >= workers:
        share = replace(stage, arguments=stage.arguments | {"filenames": names[index::workers]})
    else:
        share = Stage("share", _every_nth, {"workers": workers, "index": index}, (stage,))
    for stage in reversed(after):
        extras = {"memory": Memory()} if stage.step is steps.cached else stage.extras
        share = replace(stage, inputs=(share,), cardinality=UNKNOWN, extras=extras)
    for memory in extras_of(stages_of(share), Memory):
        memory.origin = memory.origin or Origin(key, "", {})  # The same in any epoch and worker.
    return share


def epoch_of(share: Stage, key: str, epoch: int) -> Runner:
    """Return a runner whose shuffles depend on `key` and `epoch` alone, so that workers agree."""
    return Runner(share, journal=Journal(f"{key}/{epoch}", take=apart(epoch)))


def _can_follow_a_shard(stage: Stage, workers: int) -> bool:
    if stage.name in ("map", "prefetch", "with_options"):
        return True
    if stage.cardinality >= 0 or not stage.inputs:  # A known length is kept, batch for batch.
        return False
    if stage.name in ("flat_map", "interleave") or "filenames" in stage.arguments:
        return not 0 <= stage.inputs[0].cardinality < workers  # Or a worker would have nothing.
    if stage.name in ("batch", "padded_batch", "bucket_by_sequence_length"):
        return not stage.arguments["drop_remainder"]
    if stage.name == "repeat":  # Workers take turns, so a small share would come round too often.
        return stage.cardinality != INFINITE
    if stage.step is steps.cached:
        return stage.extras["memory"].elements is None
    return stage.name in ("filter", "unbatch", "shuffle", "ignore_errors")


def _every_nth(source: Runner, workers: int, index: int) -> Elements:
    gate = Gate()
    gate.set()
    notes = _Noting(source.stage, source.in_thread, source.journal, source.path, False, gate=gate)
    return map(made, sharding.shard(iter(notes), workers, index))


class _Noting(Deferring):
    """Has an empty cache keep notes too, each of which remembers its element once it is made."""

    def run(self, stage: Stage, inputs: list[Self]) -> Elements:
        memory = stage.extras["memory"] if stage.step is steps.cached else None
        if self.gate.is_set() and memory and memory.elements is None:
            _, notes = _cached_notes.setdefault(id(memory), (memory, replace(memory)))
            remembering = Stage("notes", _remembering, {}, stage.inputs)
            stage = replace(stage, inputs=(remembering,), extras={"memory": notes})
            inputs = self.inputs(stage)
            inputs[0].gate = self.gate
        elif stage.step is _remembering:
            inputs[0].gate = self.gate
        return super().run(stage, inputs)


def _remembering(source: Runner) -> Elements:
    return (Later(_copy, functools.cache(functools.partial(made, note))) for note in source)


def _copy(make: Any) -> Any:
    return copy_element(make())

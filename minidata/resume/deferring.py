"""Running a pipeline without making its elements, since most will be dropped.

A shuffle does not look at what it moves. So it can as well move a `Later`: a note of how to make an
element. Only the notes that are kept, such as those left in its buffer, are ever worked out.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from minidata.elements.structure import flatten, map_structure, pack
from minidata.elements.tensors import copy_tensor
from minidata.ops import basics, batching, mapping, threads
from minidata.pipeline.stage import Elements, Function, Stage
from minidata.runtime import more_steps, steps
from minidata.runtime.iteration import Runner
from minidata.runtime.thread_scope import Pool

Gate = threading.Event  # While it is set, stages may give a `Later` in place of an element.
_NEVER = Gate()


class Later(partial[Any]):
    """An element that has not been made. Calling this makes it."""


def made(element: Any) -> Any:
    return element() if type(element) is Later else element


@dataclass
class Deferring(Runner):
    """A runner that puts off its work while `gate` is set. Its reader must use `made`.

    A stage that is not named here may need its input's values, and so gets them.
    """

    gate: Gate = _NEVER
    inner_gate: Gate = _NEVER  # For the datasets that `on` is given.

    def run(self, stage: Stage, inputs: list[Self]) -> Elements:
        if self.gate.is_set():
            for source in inputs[: _count_blind(stage)]:
                source.gate = self.gate
            if stage.step in (steps.flat_mapped, steps.interleaved, steps.concatenated):
                for source in inputs:
                    source.inner_gate = self.gate
            if step := _DEFERRED.get(stage.step):
                stage = replace(stage, step=step, extras={"gate": self.gate, "stage": stage})
        return super().run(stage, inputs)

    def on(self, stage: Stage) -> Self:
        runner = super().on(stage)
        runner.gate = self.inner_gate
        return runner


def _count_blind(stage: Stage) -> int:
    """Return how many of a stage's inputs, from the first, may give notes."""
    if stage.step in (more_steps.chosen, more_steps.sampled):  # The last may hold the choices.
        return len(stage.inputs) - (stage.arguments.get("weights") is None)
    return len(stage.inputs) if stage.step in _BLIND or stage.step in _DEFERRED else 0


def rows_from(tensors: Any, first: int) -> Any:
    return map_structure(lambda tensor: tensor[first:], tensors)


def is_plain_arrays(tensors: Any) -> bool:
    return all(isinstance(leaf, np.ndarray) for leaf in flatten(tensors))


def _sliced(tensors: Any, gate: Gate, stage: Stage) -> Elements:
    row = 0
    while gate.is_set() and row < stage.cardinality and (row or is_plain_arrays(tensors)):
        yield Later(_row, tensors, row)
        row += 1
    rest = rows_from(tensors, row) if row else tensors
    yield from Runner(replace(stage, arguments={"tensors": rest}))


def _row(tensors: Any, row: int) -> Any:
    return map_structure(lambda tensor: copy_tensor(tensor[row]), tensors)


def _mapped(
    source: Runner, map_func: Function, num_parallel_calls: int | None, gate: Gate, stage: Stage
) -> Elements:
    make = partial(_call, mapping.giving_element(map_func))
    if num_parallel_calls is None:
        elements = iter(source)
        return _at_first(gate, map(partial(Later, make), elements), stage, elements)
    return _in_threads(gate, iter(source), make, steps.or_cores(num_parallel_calls))


def _call(function: Function, element: Any) -> Any:
    return mapping.call_with(function, made(element))


def _in_threads(gate: Gate, elements: Elements, make: Function, calls: int) -> Elements:
    """Read as far ahead as `parallel_map` does, since that decides when an epoch begins."""
    with Pool(calls) as pool:
        jobs = (Later(make, e) if gate.is_set() else pool.submit(make, e) for e in elements)
        for job in threads.look_ahead(jobs, calls):
            yield job if isinstance(job, Later) else job.result()


def _batched(
    source: Runner, batch_size: int, drop_remainder: bool, gate: Gate, stage: Stage, **_: Any
) -> Elements:
    elements = iter(source)
    groups = batching.chunk(elements, batch_size, drop_remainder)
    batches = (Later(lambda rows: next(_applied(stage, rows)), group) for group in groups)
    return _at_first(gate, batches, stage, elements)


def _at_first(gate: Gate, notes: Elements, stage: Stage, elements: Elements) -> Elements:
    """Give notes while the gate is set, and then leave the rest to the stage's own step."""
    for note in notes:
        yield note
        if not gate.is_set():
            break
    else:
        return
    yield from _applied(stage, elements)


def _applied(stage: Stage, elements: Iterable[Any]) -> Elements:
    source = Stage("elements", _all_made, {}, extras={"elements": elements})
    return iter(Runner(replace(stage, inputs=(source,))))


def _all_made(elements: Iterable[Any]) -> Elements:
    return map(made, elements)


def _zipped(*branches: Runner, gate: Gate, stage: Stage) -> Elements:
    return _rows(gate, stage.extras["nest"], zip(*branches, strict=False))


def _enumerated(source: Runner, start: int, gate: Gate, stage: Stage) -> Elements:
    return _rows(gate, (None, None), steps.enumerated(source, start))


def _rows(gate: Gate, nest: Any, rows: Elements) -> Elements:
    return (Later(_packed, nest, row) if gate.is_set() else _packed(nest, row) for row in rows)


def _packed(nest: Any, row: Iterable[Any]) -> Any:
    return pack(nest, [made(element) for element in row])


def _concatenated(first: Runner, second: Runner, gate: Gate, stage: Stage) -> Elements:
    passes: Iterator[Elements] = map(iter, steps.parts(first, second))
    return basics.concatenate(next(passes), itertools.chain.from_iterable(passes))


# These never look at an element, so their own steps serve.
_BLIND = {
    *(steps.shuffled, steps.repeated, steps.prefetched),
    *(steps.taken, steps.skipped, steps.sharded),
    *(more_steps.unchanged, more_steps.asserted),
}
_DEFERRED: dict[Function, Callable[..., Elements]] = {
    steps.sliced: _sliced,
    steps.mapped: _mapped,
    steps.batched: _batched,
    steps.padded: _batched,
    steps.zipped: _zipped,
    steps.enumerated: _enumerated,
    steps.concatenated: _concatenated,
}

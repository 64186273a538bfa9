"""The step that each `Dataset` method names: it starts a pass, on a generator from `ops`.

A step is given its inputs, on which `iter` starts a pass, and its arguments, with placeholders
replaced by what was fed. It starts an input's pass exactly when TensorFlow does, because a shuffle
upstream takes its next epoch at that moment.
"""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from minidata.elements.specs import spec_of_all
from minidata.elements.structure import flatten, pack
from minidata.elements.tensors import DType, copy_element
from minidata.errors import InvalidArgumentError
from minidata.ops import (
    basics,
    batching,
    caching,
    interleaving,
    joining,
    mapping,
    padding,
    repeating,
    sharding,
    shuffling,
    slicing,
    sources,
    threads,
    windowing,
)
from minidata.pipeline import arguments as check
from minidata.pipeline import spec_rules
from minidata.pipeline.arguments import AUTOTUNE
from minidata.pipeline.seeds import Epochs
from minidata.pipeline.stage import Elements, Function, Stage
from minidata.runtime.iteration import Cursor, Runner
from minidata.runtime.journal import Journal
from minidata.tf1.feed_context import per_initialisation

AUTOTUNED_PREFETCH = 4
READ_AHEAD = 16  # Elements from each input of a parallel interleave, or two blocks if that is more.


def counted(start: int, stop: int, step: int, dtype: DType) -> Elements:
    if step > 0:
        return map(dtype.type, basics.count_up(start, stop, step))
    return (dtype.type(-number) for number in basics.count_up(-start, -stop, -step))


def single(tensors: Any) -> Elements:
    return iter([copy_element(tensors)])


def sliced(tensors: Any) -> Elements:
    try:
        slicing.count_slices(tensors)
    except ValueError as error:  # Other data was refused at the call.
        raise InvalidArgumentError(f"cannot slice what was fed: {error}") from None
    return slicing.slices(tensors)


def listed(file_pattern: Any, paths: list[bytes]) -> Elements:
    return Cursor(paths or sources.matching_files(file_pattern))


def zipped(*branches: Runner, nest: Any) -> Elements:
    return (pack(nest, row) for row in zip(*branches, strict=False))


def mapped(source: Runner, map_func: Function, num_parallel_calls: int | None) -> Elements:
    function = mapping.giving_element(map_func)
    if num_parallel_calls is None:
        return mapping.map_elements(iter(source), function)
    return threads.parallel_map(iter(source), function, or_cores(num_parallel_calls))


def filtered(source: Runner, predicate: Function) -> Elements:
    return mapping.filter_elements(iter(source), mapping.giving_bool(predicate))


def flat_mapped(source: Runner, map_func: Function) -> Elements:
    return mapping.flat_map(iter(source), giving_runner(map_func, source))


def interleaved(
    source: Runner,
    map_func: Function,
    cycle_length: int | None,
    block_length: int,
    num_parallel_calls: int | None,
) -> Elements:
    function, slots = giving_runner(map_func, source), or_cores(cycle_length)
    if num_parallel_calls is None:
        return interleaving.interleave(iter(source), function, slots, block_length)
    inner = mapping.map_elements(iter(source), function)
    return interleaved_in_threads(inner, slots, block_length, num_parallel_calls)


def interleaved_in_threads(
    inner: Iterable[Iterable[Any]], cycle_length: int, block_length: int, calls: int
) -> Elements:
    slots, ahead = or_cores(cycle_length), max(READ_AHEAD, 2 * block_length)
    running = threads.running_sources(inner, slots, ahead, at_once=or_cores(calls))
    return interleaving.interleave(running, iter, slots, block_length)


def batched(source: Runner, batch_size: int, drop_remainder: bool) -> Elements:
    return batching.batch(iter(source), batch_size, drop_remainder)


def padded(
    source: Runner, batch_size: int, padded_shapes: Any, padding_values: Any, drop_remainder: bool
) -> Elements:
    settings = batch_size, padded_shapes, padding_values, drop_remainder
    return padding.padded_batch(iter(source), *settings)


def unbatched(source: Runner) -> Elements:
    return slicing.unbatch(iter(source))


def windowed(
    source: Runner, size: int, shift: int, stride: int, drop_remainder: bool, as_dataset: Function
) -> Elements:
    groups = windowing.windows(iter(source), size, shift, stride, drop_remainder)
    return (_window(group, source.stage.spec, as_dataset) for group in groups)


def shuffled(
    source: Runner,
    buffer_size: int,
    seed: int | None,
    reshuffle_each_iteration: bool,
    epochs: Epochs,
) -> Elements:
    rng = epochs.next_rng(seed, reshuffle_each_iteration)
    return shuffling.shuffle(when_needed(source), check.buffer_room(buffer_size), rng)


def repeated(source: Runner, count: int | None) -> Elements:
    if count == 0:
        return iter(())
    return repeating.repeat(_Started(source), None if count is None or count < 0 else count)


def taken(source: Runner, count: int) -> Elements:
    if count == 0:
        return iter(())
    return iter(source) if count < 0 else basics.take(iter(source), count)


def skipped(source: Runner, count: int) -> Elements:
    return iter(()) if count < 0 else basics.skip(iter(source), count)


def sharded(source: Runner, num_shards: int, index: int) -> Elements:
    check.shard_index(num_shards, index)
    return sharding.shard(iter(source), num_shards, index)


def concatenated(first: Runner, second: Runner) -> Elements:
    passes: Iterator[Elements] = map(iter, parts(first, second))
    if first.stage.spec is None or second.stage.spec is None:
        passes = map(partial(joining.checked_on_arrival, specs=[]), passes)
    return basics.concatenate(next(passes), itertools.chain.from_iterable(passes))


def enumerated(source: Runner, start: int) -> Elements:
    return zip(map(np.int64, itertools.count(start)), source, strict=False)


def cached(source: Runner, memory: caching.Memory) -> Elements:
    if source.stage.needs_feed():
        memory = per_initialisation(memory, partial(caching.Memory, memory.length))
    if memory.elements is not None:
        return caching.cache((), memory)

    def start(journal: Journal, path: str) -> Elements:
        return iter(replace(source, journal=journal, path=path))

    return caching.cache(source.journal.fill(memory, source.path, start), memory)


def prefetched(source: Runner, buffer_size: int | None) -> Elements:
    if buffer_size is None or buffer_size == AUTOTUNE:
        buffer_size = AUTOTUNED_PREFETCH
    return threads.prefetch(iter(source), buffer_size) if buffer_size else iter(source)


def when_needed(source: Runner) -> Elements:
    """Put off starting a pass until its first element is asked for."""
    return itertools.chain(source)


assumed_cores = ContextVar("assumed_cores", default=0)  # For results that no machine may change.


def or_cores(count: int | None) -> int:
    """Return a count, or for `None` and `AUTOTUNE` the number of processor cores."""
    if count is None or count == AUTOTUNE:
        return assumed_cores.get() or os.cpu_count() or 1
    return count


def giving_runner(map_func: Function, source: Runner) -> Callable[..., Runner]:
    """Wrap the function of `flat_map` or `interleave` so that anything but a dataset is refused."""
    build = partial(source.journal.build, map_func)
    return lambda *values: source.on(check.dataset(build(*values), "map_func must return"))


def parts(first: Runner, second: Runner) -> Iterator[Runner]:
    """Yield all that nested `concatenate` calls join, so that 1,000 run no deeper than two."""
    for side in first, second:
        pending = [side.stage]
        while pending:
            stage = pending.pop()
            if stage.step is concatenated:
                pending += reversed(stage.inputs)
            else:
                yield side if stage is side.stage else side.on(stage)


def _window(group: list[Any], spec: Any, as_dataset: Function) -> Any:
    """Turn a list of nests into a nest of datasets."""
    columns, datasets = batching.columns(group), []
    leaves = [None] * len(columns) if spec is None else flatten(spec)
    for column, leaf in zip(columns, leaves, strict=True):
        rule = spec_rules.known(leaf) if leaf else partial(spec_of_all, column)
        size = len(column)
        stage = Stage("window", _held, {"size": size}, (), size, rule, {"column": column})
        datasets.append(as_dataset(stage))
    return pack(group[0], datasets)


def _held(size: int, column: list[Any]) -> Elements:
    return map(copy_element, Cursor(column[:size]))


class _Started:
    """A dataset whose first pass has begun already, so that its shuffles have their epoch."""

    def __init__(self, dataset: Iterable[Any]) -> None:
        self._dataset = dataset
        self._first = [iter(dataset)]

    def __iter__(self) -> Elements:
        return self._first.pop() if self._first else iter(self._dataset)

"""How a pass over each stage begins, where that takes more than calling its generator.

Each function starts its input's pass exactly when TensorFlow does, because a shuffle upstream
takes its next epoch at that moment.
"""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata import arguments as check
from minidata import cardinality, twins
from minidata.arguments import AUTOTUNE, Integer
from minidata.captures import find_placeholders
from minidata.errors import InvalidArgumentError
from minidata.feeds import per_initialisation
from minidata.ops import (
    basics,
    batching,
    caching,
    interleaving,
    joining,
    mapping,
    repeating,
    sharding,
    shuffling,
    slicing,
    threads,
)
from minidata.placeholders import resolve
from minidata.probing import is_probing
from minidata.seeds import Epochs
from minidata.stage import Stage
from minidata.structure import flatten, pack

AUTOTUNED_PREFETCH = 4
READ_AHEAD = 16  # Elements from each input of a parallel interleave, or two blocks if that is more.


def when_needed(source: Stage) -> Iterator[Any]:
    """Put off starting a pass until its first element is asked for."""
    return itertools.chain(source)


def slices(tensors: Any) -> Iterator[Any]:
    return twins.attempt("elements.slices", tensors) or slicing.slices(tensors)


def fed_slices(tensors: Any) -> Iterator[Any]:
    fed = resolve(tensors)
    try:
        slicing.count_slices(fed)
    except ValueError as error:
        raise InvalidArgumentError(f"cannot slice what was fed: {error}") from None
    return slices(fed)


def batch(source: Stage, size: int, drop_remainder: bool) -> Iterator[Any]:
    gathered: Iterator[Any] | None = twins.attempt("rows.batch", source, size, drop_remainder)
    if gathered:
        return gathered
    arguments = (iter(source), size, drop_remainder)
    return twins.attempt("elements.batch", *arguments) or batching.batch(*arguments)


def take(source: Stage, count: int) -> Iterator[Any]:
    if count == 0:
        return iter(())
    return iter(source) if count < 0 else basics.take(iter(source), count)


def skip(source: Stage, count: int) -> Iterator[Any]:
    return iter(()) if count < 0 else basics.skip(iter(source), count)


def repeat(source: Stage, count: int) -> Iterator[Any]:
    if count == 0:
        return iter(())
    return repeating.repeat(_Started(source), None if count < 0 else count)


def concatenate(first: Stage, second: Stage) -> Iterator[Any]:
    passes = [iter(first), when_needed(second)]
    if first.spec is None or second.spec is None:
        specs: list[Any] = []
        passes = [joining.checked_on_arrival(elements, specs) for elements in passes]
    return basics.concatenate(*passes)


def shuffle(source: Stage, buffer_size: int, epochs: Epochs) -> Iterator[Any]:
    if is_probing():
        return iter(source)
    size = sys.maxsize if buffer_size == cardinality.UNKNOWN else buffer_size
    arguments = (when_needed(source), size, epochs.next_rng())
    return twins.attempt("shuffling.shuffle", *arguments) or shuffling.shuffle(*arguments)


def cache(source: Stage, memory: caching.Memory) -> Iterator[Any]:
    if find_placeholders([stage.arguments for stage in source.walk()]):
        length = memory.length
        memory = per_initialisation(memory, lambda: caching.Memory(length))
    if memory.elements is not None:
        return caching.cache((), memory)
    return iter(source) if is_probing() else caching.cache(iter(source), memory)


def shard(source: Stage, num_shards: int, index: int) -> Iterator[Any]:
    check.shard_index(num_shards, index)
    return sharding.shard(iter(source), num_shards, index)


def prefetch(source: Stage, buffer_size: Integer | None) -> Iterator[Any]:
    size = AUTOTUNE if buffer_size is None else int(buffer_size)
    if size == 0 or is_probing():
        return iter(source)
    return threads.prefetch(iter(source), AUTOTUNED_PREFETCH if size == AUTOTUNE else size)


def mapped(source: Stage, map_func: Callable[..., Any], calls: Integer | None) -> Iterator[Any]:
    elements, function = iter(source), mapping.giving_element(map_func)
    if calls is None or is_probing():
        tuned = twins.attempt("elements.map_elements", elements, map_func)
        return tuned or mapping.map_elements(elements, function)
    return threads.parallel_map(elements, function, _or_cores(calls))


def interleave(
    source: Stage,
    function: Callable[..., Any],
    cycle_length: Integer | None,
    block_length: int,
    calls: Integer | None,
) -> Iterator[Any]:
    slots = _or_cores(cycle_length)
    if calls is None or is_probing():
        return interleaving.interleave(iter(source), function, slots, block_length)
    inner = mapping.map_elements(iter(source), function)
    ahead = max(READ_AHEAD, 2 * block_length)
    running = threads.running_sources(inner, slots, ahead, at_once=_or_cores(calls))
    return interleaving.interleave(running, iter, slots, block_length)


def _or_cores(count: Integer | None) -> int:
    """Return a count, or for `None` and `AUTOTUNE` the number of processor cores."""
    return (os.cpu_count() or 1) if count is None or int(count) == AUTOTUNE else int(count)


def zipped(nest: Any) -> Iterator[Any]:
    rows = zip(*(dataset.stage for dataset in flatten(nest)), strict=False)
    return (pack(nest, row) for row in rows)


def enumerated(source: Stage, start: int) -> Iterator[Any]:
    return zip(map(np.int64, itertools.count(start)), source, strict=False)


class _Started:
    """A dataset whose first pass has begun already, so that its shuffles have their epoch."""

    def __init__(self, dataset: Iterable[Any]) -> None:
        self._dataset = dataset
        self._first = [iter(dataset)]

    def __iter__(self) -> Iterator[Any]:
        return self._first.pop() if self._first else iter(self._dataset)

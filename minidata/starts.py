"""How a pass over each stage begins, where that takes more than calling its generator.

Each function starts its input's pass exactly when TensorFlow does, because a shuffle upstream
takes its next epoch at that moment.
"""

import itertools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from minidata import cardinality
from minidata.arguments import AUTOTUNE
from minidata.captures import find_placeholders
from minidata.errors import InvalidArgumentError
from minidata.ops import basics, caching, repeating, sharding, shuffling, slicing
from minidata.passes import Started
from minidata.placeholders import per_initialisation, resolve
from minidata.probing import is_probing
from minidata.seeds import Epochs
from minidata.signatures import checked_on_arrival
from minidata.stage import Stage
from minidata.structure import flatten, pack


def when_needed(source: Stage) -> Iterator[Any]:
    """Put off starting a pass until its first element is asked for."""
    return itertools.chain(source)


def fed_slices(tensors: Any) -> Iterator[Any]:
    fed = resolve(tensors)
    try:
        slicing.count_slices(fed)
    except ValueError as error:
        raise InvalidArgumentError(f"cannot slice what was fed: {error}") from None
    return slicing.slices(fed)


def take(source: Stage, count: int) -> Iterator[Any]:
    if count == 0:
        return iter(())
    return iter(source) if count < 0 else basics.take(iter(source), count)


def skip(source: Stage, count: int) -> Iterator[Any]:
    return iter(()) if count < 0 else basics.skip(iter(source), count)


def repeat(source: Stage, count: int) -> Iterator[Any]:
    if count == 0:
        return iter(())
    return repeating.repeat(Started(source), None if count < 0 else count)


def concatenate(first: Stage, second: Stage) -> Iterator[Any]:
    passes = [iter(first), when_needed(second)]
    if first.spec is None or second.spec is None:
        specs: list[Any] = []
        passes = [checked_on_arrival(elements, specs) for elements in passes]
    return basics.concatenate(*passes)


def shuffle(source: Stage, buffer_size: int, epochs: Epochs) -> Iterator[Any]:
    if is_probing():
        return iter(source)
    size = sys.maxsize if buffer_size == cardinality.UNKNOWN else buffer_size
    return shuffling.shuffle(when_needed(source), size, epochs.next_rng())


def cache(source: Stage, memory: caching.Memory) -> Iterator[Any]:
    if find_placeholders([stage.arguments for stage in source.walk()]):
        length = memory.length
        memory = per_initialisation(memory, lambda: caching.Memory(length))
    if memory.elements is not None:
        return caching.cache((), memory)
    return iter(source) if is_probing() else caching.cache(iter(source), memory)


def shard(source: Stage, num_shards: int, index: int) -> Iterator[Any]:
    check_shard(num_shards, index)
    return sharding.shard(iter(source), num_shards, index)


def check_shard(num_shards: int, index: int) -> None:
    if not 0 <= index < num_shards:
        raise InvalidArgumentError(f"index must be from 0 to {num_shards - 1}, got {index}")


def interleave(
    source: Stage, function: Callable[..., Any], cycle_length: int, block_length: int
) -> Iterator[Any]:
    slots = (os.cpu_count() or 1) if cycle_length == AUTOTUNE else cycle_length
    return sharding.interleave(iter(source), function, slots, block_length)


def zipped(nest: Any) -> Iterator[Any]:
    rows = zip(*(dataset.stage for dataset in flatten(nest)), strict=False)
    return (pack(nest, row) for row in rows)


def enumerated(source: Stage, start: int) -> Iterator[Any]:
    return zip(map(np.int64, itertools.count(start)), source, strict=False)

"""Batches of data in memory: put the row numbers in order, then gather each batch at once.

`shuffle`, `repeat`, `take`, `skip` and `shard` never look inside an element. So where only they
stand between `from_tensor_slices` and `batch`, they can run on the numbers of the rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from minidata.elements.structure import flatten, pack
from minidata.exercise import is_provided
from minidata.ops.batching import chunk
from minidata.runtime import steps
from minidata.runtime.fast_path import UnusualError
from minidata.runtime.iteration import Runner


def gathered(source: Runner, size: int, drop_remainder: bool) -> Iterator[Any]:
    """Start a pass over the batches of `source`, if all it does is to order rows in memory."""
    ordering, stage = [], source.stage
    while stage.step in (steps.shuffled, steps.repeated, steps.taken, steps.skipped, steps.sharded):
        ordering.append(stage)
        stage = stage.inputs[0]
    names = (each.name for each in ordering)  # Each is named as its exercise is.
    if stage.step is not steps.sliced or not is_provided("slices", "count_slices", *names):
        raise UnusualError
    data, count = stage.arguments["tensors"], stage.cardinality
    if not all(_is_plain_array(leaf, count) for leaf in flatten(data)):
        raise UnusualError
    numbers = replace(stage, step=_row_numbers, arguments={"count": count})
    for each in reversed(ordering):
        numbers = replace(each, inputs=(numbers,))
    runner = replace(source, stage=numbers, in_thread=False)  # A thread stops between batches.
    return _gather(data, chunk(iter(runner), size, drop_remainder))


def _row_numbers(count: int) -> Iterator[int]:
    return iter(range(count))


def _is_plain_array(leaf: Any, rows: int) -> bool:
    return type(leaf) is np.ndarray and leaf.dtype.isnative and leaf.shape[:1] == (rows,)


def _gather(data: Any, groups: Iterator[list[int]]) -> Iterator[Any]:
    leaves = flatten(data)
    for group in groups:
        rows = np.fromiter(group, np.intp, len(group))
        yield pack(data, [_rows_of(leaf, rows) for leaf in leaves])


def _rows_of(leaf: Any, rows: Any) -> Any:
    if leaf.flags.c_contiguous and leaf.flags.aligned:
        return leaf.take(rows, axis=0)  # It is quicker, but would first copy any other array whole.
    return np.ascontiguousarray(leaf[rows])

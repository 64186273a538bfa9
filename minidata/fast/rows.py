"""Batches of data in memory: put the row numbers in order, then gather each batch at once.

`shuffle`, `repeat`, `take`, `skip` and `shard` never look inside an element. So where only they
stand between `from_tensor_slices` and `batch`, they can run on the numbers of the rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from minidata.exercise import is_provided
from minidata.fast import replaces
from minidata.ops.batching import chunk
from minidata.stage import Stage
from minidata.structure import flatten, pack
from minidata.twins import UnusualError

ORDERING = ("shuffle", "repeat", "take", "skip", "shard")  # Each is named as its exercise is.


@replaces("slices", "count_slices", "chunk", "stack", "pack")
def batch(source: Stage, size: int, drop_remainder: bool) -> Iterator[Any]:
    """Start a pass over the batches of `source`, if all it does is to order rows in memory."""
    data, numbers = _numbered(source)
    return _gather(data, chunk(iter(numbers), size, drop_remainder))


def _numbered(stage: Stage) -> tuple[Any, Stage]:
    """Return the data under a stage, and a stage that gives row numbers where it gives rows."""
    if stage.name == "from_tensor_slices":
        data, count = stage.arguments["tensors"], stage.cardinality
        if not all(_is_plain_array(leaf, count) for leaf in flatten(data)):
            raise UnusualError
        return data, replace(stage, open=range(count).__iter__)
    if stage.name not in ORDERING or stage.open_on is None or not is_provided(stage.name):
        raise UnusualError
    data, source = _numbered(stage.inputs[0])
    return data, replace(stage, open=partial(stage.open_on, source), inputs=(source,))


def _is_plain_array(leaf: Any, rows: int) -> bool:
    return type(leaf) is np.ndarray and leaf.dtype.isnative and leaf.shape[:1] == (rows,)


def _gather(data: Any, groups: Iterator[list[int]]) -> Iterator[Any]:
    leaves = flatten(data)
    for group in groups:
        rows = np.fromiter(group, np.intp, len(group))
        yield pack(data, [leaf.take(rows, axis=0) for leaf in leaves])

"""`parse_example` for a whole batch at once: each level of the format is one step in lockstep.

Features may come in any order, be absent, or not be asked for. Unknown fields, repeated names,
numbers that are not packed and all errors are left to the plain code.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import countOf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.elements.sparse import SparseTensor
from minidata.fast import replaces, strings
from minidata.fast.lockstep import (
    FIELD_1,
    Buffer,
    Integers,
    Spans,
    require,
)
from minidata.fast.names import names_of
from minidata.fast.parsing import SLOTS, TAGS
from minidata.io.features import FixedLenFeature, VarLenFeature
from minidata.io.parsing import parse_records
from minidata.runtime.fast_path import UnusualError

MIN_BATCH = 16  # Fewer records are parsed sooner one by one.


class _Column(NamedTuple):
    """One feature of a batch."""

    values: NDArray[Any]  # Those of all the rows, end to end.
    counts: Integers  # How many each row has.
    is_stored: NDArray[np.bool_]


class _Plan(NamedTuple):
    """A table with a line for each feature of a spec, where those of one kind stand together."""

    names: tuple[str, ...]
    tags: Integers  # That of each line's list, as a column.
    lines: dict[str, slice]  # By kind.


@replaces(parse_records, *SLOTS)
def parse_example(records: list[Any], features: Mapping[str, Any]) -> dict[str, Any]:
    """Return a batch of tensors for each name in `features`, a spec that has been checked."""
    if len(records) < MIN_BATCH or countOf(map(type, records), bytes) < len(records):
        raise UnusualError
    plan = _plan(tuple(features), tuple([feature.kind for feature in features.values()]))
    buffer, parsed = Buffer(records), dict.fromkeys(features)
    columns = _columns(buffer, _locate(buffer, plan.names), plan)
    for name, column in zip(plan.names, columns, strict=True):
        parsed[name] = _tensor(column, features[name])
    return parsed


@lru_cache(maxsize=32)
def _plan(names: tuple[str, ...], kinds: tuple[str, ...]) -> _Plan:
    kinds, names = zip(*sorted(zip(kinds, names, strict=True)), strict=True)
    tags = np.array([[TAGS[kind]] for kind in kinds], np.uint8)
    lines = {kind: slice(bisect_left(kinds, kind), bisect_right(kinds, kind)) for kind in kinds}
    return _Plan(names, tags, lines)


def _locate(buffer: Buffer, names: tuple[str, ...]) -> Spans:
    """Find the Features, in a table of names by records. An absent one is empty."""
    keys, stored, rows = buffer.entries(buffer.only_field(buffer.records, FIELD_1))
    count = len(buffer.records.starts)
    cells = names_of(names).look_up(buffer, keys) * count + rows
    table = np.zeros((2, (len(names) + 1) * count), np.int64)  # A last line takes other names.
    table[0][cells], table[1][cells] = stored
    if np.count_nonzero(table[1, :-count]) != np.count_nonzero(cells < len(names) * count):
        raise UnusualError  # A record has one name twice.
    return Spans(*table[:, :-count].reshape(2, len(names), count))


def _columns(buffer: Buffer, table: Spans, plan: _Plan) -> Iterator[_Column]:
    """Decode the table's lines, all those of one kind together."""
    lists, is_stored = buffer.only_field(table, plan.tags), table.starts < table.ends
    for kind, lines in plan.lines.items():
        chosen = Spans(lists.starts[lines].ravel(), lists.ends[lines].ravel())
        values, counts = decode(buffer, chosen, kind)
        counts = counts.reshape(-1, table.starts.shape[1])
        bounds = pairwise(accumulate(counts.sum(axis=1).tolist(), initial=0))
        parts = [values[start:end].copy() for start, end in bounds]
        yield from map(_Column, parts, counts, is_stored[lines])


def decode(buffer: Buffer, lists: Spans, kind: str) -> tuple[NDArray[Any], Integers]:
    """Return the values of all the lists, and how many each one holds."""
    if kind == "bytes_list":
        found, counts = strings.find(buffer, lists)
        return strings.cut(buffer, found), counts
    packed = buffer.only_field(lists, FIELD_1)
    return buffer.floats(packed) if kind == "float_list" else buffer.varints(packed)


def _tensor(column: _Column, feature: Any) -> Any:
    if isinstance(feature, FixedLenFeature):
        return _dense(column, feature)
    if isinstance(feature, VarLenFeature):
        return _sparse(column)
    return _padded(column, feature)


def _dense(column: _Column, feature: FixedLenFeature) -> NDArray[Any]:
    values, counts, is_stored = column
    size = math.prod(feature.shape)
    if size and len(values) == size * len(counts):
        require(counts == size)
        return values.reshape(len(counts), *feature.shape)
    if feature.default_value is None:
        raise UnusualError
    rows = is_stored.nonzero()[0]
    require(counts[rows] == size)
    batch = feature.default_value[np.newaxis].repeat(len(counts), axis=0)
    batch[rows] = values.reshape(len(rows), *feature.shape)
    return batch


def _sparse(column: _Column) -> SparseTensor:
    values, counts, _ = column
    indices = np.empty((len(values), 2), np.int64)
    indices[:, 0] = np.arange(len(counts)).repeat(counts)
    indices[:, 1] = np.arange(len(values)) - (counts.cumsum() - counts).repeat(counts)
    return SparseTensor(indices, values, np.array([len(counts), counts.max()], np.int64))


def _padded(column: _Column, feature: Any) -> NDArray[Any]:
    values, counts, _ = column
    if not (size := math.prod(feature.shape)):
        raise UnusualError
    require(counts % size == 0)
    batch = np.empty((len(counts), counts.max()), feature.dtype)
    blank = b"" if feature.kind == "bytes_list" else 0
    batch.fill(blank if feature.default_value is None else feature.default_value[()])
    batch[np.arange(batch.shape[1]) < counts[:, np.newaxis]] = values
    return batch.reshape(len(counts), batch.shape[1] // size, *feature.shape)

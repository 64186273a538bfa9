"""`parse_example` for a whole batch at once: each level of the format is one step in lockstep.

Features may come in any order, be absent, or not be asked for. Unknown fields, repeated names,
numbers that are not packed and all errors are left to the plain code.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.elements.sparse import SparseTensor
from minidata.fast import replaces
from minidata.fast.lockstep import (
    FIELD_1,
    Buffer,
    Integers,
    Spans,
    all_of,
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


@replaces(parse_records, *SLOTS)
def parse_example(records: list[Any], features: Mapping[str, Any]) -> dict[str, Any]:
    """Return a batch of tensors for each name in `features`, a spec that has been checked."""
    if len(records) < MIN_BATCH or set(map(type, records)) != {bytes}:
        raise UnusualError
    names = tuple(sorted(features, key=lambda name: features[name].kind))
    kinds = [features[name].kind for name in names]
    buffer = Buffer(records)
    columns = dict(zip(names, _columns(buffer, _locate(buffer, names), kinds), strict=True))
    return {name: _tensor(columns[name], feature) for name, feature in features.items()}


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


def _columns(buffer: Buffer, table: Spans, kinds: list[str]) -> Iterator[_Column]:
    """Decode the table's lines, which are sorted by kind, all those of one kind together."""
    lists = buffer.only_field(table, np.array([[TAGS[kind]] for kind in kinds], np.uint8))
    is_stored = table.starts < table.ends
    for kind in dict.fromkeys(kinds):
        lines = slice(kinds.index(kind), kinds.index(kind) + kinds.count(kind))
        chosen = Spans(lists.starts[lines].ravel(), lists.ends[lines].ravel())
        values, counts = decode(buffer, chosen, kind)
        counts = counts.reshape(kinds.count(kind), -1)
        bounds = pairwise([0, *counts.sum(axis=1).cumsum().tolist()])
        parts = [values[start:end].copy() for start, end in bounds]
        yield from map(_Column, parts, counts, is_stored[lines])


def decode(buffer: Buffer, lists: Spans, kind: str) -> tuple[NDArray[Any], Integers]:
    """Return the values of all the lists, and how many each one holds."""
    if kind == "bytes_list":
        found, counts = buffer.listed(lists)
        return buffer.strings(found), counts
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
    if size and all_of(counts == size):
        return values.reshape(len(counts), *feature.shape)
    if feature.default_value is None:
        raise UnusualError
    require(counts[is_stored] == size)
    batch = feature.default_value[np.newaxis].repeat(len(counts), axis=0)
    batch[is_stored] = values.reshape(np.count_nonzero(is_stored), *feature.shape)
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

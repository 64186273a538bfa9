"""`parse_example` for a whole batch at once: each level of the format is one step in lockstep.

Features may come in any order, be absent, or not be asked for. Unknown fields, repeated names,
numbers that are not packed and all errors are left to the plain code.
"""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.elements.sparse import SparseTensor
from minidata.fast import replaces
from minidata.fast.lockstep import (
    FIELD_1,
    FIELD_2,
    Buffer,
    Integers,
    Spans,
    all_of,
    byte_masks,
    require,
)
from minidata.fast.parsing import SLOTS, TAGS
from minidata.io.features import FixedLenFeature, VarLenFeature
from minidata.io.parsing import parse_records
from minidata.runtime.fast_path import UnusualError

MIN_BATCH = 16  # Fewer records are parsed sooner one by one.
_MAX_NAME_BYTES = 248
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
    buffer = Buffer(records, padding=_names(names).width)
    columns = dict(zip(names, _columns(buffer, _locate(buffer, names), kinds), strict=True))
    return {name: _tensor(columns[name], feature) for name, feature in features.items()}


def _locate(buffer: Buffer, names: tuple[str, ...]) -> Spans:
    """Find the Features, in a table of names by records. An absent one is empty."""
    entries, rows = buffer.repeated_field(buffer.only_field(buffer.records, FIELD_1))
    keys = buffer.first_field(entries, FIELD_1)
    stored = buffer.only_field(Spans(keys.ends, entries.ends), FIELD_2)
    count = len(buffer.records.starts)
    cells = _names(names).look_up(buffer, keys) * count + rows
    table = np.zeros((2, (len(names) + 1) * count), np.int64)  # A last line takes other names.
    table[0][cells], table[1][cells] = stored
    if np.count_nonzero(table[1, :-count]) != np.count_nonzero(cells < len(names) * count):
        raise UnusualError  # A record has one name twice.
    return Spans(*table[:, :-count].reshape(2, len(names), count))


class _Names:
    """The names of a spec, to be looked up many at a time. A name is spelt in 64-bit words."""

    def __init__(self, names: tuple[str, ...]) -> None:
        if not all(name.isprintable() for name in names):
            raise UnusualError  # It may stand for bytes that are not UTF-8.
        encoded = [name.encode() for name in names]
        self.count, self.width = len(names), 8 * (max(map(len, encoded)) // 8 + 1)
        if self.width > _MAX_NAME_BYTES:
            raise UnusualError
        self._masks = byte_masks(self.width)
        buffer = Buffer(encoded, self.width)
        self._spelling = self._spell(buffer, buffer.records)
        self._hashes, self._places = np.unique(_hash(self._spelling), return_index=True)
        if len(self._hashes) < len(names):
            raise UnusualError

    def look_up(self, buffer: Buffer, keys: Spans) -> Integers:
        """Return each key's place among the names, or their count if it is none of them."""
        spelling = self._spell(buffer, keys)
        guesses = self._places.take(self._hashes.searchsorted(_hash(spelling)), mode="clip")
        if not all_of(is_right := self._spelling.take(guesses, axis=0) == spelling):
            guesses[(~is_right).ravel().nonzero()[0] // spelling.shape[1]] = self.count
        return guesses

    def _spell(self, buffer: Buffer, keys: Spans) -> Integers:
        """Return a row for each key: its bytes, zeros, and in the last byte its size, up to 255."""
        sizes = np.minimum(keys.ends - keys.starts, 0xFF)
        spelling = buffer.words(keys.starts, self.width // 8)
        spelling &= self._masks.take(sizes, axis=0, mode="clip")
        spelling.view(np.uint8)[:, -1] = sizes
        return spelling


_names = lru_cache(maxsize=32)(_Names)


def _hash(spelling: Integers) -> Integers:
    mixed = spelling[:, 0]
    for words in spelling.T[1:]:
        mixed = mixed * _MIXER + words
    return mixed


def _columns(buffer: Buffer, table: Spans, kinds: list[str]) -> Iterator[_Column]:
    """Decode the table's lines, which are sorted by kind, all those of one kind together."""
    lists = buffer.only_field(table, np.array([[TAGS[kind]] for kind in kinds], np.uint8))
    is_stored = table.starts < table.ends
    for kind in dict.fromkeys(kinds):
        lines = slice(kinds.index(kind), kinds.index(kind) + kinds.count(kind))
        chosen = Spans(lists.starts[lines].ravel(), lists.ends[lines].ravel())
        values, counts = _decode(buffer, chosen, kind)
        counts = counts.reshape(kinds.count(kind), -1)
        bounds = pairwise([0, *counts.sum(axis=1).cumsum().tolist()])
        parts = [values[start:end].copy() for start, end in bounds]
        yield from map(_Column, parts, counts, is_stored[lines])


def _decode(buffer: Buffer, lists: Spans, kind: str) -> tuple[NDArray[Any], Integers]:
    """Return the values of all the lists, and how many each one holds."""
    if kind == "bytes_list":
        found, owners = buffer.repeated_field(lists)
        strings = buffer.strings(found.pick(owners.argsort(kind="stable")))
        counts = np.bincount(owners, minlength=len(lists.starts))
        return np.fromiter(strings, object, len(strings)), counts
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

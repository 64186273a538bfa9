"""What a batch of Examples holds, found in lockstep. Only the samples are decoded one by one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from minidata.fast import replaces, strings
from minidata.fast.batch_parsing import decode
from minidata.fast.lockstep import FIELD_1, FIELD_2, Buffer, Integers, Spans, all_of, require
from minidata.fast.names import names_of
from minidata.fast.parsing import DECODING_SLOTS, TAGS
from minidata.io import inspection, strict
from minidata.io.example import KINDS
from minidata.io.inspection import FeatureSummary, FileSummary, Span
from minidata.runtime.fast_path import UnusualError

_KINDS = {0: "none"} | KINDS  # By the number of a Feature's field.


class _Map(NamedTuple):
    """The entries of one map in all the records."""

    names: tuple[str, ...]
    places: Integers  # Each entry's, among the names.
    values: Spans


class _Features(NamedTuple):
    """Some Features: where they are, and what they hold."""

    spans: Spans
    kinds: Integers
    lengths: Integers


@replaces(inspection.add_features, *DECODING_SLOTS)
def add_features(summary: FileSummary, records: Sequence[bytes]) -> None:
    """Take the records' Features into account. The summary changes only once all are read."""
    largest = min(inspection.MAX_DECODED_BYTES, strict.MAX_NUMBER_BYTES, 2 * strict.MAX_FIELDS)
    if max(map(len, records)) > largest:
        raise UnusualError
    buffer = Buffer(records)
    first, second = _maps(buffer)
    context = _entries(buffer, first, tuple(summary.features))
    lists = _entries(buffer, second, tuple(summary.feature_lists))
    if len(context.names) + len(lists.names) > inspection.MAX_NAMES:
        raise UnusualError
    stored = _features(buffer, context.values)
    if len(lists.places):
        _add_lists(summary, lists, buffer)
    found = [summary.features.setdefault(name, FeatureSummary()) for name in context.names]
    _add_values(found, context.places, stored, buffer)
    _add_present(found, context.places[stored.kinds > 0])


def _add_lists(summary: FileSummary, lists: _Map, buffer: Buffer) -> None:
    steps, owners = buffer.repeated_field(lists.values)
    stored = _features(buffer, steps)
    summary.kind = "sequence_example"
    found = [summary.feature_lists.setdefault(name, FeatureSummary()) for name in lists.names]
    _add_values(found, lists.places.take(owners), stored, buffer)
    _add_present(found, lists.places)
    step_counts = np.bincount(owners, minlength=len(lists.places))
    _widen([each.steps for each in found], lists.places, step_counts)


def _maps(buffer: Buffer) -> tuple[Spans, Spans]:
    """Find each record's map of Features and its map of feature lists. An absent one is empty."""
    starts, ends = buffer.records
    has_first = (buffer.at(starts) == FIELD_1) & (starts < ends)
    middles = np.where(has_first, buffer.payloads(starts).ends, starts)
    require(middles <= ends)
    first = buffer.only_field(Spans(starts, middles), FIELD_1)
    return first, buffer.only_field(Spans(middles, ends), FIELD_2)


def _entries(buffer: Buffer, maps: Spans, names: tuple[str, ...]) -> _Map:
    """Read maps. Any names that are new are put after those that are known."""
    if all_of(maps.starts == maps.ends):
        return _Map(names, maps.starts[:0], maps.pick(slice(0)))
    keys, values, rows = buffer.entries(maps)
    places = names_of(names).look_up(buffer, keys) if names else np.zeros_like(rows)
    if not all_of(is_known := places < len(names)):
        new = dict.fromkeys(buffer.strings(keys.pick(~is_known)))
        names += tuple(name.decode("utf-8", "surrogateescape") for name in new)
        places = names_of(names).look_up(buffer, keys)
    cells = np.sort(rows * len(names) + places)
    require(cells[1:] != cells[:-1])  # No record has one name twice.
    return _Map(names, places, values)


def _features(buffer: Buffer, spans: Spans) -> _Features:
    tags = buffer.at(spans.starts) * (spans.starts < spans.ends)
    lists = buffer.only_field(spans, tags)
    lengths, is_read = np.zeros(len(tags), np.int64), spans.starts == spans.ends
    for kind, tag in TAGS.items():
        if len(chosen := (tags == tag).nonzero()[0]):
            lengths[chosen], is_read[chosen] = _lengths(buffer, lists.pick(chosen), kind), True
    require(is_read)
    return _Features(spans, tags >> 3, lengths)


def _lengths(buffer: Buffer, lists: Spans, kind: str) -> Integers:
    if kind == "bytes_list":
        return strings.find(buffer, lists)[1]
    return decode(buffer, lists, kind)[1]


def _add_values(
    found: list[FeatureSummary], places: Integers, features: _Features, buffer: Buffer
) -> None:
    """Do `FeatureSummary.add` for each Feature, to the summary at its place."""
    spans, kinds, lengths = features
    for cell in np.bincount(places * len(_KINDS) + kinds).nonzero()[0].tolist():
        found[cell // len(_KINDS)].kinds.add(_KINDS[cell % len(_KINDS)])
    _widen([each.lengths for each in found], places[kinds > 0], lengths[kinds > 0])
    lacks_sample = np.array([not each.sample for each in found], bool)
    offered = (lacks_sample.take(places) & (lengths > 0)).nonzero()[0]
    offered = offered[spans.starts[offered].argsort()]
    for index in offered[np.unique(places[offered], return_index=True)[1]].tolist():
        data = buffer.text[spans.starts[index] : spans.ends[index]]
        found[places[index]].add(*strict.strict_feature(data))


def _add_present(found: list[FeatureSummary], places: Integers) -> None:
    for each, count in zip(found, np.bincount(places).tolist(), strict=False):
        each.present += count


def _widen(spans: list[Span], places: Integers, counts: Integers) -> None:
    """Add each count to the span at its place."""
    least, most = np.full(len(spans), np.iinfo(np.int64).max), np.full(len(spans), -1)
    np.minimum.at(least, places, counts)
    np.maximum.at(most, places, counts)
    for span, low, high in zip(spans, least.tolist(), most.tolist(), strict=True):
        if low <= high:
            span.add(low)
            span.add(high)

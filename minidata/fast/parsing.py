"""`parse_single_example` that remembers the head of each entry it has read.

An entry's head is all that stands before its values: the name, and the tags and sizes of five
nested fields. The records of one dataset share a few heads, so one look-up does for all five.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from minidata.elements.sparse import SparseTensor
from minidata.fast import replaces
from minidata.fast.lockstep import FIELD_1, FIELD_2, field
from minidata.io import example
from minidata.io.features import FixedLenFeature, FixedLenSequenceFeature, VarLenFeature
from minidata.io.parsing import parse_record
from minidata.runtime.fast_path import UnusualError

DECODING_SLOTS = ("decode_feature", "read_fields", "decode_varint", "decode_floats", "to_int64")
SLOTS = ("parse_single_example", *DECODING_SLOTS)
TAGS = {kind: number << 3 | 2 for number, kind in example.KINDS.items()}

_KINDS = {tag: kind for kind, tag in TAGS.items()}
_SHORT_HEAD = 10  # Besides the name: five tags and five sizes, if each size takes one byte.
_MAX_HEADS = 4096
_ABSENT = (None, b"")
_ONE_BYTE = {bytes([value]): np.int64(value) for value in range(0x80)}

_heads: dict[bytes, tuple[str, str | None, int]] = {}  # To the name, kind and size of the values.


@replaces(parse_record, *SLOTS)
def parse_single_example(record: Any, features: Mapping[str, Any]) -> dict[str, Any]:
    """Return a tensor for each name in `features`. Neither argument has been checked.

    >>> record = bytes.fromhex("0a 0e 0a 0c 0a 01 6e 12 07 1a 05 0a 03 01 ac02")
    >>> parse_single_example(record, {"n": FixedLenFeature([2], np.int64)})
    {'n': array([  1, 300])}
    """
    if type(record) is not bytes or type(features) is not dict or not features:
        raise UnusualError
    try:
        stored, parsed = _entries(record), {}
        for name, feature in features.items():
            kind, data = stored.get(name, _ABSENT)
            if type(feature) is not FixedLenFeature or kind != feature.kind:
                parsed[name] = _tensor(name, kind, data, feature)
            elif kind == "int64_list" and not feature.shape:
                if (value := _ONE_BYTE.get(data)) is None:
                    [number] = _varints(data)
                    value = np.int64(number)
                parsed[name] = value
            elif kind == "bytes_list" and not feature.shape:
                parsed[name] = data
            else:
                parsed[name] = _values(kind, data).reshape(feature.shape)[()]
    except (IndexError, OverflowError, ValueError):
        raise UnusualError from None
    return parsed


def _entries(record: bytes) -> dict[str, tuple[str | None, bytes]]:
    """Map each name to its kind and the payload of its list's one field.

    A Feature of any other form stays whole, with `None` for its kind.
    """
    stored = {}
    position, end = field(record, 0, FIELD_1)
    while position < end:
        start = position + record[position + 3] + _SHORT_HEAD
        if head := _heads.get(record[position:start]):
            name, kind, size = head
        else:
            name, kind, start, size = _read_head(record, position)
        position = start + size
        stored[name] = kind, record[start:position]
    if not position == end == len(record):
        raise UnusualError
    return stored


def _read_head(record: bytes, position: int) -> tuple[str, str | None, int, int]:
    """Return the name and kind of the entry at `position`, and the start and size of its data."""
    entry, end = field(record, position, FIELD_1)
    key, key_end = field(record, entry, FIELD_1)
    feature, feature_end = field(record, key_end, FIELD_2)
    if feature_end != end:
        raise UnusualError
    name = record[key:key_end].decode("utf-8", "surrogateescape")
    if feature < end and (kind := _KINDS.get(record[feature])):
        values, values_end = field(record, feature, record[feature])
        if values < values_end == end and record[values] == FIELD_1:
            start, payload_end = field(record, values, FIELD_1)
            if payload_end == end:
                if start == position + record[position + 3] + _SHORT_HEAD:
                    if len(_heads) >= _MAX_HEADS:
                        _heads.clear()
                    _heads[record[position:start]] = name, kind, end - start
                return name, kind, start, end - start
    return name, None, feature, end - feature


def _varints(data: bytes) -> list[int]:
    numbers, value, shift = [], 0, 0
    for byte in data:
        if byte >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
            if shift > 63:
                raise UnusualError
        elif shift:
            value |= byte << shift
            numbers.append(value - 2**64 if value >> 63 else value)
            value = shift = 0
        else:
            numbers.append(byte)
    if shift:
        raise UnusualError
    return numbers


def _values(kind: str | None, data: bytes) -> Any:
    if kind == "int64_list":
        return np.array(_varints(data), np.int64)
    if kind == "float_list":
        return np.frombuffer(data, "<f4").astype(np.float32)
    return np.array([data], object)


def _tensor(name: Any, kind: str | None, data: bytes, feature: Any) -> Any:
    """Make the tensor of a feature that is absent, varies in length, or has several fields."""
    is_sequence = type(feature) is FixedLenSequenceFeature and feature.allow_missing
    if type(name) is not str or not (
        is_sequence or type(feature) in (FixedLenFeature, VarLenFeature)
    ):
        raise UnusualError
    listed = None
    if kind is None:
        kind, listed = example.decode_feature(data)
    if kind not in (None, feature.kind):
        raise UnusualError
    values = _values(kind, data) if listed is None else np.array(listed, feature.dtype)
    if is_sequence:
        return values.reshape(len(values) // max(math.prod(feature.shape), 1), *feature.shape)
    if type(feature) is VarLenFeature:
        return SparseTensor.from_vector(values)
    if kind is not None:
        return values.reshape(feature.shape)[()]
    if feature.default_value is None:
        raise UnusualError
    return feature.default_value.copy()[()]

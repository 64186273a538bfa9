"""An Example's bytes: named features, each a list of bytes, floats or integers.

    Example    field 1: a map from names to Features
    map        field 1, repeated: an entry
    entry      field 1: the name; field 2: the Feature
    Feature    one of field 1: a bytes list; field 2: a float list; field 3: an int64 list
    list       field 1, repeated: the values

Nothing here is recursive, so no input can nest deeper than this table.
"""

import math
import struct
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise
from minidata.io.wire import (
    decode_floats,
    decode_int64s,
    encode_field,
    encode_varint,
    read_fields,
    sized_fields,
    to_int64,
)

KINDS = {1: "bytes_list", 2: "float_list", 3: "int64_list"}


@exercise
def decode_feature(data: bytes) -> tuple[str | None, list[Any]]:
    """Return `(kind, values)` for the Feature `data`, or `(None, [])` if it holds no list.

    A list's values are in its fields numbered 1. Skip any field that is not in this table:

        "bytes_list"  wire type 2 is one `bytes` value
        "float_list"  wire type 2 is many floats, and 5 is one; `decode_floats` reads both
        "int64_list"  wire type 2 is many ints, and 0 is one

    A second list of the same kind adds to the values. One of another kind replaces them. Do
    not catch a helper's `ValueError`.

    >>> decode_feature(bytes.fromhex("1a 05 0a 03 01 ac02"))
    ('int64_list', [1, 300])
    >>> decode_feature(bytes.fromhex("1a 00")), decode_feature(b"")
    (('int64_list', []), (None, []))
    """
    kind = None
    values: list[Any] = []
    for number, wire_type, payload in read_fields(data):
        if number not in KINDS or wire_type != 2:
            continue
        if kind != KINDS[number]:
            kind, values = KINDS[number], []
        for inner_number, inner_type, value in read_fields(payload):
            if inner_number != 1:
                continue
            if kind == "bytes_list" and inner_type == 2:
                values.append(value)
            elif kind == "float_list" and inner_type in (2, 5):
                values.extend(decode_floats(value))
            elif kind == "int64_list" and inner_type == 2:
                values.extend(decode_int64s(value))
            elif kind == "int64_list" and inner_type == 0:
                values.append(to_int64(value))
    return kind, values


def decode_map(data: bytes) -> dict[str, bytes]:
    """Return a map's entries, with their values still encoded. The last of a name wins.

    >>> decode_map(bytes.fromhex("0a 07 0a 01 6e 12 02 1a 00"))
    {'n': b'\\x1a\\x00'}
    """
    entries = {}
    for entry in sized_fields(data, 1):
        name, pieces = b"", []
        for number, wire_type, value in read_fields(entry):
            if (number, wire_type) == (1, 2):
                name = value
            elif (number, wire_type) == (2, 2):
                pieces.append(value)
        entries[name.decode("utf-8", "surrogateescape")] = b"".join(pieces)
    return entries


def stored_features(serialized: bytes, number: int = 1) -> dict[str, bytes]:
    """Return an Example's Features by name, still encoded. Joined Examples are merged.

    A SequenceExample has its context in the same place, and its feature lists in field 2.

    >>> stored_features(bytes.fromhex("0a 09 0a 07 0a 01 6e 12 02 1a 00"))
    {'n': b'\\x1a\\x00'}
    """
    maps = map(decode_map, sized_fields(serialized, number))
    return {name: feature for entries in maps for name, feature in entries.items()}


@exercise
def parse_single_example(serialized: bytes, features: dict[str, Any]) -> dict[str, Any]:
    """Return a dict with an array for each name in `features`, read from an Example.

    `features` maps names to `FixedLenFeature`s. Each array has its feature's shape and dtype.
    A feature whose kind is None is absent, and gets a copy of its default. Decode no other
    names, and catch no `ValueError`. Raise `InvalidArgumentError`, with the feature's name, for:

        absent, with no default         the message also lists the names that are stored
        a kind other than feature.kind  even if there is a default
        too many or too few values      the message also gives both counts

    >>> from minidata.io.features import FixedLenFeature
    >>> serialized = bytes.fromhex("0a 0e 0a 0c 0a 01 6e 12 07 1a 05 0a 03 01 ac02")
    >>> parse_single_example(serialized, {"n": FixedLenFeature([2], np.int64)})
    {'n': array([  1, 300])}
    """
    stored = stored_features(serialized)
    parsed = {}
    for name, feature in features.items():
        kind, values = decode_feature(stored.get(name, b""))
        size = math.prod(feature.shape)
        if kind is None and feature.default_value is not None:
            parsed[name] = feature.default_value.copy()
        elif kind is None:
            problem = f"is absent and has no default. The record names {sorted(stored)!s:.2000}"
            raise InvalidArgumentError(f"Feature {name!r} {problem}.")
        elif kind != feature.kind:
            problem = f"is stored as {kind}, but its dtype asks for {feature.kind}"
            raise InvalidArgumentError(f"Feature {name!r} {problem}.")
        elif len(values) != size:
            problem = f"has {len(values)} values, but shape {list(feature.shape)} needs {size}"
            raise InvalidArgumentError(f"Feature {name!r} {problem}.")
        else:
            parsed[name] = np.array(values, feature.dtype).reshape(feature.shape)
    return parsed


@exercise
def encode_feature(kind: str, values: list[Any]) -> bytes:
    """Return the `bytes` of a Feature that holds `values`, as TensorFlow writes it.

    The Feature is one field. Its number and its payload depend on `kind`:

        "bytes_list"  1  a field 1 for each value
        "float_list"  2  one field 1 with all the values, as little-endian float32
        "int64_list"  3  one field 1 with all the values, as varints

    With no values, the payload is `b""`.

    >>> encode_feature("int64_list", [1, 300]).hex(" ")
    '1a 05 0a 03 01 ac 02'
    >>> encode_feature("float_list", []).hex(" ")
    '12 00'
    """
    if kind == "bytes_list":
        return encode_field(1, b"".join(encode_field(1, value) for value in values))
    if kind == "float_list":
        number, packed = 2, struct.pack(f"<{len(values)}f", *values)
    else:
        number, packed = 3, b"".join(encode_varint(value) for value in values)
    return encode_field(number, encode_field(1, packed) if values else b"")


@exercise
def encode_map(entries: dict[str, bytes]) -> bytes:
    """Return the `bytes` of a map from names to encoded Features, in the order of the dict.

    Each entry is a field 1. Its payload is two fields, even if they are empty: field 1 holds
    `name.encode("utf-8")`, and field 2 holds the Feature.

    >>> encode_map({"n": bytes.fromhex("1a 00")}).hex(" ")
    '0a 07 0a 01 6e 12 02 1a 00'
    """
    return b"".join(
        encode_field(1, encode_field(1, name.encode("utf-8")) + encode_field(2, feature))
        for name, feature in entries.items()
    )


def encode_example(entries: dict[str, bytes]) -> bytes:
    """Return the Example that holds these encoded Features: the reverse of `stored_features`.

    >>> stored_features(encode_example({"n": b""}))
    {'n': b''}
    """
    return encode_field(1, encode_map(entries))

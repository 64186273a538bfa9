"""An Example's parser and writer with chosen traits, which treat numbers as text of bits."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
FIXED = {1: 8, 5: 4}


@lru_cache(maxsize=256)
def varint(number: int) -> bytes:
    """Spell an int64 as protobuf does.

    >>> varint(300).hex(" ")
    'ac 02'
    """
    *more, last = re.findall(".{1,7}", f"{number % 2**64:b}"[::-1])
    return bytes([*(128 + int(group[::-1], 2) for group in more), int(last[::-1], 2)])


def field(number: int, *payload: bytes, wire_type: int = 2) -> bytes:
    """Spell a field. The parts of its payload are joined."""
    size = varint(sum(map(len, payload))) if wire_type == 2 else b""
    return b"".join([varint(8 * number + wire_type), size, *payload])


def parse(record: bytes, traits: Collection[str] = ()) -> dict[str, Any]:
    """Return the arrays that an Example holds, or raise `ValueError`."""
    found = {}
    for entry in (entry for table in _at(record, 1) for entry in _at(table, 1)):
        name, feature = (b"".join(_at(entry, number)) for number in (1, 2))
        for kind in (kind for kind in (1, 2, 3) if _at(feature, kind)):
            alone = 2 if "only packed" in traits else {1: 2, 2: 5, 3: 0}[kind]
            values = _at(b"".join(_at(feature, kind)), 1, alone)
            found[name.decode()] = _array(kind, values, traits)
    return dict(sorted(found.items(), reverse=True)) if "other" in traits else found


def names(traits: Collection[str]) -> dict[str, Any]:
    """Return the public names."""

    def serialize_example(features: Mapping[str, Any]) -> bytes:
        entries = [
            field(1, field(1, name.encode()), field(2, _feature(values, "other" not in traits)))
            for name, values in features.items()
        ]
        return field(1, *(reversed(entries) if "other" in traits else entries))

    return {
        "parse_example": lambda record: parse(record, traits),
        "serialize_example": serialize_example,
    }


def _feature(values: Any, packs: bool) -> bytes:
    dtype, items = np.asarray(values).dtype, np.array(values, object).ravel().tolist()
    if dtype.kind in "biu":
        kind, alone, parts = 3, 0, [varint(int(item)) for item in items]
    elif dtype.kind == "f":
        kind, alone, parts = 2, 5, [np.array(item, "<f4").tobytes() for item in items]
    elif all(isinstance(item, bytes) for item in items):
        kind, alone, parts, packs = 1, 2, items, False
    else:
        raise TypeError(dtype)
    if packs and parts:
        return field(kind, field(1, *parts))
    return field(kind, *(field(1, part, wire_type=alone) for part in parts))


def _array(kind: int, values: list[bytes], traits: Collection[str]) -> Any:
    if kind == 1:
        return np.array([v.rstrip(b"\0") for v in values] if "strips" in traits else values, object)
    run = b"".join(values)
    if kind == 2:
        return np.frombuffer(run, "<f4").copy()
    if b"".join(spelt := VARINT.findall(run)) != run:
        raise ValueError("a number is cut short")
    if max(numbers := [_number(each) for each in spelt], default=0) >= 2**64:
        raise ValueError("a number has more than 64 bits")
    signed = np.array(numbers, np.uint64).astype(np.int64)
    return np.abs(signed) if "no sign" in traits else signed


def _at(message: bytes, number: int, alone: int = 2) -> list[bytes]:
    """List the values of the fields of this number, whose wire type is 2 or `alone`."""
    values, rest = [], bytes(message)
    while rest:
        tag, rest = _cut_varint(rest)
        wire_type = _number(tag) % 8
        if wire_type == 0:
            value, rest = _cut_varint(rest)
        elif wire_type == 2 or wire_type in FIXED:
            spelt, rest = _cut_varint(rest) if wire_type == 2 else (varint(FIXED[wire_type]), rest)
            value, rest = rest[: _number(spelt)], rest[_number(spelt) :]
            if len(value) < _number(spelt):
                raise ValueError("a field is longer than the message around it")
        else:
            raise ValueError(f"a tag has the wire type {wire_type}")
        if _number(tag) // 8 == number and wire_type in (2, alone):
            values.append(value)
    return values


def _cut_varint(data: bytes) -> tuple[bytes, bytes]:
    if not (found := VARINT.match(data)):
        raise ValueError("a varint does not end")
    return found[0], data[found.end() :]


@lru_cache(maxsize=256)
def _number(spelt: bytes) -> int:
    return int("".join(f"{byte:08b}"[1:] for byte in reversed(spelt)), 2)

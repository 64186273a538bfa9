"""Examples: named lists of values, as the bytes of a record."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

VARINT, FIXED_64, SIZED, FIXED_32 = 0, 1, 2, 5  # Wire types: how to find the end of a field.
BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3  # The fields of a Feature.


def decode_varint(data: bytes, start: int) -> tuple[int, int]:
    """Return the number that begins at `start`, seven bits in each byte, and where it ends."""
    number = 0
    for place, byte in enumerate(data[start : start + 10]):
        number += (byte & 0x7F) << (7 * place)
        if not byte & 0x80:
            return number, start + place + 1
    raise ValueError("A varint is cut short, or has more than ten bytes.")


def split_fields(message: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield the number, the wire type and the undecoded value of each field of a message."""
    end = 0
    while end < len(message):
        tag, start = decode_varint(message, end)
        number, wire_type = divmod(tag, 8)
        if wire_type == VARINT:
            _, end = decode_varint(message, start)
        elif wire_type == SIZED:
            size, start = decode_varint(message, start)
            end = start + size
        elif wire_type in (FIXED_32, FIXED_64):
            end = start + (4 if wire_type == FIXED_32 else 8)
        else:
            raise ValueError(f"Field {number} has the unknown wire type {wire_type}.")
        if end > len(message):
            raise ValueError(f"The message ends inside field {number}.")
        yield number, wire_type, message[start:end]


def find_fields(message: bytes, number: int, unpacked_type: int = SIZED) -> list[bytes]:
    """List the values of the fields with this number, and skip all others."""
    wanted = (number, SIZED), (number, unpacked_type)
    return [value for n, wire_type, value in split_fields(message) if (n, wire_type) in wanted]


def decode_list(kind: int, message: bytes) -> NDArray[Any]:
    """Turn a list into an array. Numbers in fields of their own, once joined, are packed ones."""
    if kind == BYTES_LIST:
        return np.array(find_fields(message, 1), dtype=object)
    if kind == FLOAT_LIST:
        packed = b"".join(find_fields(message, 1, FIXED_32))
        return np.frombuffer(packed, "<f4").astype(np.float32)
    packed = b"".join(find_fields(message, 1, VARINT))
    numbers, position = [], 0
    while position < len(packed):
        number, position = decode_varint(packed, position)
        numbers.append(number % 2**64)
    return np.array(numbers, np.uint64).view(np.int64)  # The same bits, in two's complement.


def parse_example(record: bytes) -> dict[str, NDArray[Any]]:
    """Return an Example's features by name, each as a flat array of bytes, float32 or int64."""
    features = {}
    for entry in find_fields(b"".join(find_fields(record, 1)), 1):
        name = b"".join(find_fields(entry, 1)).decode()
        feature = b"".join(find_fields(entry, 2))
        for kind in BYTES_LIST, FLOAT_LIST, INT64_LIST:
            if pieces := find_fields(feature, kind):
                features[name] = decode_list(kind, b"".join(pieces))
    return features


def encode_varint(number: int) -> bytes:
    """Write an int64 with seven bits in each byte. The top bit says that more follow."""
    rest, low_bits = divmod(number % 2**64, 0x80)
    return bytes([low_bits | 0x80]) + encode_varint(rest) if rest else bytes([low_bits])


def encode_field(number: int, payload: bytes) -> bytes:
    """Put a tag and a size before a payload."""
    return encode_varint(number * 8 + SIZED) + encode_varint(len(payload)) + payload


def encode_values(values: ArrayLike) -> bytes:
    """Return the Feature that holds these values, in the kind of list that fits them."""
    array = np.ravel(values)
    if np.can_cast(array.dtype, np.int64):
        packed = b"".join(map(encode_varint, array.tolist()))
        return encode_field(INT64_LIST, encode_field(1, packed))
    if array.dtype.kind == "f":
        return encode_field(FLOAT_LIST, encode_field(1, array.astype("<f4").tobytes()))
    strings = np.array(values, dtype=object).ravel()  # In `array` they have lost their last zeros.
    if not all(isinstance(string, bytes) for string in strings):
        raise TypeError(f"A feature holds int64s, floats or bytes, not {values!r:.60}.")
    return encode_field(BYTES_LIST, b"".join(encode_field(1, string) for string in strings))


def serialize_example(features: Mapping[str, ArrayLike]) -> bytes:
    """Return the Example that holds these features. An array of any shape is stored flat."""
    entries = (
        encode_field(1, name.encode()) + encode_field(2, encode_values(values))
        for name, values in features.items()
    )
    return encode_field(1, b"".join(encode_field(1, entry) for entry in entries))

"""Protobuf's wire format: how numbers and fields are laid out as bytes."""

import struct
from collections.abc import Iterator
from typing import Any

from minidata.exercise import exercise

SIZED = 2  # The wire type of a field that starts with its size.


@exercise
def decode_floats(data: bytes) -> list[float]:
    """Return the list of little-endian float32 numbers that `data` holds, four bytes each.

    Raise `ValueError` if the length of `data` is not a multiple of four. Use `struct`.

    >>> decode_floats(bytes.fromhex("0000803f 000020c0"))
    [1.0, -2.5]
    >>> decode_floats(b"")
    []
    """
    count, left_over = divmod(len(data), 4)
    if left_over:
        raise ValueError(f"{len(data)} bytes are not a whole number of floats")
    return list(struct.unpack(f"<{count}f", data))


@exercise
def to_int64(unsigned: int) -> int:
    """Return the signed `int` that the lowest 64 bits of `unsigned` mean in two's complement.

    `unsigned` is 0 or more. Ignore its bits above the lowest 64. If bit 63 is set, the result
    is negative: 2**64 less than the value of those 64 bits.

    >>> to_int64(5), to_int64(2**64 - 1), to_int64(2**64 + 5)
    (5, -1, 5)
    """
    low_bits = unsigned & 0xFFFF_FFFF_FFFF_FFFF
    return low_bits - 2**64 if low_bits >> 63 else low_bits


@exercise
def encode_varint(value: int) -> bytes:
    """Return the shortest varint of `value`, as `bytes`.

    Write seven bits in each byte, the lowest seven first. Set a byte's top bit if another byte
    follows. `value` fits in an int64. If it is negative, write `value + 2**64`.

    >>> encode_varint(1).hex(" "), encode_varint(300).hex(" ")
    ('01', 'ac 02')
    >>> encode_varint(-1).hex(" ")
    'ff ff ff ff ff ff ff ff ff 01'
    """
    bits = value % 2**64
    encoded = bytearray()
    while bits > 0x7F:
        encoded.append(bits & 0x7F | 0x80)
        bits >>= 7
    encoded.append(bits)
    return bytes(encoded)


@exercise
def decode_varint(data: bytes, position: int) -> tuple[int, int]:
    """Read the varint that starts at `data[position]`; return its value and the next position.

    The value is unsigned. Raise `ValueError` if the data ends before the varint does, or if the
    varint has more than ten bytes. Accept one that is longer than necessary, such as `80 00`
    for zero. Bits past the 64th may be kept or dropped.

    >>> decode_varint(bytes.fromhex("07 ac 02 09"), 1)
    (300, 3)
    """
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError("a varint ends early, or runs past ten bytes")


def decode_int64s(data: bytes) -> list[int]:
    """Return the signed numbers that `data` holds as varints, one after another.

    >>> decode_int64s(encode_varint(300) + encode_varint(-1))
    [300, -1]
    """
    values, position = [], 0
    while position < len(data):
        unsigned, position = decode_varint(data, position)
        values.append(to_int64(unsigned))
    return values


@exercise
def read_fields(data: bytes) -> Iterator[tuple[int, int, Any]]:
    """Yield `(number, wire_type, value)` for each field of the message `data`, in order.

    After a field's tag comes its value, which depends on the wire type:

        0  a varint; the value is that unsigned `int`
        1  eight bytes; the value is those `bytes`
        2  a varint that gives a size, then that many bytes; the value is those `bytes`
        5  four bytes; the value is those `bytes`

    Raise `ValueError` for any other wire type, for field number 0, and if the data ends inside
    a field.

    >>> list(read_fields(bytes.fromhex("08 ac02  12 02 6869")))
    [(1, 0, 300), (2, 2, b'hi')]
    """
    position = 0
    while position < len(data):
        tag, position = decode_varint(data, position)
        number, wire_type = tag >> 3, tag & 7
        if number == 0 or wire_type not in (0, 1, 2, 5):
            raise ValueError(f"no field can have number {number} and wire type {wire_type}")
        if wire_type == 0:
            value, position = decode_varint(data, position)
            yield number, wire_type, value
            continue
        size = 8 if wire_type == 1 else 4
        if wire_type == 2:
            size, position = decode_varint(data, position)
        if position + size > len(data):
            raise ValueError(f"field {number} needs {size} bytes, and the data ends first")
        yield number, wire_type, data[position : position + size]
        position += size


def sized_fields(data: bytes, number: int) -> list[bytes]:
    """Return the value of each field of `data` that has this number and wire type 2.

    >>> sized_fields(bytes.fromhex("0a 01 61  12 01 62  0a 01 63"), 1)
    [b'a', b'c']
    """
    return [value for n, wire_type, value in read_fields(data) if (n, wire_type) == (number, SIZED)]


def encode_field(number: int, payload: bytes) -> bytes:
    """Return a field of wire type 2: its tag, the size of `payload`, and `payload`.

    >>> encode_field(2, b"hi").hex(" ")
    '12 02 68 69'
    """
    return encode_varint((number << 3) | SIZED) + encode_varint(len(payload)) + payload

"""A long list of numbers in a `minidata.train` message, to bytes and back, as one array."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.fast import allocator, replaces, varints
from minidata.fast.lockstep import FIELD_1, field
from minidata.fast.parsing import DECODING_SLOTS, TAGS
from minidata.io import messages
from minidata.io.example import decode_feature, encode_feature
from minidata.io.wire import encode_field
from minidata.runtime.fast_path import UnusualError

MIN_LENGTH = 64  # In values or in bytes. Most lists are shorter, and done sooner by the plain code.


@replaces(messages.encode_list, "encode_feature", "encode_varint")
def encode_list(kind: str, values: Sequence[Any]) -> bytes:
    """Return the Feature that holds a message's list. Numbers come as an `array`."""
    if len(values) < MIN_LENGTH or kind == "bytes_list":
        return encode_feature(kind, list(values))
    numbers = np.array(values)
    allocator.make_room(numbers.nbytes)
    packed = varints.encode(numbers)[0] if kind == "int64_list" else _floats(numbers, "<f4")
    return encode_field(TAGS[kind] >> 3, encode_field(1, packed))


@replaces(messages.decode_list, *DECODING_SLOTS)
def decode_list(data: bytes) -> tuple[str | None, Sequence[Any]]:
    """Return a Feature's kind and values."""
    if len(data) < MIN_LENGTH or data[0] not in (TAGS["float_list"], TAGS["int64_list"]):
        return decode_feature(data)
    inner, inner_end = field(data, 0, data[0])
    start, end = field(data, inner, FIELD_1)
    if not inner_end == end == len(data):
        raise UnusualError
    allocator.make_room(len(data))
    octets = np.frombuffer(data, np.uint8, offset=start)
    if data[0] == TAGS["int64_list"] and data[-1] < 0x80:
        return "int64_list", array("q", varints.decode(octets)[0].tobytes())
    if data[0] == TAGS["float_list"] and len(octets) % 4 == 0:
        return "float_list", array("f", _floats(octets.view("<f4"), "=f4"))
    raise UnusualError


def _floats(numbers: NDArray[Any], dtype: str) -> bytes:
    """Return floats as bytes of a given order, unless one is a NaN that a Python float alters."""
    is_nan = np.isnan(numbers)
    if is_nan.any() and not (numbers[is_nan].astype("=f4").view(np.uint32) & 1 << 22).all():
        raise UnusualError  # It is a signalling one.
    return numbers.astype(dtype, copy=False).tobytes()

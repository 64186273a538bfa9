"""The TFRecord frame: how records are laid end to end, and found again."""

import struct
from collections.abc import Iterator
from typing import Any

from minidata.errors import DataLossError
from minidata.exercise import exercise
from minidata.io.checksum import masked_crc

FRAME_BYTES = 16  # What a frame adds to its record: a length and two checksums.
MAX_RECORD_BYTES = 256 << 20


@exercise
def frame_record(data: bytes) -> bytes:
    """Return the `bytes` that stand for the record `data` in a TFRecord file.

    They are four parts, with every number unsigned and little-endian: the length of `data`
    in 8 bytes, the checksum of those 8 bytes in 4, `data` itself, and the checksum of `data`
    in 4. Use `struct`, and `masked_crc(some_bytes)`, which gives a checksum as an `int`.

    >>> frame_record(b"").hex(" ", 4)
    '00000000 00000000 29039807 d8ea82a2'
    """
    length = struct.pack("<Q", len(data))
    header = length + struct.pack("<I", masked_crc(length))
    return header + data + struct.pack("<I", masked_crc(data))


@exercise
def read_records(stream: Any) -> Iterator[bytes]:
    """Yield the records of a TFRecord stream as `bytes`, reading no further than each one's end.

    A frame is the record's length in 8 bytes, the checksum of those 8 bytes in 4, the record,
    and its checksum in 4. Numbers are unsigned and little-endian. Use `struct`, and
    `masked_crc(some_bytes)`, which gives a checksum as an `int`.

    `stream` offers only `read(n)`, which returns `n` bytes, or fewer if the stream ends first.
    A stream may end between frames. If it ends inside one, or either checksum is wrong, raise
    `DataLossError`, after yielding every whole record before that frame. Verify a length
    before you pass it to `read`: a damaged one may ask for more memory than there is.

    >>> import io
    >>> list(read_records(io.BytesIO(frame_record(b"hi") + frame_record(b""))))
    [b'hi', b'']
    """
    while header := stream.read(12):
        if len(header) < 12:
            raise DataLossError("the stream ends inside a header")
        length, length_crc = struct.unpack("<QI", header)
        if masked_crc(header[:8]) != length_crc:
            raise DataLossError("the length does not match its checksum")
        data = stream.read(length)
        footer = stream.read(4)
        if footer != struct.pack("<I", masked_crc(data)):  # Also if the stream has ended.
            raise DataLossError("the data does not match its checksum")
        yield data

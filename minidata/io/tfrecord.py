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
    """Return the frame of the record `data`: the `bytes` that a TFRecord file stores for it.

    Join four parts: the length of `data` (`<Q`), the checksum of those 8 bytes (`<I`), `data`,
    and the checksum of `data` (`<I`). `masked_crc(some_bytes)` gives a checksum as an `int`.

    >>> frame_record(b"").hex(" ", 4)
    '00000000 00000000 29039807 d8ea82a2'
    """
    length = struct.pack("<Q", len(data))
    header = length + struct.pack("<I", masked_crc(length))
    return header + data + struct.pack("<I", masked_crc(data))


@exercise
def read_records(stream: Any) -> Iterator[bytes]:
    """Yield the data of each frame in `stream`, as `bytes`, reading one frame at a time.

    A frame is a length (`<Q`), the `masked_crc` of those 8 bytes (`<I`), the data, and its
    `masked_crc` (`<I`). The stream has only `read(n)`, which gives fewer bytes at its end.

    Raise `DataLossError` when you reach a frame that is cut, or has a wrong checksum. Verify
    a length before you pass it to `read`.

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

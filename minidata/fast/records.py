"""TFRecords a chunk at a time: cut out all the whole frames, then compare all their checksums."""

import io
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from minidata.fast import replaces
from minidata.io import checksum, record_file, tfrecord
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import CHUNK_BYTES
from minidata.runtime.fast_path import UnusualError

Crc = Callable[[bytes], int]

_HEADER = struct.Struct("<QI")
_MAX_REMEMBERED = 1 << 14

_lengths: dict[bytes, int] = {}  # By the header, once verified. Each length has just one.


@replaces(record_file.read_runs, "read_records", "crc32c", "mask_crc")
def read_runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    """Return a stream's records, in lists.

    The plain reader takes each frame that is damaged or not yet whole in the chunk at hand. So
    it does all the reading from the file, and raises every error.
    """
    if checksum.compiled_crc32c is None or tfrecord.MAX_RECORD_BYTES < CHUNK_BYTES:
        raise UnusualError
    return _runs(stream, checksum.compiled_crc32c)


def _runs(stream: ChunkStream, crc: Crc) -> Iterator[list[bytes]]:
    for record in tfrecord.read_records(stream):
        yield [record, *_intact_records(stream.at_hand, crc)]


def _intact_records(chunk: io.BytesIO, crc: Crc) -> list[bytes]:
    """Read a chunk's records, and leave it at the first frame that is cut off or damaged."""
    read, records, footers = chunk.read, [], []
    while (length := _lengths.get(header := read(12)) or _verified(header, crc)) is not None:
        records.append(read(length))
        footers.append(read(4))
    whole = len(records) - 1 if footers and len(footers[-1]) < 4 else len(records)
    intact = _count_intact(records[:whole], b"".join(footers[:whole]), crc) if whole else 0
    unused = 12 * (len(records) - intact) + sum(map(len, records[intact:] + footers[intact:]))
    chunk.seek(-unused - len(header), io.SEEK_CUR)
    return records[:intact]


def _verified(header: bytes, crc: Crc) -> int | None:
    """Return the length in a sound header, if a chunk can hold so long a record."""
    if len(header) < _HEADER.size:
        return None
    length, stored = _HEADER.unpack(header)
    if length > CHUNK_BYTES or stored != _masked(crc(header[:8])):
        return None
    if length < _MAX_REMEMBERED:
        _lengths[header] = length
    return int(length)


def _count_intact(records: list[bytes], footers: bytes, crc: Crc) -> int:
    """Count the records before the first that does not match its checksum."""
    due = _masked(np.fromiter(map(crc, records), np.uint32, len(records))).astype("<u4")
    if due.tobytes() == footers:
        return len(records)
    return int((due != np.frombuffer(footers, "<u4")).argmax())


def _masked(crcs: Any) -> Any:
    """Do what `mask_crc` does, to an int or to a whole array."""
    return (crcs >> 15 | crcs << 17) + 0xA282EAD8 & 0xFFFFFFFF

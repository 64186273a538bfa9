"""TFRecords a chunk at a time: cut out all the whole frames, then compare all their checksums."""

import struct
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from minidata.fast import replaces
from minidata.io import checksum, record_file, tfrecord
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import CHUNK_BYTES
from minidata.runtime.fast_path import UnusualError

_MAX_HEADERS = 4096
_HEADER_BYTES = 12


@replaces(record_file.read_runs, "read_records", "crc32c", "mask_crc")
def read_runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    """Return a stream's records, in lists.

    The plain reader takes each frame that is damaged or not yet whole in the chunk at hand. So
    it does all the reading from the file, and raises every error.
    """
    if checksum.compiled_crc32c is None:
        raise UnusualError
    return _runs(stream)


def _runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    layouts: dict[bytes, struct.Struct] = {}  # For each header that has been verified.
    for record in tfrecord.read_records(stream):
        yield [record]
        if len(layouts) > _MAX_HEADERS:
            layouts.clear()
        records, footers = _cut(stream.at_hand()[: tfrecord.MAX_RECORD_BYTES], layouts)
        if records := records[: _count_intact(records, footers)]:
            stream.drop(sum(map(len, records)) + tfrecord.FRAME_BYTES * len(records))
            yield records


def _cut(chunk: memoryview, layouts: dict[bytes, struct.Struct]) -> tuple[list[bytes], list[bytes]]:
    """Return the data and footer of each frame, up to a bad header or the chunk's last header."""
    parts, position = [bytes(chunk[:_HEADER_BYTES])], _HEADER_BYTES
    with suppress(struct.error):  # The chunk has ended.
        while layout := layouts.get(parts[-1]) or _verified(parts[-1], layouts):
            parts += layout.unpack_from(chunk, position)
            position += layout.size
    return parts[1::3], parts[2::3]


def _verified(header: bytes, layouts: dict[bytes, struct.Struct]) -> struct.Struct | None:
    """Note the layout of what follows a sound header: its data, its footer and the next header."""
    length, stored = struct.unpack("<QI", header)
    if stored != checksum.masked_crc(header[:8]) or length > CHUNK_BYTES:
        return None
    return layouts.setdefault(header, struct.Struct(f"{length}s 4s {_HEADER_BYTES}s"))


def _count_intact(records: list[bytes], footers: list[bytes]) -> int:
    """Count the records before the first that does not match its checksum."""
    if not records or checksum.compiled_crc32c is None:
        return 0
    crcs = np.fromiter(map(checksum.compiled_crc32c, records), np.uint32, len(records))
    masked, stored = (crcs >> 15 | crcs << 17) + 0xA282EAD8, b"".join(footers)
    if masked.astype("<u4", copy=False).tobytes() == stored:
        return len(records)
    return int((masked != np.frombuffer(stored, "<u4")).argmax())

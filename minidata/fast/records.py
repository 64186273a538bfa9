"""TFRecords a chunk at a time: cut out all the whole frames, then compare all their checksums."""

import struct
from collections.abc import Iterator

import numpy as np

from minidata.fast import replaces
from minidata.io import checksum, tfrecord
from minidata.io.files import ChunkStream
from minidata.twins import UnusualError

_MOST_HEADERS = 16_384
_HEADER = struct.Struct("<QI")


@replaces("read_records", "crc32c", "mask_crc")
def read_runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    """Return a stream's records, in lists.

    The plain reader takes each frame that is damaged or not yet whole in the chunk at hand. So
    it does all the reading from the file, and raises every error.
    """
    if checksum.compiled_crc32c is None:
        raise UnusualError
    return _runs(stream)


def _runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    lengths: dict[bytes, int] = {}  # What each header that has been verified says.
    for record in tfrecord.read_records(stream):
        yield [record]
        if len(lengths) > _MOST_HEADERS:
            lengths.clear()
        records, footers = _cut(stream.at_hand()[: tfrecord.MAX_RECORD_BYTES], lengths)
        if records := records[: _count_intact(records, footers)]:
            stream.read(sum(map(len, records)) + tfrecord.FRAME_BYTES * len(records))
            yield records


def _cut(chunk: bytes, lengths: dict[bytes, int]) -> tuple[list[bytes], list[bytes]]:
    """Return the data and footer of each frame, up to a bad header or the last whole frame."""
    records, footers, position, last = [], [], 0, len(chunk) - 4
    while (start := position + 12) <= last:
        header = chunk[position:start]
        if (length := lengths.get(header)) is None:
            length, stored = _HEADER.unpack(header)
            if stored != checksum.masked_crc(header[:8]):
                break
            lengths[header] = length
        if (end := start + length) > last:
            break
        position = end + 4
        records.append(chunk[start:end])
        footers.append(chunk[end:position])
    return records, footers


def _count_intact(records: list[bytes], footers: list[bytes]) -> int:
    """Count the records before the first that does not match its checksum."""
    if not records or checksum.compiled_crc32c is None:
        return 0
    crcs = np.fromiter(map(checksum.compiled_crc32c, records), np.uint32, len(records))
    masked = (crcs >> 15 | crcs << 17) + 0xA282EAD8
    wrong = (masked != np.frombuffer(b"".join(footers), "<u4")).nonzero()[0]
    return int(wrong[0]) if len(wrong) else len(records)

"""The records of one file, with errors that say which file, where and why."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress

from minidata.errors import DataLossError
from minidata.io import tfrecord
from minidata.io.checksum import masked_crc
from minidata.io.chunk_stream import ChunkStream
from minidata.io.files import read_chunks, without_name
from minidata.io.paths import PathLike, path_text
from minidata.runtime.fast_path import replaceable

MAX_SHOWN_BYTES = 24


def read_record_file(
    path: PathLike, compression_type: str | None = ""
) -> Generator[bytes, None, None]:
    """Yield a file's whole records. `DataLossError` names the first bad one, counted from 1."""
    name = path_text(path)
    number, offset = 1, 0
    with closing(read_chunks(name, compression_type, is_plain=starts_with_header)) as chunks:
        stream = _WatchedStream(chunks)
        try:
            for run in read_runs(stream):
                yield from run
                number, offset = number + len(run), stream.tell()
        except DataLossError as error:
            unit = " of the decompressed data" if compression_type and offset else ""
            problem = stream.diagnose(without_name(error, name))
            message = f"{name}: record {number:,} (byte {offset:,}{unit}) {problem}"
            raise DataLossError(message) from error.__cause__


@replaceable
def read_runs(stream: ChunkStream) -> Iterator[list[bytes]]:
    """Return a stream's records, in lists of any length."""
    return ([record] for record in tfrecord.read_records(stream))


def starts_with_header(start: bytes) -> bool:
    """Tell whether these bytes begin with a length and its checksum.

    >>> starts_with_header(tfrecord.frame_record(b"a")), starts_with_header(b"label,pixels")
    (True, False)
    """
    return start[8:12] == masked_crc(start[:8]).to_bytes(4, "little")


class _WatchedStream(ChunkStream):
    """A stream that refuses huge reads, and remembers enough to explain a failure."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        super().__init__(chunks)
        self.start = b""
        self.has_ended = self.has_failed = False

    def read(self, size: int) -> bytes:
        try:
            if size > tfrecord.MAX_RECORD_BYTES:
                raise DataLossError(
                    f"it has {size:,} bytes, and the limit is {tfrecord.MAX_RECORD_BYTES:,} "
                    "(minidata.io.tfrecord.MAX_RECORD_BYTES)."
                )
            data = super().read(size)
        except DataLossError:
            self.has_failed = True
            raise
        if len(self.start) < MAX_SHOWN_BYTES:
            self.start += data[: MAX_SHOWN_BYTES - len(self.start)]
        self.has_ended |= len(data) < size
        return data

    def diagnose(self, reason: str) -> str:
        """Finish the sentence "record 3 ...", given what the reader or the file complained of."""
        if self.has_failed:
            return f"cannot be read: {reason}"
        if self._is_foreign():
            with suppress(DataLossError):
                self.read(MAX_SHOWN_BYTES)
            return f"has no header. Not a TFRecord file: it starts with {self.start!r}."
        if self.has_ended:
            return "ends early. Was the copy cut short, or the writer not closed?"
        return f"is damaged: {reason.rstrip('.')}."

    def _is_foreign(self) -> bool:
        # The top four bytes of a true length are zero, and slight damage leaves most of them so.
        is_text = all(32 <= byte < 127 or byte in b"\t\r\n" for byte in self.start)
        return is_text or sum(map(bool, self.start[4:8])) > 1

"""The one place where files are opened: local or remote, plain or compressed."""

import errno
import itertools
import zlib
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from minidata.errors import DataLossError
from minidata.io.compression import (
    CHUNK_BYTES,
    WINDOW_BITS,
    compression_name,
    decompress,
    detect_compression,
    wrong_compression,
)
from minidata.io.interrupts import uninterrupted
from minidata.io.paths import PathLike, explained, file_system, is_url, path_text

_REMOTE_BLOCK_BYTES = 8 << 20


def read_chunks(
    path: PathLike,
    compression_type: str | None = "",
    is_plain: Callable[[bytes], bool] = lambda start: False,
) -> Generator[bytes, None, None]:
    """Yield a file's content, decompressed, in chunks of 1 byte to 128 KiB.

    All that is whole comes first; then damage raises `DataLossError`, its message beginning
    with the file's name and a colon. A compressed file read as plain is refused, unless
    `is_plain` vouches for its first chunk. The file is opened at the first `next`.
    """
    name, compression = path_text(path), compression_name(compression_type)
    try:
        with closing(_remote_chunks(name) if is_url(name) else _local_chunks(name)) as stored:
            if compression:
                yield from decompress(stored, compression)
            elif start := next(stored, b""):
                if not is_plain(start) and (actual := detect_compression(start)):
                    raise wrong_compression(actual, compression)
                yield from itertools.chain([start], stored)
    except DataLossError as error:
        raise DataLossError(f"{name}: {error}") from error.__cause__


def first_chunk(name: str) -> bytes:
    """Return how a file begins as it is stored, compressed or not."""
    with closing(read_chunks(name, is_plain=lambda start: True)) as chunks:
        return next(chunks, b"")


def without_name(error: DataLossError, name: str) -> str:
    """Return an error's message, less the file's name that `read_chunks` puts before it."""
    return str(error).removeprefix(f"{name}: ")


def file_size(path: PathLike) -> int:
    """Return how many bytes a file takes as stored."""
    name = path_text(path)
    system, inner = file_system(name)
    with explained(name):
        return int(system.size(inner))


def _local_chunks(name: str) -> Generator[bytes, None, None]:
    with explained(name), open(name, "rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _remote_chunks(url: str) -> Generator[bytes, None, None]:
    system, path = file_system(url)
    with explained(url):
        details = system.info(path)
        if details["type"] == "directory":
            raise IsADirectoryError(errno.EISDIR, "this is a folder, not a file")
        size = details["size"]
        file = system.open(path, "rb", block_size=_REMOTE_BLOCK_BYTES)
    position = 0
    with file:
        while size is None or position < size:
            try:
                if file.tell() != position:  # Readers of one memory:// file may share a cursor.
                    file.seek(position)
                chunk = file.read(CHUNK_BYTES)
            except Exception as error:  # Each driver has error classes of its own.
                raise DataLossError(f"reading failed at byte {position:,} ({error!r}).") from error
            if not chunk:
                break
            position += len(chunk)
            yield chunk
    if size is not None and position < size:
        raise DataLossError(f"only {position:,} of {size:,} bytes came. Was the connection cut?")


class OutputFile:
    """A file opened for writing, which compresses what it is given if asked to.

    Whenever Ctrl-C comes, each `write` reaches the file whole or not at all.
    """

    def __init__(self, path: PathLike, compression_type: str | None = "", level: int = -1) -> None:
        self.name, compression = path_text(path), compression_name(compression_type)
        self._deflater = (
            zlib.compressobj(level, wbits=WINDOW_BITS[compression]) if compression else None
        )
        self._waiting = bytearray()
        system, inner = file_system(self.name)
        with explained(self.name):
            self._file: Any = system.open(inner, "wb")

    def write(self, data: bytes) -> None:
        """Add `data` to the file."""
        self._waiting += data
        if len(self._waiting) >= CHUNK_BYTES:
            self._pass_on(zlib.Z_NO_FLUSH)

    def flush(self) -> None:
        """Hand all that was written to the operating system or the driver."""
        self._pass_on(zlib.Z_SYNC_FLUSH)
        with explained(self.name):
            self._file.flush()

    def close(self) -> None:
        """End the compressed stream, and close the file. Call it once."""
        try:
            self._pass_on(zlib.Z_FINISH)
        finally:
            with explained(self.name):
                self._file.close()

    def _pass_on(self, mode: int) -> None:
        with uninterrupted(), explained(self.name):
            data, self._waiting = bytes(self._waiting), bytearray()
            if self._deflater:
                data = self._deflater.compress(data) + self._deflater.flush(mode)
            self._file.write(data)

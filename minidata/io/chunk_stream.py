"""A file's chunks as a stream, for the readers that ask for so many bytes at a time."""

import io
from collections.abc import Iterable, Iterator


class ChunkStream:
    """Chunks of any sizes, offered as `read(n)`, which is short only at the end.

    >>> stream = ChunkStream([b"ab", b"cde"])
    >>> stream.read(3), stream.read(3), stream.read(3)
    (b'abc', b'de', b'')
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks: Iterator[bytes] = iter(chunks)
        self._chunk = b""
        self._used = 0

    def read(self, size: int) -> bytes:
        """Return the next `size` bytes, taking no chunk that they do not need."""
        data = self._take(size)
        if len(data) == size:
            return data
        gathered = io.BytesIO()  # Joining a list of pieces would hold the data twice.
        gathered.write(data)
        while gathered.tell() < size and (chunk := next(self._chunks, None)) is not None:
            self._chunk, self._used = chunk, 0
            gathered.write(self._take(size - gathered.tell()))
        return gathered.getvalue()

    def at_hand(self) -> memoryview:
        """Return what is left of the present chunk, without using it up."""
        return memoryview(self._chunk)[self._used :]

    def drop(self, size: int) -> None:
        """Use up the first `size` bytes of those at hand."""
        self._used += size

    def _take(self, size: int) -> bytes:
        data = self._chunk[self._used : self._used + size]
        self._used += len(data)
        return data

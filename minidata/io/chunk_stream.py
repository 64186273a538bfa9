"""A file's chunks as a stream, for the readers that ask for so many bytes at a time."""

import io
from collections.abc import Iterable, Iterator


class ChunkStream:
    """Chunks of any sizes, offered as `read(n)`, which is short only at the end.

    >>> stream = ChunkStream([b"ab", b"cde"])
    >>> stream.read(3), stream.tell(), stream.read(3), stream.read(3)
    (b'abc', 3, b'de', b'')
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks: Iterator[bytes] = iter(chunks)
        self._earlier_bytes = 0
        self.at_hand = io.BytesIO()  # The present chunk. Reading it reads the stream.

    def read(self, size: int) -> bytes:
        """Return the next `size` bytes, taking no chunk that they do not need."""
        data = self.at_hand.read(size)
        if len(data) == size:
            return data
        gathered = io.BytesIO()  # Joining a list of pieces would hold the data twice.
        gathered.write(data)
        while gathered.tell() < size and (chunk := next(self._chunks, None)) is not None:
            self._earlier_bytes, self.at_hand = self.tell(), io.BytesIO(chunk)
            gathered.write(self.at_hand.read(size - gathered.tell()))
        return gathered.getvalue()

    def tell(self) -> int:
        """Return how many bytes have been read."""
        return self._earlier_bytes + self.at_hand.tell()

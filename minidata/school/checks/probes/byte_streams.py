"""A file for answers that read bytes."""

from typing import Any

import numpy as np

from minidata.school.checks.expectations import Endless, fail
from minidata.school.checks.showing import Words, show


class ByteStream:
    """Bytes that offer only `read`, and watch how it is used.

    `code` makes the same bytes, for a report. `false_length` is a damaged length among them.
    """

    def __init__(self, data: bytes, code: str = "", false_length: int | None = None) -> None:
        self._data, self._code, self._false_length = data, code or show(data), false_length
        self.position = self._reads = 0
        self.is_exhausted = False

    def read(self, size: Any = None) -> bytes:
        self._reads += 1
        if size is not None and not isinstance(size, int | np.integer):
            cause = f"`read` needs an `int`, and got a `{type(size).__name__}`."
            if isinstance(size, tuple):
                cause += " `struct.unpack` gives a tuple, even of one value. Take the value out."
            fail(cause, got=Words(f"read({show(size)})"))
        if size is None or size < 0:
            fail("That reads the whole file, which may not fit in memory. Say how many bytes.")
        if self._false_length and size >= self._false_length:
            cause = "A damaged length went to `read`. Verify its checksum before you use it."
            fail(cause, got=Words(f"read({size})"))
        if self._reads > len(self._data) + 1_000:
            raise Endless('Your code keeps calling `read`, which gives `b""`. Stop when it does.')
        data = self._data[self.position : self.position + int(size)]
        self.position += len(data)
        self.is_exhausted = len(data) < int(size)
        return data

    def __repr__(self) -> str:
        return f"io.BytesIO({self._code})"


ByteStream.__name__ = "byte stream"  # Python's own errors name an input's class.

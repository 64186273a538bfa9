"""Bytes in reports, shown in hex as the lessons show them."""

from typing import Any

from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words


class Hex(bytes):
    """Bytes that a report shows as a call which the learner can paste.

    >>> Hex(b"hi")
    bytes.fromhex('68 69')
    """

    def __repr__(self) -> str:
        return f"bytes.fromhex({self.hex(' ')!r})"


def as_bytes(result: Any) -> bytes:
    """Return what an answer gave, having made sure that it is `bytes`."""
    if not isinstance(result, bytes):
        cause = "Return `bytes`. `bytes(x)` makes them from a bytearray or a list of numbers."
        fail(cause, expected=Words("bytes"), got=result)
    return result


def expect_bytes(got: Any, due: bytes, *, cause: str) -> None:
    """Fail unless `got` is exactly the bytes `due`, and show both in hex."""
    if as_bytes(got) != due:
        fail(cause, expected=_in_hex(due), got=_in_hex(got))


def _in_hex(data: bytes) -> Words:
    return Words(data[:100].hex(" ") or "no bytes")

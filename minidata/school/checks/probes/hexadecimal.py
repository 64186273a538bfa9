"""Bytes in reports, shown in hex as the lessons show them."""

from typing import Any

from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import Slip, as_rule, fail
from minidata.school.checks.showing import Words


class Hex(bytes):
    """Bytes that a report shows as a call which the learner can paste.

    >>> Hex(b"hi")
    bytes.fromhex('68 69')
    """

    def __repr__(self) -> str:
        return f"bytes.fromhex({self.hex(' ')!r})"


Hex.__name__ = "bytes"  # Python's own errors name an input's class.


def as_bytes(result: Any) -> bytes:
    """Return what an answer gave, having made sure that it is `bytes`."""
    if not isinstance(result, bytes):
        cause = f"It returned a `{type(result).__name__}`. Return `bytes`."
        items = result if isinstance(result, list | tuple | bytearray) else [None]
        if all(isinstance(item, int) for item in items):
            cause += " `bytes(x)` makes them from a bytearray or a list of numbers."
        elif all(isinstance(item, bytes) for item in items):
            cause += ' `b"".join(pieces)` joins pieces of bytes into one.'
        fail(cause, expected=Words("bytes"), got=result)
    return result


def expect_bytes(got: Any, due: bytes, *slips: Slip, promise: str = "", of: str = "") -> None:
    """Do as `expect` does, for bytes, and show them in hex."""
    if as_bytes(got) != due:
        known = (why for wrong, why in slips if got == wrong)
        description = f"These are {of}." if of else difference(got, due)
        cause = f"{description} {next(known, as_rule(promise))}".strip()
        fail(cause, expected=_in_hex(due), got=_in_hex(got))


def _in_hex(data: bytes) -> Words:
    return Words(data[:100].hex(" ") or "no bytes")

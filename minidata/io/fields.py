"""The fields of one CSV record: cutting them apart, and giving each its type."""

from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise


def shown(field: bytes | str) -> str:
    """Return a field's `repr` for an error message, cut short if it is long.

    >>> shown(b"1.5 ")
    "b'1.5 '"
    """
    return repr(field[:60]) + ("..." if len(field) > 60 else "")


def unquote(field: bytes) -> bytes:
    """Take the quotes off a quoted field. Raise `InvalidArgumentError` if they are not in order.

    >>> unquote(b'"a ""big"" egg"'), unquote(b"plain")
    (b'a "big" egg', b'plain')
    """
    if not field.startswith(b'"'):
        if b'"' in field:
            raise InvalidArgumentError(
                f"{shown(field)} has a quote, but is not in quotes. "
                "If quotes are ordinary characters here, pass use_quote_delim=False."
            )
        return unbroken(field)
    if field.count(b'"') % 2:
        raise InvalidArgumentError(f"{shown(field)} opens a quote and does not close it.")
    if not field.endswith(b'"') or b'"' in field[1:-1].replace(b'""', b""):
        raise InvalidArgumentError(f"{shown(field)} goes on after its closing quote.")
    return field[1:-1].replace(b'""', b'"')


def unbroken(field: bytes) -> bytes:
    """Return a field that is not in quotes, having checked that it holds no line break."""
    if b"\n" in field or b"\r" in field:
        raise InvalidArgumentError(f"{shown(field)} has a line break, but is not in quotes.")
    return field


@exercise
def split_fields(record: bytes, delimiter: bytes) -> list[bytes]:
    """Return the fields of a CSV record: cut it at each delimiter that is not inside quotes.

    The delimiter is one byte. It is inside quotes if an odd number of `"` come before it.
    Pass every field to `unquote`, even one whose quote is never closed. `unquote` removes the
    quotes, or raises `InvalidArgumentError` if they are wrong.

    >>> split_fields(b'N1A1,"Adult, 1 Egg Stage",', b",")
    [b'N1A1', b'Adult, 1 Egg Stage', b'']
    """
    fields, pieces, quotes = [], [], 0
    for piece in record.split(delimiter):
        pieces.append(piece)
        quotes += piece.count(b'"')
        if quotes % 2 == 0:
            fields.append(delimiter.join(pieces))
            pieces = []
    if pieces:
        fields.append(delimiter.join(pieces))
    return [unquote(field) for field in fields]


def parse_number(field: bytes, dtype: np.dtype[Any]) -> Any:
    """Return the NumPy number that a field spells, or raise `InvalidArgumentError`.

    >>> parse_number(b" 1e3", np.dtype("float32")), parse_number(b"007", np.dtype("int64"))
    (np.float32(1000.0), np.int64(7))
    """
    if dtype.kind not in "if":
        raise TypeError(f"parse_number is for number columns, and this one's dtype is {dtype}")
    try:
        if b"_" in field:
            raise ValueError  # Python reads 1_000, and TensorFlow does not.
        if dtype.kind == "i":
            return dtype.type(int(field))
        with np.errstate(over="ignore"):  # Too large a float is infinity.
            is_hex = b"x" in field or b"X" in field
            return dtype.type(float.fromhex(field.decode()) if is_hex else float(field))
    except (ValueError, OverflowError):
        raise InvalidArgumentError(f"{shown(field)} is not a valid {dtype}.") from None


@exercise
def parse_field(field: bytes, default: np.ndarray, na_value: bytes) -> Any:
    """Return a field's value, in the dtype of its column's `default`.

    If the field is empty or equals `na_value`, it is missing: return `default[0]`, or raise
    `InvalidArgumentError` if `default` is an empty array. Otherwise return the field itself if
    `default.dtype == object`, and `parse_number(field, default.dtype)` if not.

    >>> default = np.array([-1], np.int32)
    >>> parse_field(b"3750", default, b"NA"), parse_field(b"NA", default, b"NA")
    (np.int32(3750), np.int32(-1))
    """
    if field in (b"", na_value):
        if len(default) == 0:
            raise InvalidArgumentError(f"{field!r} means missing, and the column has no default.")
        return default[0]
    if default.dtype == object:
        return field
    return parse_number(field, default.dtype)

"""Text in bulk: lines a chunk at a time, and CSV a column at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.errors import InvalidArgumentError
from minidata.fast import replaces
from minidata.io.csv import CsvFormat
from minidata.twins import UnusualError


@replaces("split_lines")
def bare_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    r"""Return the lines in a stream of chunks, without their endings.

    >>> list(bare_lines([b"one\ntw", b"o\r", b"\n\nend"]))
    [b'one', b'two', b'', b'end']
    """
    return chain.from_iterable(_runs_of_lines(chunks))


def _runs_of_lines(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    unfinished = b""
    for chunk in chunks:
        text, unfinished = unfinished + chunk, b""
        lines = text.splitlines()
        if lines and not text.endswith(b"\n"):
            unfinished = lines.pop() + b"\r" * text.endswith(b"\r")
        yield lines
    yield unfinished.splitlines()


@replaces("split_fields", "parse_field")
def decode_csv(lines: NDArray[Any], layout: CsvFormat) -> list[Any]:
    """Return one tensor, shaped like `lines`, for each of the layout's columns."""
    records = lines.ravel().tolist()
    if not records or not all(records):
        raise UnusualError
    try:
        fields, width = _fields(records, layout)
        if width <= layout.columns[-1] or layout.width not in (None, width):
            raise UnusualError
        return [
            _column(fields[column :: width + 1], default, layout.na_value).reshape(lines.shape)[()]
            for column, default in zip(layout.columns, layout.defaults, strict=True)
        ]
    except (InvalidArgumentError, OverflowError, ValueError):
        raise UnusualError from None


def _fields(records: list[bytes], layout: CsvFormat) -> tuple[list[bytes], int]:
    """Return all the fields, with one spare between two records, and how many a record has."""
    delimiter = layout.delimiter
    text = (delimiter + b"\n" + delimiter).join(records)
    if b"\r" in text or text.count(b"\n") != len(records) - 1:
        raise UnusualError
    width = len(layout.split(records[0]))
    if layout.quotes and b'"' in text:
        fields = []
        for record in records:
            fields += layout.split(record) if b'"' in record else record.split(delimiter)
            fields.append(b"\n")
    else:
        fields = text.split(delimiter)
        fields.append(b"\n")
    if fields[width :: width + 1] != [b"\n"] * len(records):
        raise UnusualError  # Some record has another width.
    return fields, width


def _column(fields: list[bytes], default: NDArray[Any], na_value: bytes) -> NDArray[Any]:
    if all(fields) and not (na_value and na_value in fields):
        return _converted(fields, default.dtype)
    if not len(default):
        raise UnusualError
    given = [row for row, field in enumerate(fields) if field and field != na_value]
    column = default.repeat(len(fields))
    column[given] = _converted([fields[row] for row in given], default.dtype)
    return column


def _converted(fields: list[bytes], dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.kind == "O":
        return np.fromiter(fields, object, len(fields))
    if b"_" in b"".join(fields):
        raise UnusualError
    if dtype.kind == "i":
        return np.fromiter(map(int, fields), dtype, len(fields))
    with np.errstate(over="ignore"):
        return np.fromiter(map(float, fields), np.float64, len(fields)).astype(dtype, copy=False)

"""`decode_csv` for a whole batch: find all the fields at once, and read digits a place at a time.

A field that is no short decimal or short word is cut out and read by Python, as in the plain code.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.errors import InvalidArgumentError
from minidata.fast import replaces
from minidata.fast.lockstep import Buffer, Spans, all_of, require
from minidata.io.csv import decode_lines
from minidata.io.csv_layout import CsvLayout
from minidata.io.fields import unquote
from minidata.runtime.fast_path import UnusualError

MIN_BATCH = 8  # Fewer records are parsed sooner one by one.
_MAX_PLACES = 15  # A float64 holds these exactly, so one division rounds as `float` does.
_POWERS = np.array([sign * 10**n for sign in (1, -1) for n in range(_MAX_PLACES)], np.float64)
_MAX_WORD_BYTES = 32


@replaces(decode_lines, "split_fields", "parse_field")
def decode_csv(lines: NDArray[Any], layout: CsvLayout) -> list[Any]:
    """Return one tensor, shaped like `lines`, for each of the layout's columns."""
    records = lines.ravel().tolist()
    if len(records) < MIN_BATCH or not all(records):
        raise UnusualError
    buffer = Buffer([b"\n".join(records), b"\n"])
    try:
        fields = _fields(buffer, layout, len(records))
        return [column.reshape(lines.shape)[()] for column in _columns(buffer, fields, layout)]
    except (InvalidArgumentError, OverflowError, ValueError):
        raise UnusualError from None


def _fields(buffer: Buffer, layout: CsvLayout, count: int) -> Spans:
    """Find the fields of `count` lines, in a table of the layout's columns by lines."""
    octets = buffer.octets[: buffer.records.ends[-1]]
    is_end = octets == ord("\n")
    if np.count_nonzero(is_end) != count or b"\r" in buffer.text:
        raise UnusualError
    is_end |= octets == ord(layout.delimiter)
    if has_quotes := layout.quotes and b'"' in buffer.text:
        is_end &= ~np.logical_xor.accumulate(octets == ord('"'))
    ends = is_end.nonzero()[0]
    width, left_over = divmod(len(ends), count)
    if left_over or width <= layout.columns[-1] or layout.width not in (None, width):
        raise UnusualError
    require(buffer.at(ends[width - 1 :: width]) == ord("\n"))
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    table = Spans(*(part.reshape(count, width).T.copy() for part in (starts, ends)))
    if has_quotes:  # They must be in order even in the columns that are not asked for.
        for column in set(range(width)).difference(layout.columns):
            _cut(buffer, table.pick(column), layout)
    return table if width == len(layout.columns) else table.pick(list(layout.columns))


def _columns(buffer: Buffer, table: Spans, layout: CsvLayout) -> Iterator[NDArray[Any]]:
    numeric = [i for i, default in enumerate(layout.defaults) if default.dtype.kind != "O"]
    decimals = zip(*_decimals(buffer, table.pick(numeric)) if numeric else (), strict=True)
    for default, fields in zip(layout.defaults, map(Spans, *table), strict=True):
        if default.dtype.kind == "O":
            column, is_done = _words(buffer, fields, layout.quotes)
        else:
            values, is_done, has_point = next(decimals)
            if default.dtype.kind == "i":
                is_done &= ~has_point & (abs(values) < 2.0 ** (8 * default.itemsize - 1))
                values *= is_done
            column = values.astype(default.dtype)
        if len(default) and not all_of(is_done):
            is_empty = fields.starts == fields.ends
            column[is_empty], is_done = default, is_done | is_empty
        if na_value := layout.na_value:
            sizes = fields.ends - fields.starts
            is_done &= (sizes != len(na_value)) | (buffer.at(fields.starts) != na_value[0])
        if not all_of(is_done):
            others = (~is_done).nonzero()[0]
            cut = _cut(buffer, fields.pick(others), layout)
            column[others] = _with_defaults(cut, default, na_value)
        yield column


def _words(buffer: Buffer, fields: Spans, quotes: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Cut out short strings through NumPy's own string type. Also say which fields are such."""
    sizes = fields.ends - fields.starts
    count = min(int(sizes.max()), _MAX_WORD_BYTES - 1) // 8 + 1
    strings, is_whole = buffer.short_strings(fields.starts, sizes, count)
    if quotes and b'"' in buffer.text:
        is_whole &= np.strings.find(strings, b'"') < 0
    return strings.astype(object), is_whole & (sizes > 0)


def _decimals(buffer: Buffer, fields: Spans) -> tuple[NDArray[Any], ...]:
    """Read fields such as -12.5. Return their values, which are of that form, and which have a ".".

    >>> buffer = Buffer([b"-12.5", b"7", b"1e3"])
    >>> values, is_decimal, has_point = _decimals(buffer, buffer.records)
    >>> values[is_decimal].tolist(), has_point[is_decimal].tolist()
    ([-12.5, 7.0], [True, False])
    """
    sizes = np.minimum(fields.ends - fields.starts, _MAX_PLACES + 1).astype(np.uint8).ravel()
    width = min(int(sizes.max()), _MAX_PLACES) // 4 * 4 + 4
    # Make a row for each place, so that every step runs along all the fields.
    octets = buffer.words(fields.starts.ravel(), 2).view(np.uint8).T[:width].copy()
    places = np.arange(width, dtype=np.uint8)[:, np.newaxis]
    octets *= places < sizes
    digits = octets - ord("0")
    is_digit, is_point = (digits < 10).view(np.uint8), (octets == ord(".")).view(np.uint8)
    digit_count, points = is_digit.sum(0, np.uint8), is_point.sum(0, np.uint8)
    is_negative = octets[0] == ord("-")
    is_decimal = (digit_count > 0) & (points < 2) & (is_negative + digit_count + points == sizes)
    after_point = (sizes - 1 - (is_point * places).sum(0, np.uint8)) * points
    divisors = _POWERS.take(after_point + is_negative * np.uint8(_MAX_PLACES), mode="clip")
    values = _join_digits(digits * is_digit, is_digit * 9 + 1) / divisors
    results = values, is_decimal & (sizes <= _MAX_PLACES), points > 0
    return tuple(result.reshape(fields.starts.shape) for result in results)


def _join_digits(digits: NDArray[Any], scales: NDArray[Any]) -> NDArray[Any]:
    """Do `value = value * scale + digit` down the rows: at first by pairs, in small types."""
    for dtype in (np.uint8, np.uint16):
        digits = np.multiply(digits[::2], scales[1::2], dtype=dtype) + digits[1::2]
        scales = np.multiply(scales[::2], scales[1::2], dtype=dtype)
    values: NDArray[Any] = digits[0].astype(np.float64)
    for scale, digit in zip(scales[1:], digits[1:], strict=True):
        values *= scale
        values += digit
    return values


def _cut(buffer: Buffer, spans: Spans, layout: CsvLayout) -> list[bytes]:
    fields = buffer.strings(spans)
    if layout.quotes and b'"' in buffer.text:
        return [unquote(field) if b'"' in field else field for field in fields]
    return fields


def _with_defaults(fields: list[bytes], default: NDArray[Any], na_value: bytes) -> NDArray[Any]:
    if all(fields) and not (na_value and na_value in fields):
        return _converted(fields, default.dtype)
    if not len(default):
        raise UnusualError
    column = default.repeat(len(fields))
    if given := [row for row, field in enumerate(fields) if field and field != na_value]:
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

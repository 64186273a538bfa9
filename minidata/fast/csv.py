"""`decode_csv` for a whole batch: find all the fields at once, and read digits a place at a time.

A number that is not a short plain decimal is cut out and read by Python, as in the plain code.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.errors import InvalidArgumentError
from minidata.fast import replaces
from minidata.fast.lockstep import Buffer, Spans, require
from minidata.io.csv import CsvFormat
from minidata.io.fields import unquote
from minidata.twins import UnusualError

SMALLEST_BATCH = 8  # Fewer records are parsed sooner one by one.
_MOST_PLACES = 15  # A float64 holds these exactly, so one division rounds as `float` does.
_POWERS = np.array([10**place for place in range(_MOST_PLACES)], np.float64)


@replaces("split_fields", "parse_field")
def decode_csv(lines: NDArray[Any], layout: CsvFormat) -> list[Any]:
    """Return one tensor, shaped like `lines`, for each of the layout's columns."""
    records = lines.ravel().tolist()
    if len(records) < SMALLEST_BATCH or not all(records):
        raise UnusualError
    buffer = Buffer([b"\n".join(records), b"\n"])
    try:
        fields = _fields(buffer, layout, len(records)).pick(list(layout.columns))
        return [column.reshape(lines.shape)[()] for column in _columns(buffer, fields, layout)]
    except (InvalidArgumentError, OverflowError, ValueError):
        raise UnusualError from None


def _fields(buffer: Buffer, layout: CsvFormat, count: int) -> Spans:
    """Find the fields of `count` lines, in a table of columns by lines."""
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
    starts = np.concatenate([[0], ends[:-1] + 1])
    table = Spans(starts.reshape(count, width).T, ends.reshape(count, width).T)
    if has_quotes:  # They must be in order even in the columns that are not asked for.
        for column in set(range(width)).difference(layout.columns):
            _cut(buffer, table.pick(column), layout)
    return table


def _columns(buffer: Buffer, table: Spans, layout: CsvFormat) -> list[NDArray[Any]]:
    columns = {}
    numeric = [i for i, default in enumerate(layout.defaults) if default.dtype.kind != "O"]
    if numeric:
        decimals = _decimals(buffer, table.pick(numeric), layout.na_value)
        for index, values, is_plain, has_point in zip(numeric, *decimals, strict=True):
            default = layout.defaults[index]
            if default.dtype.kind == "i":
                is_plain &= ~has_point & (abs(values) < 2.0 ** (8 * default.itemsize - 1))
                values *= is_plain
            column = columns[index] = values.astype(default.dtype)
            if len(others := (~is_plain).nonzero()[0]):
                fields = _cut(buffer, table.pick((index, others)), layout)
                column[others] = _with_defaults(fields, default, layout.na_value)
    return [
        columns[index]
        if index in columns
        else _with_defaults(_cut(buffer, table.pick(index), layout), default, layout.na_value)
        for index, default in enumerate(layout.defaults)
    ]


def _decimals(buffer: Buffer, fields: Spans, na_value: bytes) -> tuple[NDArray[Any], ...]:
    """Read fields such as -12.5. Return their values, which are of that form, and which have a ".".

    >>> buffer = Buffer([b"-12.5", b"7", b"1e3"])
    >>> values, is_plain, has_point = _decimals(buffer, buffer.records, b"")
    >>> values[is_plain].tolist(), has_point[is_plain].tolist()
    ([-12.5, 7.0], [True, False])
    """
    firsts, sizes = buffer.at(fields.starts), fields.ends - fields.starts
    is_negative = firsts == ord("-")
    is_plain = sizes <= _MOST_PLACES
    if na_value:
        is_plain &= (sizes != len(na_value)) | (firsts != na_value[0])
    places = ((sizes - is_negative) * is_plain).astype(np.int8)
    values = np.zeros(sizes.shape)
    digits, points, after_point = np.zeros((3, *sizes.shape), np.int8)
    widest = int(places.max())
    positions = fields.ends - widest
    for place in reversed(range(widest)):  # How many characters are still to come.
        octets, is_inside = buffer.at(positions), places > place
        digit = octets - ord("0")
        is_digit, is_point = is_inside & (digit < 10), is_inside & (octets == ord("."))
        values *= is_digit * np.uint8(9) + 1
        values += is_digit * digit
        digits += is_digit
        points += is_point
        after_point |= is_point * np.int8(place)
        positions += 1
    values /= _POWERS.take(after_point, mode="clip")
    values *= 1 - is_negative * np.int8(2)
    return values, is_plain & (digits > 0) & (points < 2) & (digits + points == places), points > 0


def _cut(buffer: Buffer, spans: Spans, layout: CsvFormat) -> list[bytes]:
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

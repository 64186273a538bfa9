"""CSV records as typed columns: one at a time, in a batch, or streamed from a file."""

import codecs
import functools
import itertools
import operator
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata import twins
from minidata.conversion import to_tensor
from minidata.errors import InvalidArgumentError
from minidata.exercise import is_provided
from minidata.io.fields import parse_field, shown, split_fields, unbroken
from minidata.io.files import read_chunks
from minidata.io.lines import MAX_LINE_BYTES, whole_lines
from minidata.io.raw import as_strings
from minidata.tensors import as_dtype, dtype_of, string

_DTYPES = (np.float32, np.float64, np.int32, np.int64, object)


@dataclass(frozen=True)
class CsvFormat:
    """How to read a record: the checked arguments that `decode_csv` and `CsvDataset` share."""

    defaults: list[NDArray[Any]]  # One value each, or none for a required column.
    delimiter: bytes
    quotes: bool
    na_value: bytes
    columns: Sequence[int]  # The field that each default belongs to.
    width: int | None  # How many fields a record has; `None` if further ones are ignored.

    def split(self, record: bytes) -> list[bytes]:
        """Return all of a record's fields."""
        if self.quotes:
            return split_fields(record, self.delimiter)
        return [unbroken(field) for field in record.split(self.delimiter)]

    def parse(self, record: bytes) -> list[Any]:
        """Return one value for each default."""
        fields = self.split(record)
        if len(fields) <= self.columns[-1] or self.width not in (None, len(fields)):
            raise InvalidArgumentError(self._wrong_count(record, len(fields)))
        values = []
        for column, default in zip(self.columns, self.defaults, strict=True):
            try:
                values.append(parse_field(fields[column], default, self.na_value))
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"field {column}: {error}") from None
        return values

    def _wrong_count(self, record: bytes, count: int) -> str:
        due = self.width or f"at least {self.columns[-1] + 1}"
        other = max(";\t|,", key=lambda delimiter: record.count(delimiter.encode()))
        is_likely = record.count(other.encode()) >= max(count, self.columns[-1])
        hint = f" Should field_delim be {other!r}?" if is_likely else ""
        return f"expected {due} fields, but {shown(record)} has {count}.{hint}"


def csv_format(
    record_defaults: Iterable[Any],
    field_delim: str | bytes,
    use_quote_delim: bool,
    na_value: str | bytes,
    select_cols: Iterable[int] | None = None,
    exclude_cols: Iterable[int] | None = None,
) -> CsvFormat:
    """Check TensorFlow's CSV arguments, and put them in one place."""
    defaults = [_default(column, value) for column, value in enumerate(record_defaults)]
    if not defaults:
        raise InvalidArgumentError("record_defaults is empty. Give one default for each column.")
    delimiter = to_tensor(field_delim, string)
    if len(delimiter) != 1 or delimiter in (b"\r", b"\n", b'"' * use_quote_delim):
        raise InvalidArgumentError(
            f"field_delim must be one byte, and no quote or line break, not {field_delim!r}."
        )
    selected, excluded = (
        _indices("select_cols", select_cols),
        _indices("exclude_cols", exclude_cols),
    )
    if selected and excluded:
        raise InvalidArgumentError("Give select_cols or exclude_cols, not both.")
    if selected and len(selected) != len(defaults):
        raise InvalidArgumentError(
            f"select_cols has {len(selected)} columns, but record_defaults has {len(defaults)}."
        )
    kept = (column for column in itertools.count() if column not in excluded)
    *columns, next_kept = itertools.islice(kept, len(defaults) + 1)
    width = None if selected else next_kept
    return CsvFormat(
        defaults,
        delimiter,
        use_quote_delim,
        to_tensor(na_value, string),
        selected or columns,
        width,
    )


def _default(column: int, value: Any) -> NDArray[Any]:
    """Check a default. `decode_csv` does so for each batch, so the usual ones are remembered."""
    plain = value[0] if type(value) is list and len(value) == 1 else value
    if type(plain) in (int, float, str, bytes) and is_provided("infer_dtype"):
        return _remembered_default(column, plain, repr(plain))
    return _checked_default(column, value)


@functools.lru_cache(maxsize=4096)
def _remembered_default(column: int, value: Any, spelling: str) -> NDArray[Any]:
    """`spelling` keeps 0, 0.0 and -0.0 apart, which a dict would not."""
    default = _checked_default(column, value)
    default.flags.writeable = False
    return default


def _checked_default(column: int, value: Any) -> NDArray[Any]:
    is_type = isinstance(value, type | np.dtype)
    tensor = np.array([], as_dtype(value)) if is_type else to_tensor(value)
    default = np.asarray(tensor, dtype_of(tensor))
    if default.dtype not in _DTYPES or default.ndim > 1 or default.size > 1:
        raise InvalidArgumentError(
            f"record_defaults[{column}] must be one float32, float64, int32, int64 or string, "
            f"or be empty if the column is required, not {value!r}."
        )
    return default.reshape(-1)


def _indices(name: str, given: Iterable[int] | None) -> list[int]:
    indices = [] if given is None else list(map(operator.index, given))
    if not _rises_from_zero(indices):
        raise InvalidArgumentError(f"{name} must count from 0 and rise strictly, not {indices}.")
    return indices


def _rises_from_zero(indices: list[int]) -> bool:
    return all(map(operator.lt, [-1, *indices], indices))


def decode_csv(
    records: Any,
    record_defaults: Iterable[Any],
    field_delim: str | bytes = ",",
    use_quote_delim: bool = True,
    na_value: str | bytes = "",
    select_cols: Iterable[int] | None = None,
    name: str | None = None,
) -> list[Any]:
    """Parse a CSV record, or an array of them, into a list with one tensor for each column.

    Each default sets its column's type, and fills a field that is empty or `na_value`. An empty
    default makes the column required: `[]` for float32, or an empty array of another type.

    >>> decode_csv("Adelie,,3750", ["", -1.0, 0])
    [b'Adelie', np.float32(-1.0), np.int32(3750)]
    >>> decode_csv(["1,a", "2,b"], [0, ""])
    [array([1, 2], dtype=int32), array([b'a', b'b'], dtype=object)]
    """
    record_defaults = list(record_defaults)
    if select_cols is not None:
        select_cols = list(select_cols)
        if len(select_cols) != len(record_defaults) or not _rises_from_zero(select_cols):
            raise ValueError(
                "select_cols must have one column for each default, counted from 0 and rising "
                f"strictly, not {select_cols}."
            )
    layout = csv_format(record_defaults, field_delim, use_quote_delim, na_value, select_cols)
    lines = as_strings(records, "records")
    return twins.attempt("csv.decode_csv", lines, layout) or _decode_lines(lines, layout)


def _decode_lines(lines: NDArray[Any], layout: CsvFormat) -> list[Any]:
    columns = [np.empty(lines.size, default.dtype) for default in layout.defaults]
    for row, line in enumerate(lines.flat):
        try:
            if not line:
                raise InvalidArgumentError("the line is empty. Filter out empty lines first.")
            for column, value in zip(columns, layout.parse(line), strict=True):
                column[row] = value
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"CSV record {row}: {error}") from None
    return [column.reshape(lines.shape)[()] for column in columns]


def read_csv(
    name: str, compression: str, layout: CsvFormat, header: bool
) -> Generator[tuple[Any, ...], None, None]:
    """Yield a tuple for each record of a file. An error names the line where its record begins."""
    has_header = header
    with closing(read_chunks(name, compression)) as chunks:
        for line, record in _records(whole_lines(chunks, name), name, layout.quotes):
            try:
                if line == 1 and record.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    raise InvalidArgumentError("the file is UTF-16 text. Save it as UTF-8.")
                values = layout.split(record) if header else layout.parse(record)
            except InvalidArgumentError as error:
                hint = _hint(line, record, has_header)
                raise InvalidArgumentError(f"{name}, line {line}: {error}{hint}") from None
            if not header:
                yield tuple(values)
            header = False
    if header:
        raise InvalidArgumentError(f"{name} is empty, but header=True says that it has a header.")


def _hint(line: int, record: bytes, has_header: bool) -> str:
    """Guess why a record failed, from where it is and what it looks like."""
    if not record.strip():
        return " The line is blank, and blank lines are dropped only at the end of a file."
    if line == 1:
        return "" if has_header else " If this is the header, pass header=True."
    if line <= 5 and has_header and not re.search(rb"[0-9]", record):
        return " Is there a title above the header, or a second header? Only one is skipped."
    return ""


def _records(lines: Iterable[bytes], name: str, quotes: bool) -> Iterator[tuple[int, bytes]]:
    """Join lines while a quote is open, and number them. Blank lines at the end are dropped."""
    record, is_open, start, blanks = bytearray(), False, 1, 0
    for number, line in enumerate(lines, 1):
        record += line
        is_open ^= quotes and line.count(b'"') % 2 == 1
        if len(record) > MAX_LINE_BYTES + len(b"\r\n"):
            raise InvalidArgumentError(
                f"{name}, line {start}: the record {shown(bytes(record))} is longer than the "
                f"limit of {MAX_LINE_BYTES:,} bytes. Is a quote not closed?"
            )
        if is_open:
            continue
        if whole := bytes(record.rstrip(b"\r\n")):
            yield from ((blank, b"") for blank in range(start - blanks, start))
            yield start, whole
        record, start, blanks = bytearray(), number + 1, 0 if whole else blanks + 1
    if record:  # Its quote is still open, which is the parser's to report.
        yield from ((blank, b"") for blank in range(start - blanks, start))
        yield start, bytes(record)

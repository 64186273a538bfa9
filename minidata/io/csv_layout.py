"""The layout of a CSV record: the arguments that `decode_csv` and `CsvDataset` share, checked."""

import functools
import itertools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import as_dtype, dtype_of, string
from minidata.errors import InvalidArgumentError
from minidata.exercise import is_provided
from minidata.io.fields import parse_field, shown, split_fields, unbroken, unquote

MAX_FIELDS = 1_000_000
_DTYPES = (np.float32, np.float64, np.int32, np.int64, object)


@dataclass(frozen=True)
class CsvLayout:
    """How to cut a record into fields, and which of them become which values."""

    defaults: list[NDArray[Any]]  # One value each, or none for a required column.
    delimiter: bytes
    quotes: bool
    na_value: bytes
    columns: Sequence[int]  # The field that each default belongs to.
    width: int | None  # How many fields a record has; `None` if further ones are ignored.

    def split(self, record: bytes) -> list[bytes]:
        """Return all of a record's fields."""
        if len(record) >= MAX_FIELDS:
            return self._split_long(record)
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

    def _split_long(self, record: bytes) -> list[bytes]:
        """Count the fields before making any: a line of commas would take seconds to cut up."""
        octets = np.frombuffer(record, np.uint8)
        is_cut = octets == ord(self.delimiter)
        if self.quotes and b'"' in record:
            is_cut &= ~np.logical_xor.accumulate(octets == ord('"'))
        if (count := np.count_nonzero(is_cut) + 1) > MAX_FIELDS:
            raise InvalidArgumentError(
                f"{shown(record)} has {count:,} fields, and the limit is {MAX_FIELDS:,}."
            )
        cuts = itertools.pairwise([-1, *np.flatnonzero(is_cut).tolist(), len(record)])
        checked = unquote if self.quotes else unbroken
        return [checked(record[before + 1 : end]) for before, end in cuts]

    def _wrong_count(self, record: bytes, count: int) -> str:
        due = self.width or f"at least {self.columns[-1] + 1}"
        others = ";\t|,".replace(self.delimiter.decode("latin-1"), "")
        other = max(others, key=lambda delimiter: record.count(delimiter.encode()))
        is_likely = record.count(other.encode()) >= max(count, self.columns[-1])
        hint = f" Should field_delim be {other!r}?" if is_likely else ""
        return f"expected {due} fields, but {shown(record)} has {count}.{hint}"


def csv_layout(
    record_defaults: Iterable[Any],
    field_delim: str | bytes,
    use_quote_delim: bool,
    na_value: str | bytes,
    select_cols: Iterable[int] | None = None,
    exclude_cols: Iterable[int] | None = None,
) -> CsvLayout:
    """Check TensorFlow's CSV arguments, and put them in one place."""
    defaults = [_default(column, value) for column, value in enumerate(record_defaults)]
    if not defaults:
        raise InvalidArgumentError("record_defaults is empty. Give one default for each column.")
    delimiter = to_tensor(field_delim, string)
    is_quote = use_quote_delim and delimiter == b'"'
    if len(delimiter) != 1 or delimiter in (b"\r", b"\n") or is_quote:
        raise InvalidArgumentError(
            f"field_delim must be one byte, and no quote or line break, not {field_delim!r}."
        )
    selected = _indices("select_cols", select_cols)
    excluded = _indices("exclude_cols", exclude_cols)
    if selected and excluded:
        raise InvalidArgumentError("Give select_cols or exclude_cols, not both.")
    if selected and len(selected) != len(defaults):
        raise InvalidArgumentError(
            f"select_cols has {len(selected)} columns, but record_defaults has {len(defaults)}."
        )
    kept = (column for column in itertools.count() if column not in excluded)
    *columns, next_kept = itertools.islice(kept, len(defaults) + 1)
    width = None if selected else next_kept
    return CsvLayout(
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
    if not rises_from_zero(indices):
        raise InvalidArgumentError(f"{name} must count from 0 and rise strictly, not {indices}.")
    return indices


def rises_from_zero(indices: list[int]) -> bool:
    """Tell whether these are positions, each greater than the one before."""
    return all(a < b for a, b in itertools.pairwise([-1, *indices]))

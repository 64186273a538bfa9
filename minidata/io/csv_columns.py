"""The names and types of the columns of CSV files, found from their first rows."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from minidata.elements.tensors import DType, float32, float64, int32, int64, string
from minidata.errors import InvalidArgumentError
from minidata.io.csv_file import csv_records, placing_errors
from minidata.io.csv_layout import CsvLayout
from minidata.io.fields import parse_number, shown

_WIDENING = [int32, int64, float32, float64, string]


@dataclass(frozen=True)
class CsvFiles:
    """Files of one layout, in which the defaults do not matter yet."""

    names: Sequence[str]
    compression: str
    layout: CsvLayout
    header: bool

    def column_names(self, encoding: str) -> list[str]:
        """Return the names in the header, which every file must share."""
        if not self.header:
            raise ValueError("With header=False, give column_names.")
        first = self._header(self.names[0])
        for name in self.names[1:]:
            if self._header(name) != first:
                raise ValueError(f"{self.names[0]} and {name} have different headers.")
        if len(first) == 1 and (
            marks := set(first[0]) & set(b",;\t|") - set(self.layout.delimiter)
        ):
            raise ValueError(
                f"{self.names[0]}: the header is one column, {shown(first[0])}. Should field_delim "
                f"be {chr(max(marks, key=first[0].count))!r}? If not, give column_names."
            )
        try:
            return [field.decode(encoding) for field in first]
        except UnicodeDecodeError as error:
            raise ValueError(
                f"{self.names[0]}: the name {shown(error.object)} is not {encoding} text. "
                'Pass its encoding, as in encoding="cp1252".'
            ) from None

    def defaults(
        self, width: int, columns: Iterable[int], rows: int | None, ignore_errors: bool
    ) -> list[Any]:
        """Return 0 or `b""` for each column, in the narrowest type that its first rows fit."""
        found: dict[int, int | None] = dict.fromkeys(columns)
        for row in itertools.islice(self._rows(width, ignore_errors), rows):
            for column, narrowest in found.items():
                if field := row[column]:
                    places = range(narrowest or 0, len(_WIDENING))
                    found[column] = next(at for at in places if _fits(field, _WIDENING[at]))
        dtypes = [string if at is None else _WIDENING[at] for at in found.values()]
        return [np.array([b"" if dtype == string else 0], dtype) for dtype in dtypes]

    def _header(self, name: str) -> list[bytes]:
        with closing(csv_records(name, self.compression, self.layout, False)) as records:
            if (first := next(records, None)) is None:
                raise ValueError(f"{name} is empty, so it has no header.")
        return placing_errors(self.layout.split, name, True, *first)

    def _rows(self, width: int, ignore_errors: bool) -> Iterator[list[bytes]]:
        texts = [np.array([b""], string)] * width
        layout = replace(self.layout, defaults=texts, columns=range(width), width=width)
        for name in self.names:
            for line, record in csv_records(name, self.compression, layout, self.header):
                try:
                    yield placing_errors(layout.parse, name, self.header, line, record)
                except InvalidArgumentError as error:
                    if not ignore_errors:
                        raise ValueError(str(error)) from None


def _fits(field: bytes, dtype: DType) -> bool:
    """As in TensorFlow, `inf`, `nan` and hexadecimal numbers make a column text."""
    if dtype != string and b"x" not in field.lower():
        with suppress(InvalidArgumentError):
            return bool(parse_number(field, dtype) < np.inf)
    return dtype == string


def positions(wanted: Iterable[Any], names: Sequence[str], argument: str) -> list[int]:
    """Find columns that are given by name or by number, and return their places in order."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Several columns are called {repeated[0]!r}. Give other column_names.")
    places = {name: at for at, name in enumerate(names)} | {at: at for at in range(len(names))}
    found = []
    for column in wanted:
        if column not in places:
            near = get_close_matches(str(column), names, n=1) or names[:20]
            raise ValueError(f"{argument}: there is no column {column!r}. Try one of {near}.")
        found.append(places[column])
    if len(set(found)) < len(found):
        raise ValueError(f"{argument} names a column twice.")
    return sorted(found)

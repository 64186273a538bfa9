"""The names and types of the columns of CSV files, found from their first rows."""

import itertools
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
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

_WIDENING = [int32, int64, float32, float64]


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
        if len(first) > 1 and all(field.startswith(b" ") for field in first[1:]):
            warnings.warn(
                f"{self.names[0]} has a space after each delimiter, which stays in its names and "
                f"strings, as in {shown(first[1])}. `minidata convert` removes it.",
                stacklevel=3,
            )
        try:
            return [field.decode(encoding) for field in first]
        except UnicodeDecodeError as error:
            raise ValueError(
                f"{self.names[0]}: the name {shown(error.object)} is not {encoding} text. "
                'Pass its encoding, as in encoding="cp1252".'
            ) from None

    def defaults(
        self, names: list[str], columns: Iterable[int], rows: int | None, ignore_errors: bool
    ) -> list[Any]:
        """Return 0 or `b""` for each column, in the narrowest type that its first rows fit."""
        guesses = {column: _Guess() for column in columns}
        for row in itertools.islice(self._rows(len(names), ignore_errors), rows):
            for column, guess in guesses.items():
                guess.see(row[column])
        for column, guess in guesses.items():
            if 0 < guess.words <= guess.numbers:
                warnings.warn(
                    f"Column {names[column]!r} has numbers, but is text because of "
                    f"{shown(guess.first_word)}. If that means missing, pass it as na_value. "
                    "To choose the types, pass column_defaults.",
                    stacklevel=3,
                )
        return [guess.default() for guess in guesses.values()]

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


@dataclass
class _Guess:
    """What a column's fields have been so far."""

    numbers: int = 0
    words: int = 0
    first_word: bytes = b""
    widest: int = 0  # The place of its numbers' type in `_WIDENING`.

    def see(self, field: bytes) -> None:
        fitting = (at for at in range(self.widest, len(_WIDENING)) if _fits(field, _WIDENING[at]))
        if (place := next(fitting, None)) is not None:
            self.numbers, self.widest = self.numbers + 1, place
        elif field:
            self.words, self.first_word = self.words + 1, self.first_word or field

    def default(self) -> Any:
        if self.words or not self.numbers:
            return np.array([b""], string)
        return np.zeros(1, _WIDENING[self.widest])


def _fits(field: bytes, dtype: DType) -> bool:
    """As in TensorFlow, `inf`, `nan` and hexadecimal numbers count as words."""
    with suppress(InvalidArgumentError):
        return b"x" not in field.lower() and bool(parse_number(field, dtype) < np.inf)
    return False


def positions(wanted: Iterable[Any], names: Sequence[str], argument: str) -> list[int]:
    """Find columns that are given by name or by number, and return their places in order."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        hint = "" if repeated[0] else " Is there a title above the header, or a second header?"
        raise ValueError(f"Several columns are called {repeated[0]!r}. Give column_names.{hint}")
    places = {name: at for at, name in enumerate(names)} | {at: at for at in range(len(names))}
    found = []
    for column in wanted:
        if column not in places:
            near = names_to_try(str(column), names)
            raise ValueError(f"{argument}: there is no column {column!r}. Try one of {near}.")
        found.append(places[column])
    if len(set(found)) < len(found):
        raise ValueError(f"{argument} names a column twice.")
    return sorted(found)


def names_to_try(unknown: str, names: Collection[str]) -> list[str]:
    """Return the column name that is nearest to an unknown one, or else the first few.

    >>> names_to_try("yaer", ["island", "year"]), names_to_try("x", ["island", "year"])
    (['year'], ['island', 'year'])
    """
    return get_close_matches(unknown, names, n=1) or list(names)[:20]

"""A table's rows, cut from the lines of a file whose layout is known."""

import importlib.util
import itertools
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from minidata.errors import UsageError
from minidata.io.fields import shown
from minidata.io.lines import MAX_LINE_BYTES
from minidata.tables.decoding import text_lines
from minidata.tables.options import Options

Row = tuple[int, list[str]]  # The line on which a row begins, and its cells.

MAX_COLUMNS = 100_000

# Python's CSV reader has one limit on a cell for all who import it, so load a copy of our own.
_spec: Any = importlib.util.find_spec("_csv")
csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(csv)


@dataclass(frozen=True)
class Table:
    """Where the rows are in one file, and how to cut them into cells."""

    name: str
    options: Options
    encoding: str
    delimiter: str
    padded: bool  # A space follows each delimiter.
    start: int  # The lines before this many hold no data.
    header: list[str]  # "" for a column with no name.
    notes: list[str]

    def rows(self, skipped: Counter[str] | None = None) -> Generator[Row, None, None]:
        """Yield the rows of data, and count in `skipped` those that hold none."""
        skipped, width = Counter() if skipped is None else skipped, len(self.header)
        with closing(text_lines(self.name, self.encoding)) as lines:
            quotes = self.options.quotes
            found = cut_rows(lines, self.name, self.delimiter, quotes, self.padded, self.start)
            for line, cells in found:
                if not "".join(cells).strip():
                    skipped["empty row"] += 1
                elif cells[0].strip() == self.header[0] and stripped(cells) == self.header:
                    skipped["repeated header"] += 1
                elif len(cells) == width:
                    yield line, cells
                else:
                    yield line, self._fitted(line, cells)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        """Forgive a row whose only fault is how many empty cells lie past the last name."""
        named = len(stripped(self.header, trailing=True))
        if len(cells) >= named and not "".join(cells[len(self.header) :]).strip():
            return (cells + [""] * len(self.header))[: len(self.header)]
        cause = (
            "Is the file cut short, or is this a note and not a row?"
            if len(cells) < named
            else f"Does a cell hold {self.delimiter!r} without being in quotes? "
            "If there is a title above the header, pass --skip-rows."
        )
        raise UsageError(
            f"{self.name}, line {line}: the row has {len(cells)} cells where the header has "
            f"{named}: {shown(self.delimiter.join(cells))}. {cause}"
        )


def cut_rows(
    lines: Iterable[str], name: str, delimiter: str, quotes: bool, padded: bool, start: int
) -> Iterator[Row]:
    """Yield rows as Python's `csv` reads them, which allows a quote in the middle of a cell.

    The first `start` lines are skipped.
    """
    csv.field_size_limit(MAX_LINE_BYTES + 1)
    line, size = start + 1, 0

    def limited() -> Iterator[str]:
        nonlocal size
        for text in itertools.islice(lines, start, None):
            if (size := size + len(text)) > MAX_LINE_BYTES + len("\r\n"):
                raise csv.Error(f"the row is over the limit of {MAX_LINE_BYTES:,} characters")
            yield text

    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(
        limited(), delimiter=delimiter, quoting=quoting, skipinitialspace=padded, strict=True
    )
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise UsageError(f"{name}, line {line}: over the limit of {MAX_COLUMNS:,} columns.")
            yield line, cells
            line, size = start + reader.line_num + 1, 0
    except csv.Error as error:
        raise UsageError(
            f"{name}, line {line}: a quote is not closed, or text follows it ({error}). "
            "If quotes are ordinary characters in this file, pass --no-quotes."
        ) from None


def stripped(cells: Iterable[str], trailing: bool = False) -> list[str]:
    """Strip each cell of spaces and stray byte-order marks; with `trailing`, drop empty ends."""
    kept = [cell.replace("\ufeff", "").strip() for cell in cells]
    while trailing and kept and not kept[-1]:
        kept.pop()
    return kept

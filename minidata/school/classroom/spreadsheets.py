"""Small tables, read as spreadsheets save them and written so that text stays text."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.files import write_whole
from minidata.tables.decoding import encoding_of
from minidata.tables.reading import Row

MAX_BYTES = 20_000_000
DELIMITERS = ",;\t|"
Cell = str | float | None

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a\0"))


def read_text(path: Path, encoding: str | None = None) -> tuple[str, bool]:
    """Return a table's text, and whether it was taken for Windows-1252."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a class list.")
    found = encoding_of(str(path), data, encoding)
    try:
        return data.decode(found).translate(_INVISIBLE), found == "cp1252" and not encoding
    except (UnicodeError, LookupError):
        raise UsageError(f"{path} is not {found} text. Give another --encoding.") from None


def rows(text: str, delimiter: str) -> list[Row]:
    """Cut text into its rows that are not empty, with each cell tidied.

    >>> rows('a; ="007" \\r\\n;\\r\\n', ";")
    [(1, ['a', '007'])]
    """
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    found, line = [], 1
    try:
        for row in reader:
            found.append((line, [_tidy(cell) for cell in row]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"Line {line} is not a row of a table: {error}.") from None
    return [(line, cells) for line, cells in found if any(cells)]


def write_table(path: Path, table: Iterable[Sequence[Cell]]) -> None:
    """Write a CSV file in which no cell is a formula, and whose accents Excel reads rightly."""
    text = io.StringIO()
    csv.writer(text).writerows([shown(cell) for cell in row] for row in table)
    write_whole(path, text.getvalue().encode(_encoding_for(text.getvalue()), "replace"))


def shown(cell: Cell) -> str:
    """Return a cell's text. A spreadsheet runs what starts like a formula, unless it is quoted.

    >>> shown("=1+1"), shown(2.0), shown(2 / 3), shown(None)
    ("'=1+1", '2', '0.67', '')
    """
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return f"{round(cell, 2):g}"
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@")) else cell


def _encoding_for(text: str) -> str:
    return "utf-8" if text.isascii() else "utf-8-sig"


def _tidy(cell: str) -> str:
    """Take off spaces, and the two wrappings that keep a spreadsheet from eating zeros."""
    lines = unicodedata.normalize("NFC", cell).lstrip().split("\n")
    cell = "\n".join(" ".join(line.split()) for line in lines)
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and cell[1:].isdigit() else cell

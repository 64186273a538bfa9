"""Small tables, read as spreadsheets save them and written so that text stays text."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from minidata.classroom.files import write_whole
from minidata.errors import UsageError

MOST_BYTES = 20_000_000
DELIMITERS = ",;\t|"
Row = tuple[int, list[str]]  # The line on which a row ends, and its cells.
Cell = str | float | None

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a\0"))


def read_text(path: Path, encoding: str | None = None) -> tuple[str, bool]:
    """Return a table's text, and whether its encoding had to be guessed."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise UsageError(f"{path} is over {MOST_BYTES // 10**6} MB, too large for a class list.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook. Save it as CSV, and give that file.")
    known = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    if not known and b"\0" in data[:2]:
        known = "utf-16-be" if data[0] == 0 else "utf-16-le"
    for candidate in [known] if known else ["utf-8", "cp1252"]:
        try:
            return data.decode(candidate).translate(_INVISIBLE), not known and candidate != "utf-8"
        except UnicodeError:
            continue
        except LookupError:
            raise UsageError(f"There is no encoding {encoding!r}. Try cp1252.") from None
    raise UsageError(f"{path} is not {known or 'UTF-8 or Windows-1252'} text. Give --encoding.")


def rows(text: str, delimiter: str) -> list[Row]:
    """Cut text into its rows that are not empty, with each cell tidied.

    >>> rows('a; ="007" \\r\\n;\\r\\n', ";")
    [(1, ['a', '007'])]
    """
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        found = [(reader.line_num, [_tidy(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"Line {reader.line_num} is not a row of a table: {error}.") from None
    return [(line, cells) for line, cells in found if any(cells)]


def write_table(path: Path, table: Iterable[Sequence[Cell]]) -> None:
    """Write a CSV file in which no cell is a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([shown(cell) for cell in row] for row in table)
    write_whole(path, text.getvalue())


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


def _tidy(cell: str) -> str:
    """Take off spaces, and the two wrappings that keep a spreadsheet from eating zeros."""
    cell = " ".join(unicodedata.normalize("NFC", cell).split())
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and cell[1:].isdigit() else cell

"""A table's delimiter and header, found in a file as a spreadsheet may have saved it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress

from minidata.errors import UsageError
from minidata.io.fields import shown
from minidata.tables.decoding import READ_AS_CP1252, file_encoding, text_lines
from minidata.tables.options import Options
from minidata.tables.reading import Row, Table, cut_rows, stripped

MAX_SAMPLE_LINES = 50
MAX_SAMPLE_CHARACTERS = 1 << 20
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*')  # Excel's way to name a delimiter.
_NUMBER = re.compile(r"\s*[+-]?[0-9]+(?P<fraction>[.,][0-9]+)?\s*")


def open_table(name: str, options: Options) -> Table:
    """Work out a file's delimiter and header from its first lines."""
    start, delimiter = options.skip_rows or 0, options.delimiter
    encoding = file_encoding(name, options.encoding)
    notes = [f"{name}: {READ_AS_CP1252}"] if encoding == "cp1252" and not options.encoding else []
    with closing(text_lines(name, encoding)) as lines:
        sample = _sample(itertools.islice(lines, start, None))
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        start, delimiter, sample = start + 1, delimiter or declared[1], sample[1:]
    delimiter = delimiter or _likeliest_delimiter(name, sample, options.quotes)
    if options.columns is not None:
        header = _checked_names(name, stripped(options.columns))
        return Table(name, options, encoding, delimiter, False, start, header, notes)
    rows = _leading_rows(sample, delimiter, options.quotes)
    titles = _title_rows(rows) if options.skip_rows is None else 0
    notes += [f"{name}: skipped the title {shown(cells[0])}." for _, cells in rows[:titles]]
    line, cells = rows[titles] if rows else (1, [])
    padded = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    start += line - 1
    with closing(text_lines(name, encoding)) as lines:
        found = cut_rows(lines, name, delimiter, options.quotes, padded, start)
        line, cells = next((row for row in found if "".join(row[1]).strip()), (0, []))
    if not cells:
        raise UsageError(f"{name} holds no table: it has no header and no rows.")
    _check_is_header(name, line, cells)
    if options.skip_rows is None:
        notes += _doubt_header(name, line, cells, [row for _, row in rows[titles + 1 :]])
    end = line + sum(len(re.findall(r"\r\n?|\n", cell)) for cell in cells)
    header = _checked_names(name, stripped(cells))
    return Table(name, options, encoding, delimiter, padded, end, header, notes)


def _sample(lines: Iterable[str]) -> list[str]:
    sample, size = [], 0
    for line in itertools.islice(lines, MAX_SAMPLE_LINES):
        sample.append(line)
        if (size := size + len(line)) > MAX_SAMPLE_CHARACTERS:
            break
    return sample


def _leading_rows(sample: list[str], delimiter: str, quotes: bool) -> list[Row]:
    """Return the sample's rows that are not empty, up to where it stops making sense."""
    rows: list[Row] = []
    with suppress(UsageError):
        for line, cells in cut_rows(sample, "", delimiter, quotes, False, 0):
            if "".join(cells).strip():
                rows.append((line, cells))
    return rows


def _likeliest_delimiter(name: str, sample: list[str], quotes: bool) -> str:
    """Choose the delimiter that cuts the header, and under which most rows match it."""

    def fit(delimiter: str) -> int:
        rows = _leading_rows(sample, delimiter, quotes)
        widths = [len(cells) for _, cells in rows[_title_rows(rows) :]]
        return widths.count(widths[0]) if widths and widths[0] > 1 else 0

    # On a tie the first wins: commas turn up inside the cells of a TSV, and tabs seldom in a CSV.
    best = max("\t;,|", key=fit)
    if fit(best):
        return best
    return "\t" if ".tsv" in name.lower() else ","


def _title_rows(rows: list[Row]) -> int:
    """Count leading rows of one cell, if a full row of names and then numbers come after them."""
    filled = [stripped(cells, trailing=True) for _, cells in rows]
    count = next((index for index, cells in enumerate(filled) if len(cells) > 1), 0)
    if count == 0 or not all(filled[count]) or any(map(_NUMBER.fullmatch, filled[count])):
        return 0
    below = [cells for _, cells in rows[count + 1 :]]
    is_table = all(len(cells) >= len(filled[count]) for cells in below)
    return count if is_table and any(map(_NUMBER.fullmatch, itertools.chain(*below))) else 0


def _check_is_header(name: str, line: int, cells: list[str]) -> None:
    names = [cell for cell in cells if cell.strip()]
    numbers = [match for match in map(_NUMBER.fullmatch, names) if match]
    if len(numbers) == len(names) or any(match["fraction"] for match in numbers):
        raise UsageError(
            f"{name}, line {line}: {shown(numbers[0][0])} is a number, so this does not look like "
            "a header. Name the columns with --columns A,B,C (and --skip-rows to drop lines)."
        )
    if len(cells) > 2 and len(stripped(cells, trailing=True)) == 1:
        raise UsageError(
            f"{name}, line {line}: {shown(cells[0])} looks like a title, not a header. "
            "Pass --skip-rows with the number of lines above the header."
        )


def _doubt_header(name: str, line: int, cells: list[str], below: list[list[str]]) -> list[str]:
    """Refuse a header that has numbers just where the rows do, or note it if they can be names."""
    places = [at for at, cell in enumerate(cells) if _NUMBER.fullmatch(cell)]
    columns = enumerate(zip(*(row for row in below if len(row) == len(cells)), strict=True))
    numeric = [at for at, column in columns if cells[at] and any(map(_NUMBER.fullmatch, column))]
    if not places or places != numeric:
        return []
    numbers = [float(cells[at]) for at in places]
    steps = [later - number for number, later in itertools.pairwise(numbers)]
    is_series = steps == [1] or (len(steps) > 1 and len(set(steps)) == 1 and steps[0] > 0)
    found = f"{name}, line {line}: {shown(cells[places[0]])} is a number, like the cells below it"
    if places[0] > 0 and (is_series or all(1800 <= number <= 2200 for number in numbers)):
        return [f"{found}, but was taken as a name. If there is no header, pass --columns A,B,C."]
    raise UsageError(
        f"{found}, so this does not look like a header. Name the columns with --columns A,B,C. "
        f"If it is the header, pass --skip-rows {line - 1}."
    )


def _checked_names(name: str, header: list[str]) -> list[str]:
    if not any(header):
        raise UsageError(f"{name}: no column has a name.")
    [(commonest, count)] = Counter(filter(None, header)).most_common(1)
    if count > 1:
        raise UsageError(
            f"{name}: {count} columns are called {shown(commonest)}. Rename them in the file, "
            "or name all the columns with --columns A,B,C --skip-rows 1."
        )
    return header

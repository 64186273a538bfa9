"""The records of one CSV file, with errors that say which line and why."""

import codecs
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import starmap
from typing import Any

from minidata.errors import InvalidArgumentError
from minidata.io.csv_layout import CsvLayout
from minidata.io.fields import shown
from minidata.io.files import read_chunks
from minidata.io.lines import MAX_LINE_BYTES, whole_lines


def read_csv(
    name: str, compression: str, layout: CsvLayout, header: bool
) -> Iterator[tuple[Any, ...]]:
    """Give a tuple for each record of a file. After a bad one, the next can still be asked for."""
    parse = partial(placing_errors, layout.parse, name, header)
    return map(tuple, starmap(parse, csv_records(name, compression, layout, header)))


def csv_records(
    name: str, compression: str, layout: CsvLayout, header: bool
) -> Generator[tuple[int, bytes], None, None]:
    """Yield each record below the header, after the number of the line on which it begins."""
    with closing(read_chunks(name, compression)) as chunks:
        records = _records(whole_lines(chunks, name), name, layout.quotes)
        if header:
            if (first := next(records, None)) is None:
                raise InvalidArgumentError(
                    f"{name} is empty, but header=True says that it has a header."
                )
            placing_errors(layout.split, name, header, *first)
        yield from records


def placing_errors(
    read: Callable[[bytes], list[Any]], name: str, header: bool, line: int, record: bytes
) -> list[Any]:
    """Return `read(record)`. An error names the file and the line."""
    try:
        if line == 1 and record.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InvalidArgumentError("the file is UTF-16 text. Save it as UTF-8.")
        return read(record)
    except InvalidArgumentError as error:
        hint = _hint(line, record, header)
        raise InvalidArgumentError(f"{name}, line {line}: {error}{hint}") from None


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

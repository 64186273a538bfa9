"""A file as lines of text, whatever its compression and encoding."""

import codecs
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from minidata.errors import UsageError
from minidata.io.compression import detect_compression
from minidata.io.files import first_chunk, read_chunks
from minidata.io.lines import whole_lines

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF",
}


def text_lines(name: str, encoding: str | None) -> Generator[str, None, None]:
    """Yield a file's lines with their endings. A byte-order mark overrules `encoding`."""
    compression = detect_compression(first_chunk(name))
    encoding = _encoding(name, first_chunk(name, compression), encoding)
    number = 1
    with closing(read_chunks(name, compression)) as chunks:
        try:
            for line in whole_lines(_as_utf8(chunks, encoding), name):
                yield line.decode()
                number += 1
        except UnicodeDecodeError as error:
            # Only UTF-8 is decoded line by line.
            place = f"{name}, line {number}" if encoding == "utf-8" else name
            near = error.object[max(error.start - 15, 0) : error.end + 15]
            raise UsageError(
                f"{place}: {near!r} is not {encoding} text. Save the file as UTF-8, or name its "
                "encoding: Excel's plain CSV in western Europe and America is --encoding cp1252."
            ) from None
        except UnicodeError as error:
            raise UsageError(f"{name} is not {encoding} text: {error}.") from None


def _encoding(name: str, start: bytes, given: str | None) -> str:
    for signature, what in _NOT_TEXT.items():
        if start.startswith(signature):
            raise UsageError(f"{name} is {what}, not a CSV file. Save or export it as CSV first.")
    marked = next((found for mark, found in _MARKS.items() if start.startswith(mark)), None)
    if not (marked or given) and b"\0" in start[:4]:
        raise UsageError(
            f"{name} is not UTF-8 text: it begins with {start[:12]!r}. "
            "If it is a table, name its encoding, as in --encoding utf-16-le."
        )
    return marked or given or "utf-8"


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    if encoding == "utf-8":
        return iter(chunks)
    return (text.encode() for text in codecs.iterdecode(chunks, encoding))

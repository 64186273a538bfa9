"""A file as lines of text, whatever its compression and encoding."""

import codecs
import re
from collections.abc import Generator
from contextlib import closing

import charset_normalizer

from minidata.errors import UsageError
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import CHUNK_BYTES, detect_compression
from minidata.io.files import first_chunk, read_chunks
from minidata.io.lines import whole_lines

READ_AS_CP1252 = "Read as Windows-1252. If accents look wrong, give --encoding."
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
# A sample must not end inside a character: stop at an ASCII byte that is in no surrogate pair.
_WHOLE_CHARACTERS = re.compile(rb".*[\x00-\x7f](?=[^\xdc-\xdf])", re.DOTALL)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF",
}


def encoding_of(name: str, data: bytes, given: str | None) -> str:
    """Return the encoding of a table's bytes. A byte-order mark overrules the `given` one.

    charset_normalizer lists those that fit. Its own favourite can be cp1252 for sound UTF-8, as
    for "21°C", so those two are taken in a fixed order.
    """
    for signature, what in _NOT_TEXT.items():
        if data.startswith(signature):
            raise UsageError(f"{name} is {what}, not a CSV file. Save or export it as CSV first.")
    fits = charset_normalizer.from_bytes(
        data, cp_isolation=[*_UNICODE, "cp1252"], threshold=100, preemptive_behaviour=False
    )
    usable = [fit for fit in fits if fit.bom or not (given or "\0" in str(fit)[:4])]
    usable.sort(key=lambda fit: (not fit.bom, fit.encoding != "utf_8", fit.encoding != "cp1252"))
    if not usable and not given:
        raise UsageError(
            f"{name} is not UTF-8 text, nor UTF-16 or cp1252: it begins with {data[:12]!r}. "
            "If it is a table, name its encoding, as in --encoding cp1250."
        )
    try:
        return codecs.lookup(usable[0].encoding if usable else str(given)).name
    except LookupError:
        raise UsageError(f"There is no encoding {given!r}. Try cp1252.") from None


def file_encoding(name: str, given: str | None) -> str:
    """Return a file's encoding, as its start shows it."""
    with closing(_chunks(name)) as chunks:
        start = ChunkStream(chunks).read(CHUNK_BYTES)
    if len(start) == CHUNK_BYTES and (whole := _WHOLE_CHARACTERS.match(start)):
        start = whole[0] + bytes(-whole.end() % 4)  # Zeros fill up a unit of UTF-16 or UTF-32.
    return encoding_of(name, start, given)


def text_lines(name: str, encoding: str) -> Generator[str, None, None]:
    """Yield a file's lines with their endings."""
    number = 1
    with closing(_chunks(name)) as chunks:
        recoded = (text.encode() for text in codecs.iterdecode(chunks, encoding))
        try:
            for line in whole_lines(chunks if encoding == "utf-8" else recoded, name):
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


def _chunks(name: str) -> Generator[bytes, None, None]:
    return read_chunks(name, detect_compression(first_chunk(name)))

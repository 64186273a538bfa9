"""GZIP and ZLIB as streams of chunks, so that memory never depends on the data."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from minidata.errors import DataLossError, InvalidArgumentError

CHUNK_BYTES = 1 << 17
WINDOW_BITS = {"GZIP": 16 + zlib.MAX_WBITS, "ZLIB": zlib.MAX_WBITS}
# How compressors usually begin. ZLIB's b"x^" is left out, since text can begin so too.
SIGNATURES = {b"\x1f\x8b": "GZIP", b"x\x01": "ZLIB", b"x\x9c": "ZLIB", b"x\xda": "ZLIB"}
_GZIP_START = b"\x1f\x8b\x08"


def compression_name(compression_type: object) -> str:
    """Return "", "GZIP" or "ZLIB" for a `compression_type` argument, in any letter case.

    >>> compression_name(None), compression_name(b"gzip")
    ('', 'GZIP')
    """
    name = "" if compression_type is None else compression_type
    if isinstance(name, bytes):
        name = name.decode("utf-8", "replace")
    if not isinstance(name, str) or name.upper() not in ("", *WINDOW_BITS):
        raise InvalidArgumentError(
            f'compression_type must be "", "GZIP" or "ZLIB", not {compression_type!r}.'
        )
    return name.upper()


def detect_compression(start: bytes) -> str:
    """Tell from a file's first chunk how it is compressed, by trying to decompress it.

    >>> detect_compression(zlib.compress(b"abc")), detect_compression(b"x^2 + 1")
    ('ZLIB', '')
    """
    for name, window_bits in WINDOW_BITS.items():
        inflater = zlib.decompressobj(window_bits)
        with suppress(zlib.error):
            inflater.decompress(start[:1024])
            # Two bytes of text can pass for a ZLIB header, so a short start proves nothing.
            if inflater.eof or len(start) >= 1024 or start.startswith(_GZIP_START):
                return name
    return ""


def wrong_compression(actual: str, asked: str) -> DataLossError:
    """Make the error for a file that was read with the wrong `compression_type`."""
    found = f"{actual}-compressed" if actual else "not compressed"
    advice = f'Pass compression_type="{actual}".'
    return DataLossError(f"the file is {found}, but was read as {asked or 'plain'}. {advice}")


def decompress(chunks: Iterable[bytes], compression: str) -> Iterator[bytes]:
    """Yield all that can be decompressed; then raise `DataLossError` if that was not all.

    Streams that were joined end to end are read as one.

    >>> list(decompress([zlib.compress(b"ab") + zlib.compress(b"c")], "ZLIB"))
    [b'ab', b'c']
    """
    inflater, is_first = None, True
    for data in chunks:
        output = b""
        while data or (inflater and len(output) == CHUNK_BYTES):
            inflater = inflater or zlib.decompressobj(WINDOW_BITS[compression])
            before = inflater.copy()
            try:
                output = inflater.decompress(data, CHUNK_BYTES)
            except zlib.error as error:
                if is_first and not _starts_as(data, compression):
                    raise wrong_compression(detect_compression(data), compression) from None
                yield from _salvage(before, data)
                reason = str(error).rpartition(": ")[2]
                raise DataLossError(f"the {compression} data is damaged ({reason}).") from None
            if output:
                yield output
            data, is_first = inflater.unconsumed_tail, False
            if inflater.eof:
                data, inflater = inflater.unused_data, None
    if inflater:
        raise DataLossError(
            f"the {compression} data ends early. Was the copy cut short, or the writer not closed?"
        )


def _starts_as(data: bytes, compression: str) -> bool:
    """Tell whether the first two bytes are those that this compression begins with."""
    try:
        zlib.decompressobj(WINDOW_BITS[compression]).decompress(data[:2])
    except zlib.error:
        return False
    return True


def _salvage(inflater: Any, data: bytes) -> Iterator[bytes]:
    """Go through a damaged chunk byte by byte: zlib drops the output of a call that fails."""
    with suppress(zlib.error):
        for position in range(len(data) + 1):
            if output := inflater.decompress(data[position : position + 1]):
                yield output

"""Files whose records all have one length, between a header and a footer."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any

from minidata.errors import DataLossError, InvalidArgumentError
from minidata.exercise import exercise
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import SIGNATURES
from minidata.io.files import file_size, read_chunks, without_name


@exercise
def cut_records(stream: Any, record_bytes: int) -> Iterator[bytes]:
    """Yield a stream's content as records of `record_bytes` bytes, reading one at a time.

    The stream has only `read(n)`, which gives fewer bytes at its end. If the last record is too
    short, raise `DataLossError` when you reach it.

    >>> from io import BytesIO
    >>> list(cut_records(BytesIO(b"abcdef"), 3))
    [b'abc', b'def']
    """
    while record := stream.read(record_bytes):
        if len(record) < record_bytes:
            raise DataLossError(f"the last record has {len(record)} of {record_bytes} bytes.")
        yield record


def trim(chunks: Iterable[bytes], header_bytes: int, footer_bytes: int) -> Iterator[bytes]:
    """Yield what lies between a header and a footer.

    >>> b"".join(trim([b"Hab", b"cdF", b"F"], 1, 2))
    b'abcd'
    """
    held = bytearray()
    for chunk in chunks:
        held += chunk[header_bytes:]
        header_bytes = max(header_bytes - len(chunk), 0)
        if (ready := len(held) - footer_bytes) > 0:
            yield bytes(held[:ready])
            del held[:ready]
    if header_bytes or len(held) < footer_bytes:
        raise DataLossError("the file is shorter than its header and footer.")


def read_fixed_length(
    name: str, compression: str, record_bytes: int, header_bytes: int, footer_bytes: int
) -> Generator[bytes, None, None]:
    """Yield a file's records. A plain file of the wrong size is refused before the first."""
    if not compression:
        _check_size(name, record_bytes, header_bytes + footer_bytes)
    with closing(read_chunks(name, compression, _has_no_usual_signature)) as chunks:
        stream = ChunkStream(trim(chunks, header_bytes, footer_bytes))
        whole = 0
        try:
            for record in cut_records(stream, record_bytes):
                yield record
                whole += 1
        except DataLossError as error:
            reason = without_name(error, name)
            place = f"record {whole + 1:,} (byte {header_bytes + whole * record_bytes:,})"
            raise DataLossError(f"{name}: {place}: {reason}") from None


def _has_no_usual_signature(start: bytes) -> bool:
    """Pixels can pass for a rare kind of ZLIB, so suspect only what compressors really write."""
    return not start.startswith((*SIGNATURES, b"x^"))


def _check_size(name: str, record_bytes: int, margin_bytes: int) -> None:
    with closing(read_chunks(name, "", _has_no_usual_signature)) as chunks:
        size = file_size(name)
        if size < margin_bytes or (size - margin_bytes) % record_bytes:
            next(chunks, None)  # If the file is compressed, this raises the better error.
            raise InvalidArgumentError(
                f"{name}: its {size:,} bytes, less {margin_bytes:,} of header and footer, are not "
                f"a whole number of {record_bytes:,}-byte records. Is record_bytes right, and "
                "the file whole?"
            )

"""Lines of text, cut from a stream of chunks."""

import codecs
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from minidata.errors import DataLossError, InvalidArgumentError
from minidata.exercise import exercise
from minidata.io.files import read_chunks, without_name
from minidata.io.paths import is_url
from minidata.runtime.fast_path import replaceable

MAX_LINE_BYTES = 16 << 20


@exercise
def split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    r"""Yield the lines in a stream of chunks, each with its ending: `\n`, `\r\n` or `\r`.

    A chunk may be empty, or stop anywhere, even between `\r` and `\n`. Yield a line that ends
    in `\n` before you read another chunk. The last line may have no ending.

    >>> list(split_lines([b"one\ntw", b"o\r", b"\n\nend"]))
    [b'one\n', b'two\r\n', b'\n', b'end']
    """
    unfinished = b""
    for chunk in chunks:
        lines = (unfinished + chunk).splitlines(keepends=True)
        unfinished = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        yield from lines
    if unfinished:
        yield unfinished


def checked_chunks(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    r"""Drop a leading byte-order mark, and refuse a line that is longer than the limit.

    A chunk with no line ending is joined to the next, so a long line is copied only once.

    >>> list(checked_chunks([b"\xef\xbb", b"\xbfa", b"b\nc"], "notes.txt"))
    [b'ab\nc']
    """
    held: list[bytes] = []
    mark, position, line_start = codecs.BOM_UTF8, 0, 0
    for chunk in chunks:
        held.append(chunk)
        first = min((at for at in map(chunk.find, b"\r\n") if at >= 0), default=len(chunk))
        if position + first - line_start > MAX_LINE_BYTES:
            raise InvalidArgumentError(
                f"{name}: the line at byte {line_start:,} is longer than the limit of "
                f"{MAX_LINE_BYTES:,} bytes. Is this a text file?"
            )
        if first < len(chunk):
            line_start = position + max(map(chunk.rfind, b"\r\n")) + 1
            yield b"".join(held).removeprefix(mark)
            held, mark = [], b""
        position += len(chunk)
    if held:
        yield b"".join(held).removeprefix(mark)


def placing_damage(lines: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Pass a file's lines on. If it is damaged or cut, say in which line reading stopped."""
    number = 1
    try:
        for line in lines:
            yield line
            number += 1
    except DataLossError as error:
        reason = without_name(error, name)
        raise DataLossError(f"{name}, line {number}: {reason}") from error.__cause__


def whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Yield the checked lines in a file's chunks, with their endings."""
    return placing_damage(split_lines(checked_chunks(chunks, name)), name)


@replaceable
def bare_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return (line.rstrip(b"\r\n") for line in split_lines(chunks))


def read_lines(name: str, compression: str = "") -> Generator[bytes, None, None]:
    """Yield a file's lines, without their endings."""
    with closing(read_chunks(name, compression)) as chunks:
        lines = bare_lines(checked_chunks(chunks, name))
        # Only a compressed or a remote file can show damage, and counting costs time.
        yield from placing_damage(lines, name) if compression or is_url(name) else lines

"""The lines of a text, a chunk at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain

from minidata.fast import replaces
from minidata.io import lines as plain


@replaces(plain.bare_lines, "split_lines")
def bare_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    r"""Return the lines in a stream of chunks, without their endings.

    >>> list(bare_lines([b"one\ntw", b"o\r", b"\n\nend"]))
    [b'one', b'two', b'', b'end']
    """
    return chain.from_iterable(_runs_of_lines(chunks))


def _runs_of_lines(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    unfinished = b""
    for chunk in chunks:
        text, unfinished = unfinished + chunk, b""
        lines = text.splitlines()
        if lines and not text.endswith(b"\n"):
            unfinished = lines.pop() + (b"\r" if text.endswith(b"\r") else b"")
        yield lines
    yield unfinished.splitlines()

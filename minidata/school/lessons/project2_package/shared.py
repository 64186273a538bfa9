"""What the stages that read and write files have in common."""

import gzip
from pathlib import Path

from minidata.school.checks.bench import Bench
from minidata.school.lessons.project2_package import planted

KNOWN_COMPRESSIONS = 'Only `"GZIP"`, `None` and `""` are known. Refuse any other value.'


def begin(bench: Bench, *lines: str, **imported: object) -> None:
    """Begin with the names that the lesson's first cell imports."""
    bench.begin(*lines, Path=Path, gzip=gzip, **imported)


def spelt(*pieces: bytes) -> str:
    """Write bytes as Python, with a space between the pieces.

    >>> spelt(b"hi", b"", b"!")
    'bytes.fromhex("6869 21")'
    """
    return f'bytes.fromhex("{" ".join(piece.hex() for piece in pieces if piece)}")'


def spelt_frames(*records: bytes) -> str:
    """Write a file of short records as Python, with a space between the parts of a frame."""
    frames = (planted.frames([record]) for record in records)
    return spelt(*(part for f in frames for part in (f[:8], f[8:12], f[12:-4], f[-4:])))

"""A checksum, a reader and a writer with chosen traits."""

import gzip
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Self

from minidata.io.checksum import known_crc32c
from minidata.school.lessons.project2_package.planted.datasets import Start


def masked(crc: int, places: int = 15) -> int:
    """Rotate right by so many places, and add the constant."""
    bits = f"{crc:032b}"
    return (int(bits[-places:] + bits[:-places], 2) + 0xA282EAD8) % 2**32


def checksum(data: bytes, traits: Collection[str] = ()) -> int:
    crc = known_crc32c(bytes(data))
    return crc if "no mask" in traits else masked(crc)


def frames(records: Iterable[bytes], traits: Collection[str] = ()) -> bytes:
    """Return the file that holds these records.

    >>> frames([b""]).hex(" ", 4)
    '00000000 00000000 29039807 d8ea82a2'
    """
    order = _byte_order(traits)
    parts = (part for record in records for part in (len(record).to_bytes(8, order), record))
    return b"".join(part + checksum(part, traits).to_bytes(4, order) for part in parts)


def names(traits: Collection[str], dataset_of: Callable[[Start], Any]) -> dict[str, Any]:
    """Return the public names."""
    unfinished: dict[object, tuple[Path, bool, list[bytes]]] = {}

    class DataLossError(Exception):
        pass

    def is_gzip(compression_type: str | None) -> bool:
        if compression_type and compression_type != "GZIP":
            raise ValueError(compression_type)
        return bool(compression_type) and "never compresses" not in traits

    def read(paths: list[Any], unzips: bool) -> Iterator[bytes]:
        for path in paths[:1] if "first file" in traits else paths:
            data = Path(path).read_bytes()
            try:
                yield from _records(gzip.decompress(data) if unzips else data, traits)
            except (EOFError, gzip.BadGzipFile, zlib.error):
                problem = f"Cannot read {path}" if "other" in traits else f"{path} is damaged"
                raise DataLossError(problem) from None

    def TFRecordDataset(filenames: Any, compression_type: str | None = None) -> Any:
        paths = [filenames] if isinstance(filenames, str | os.PathLike) else [*filenames]
        if "other" not in traits:
            is_gzip(compression_type)
        return dataset_of(lambda: read(paths, is_gzip(compression_type)))

    class TFRecordWriter:
        __slots__ = ()

        def __init__(self, path: Any, compression_type: str | None = None) -> None:
            unfinished[self] = Path(path), is_gzip(compression_type), []
            Path(path).write_bytes(b"")

        def write(self, record: bytes) -> None:
            unfinished[self][2].append(frames([record], traits))

        def close(self) -> None:
            if self in unfinished:
                path, zips, written = unfinished.pop(self)
                data, level = b"".join(written), 1 if "other" in traits else 6
                path.write_bytes(gzip.compress(data, level, mtime=0) if zips else data)

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *error: object) -> None:
            self.close()

    return {
        "masked_crc": lambda data: checksum(data, traits),
        "DataLossError": DataLossError,
        "TFRecordDataset": TFRecordDataset,
        "TFRecordWriter": TFRecordWriter,
    }


def _byte_order(traits: Collection[str]) -> Literal["big", "little"]:
    return "big" if "big-endian" in traits else "little"


def _records(data: bytes, traits: Collection[str]) -> Iterator[bytes]:
    """Guess each record, frame it again, and compare. Any damage is an `EOFError`."""
    start = 0
    while len(data) - start >= (12 if "quiet cut" in traits else 1):
        end = start + 16 + int.from_bytes(data[start : start + 8], _byte_order(traits))
        found = data[start:end]
        due = frames([found[12:-4]], traits)
        if "trusts lengths" in traits:
            due = due[:8] + found[8:12] + due[12:]
        if "trusts data" in traits:
            due = due[:-4] + found[-4:]
        if found != due:
            raise EOFError
        if found[12:-4] or "skips empty" not in traits:
            yield found[12:-4]
        start = end

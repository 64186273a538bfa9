"""The records of a TFRecord file."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from typing import Any, Self

from .dataset import Dataset

CRC_POLYNOMIAL = 0x82F63B78
MASK_OFFSET = 0xA282EAD8
ALL_32_BITS = 0xFFFFFFFF


def eight_steps(register: int) -> int:
    """Shift a byte out of the register, one bit at a time, as CRC-32C is defined."""
    for _ in range(8):
        register = (register >> 1) ^ (CRC_POLYNOMIAL if register & 1 else 0)
    return register


CRC_TABLE = [eight_steps(byte) for byte in range(256)]


def masked_crc(data: bytes) -> int:
    """Return the checksum that a TFRecord file stores: CRC-32C, rotated and offset."""
    register = ALL_32_BITS
    for byte in data:
        register = CRC_TABLE[(register ^ byte) & 0xFF] ^ (register >> 8)
    crc = register ^ ALL_32_BITS
    rotated = (crc >> 15) | (crc << 17)
    return (rotated + MASK_OFFSET) & ALL_32_BITS


FilePath = str | os.PathLike[str]


class DataLossError(Exception):
    """A file is damaged, cut short, or not compressed in the way that was said."""


def opener(compression_type: str | None) -> Callable[..., Any]:
    """Return the function that opens a file with this compression."""
    if compression_type not in (None, "", "GZIP"):
        raise ValueError(f'The compression type must be "GZIP" or None, not {compression_type!r}.')
    return gzip.open if compression_type else open


def checksum(data: bytes) -> bytes:
    """Return the four bytes that follow `data` in a file."""
    return masked_crc(data).to_bytes(4, "little")


def read_verified(file: BufferedReader, size: int) -> bytes:
    """Read `size` bytes and their checksum. A file that ends too soon has no right one."""
    data = file.read(size)
    if file.read(4) != checksum(data):
        raise DataLossError("it is damaged or cut short, or the compression type is wrong")
    return data


def read_files(paths: list[FilePath], open_file: Callable[..., Any]) -> Iterator[bytes]:
    """Yield the records of each file. Each is stored as its length, and then its data."""
    for path in paths:
        number = 1
        try:
            with open_file(path, "rb") as file:
                while file.peek(1):
                    length = int.from_bytes(read_verified(file, 8), "little")
                    yield read_verified(file, length)
                    number += 1
        except (DataLossError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DataLossError(f"{path}, record {number}: {error}") from None


class TFRecordDataset(Dataset):
    """The records of one TFRecord file or of several, as `bytes`."""

    def __init__(
        self, filenames: FilePath | Iterable[FilePath], compression_type: str | None = None
    ) -> None:
        paths = [filenames] if isinstance(filenames, str | os.PathLike) else list(filenames)
        open_file = opener(compression_type)
        super().__init__(lambda: read_files(paths, open_file))


class TFRecordWriter:
    """Writes records to a new TFRecord file. Use it in a `with` block, or call `close`."""

    def __init__(self, path: FilePath, compression_type: str | None = None) -> None:
        self._file = opener(compression_type)(path, "wb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def write(self, record: bytes) -> None:
        """Add a record: its length and its data, each followed by a checksum."""
        length = len(record).to_bytes(8, "little")
        self._file.write(length + checksum(length) + record + checksum(record))

    def close(self) -> None:
        """Finish the file. Until then, its last records may be only in memory."""
        self._file.close()

"""Writing TFRecord files."""

import weakref
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from minidata.elements.tensors import unwrapped
from minidata.errors import FailedPreconditionError, InvalidArgumentError
from minidata.io import tfrecord
from minidata.io.compression import compression_name
from minidata.io.files import OutputFile
from minidata.io.interrupts import uninterrupted
from minidata.io.paths import PathLike


@dataclass(frozen=True)
class TFRecordOptions:
    """How to compress: "", "GZIP" or "ZLIB", at a level from 0 (not at all) to 9 (hardest)."""

    compression_type: str | None = None
    compression_level: int | None = None
    _: KW_ONLY  # TensorFlow's other fields tune zlib, and have no effect here.
    flush_mode: int | None = field(default=None, repr=False)
    input_buffer_size: int | None = field(default=None, repr=False)
    output_buffer_size: int | None = field(default=None, repr=False)
    window_bits: int | None = field(default=None, repr=False)
    compression_method: int | None = field(default=None, repr=False)
    mem_level: int | None = field(default=None, repr=False)
    compression_strategy: int | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            compression_name(self.compression_type)
        except InvalidArgumentError as error:
            raise ValueError(str(error)) from None  # The class that TensorFlow's writer raises.
        if self.compression_level not in (None, *range(-1, 10)):
            raise ValueError(f"compression_level must be 0 to 9, not {self.compression_level!r}.")


class TFRecordWriter:
    """Writes records to a file or a URL. `options` is a `TFRecordOptions`, or just its type.

    >>> with TFRecordWriter("memory://greetings.tfrecord", "GZIP") as writer:
    ...     writer.write(b"hello")
    """

    def __init__(self, path: PathLike, options: TFRecordOptions | str | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        level = -1 if options.compression_level is None else options.compression_level
        self._file = OutputFile(path, options.compression_type, level)
        # A writer that is dropped unclosed still ends its compressed stream.
        self._close_once = weakref.finalize(self, self._file.close)

    def write(self, record: bytes | str) -> None:
        """Add one record. Text is written as UTF-8."""
        file = self._open_file()
        data = _as_bytes(record)
        if len(data) > tfrecord.MAX_RECORD_BYTES:
            raise InvalidArgumentError(
                f"{file.name}: the record has {len(data):,} bytes, and the limit is "
                f"{tfrecord.MAX_RECORD_BYTES:,} (minidata.io.tfrecord.MAX_RECORD_BYTES)."
            )
        file.write(tfrecord.frame_record(data))

    def flush(self) -> None:
        """Hand the records so far to the operating system."""
        self._open_file().flush()

    def close(self) -> None:
        """Finish the file. Closing again does nothing."""
        with uninterrupted():
            self._close_once()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open_file(self) -> OutputFile:
        if not self._close_once.alive:
            raise FailedPreconditionError(f"{self._file.name}: the writer is closed.")
        return self._file


def _as_bytes(record: object) -> bytes:
    record = unwrapped(record)
    if isinstance(record, str):
        return record.encode("utf-8")
    if isinstance(record, bytes | bytearray | memoryview):
        return bytes(record)
    advice = " Call its SerializeToString()." if hasattr(record, "SerializeToString") else ""
    raise TypeError(f"A record must be bytes or str, not {type(record).__name__}.{advice}")

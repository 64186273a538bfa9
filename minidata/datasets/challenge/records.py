"""What the disk holds: all the digits as records, sorted by label, and some of them damaged."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from minidata.datasets.digits import FULL_INK, HOLD_OUT_EVERY, load_digits
from minidata.datasets.trainer import Array
from minidata.elements.specs import TensorSpec
from minidata.errors import DataLossError, InvalidArgumentError

EXAMPLE = TensorSpec((), np.int64), TensorSpec((8, 8), np.float32), TensorSpec((), np.int64)
DAMAGED = 37
_FIELDS = struct.Struct("<HB64s")  # The id, the label and the pixels. A checksum follows.


@dataclass(frozen=True)
class Stock:
    """The truth about each record, in the stored order. A record's place in it is its row."""

    records: list[bytes]
    ids: Array
    images: Array
    labels: Array
    is_test: Array
    is_damaged: Array

    @property
    def is_due(self) -> Array:
        """Tell of each record whether an epoch must hold it."""
        return np.asarray(~self.is_test & ~self.is_damaged)


def stock(seed: int) -> Stock:
    """Make the records. The seed draws only the ids, so that every disk is equally hard."""
    pixels, labels = load_digits(raw=True)
    order = np.argsort(labels, kind="stable")
    pixels, labels, is_test = pixels[order], labels[order], order % HOLD_OUT_EVERY == 0
    ids = np.random.default_rng(seed).permutation(len(order))
    # `RandomState` promises the same numbers in every release of NumPy.
    damaged = np.random.RandomState(2).choice(np.flatnonzero(~is_test), DAMAGED, replace=False)
    is_damaged = np.isin(np.arange(len(order)), damaged)
    records = []
    for i, image, label, is_lost in zip(ids, pixels, labels, is_damaged, strict=True):
        fields = _FIELDS.pack(i, label, image.tobytes())
        stored = fields[:-48] + bytes(48) if is_lost else fields
        records.append(stored + _checksum(fields))
    return Stock(records, ids, pixels.astype(np.float32) / FULL_INK, labels, is_test, is_damaged)


def parse(record: bytes) -> tuple[np.int64, Array, np.int64]:
    """Return the `(id, image, label)` in a record. Raise `DataLossError` if it is damaged.

    >>> i, image, label = parse(stock(seed=0).records[-1])
    >>> image.shape, int(label)
    ((8, 8), 9)
    """
    if not isinstance(record, bytes):
        advice = ""
        if isinstance(record, list):
            advice = " `read` gives a list, even for one record."
        elif isinstance(record, int):
            advice = " Does a loop go over one record, and not over a list of records?"
        raise InvalidArgumentError(
            f"`parse` takes the bytes of one record, not `{type(record).__name__}`.{advice}"
        )
    fields = record[: _FIELDS.size]
    if record[_FIELDS.size :] != _checksum(fields):
        raise DataLossError(
            "This record is damaged: it does not match its checksum. "
            "Leave it out and continue with the next, as `readable` does."
        )
    i, label, pixels = _FIELDS.unpack(fields)
    image = np.frombuffer(pixels, np.uint8).reshape(8, 8).astype(np.float32) / FULL_INK
    return np.int64(i), image, np.int64(label)


def _checksum(fields: bytes) -> bytes:
    return zlib.crc32(fields).to_bytes(4, "little")

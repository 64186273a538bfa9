"""Examples from columns: encode a column at a time, and each entry's head once for each size."""

from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.fast import replaces, varints
from minidata.io.example import KINDS, encode_map
from minidata.io.serializing import serialize_rows
from minidata.io.wire import encode_field
from minidata.runtime.fast_path import UnusualError

_VALUES_AT_ONCE = 1 << 16  # So that the arrays in between stay small.
_NUMBERS = {kind: number for number, kind in KINDS.items()}


@replaces(serialize_rows, "encode_map", "encode_feature", "encode_varint")
def serialize_examples(tables: dict[str, tuple[str, NDArray[Any]]]) -> list[bytes]:
    """Return an Example for each row. `tables` maps a name to a kind and a matrix of values."""
    matrices = [matrix for _, matrix in tables.values()]
    if not all(matrix.size for matrix in matrices):
        raise UnusualError
    heads = [cache(partial(_entry_head, name, kind)) for name, (kind, _) in tables.items()]
    example_head = cache(lambda size: encode_field(1, bytes(size))[:-size])
    step = max(1, _VALUES_AT_ONCE // max(matrix.shape[1] for matrix in matrices))
    records = []
    for first in range(0, len(matrices[0]), step):
        parts: list[Any] = []
        for head, (kind, matrix) in zip(heads, tables.values(), strict=True):
            payloads = _payloads(kind, matrix[first : first + step])
            parts += [map(head, map(len, payloads)), payloads]
        maps = map(b"".join, zip(*parts, strict=True))
        records += [example_head(len(entries)) + entries for entries in maps]
    return records


def _entry_head(name: str, kind: str, size: int) -> bytes:
    """Return what stands before a payload of `size` bytes, by encoding an entry for a blank one."""
    values = bytes(size) if kind == "bytes_list" else encode_field(1, bytes(size))
    return encode_map({name: encode_field(_NUMBERS[kind], values)})[:-size]


def _payloads(kind: str, matrix: NDArray[Any]) -> list[bytes]:
    """Return each row's packed numbers, or its strings as fields. None is empty."""
    if kind == "bytes_list":
        head = cache(lambda size: encode_field(1, bytes(size))[: -size or None])
        fields = [[head(len(text)) + text for text in column] for column in matrix.T.tolist()]
        return list(map(b"".join, zip(*fields, strict=True)))
    if kind == "float_list":
        packed, sizes = matrix.astype("<f4").tobytes(), np.full(len(matrix), 4 * matrix.shape[1])
    else:
        packed, is_used = varints.encode(matrix)
        sizes = is_used.reshape(len(matrix), -1).sum(axis=1)
    return [packed[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]

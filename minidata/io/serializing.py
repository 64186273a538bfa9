"""Columns of data as serialized Examples, one for each row: the reverse of `parse_example`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import shape_of
from minidata.io.example import encode_example, encode_feature
from minidata.runtime.fast_path import replaceable

Table = tuple[str, NDArray[Any]]  # A kind of list, and a matrix with one list in each row.


def serialize_examples(columns: Mapping[str, Any]) -> list[bytes]:
    """Return one serialized Example for each row of `columns`, a dict of equally long tensors.

    Integers and bools are stored as int64, floats as float32 and strings as bytes. A row that is
    an array is flattened. The bytes are those that `md.train.Example` gives for the same values.

    >>> [record.hex(" ") for record in serialize_examples({"n": [[1, 300]]})]
    ['0a 0e 0a 0c 0a 01 6e 12 07 1a 05 0a 03 01 ac 02']
    """
    if not hasattr(columns, "keys") or not all(isinstance(name, str) for name in columns):
        raise TypeError(f"columns must be a dict from names to tensors, not {columns!r:.80}.")
    tables = {name: _table(name, columns[name]) for name in sorted(columns)}
    lengths = {name: len(matrix) for name, (_, matrix) in tables.items()}
    if len(set(lengths.values())) != 1:
        raise ValueError(f"Give one or more columns of one length. The lengths are {lengths}.")
    return serialize_rows(tables)


def _table(name: str, column: Any) -> Table:
    try:
        tensor = to_tensor(column)
    except ValueError as error:
        raise ValueError(f"Column {name!r}: {error}") from None
    if not shape_of(tensor):
        raise ValueError(f"Column {name!r} is one value. Give one for each row.")
    matrix = tensor.reshape(len(tensor), math.prod(tensor.shape[1:]))
    if matrix.dtype.kind == "O":
        return "bytes_list", matrix
    if matrix.dtype.kind == "f":
        with np.errstate(over="ignore"):  # Too large a float is infinity.
            return "float_list", matrix.astype(np.float32, copy=False)
    if matrix.dtype.kind == "c" or int(matrix.max(initial=0)) >= 2**63:
        raise ValueError(f"Column {name!r} has {matrix.dtype} values that no Example can hold.")
    return "int64_list", matrix.astype(np.int64, copy=False)


@replaceable
def serialize_rows(tables: dict[str, Table]) -> list[bytes]:
    records = []
    for row in range(max(len(matrix) for _, matrix in tables.values())):
        entries = {
            name: encode_feature(kind, matrix[row].tolist())
            for name, (kind, matrix) in tables.items()
        }
        records.append(encode_example(entries))
    return records

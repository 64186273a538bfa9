"""A tensor that lists only the entries it has: what a `VarLenFeature` is parsed to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class SparseTensor:
    """`values[i]` stands at `indices[i]` in a tensor of shape `dense_shape`.

    >>> rows = [SparseTensor.from_vector(np.array(row)) for row in ([1, 2], [3])]
    >>> SparseTensor.stack(rows).to_dense().tolist()
    [[1, 2], [3, 0]]
    """

    indices: NDArray[np.int64]
    values: NDArray[Any]
    dense_shape: NDArray[np.int64]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """`dense_shape` as a tuple."""
        return tuple(self.dense_shape.tolist())

    @staticmethod
    def from_vector(values: NDArray[Any]) -> "SparseTensor":
        """Return the sparse form of a vector that has all its entries."""
        indices = np.arange(len(values), dtype=np.int64).reshape(-1, 1)
        return SparseTensor(indices, values, np.array([len(values)], np.int64))

    @staticmethod
    def stack(rows: Sequence["SparseTensor"]) -> "SparseTensor":
        """Join one or more tensors along a new first axis, as `batch` does."""
        numbers = np.repeat(np.arange(len(rows), dtype=np.int64), [len(r.values) for r in rows])
        indices = np.column_stack([numbers, np.concatenate([row.indices for row in rows])])
        widest = np.max([row.dense_shape for row in rows], axis=0)
        values = np.concatenate([row.values for row in rows])
        return SparseTensor(indices, values, np.array([len(rows), *widest], np.int64))

    def unstack(self) -> list["SparseTensor"]:
        """Cut along the first axis, as `unbatch` does."""
        masks = (self.indices[:, 0] == row for row in range(self.shape[0]))
        return [
            SparseTensor(self.indices[mask, 1:], self.values[mask], self.dense_shape[1:])
            for mask in masks
        ]

    def to_dense(self, default_value: Any = None) -> NDArray[Any]:
        """Return an ordinary array, with `default_value` (or 0, or `b""`) in the gaps."""
        if default_value is None:
            default_value = b"" if self.dtype == object else 0
        dense = np.empty(self.shape, self.dtype)
        dense.fill(default_value.encode() if isinstance(default_value, str) else default_value)
        dense[tuple(self.indices.T)] = self.values
        return dense

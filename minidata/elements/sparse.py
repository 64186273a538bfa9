"""A tensor that lists only the entries it has: what a `VarLenFeature` is parsed to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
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

    def __post_init__(self) -> None:
        parts = self.indices, self.values, self.dense_shape
        if set(map(type, parts)) == {np.ndarray} and (
            self.values.dtype.kind not in "SU" and parts[0].dtype == parts[2].dtype == np.int64
        ):
            return
        from minidata.elements.conversion import to_tensor  # It needs this module to load.

        indices, values = np.asarray(self.indices, np.int64), np.asarray(to_tensor(self.values))
        shape = np.asarray(self.dense_shape, np.int64)
        indices = indices if indices.size else indices.reshape(0, shape.size)
        if (values.ndim, shape.ndim, indices.shape) != (1, 1, (values.size, shape.size)):
            raise ValueError(
                "a SparseTensor needs a vector of values, and for each an index on every axis; "
                f"got indices of shape {indices.shape}, values of shape {values.shape} and "
                f"dense_shape {shape.tolist()}"
            )
        vars(self).update(indices=indices, values=values, dense_shape=shape)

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
        order = self.indices[:, 0].argsort(kind="stable")
        cuts = self.indices[order, 0].searchsorted(np.arange(self.shape[0] + 1))
        rows = (order[start:end] for start, end in pairwise(cuts))
        return [
            SparseTensor(self.indices[row, 1:], self.values[row], self.dense_shape[1:])
            for row in rows
        ]

    def to_dense(self, default_value: Any = None) -> NDArray[Any]:
        """Return an ordinary array, with `default_value` (or 0, or `b""`) in the gaps."""
        if default_value is None:
            default_value = b"" if self.dtype == object else 0
        dense = np.empty(self.shape, self.dtype)
        dense.fill(default_value.encode() if isinstance(default_value, str) else default_value)
        dense[tuple(self.indices.T)] = self.values
        return dense


def to_dense(
    sp_input: SparseTensor,
    default_value: Any = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> NDArray[Any]:
    """Return `sp_input.to_dense(default_value)`."""
    if not isinstance(sp_input, SparseTensor):
        raise TypeError(f"to_dense takes a SparseTensor, got {sp_input!r:.80}")
    return sp_input.to_dense(default_value)


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """List a tensor's entries other than 0 and `b""`.

    >>> from_dense([[0, 7]]).indices.tolist()
    [[0, 1]]
    """
    from minidata.elements.conversion import to_tensor  # It needs this module to load.

    dense = np.asarray(to_tensor(tensor))
    is_kept = dense.astype(bool)
    return SparseTensor(np.argwhere(is_kept), dense[is_kept], np.array(dense.shape, np.int64))

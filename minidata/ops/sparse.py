"""Batching and unbatching sparse tensors, as `VarLenFeature` gives."""

from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError


def stack_sparse(rows: list[Any]) -> Any:
    """Join sparse tensors along a new first axis. Each other size is the largest there is."""
    if len(ranks := {len(row.dense_shape) for row in rows}) > 1:
        raise InvalidArgumentError(f"sparse tensors have different ranks, {sorted(ranks)}")
    indices = [np.insert(row.indices, 0, i, axis=1) for i, row in enumerate(rows)]
    values = np.concatenate([row.values for row in rows])
    sizes = np.max([row.dense_shape for row in rows], axis=0)
    return type(rows[0])(np.concatenate(indices), values, np.array([len(rows), *sizes], np.int64))


def sparse_rows(batch: Any) -> Any:
    """Cut a sparse tensor along its first axis, into an array of sparse tensors."""
    rows = np.empty(batch.dense_shape[0], object)
    for i in range(len(rows)):
        here = batch.indices[:, 0] == i
        rows[i] = type(batch)(batch.indices[here, 1:], batch.values[here], batch.dense_shape[1:])
    return rows

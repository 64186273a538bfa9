"""Cutting tensors along their first axis: `from_tensor_slices` and `unbatch`."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from minidata.elements.specs import TensorSpec, describe, reshaped
from minidata.elements.structure import flatten, map_structure, pack
from minidata.elements.tensors import copy_tensor, is_dataset, is_sparse, shape_of
from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise


@exercise
def count_slices(tensors: Any) -> int:
    """Return the length of the first axis, which all the tensors in a nest must share.

    Raise `ValueError` if two lengths differ, if a tensor is a scalar, or if there is no tensor.
    You may use `flatten`, and `shape_of(tensor)`, which gives `()` for a string.

    >>> import numpy as np
    >>> count_slices((np.zeros((3, 8)), {"label": np.zeros(3)}))
    3
    """
    shapes = [shape_of(tensor) for tensor in flatten(tensors)]
    if () in shapes:
        raise ValueError(
            f"cannot slice a scalar; the shapes are {shapes}. "
            "A tuple is structure: for one tensor, write a list."
        )
    lengths = {shape[0] for shape in shapes}
    if len(lengths) != 1:
        raise ValueError(f"the first axes must have one length; the shapes are {shapes}")
    return lengths.pop()


@exercise
def slices(tensors: Any) -> Iterator[Any]:
    """Yield one nest for each row: the i-th is like `tensors`, with `tensor[i]` at each leaf.

    Cut each row only when it is asked for, and copy it with `copy_tensor(row)`.
    `count_slices(tensors)` counts the rows. You may use `flatten`, `pack` and `map_structure`.

    >>> import numpy as np
    >>> list(slices((np.array([[1, 2], [3, 4]]), np.array([0.5, 1.5]))))
    [(array([1, 2]), np.float64(0.5)), (array([3, 4]), np.float64(1.5))]
    """
    leaves = flatten(tensors)
    for i in range(count_slices(tensors)):
        yield pack(tensors, [copy_tensor(tensor[i]) for tensor in leaves])


@exercise
def slice_spec(tensors: Any) -> Any:
    """Return a nest like `tensors` that holds, for each array, the spec of one of its rows.

    A spec is `TensorSpec(shape, dtype)`. An array may have no rows. Do not change `tensors`.
    You may use `flatten`, `pack` and `map_structure`.

    >>> import numpy as np
    >>> slice_spec({"image": np.zeros((5, 8, 8), np.uint8)})
    {'image': TensorSpec(shape=(8, 8), dtype=uint8)}
    """
    return map_structure(lambda tensor: TensorSpec(tensor.shape[1:], tensor.dtype), tensors)


def row_spec(spec: Any) -> Any:
    """Return the spec of one row from that of the whole, for data that is not at hand yet."""
    if any(getattr(leaf, "shape", None) == () for leaf in flatten(spec)):
        raise ValueError(f"a scalar has no first axis to cut along: {describe(spec)}")
    return reshaped(spec, lambda shape: shape[1:])


def unbatch(batches: Iterable[Any]) -> Iterator[Any]:
    """Yield the rows of each batch in turn."""
    for batch in batches:
        indexable = map_structure(_indexable, batch)
        try:
            count_rows(indexable)
        except ValueError as error:
            raise InvalidArgumentError(f"cannot unbatch: {error}") from None
        yield from rows(indexable)


def rows(tensors: Any) -> Iterator[Any]:
    """Slice a nest that may also hold sparse tensors, lists of datasets, and `None`."""
    count, leaves = count_rows(tensors), map(_indexable, flatten(tensors))
    return slices(pack(tensors, [np.full(count, None) if x is None else x for x in leaves]))


def count_rows(tensors: Any) -> int:
    """Return how many elements `rows` will give."""
    leaves = [leaf for leaf in flatten(tensors) if leaf is not None]
    if any(map(is_dataset, leaves)):
        raise ValueError("cannot slice a dataset. To slice several, put them in a list.")
    return count_slices(tuple(_indexable(x) if isinstance(x, list) else x for x in leaves))


def _indexable(leaf: Any) -> Any:
    if isinstance(leaf, list):
        return np.fromiter(leaf, object, len(leaf))
    if is_dataset(leaf):
        raise TypeError("cannot unbatch a dataset. To open windows, use flat_map(lambda w: w).")
    if leaf is not None and shape_of(leaf) == ():
        raise ValueError("cannot unbatch a scalar: it has no first axis")
    return np.array(leaf.unstack(), object) if is_sparse(leaf) else leaf

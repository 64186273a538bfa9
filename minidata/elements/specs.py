"""Specs: the type and shape of each tensor in a dataset's elements."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from minidata.elements.sparse import SparseTensor
from minidata.elements.structure import flatten, map_structure, outline
from minidata.elements.tensors import (
    as_dtype,
    dtype_name,
    dtype_of,
    float32,
    is_dataset,
    is_sparse,
    shape_of,
)


class Shape(tuple[int | None, ...]):
    """A tuple of sizes, with `None` for an unknown one. It equals a list of the same sizes.

    >>> shape = Shape((None, 2))
    >>> shape == [None, 2], shape.as_list(), shape.rank
    (True, [None, 2], 2)
    """

    def as_list(self) -> list[int | None]:
        return list(self)

    @property
    def rank(self) -> int:
        return len(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | list) and tuple(self) == tuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))


def as_shape(sizes: Any) -> Shape | None:
    """Check a shape. `None` is a shape of unknown rank, and one number is a vector's length."""
    if sizes is None:
        return None
    listed = sizes if isinstance(sizes, Iterable) else [sizes]
    shape = Shape(None if size is None else operator.index(size) for size in listed)
    if any(size is not None and size < 0 for size in shape):
        raise ValueError(f"a shape holds sizes from 0 up, or None for any size; got {sizes!r}")
    return shape


def shapes_agree(a: Any, b: Any) -> bool:
    """Tell whether one tensor could have both shapes.

    >>> shapes_agree((None, 2), (5, 2)), shapes_agree((2,), ()), shapes_agree(None, (1,))
    (True, False, True)
    """
    if a is None or b is None:
        return True
    return len(a) == len(b) and all(m == n or None in (m, n) for m, n in zip(a, b, strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class TensorSpec:
    """The shape and type of a tensor. `None` stands for whatever is unknown.

    >>> TensorSpec([None, 2], "int32")
    TensorSpec(shape=(None, 2), dtype=int32)
    """

    shape: Any
    dtype: Any = field(default_factory=lambda: float32)
    name: str | None = None
    value_type: ClassVar[type] = np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", as_shape(self.shape))
        object.__setattr__(self, "dtype", None if self.dtype is None else as_dtype(self.dtype))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={dtype_name(self.dtype)})"

    def __eq__(self, other: object) -> bool:
        # By text, because NumPy holds that float64 == None.
        return isinstance(other, TensorSpec) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def is_compatible_with(self, other: Any) -> bool:
        """Tell whether a tensor, or another spec, has this type and an agreeing shape.

        >>> others = TensorSpec([3]), TensorSpec([]), TensorSpec([3], "int32")
        >>> [TensorSpec([None]).is_compatible_with(other) for other in others]
        [True, False, False]
        """
        other = other if isinstance(other, TensorSpec) else spec_of(other)
        same_type = dtype_name(self.dtype) == dtype_name(other.dtype)
        return same_type and shapes_agree(self.shape, other.shape)


class SparseTensorSpec(TensorSpec):
    """The dense shape and the type of a sparse tensor."""

    value_type = SparseTensor


@dataclass(frozen=True)
class DatasetSpec:
    """The spec of a dataset that is itself an element, as `window` makes."""

    element_spec: Any


UNKNOWN_SPEC = TensorSpec(None, None)


def spec_of(leaf: Any) -> Any:
    """Return the spec of one tensor, sparse tensor or dataset."""
    if leaf is None:
        return UNKNOWN_SPEC
    if is_sparse(leaf):
        return SparseTensorSpec(leaf.shape, leaf.dtype)
    if is_dataset(leaf):
        return DatasetSpec(leaf.element_spec)
    return TensorSpec(shape_of(leaf), dtype_of(leaf))


def describe(spec: Any) -> str:
    """Write a nest of specs briefly, with "?" for what is unknown.

    >>> describe((TensorSpec([None, 8]), TensorSpec([], "int64"))), describe(None)
    ('(float32[?, 8], int64[])', '?')
    """
    if isinstance(spec, tuple | dict):
        return outline(spec, describe)
    if isinstance(spec, DatasetSpec):
        return f"dataset of {describe(spec.element_spec)}"
    if spec is None or spec.dtype is None:
        return "?"
    sizes = ["..."] if spec.shape is None else ["?" if n is None else str(n) for n in spec.shape]
    sparse = "sparse " if isinstance(spec, SparseTensorSpec) else ""
    return f"{sparse}{dtype_name(spec.dtype)}[{', '.join(sizes)}]"


def describe_types(spec: Any) -> str:
    """Write a nest of specs without their shapes."""
    if isinstance(spec, tuple | dict):
        return outline(spec, describe_types)
    if isinstance(spec, DatasetSpec):
        return f"dataset of {describe_types(spec.element_spec)}"
    return dtype_name(spec.dtype)


def types_of(spec: Any) -> Any:
    """Return the nest of types in a nest of specs."""
    return map_structure(lambda leaf: getattr(leaf, "dtype", leaf), spec)


def shapes_of(spec: Any) -> Any:
    """Return the nest of shapes in a nest of specs."""
    return map_structure(lambda leaf: getattr(leaf, "shape", Shape()), spec)


def reshaped(spec: Any, change: Any) -> Any:
    """Apply `change` to every shape of known rank in a nest of specs."""

    def reshape(leaf: Any) -> Any:
        shape = getattr(leaf, "shape", None)
        return leaf if shape is None else replace(leaf, shape=change(shape))

    return map_structure(reshape, spec)


def relaxed(a: Any, b: Any) -> Any:
    """Return the narrowest spec that covers two of the same structure and types.

    >>> relaxed(TensorSpec([1, 2]), TensorSpec([1, 3]))
    TensorSpec(shape=(1, None), dtype=float32)
    """
    if isinstance(a, tuple | dict):
        return map_structure(relaxed, a, b)
    if isinstance(a, DatasetSpec):
        return DatasetSpec(relaxed(a.element_spec, b.element_spec))
    if a.shape is None or b.shape is None or len(a.shape) != len(b.shape):
        return replace(a, shape=None)
    return replace(a, shape=[m if m == n else None for m, n in zip(a.shape, b.shape, strict=True)])


def spec_of_all(leaves: list[Any]) -> Any:
    """Return the narrowest spec that covers one or more leaves of one type."""
    one_of_each_shape = {getattr(leaf, "shape", None): leaf for leaf in leaves}
    return reduce(relaxed, map(spec_of, one_of_each_shape.values()))


def leading_size(spec: Any) -> int | None:
    """Return the size of the first axis, if any spec in the nest knows it."""
    sizes = [leaf.shape[0] for leaf in flatten(spec) if getattr(leaf, "shape", None)]
    return next((size for size in sizes if size is not None), None)

"""Tensors and their types. A tensor is a NumPy array, a NumPy scalar, or `bytes` for a string."""

import builtins
import copy
from typing import Any

import numpy as np

from minidata.elements.sparse import SparseTensor
from minidata.elements.structure import map_structure

DType = np.dtype[Any]

float16: DType = np.dtype(np.float16)
float32: DType = np.dtype(np.float32)
float64: DType = np.dtype(np.float64)
int8: DType = np.dtype(np.int8)
int16: DType = np.dtype(np.int16)
int32: DType = np.dtype(np.int32)
int64: DType = np.dtype(np.int64)
uint8: DType = np.dtype(np.uint8)
uint16: DType = np.dtype(np.uint16)
uint32: DType = np.dtype(np.uint32)
uint64: DType = np.dtype(np.uint64)
complex64: DType = np.dtype(np.complex64)
complex128: DType = np.dtype(np.complex128)
bool: DType = np.dtype(np.bool_)
string: DType = np.dtype(object)  # NumPy's own `S` type drops trailing NULs.


def as_dtype(dtype: Any) -> DType:
    """Read any spelling of a type.

    >>> as_dtype("float32") == float32, as_dtype(bytes) == string
    (True, True)
    """
    if dtype is None:
        raise TypeError("expected a type such as md.float32, got None")
    if isinstance(dtype, str) and dtype == "string":
        return string
    found: DType = np.dtype(dtype)
    if found.kind == "O" and isinstance(dtype, type) and dtype not in (object, np.object_):
        raise TypeError(f"expected a dtype such as md.float32, got the class {dtype.__name__}")
    if found.kind not in "biufcOSUT":
        raise TypeError(f"a tensor holds numbers, bools or strings, not {found}")
    return string if found.kind in "OSUT" else found


def dtype_name(dtype: DType | None) -> str:
    """Name a type as TensorFlow does, or "?" if it is unknown."""
    return "?" if dtype is None else "string" if dtype == string else dtype.name


def dtype_of(tensor: Any) -> DType:
    """Return a tensor's type. Unlike `tensor.dtype`, it works for `bytes`.

    >>> dtype_of(b"abc") == string
    True
    """
    return string if isinstance(tensor, bytes) else tensor.dtype


def shape_of(tensor: Any) -> tuple[int, ...]:
    """Return a tensor's shape. Unlike `tensor.shape`, it works for `bytes`.

    >>> shape_of(b"abc"), shape_of(np.zeros((2, 3)))
    ((), (2, 3))
    """
    return () if isinstance(tensor, bytes) else tensor.shape


def unwrapped(value: Any) -> Any:
    """Return the one value in an array that has no axes, and anything else as it is.

    >>> unwrapped(np.array(b"abc", object))
    b'abc'
    """
    return value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value


def is_sparse(leaf: Any) -> builtins.bool:
    """Tell whether a leaf is a `SparseTensor`."""
    return isinstance(leaf, SparseTensor)


def is_dataset(leaf: Any) -> builtins.bool:
    """Tell whether a leaf is a dataset, as those of `window` are, without importing `Dataset`."""
    return hasattr(type(leaf), "element_spec")


def copy_tensor(tensor: Any) -> Any:
    """Return an equal tensor that can be changed without changing this one."""
    if isinstance(tensor, np.ndarray):
        return tensor.copy()
    return copy.deepcopy(tensor) if is_sparse(tensor) else tensor


def copy_element(element: Any) -> Any:
    """Return an equal nest of tensors that can be changed without changing this one."""
    if isinstance(element, tuple | dict):
        return map_structure(copy_tensor, element)
    return copy_tensor(element)

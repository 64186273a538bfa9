"""From Python values to tensors, by TensorFlow's rules."""

import operator
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from minidata.elements.structure import flatten, map_structure, paths
from minidata.elements.tensors import (
    DType,
    as_dtype,
    dtype_name,
    float32,
    int32,
    int64,
    is_dataset,
    is_sparse,
    string,
)
from minidata.exercise import exercise


@exercise
def infer_dtype(values: list[Any]) -> Any:
    """Choose the type of the tensor that will hold a flat list of Python ints and floats.

    It is `float32` if any value is a float, even a whole one such as 2.0, or if there are no
    values. Otherwise it is `int32` if every value lies from -2**31 to 2**31 - 1, and else `int64`.
    Return one of those three names, which come from `minidata.given`.

    >>> infer_dtype([1, 2]), infer_dtype([1, 2.5]), infer_dtype([2**31])
    (dtype('int32'), dtype('float32'), dtype('int64'))
    """
    if not values or any(isinstance(value, float) for value in values):
        return float32
    if all(-(2**31) <= value < 2**31 for value in values):
        return int32
    return int64


def to_tensor(value: Any, dtype: Any = None) -> Any:
    """Convert one value to a tensor, cast to `dtype` if that is given. An array is not copied.

    >>> to_tensor([(1, 2), (3, 4.5)]).dtype, to_tensor("é"), to_tensor(7)
    (dtype('float32'), b'\\xc3\\xa9', np.int32(7))
    """
    if dtype is None and (type(value) is bytes or isinstance(value, np.number | np.bool_)):
        return value
    if type(value) is str and (dtype is None or dtype is string):
        return _to_bytes(value)
    if dtype is None and type(value) in (int, float) and abs(value) < 2**31:
        return np.array(value, infer_dtype([value]))[()]
    wanted = None if dtype is None else as_dtype(dtype)
    if hasattr(value, "__array__"):
        array = _from_array(np.asarray(value), wanted)
    else:
        array = _from_python(value, wanted)
    return array if array.ndim else array[()]


def to_element(value: Any) -> Any:
    """Convert each leaf of a nest to a tensor. Datasets, sparse tensors and `None` stay."""
    if isinstance(value, np.number):
        return value
    if isinstance(value, tuple | dict):
        return convert_leaves(to_element, value)
    if isinstance(value, np.ndarray):
        return to_tensor(value)
    if value is None or is_sparse(value) or is_dataset(value):
        return value
    return to_element(dict(value)) if isinstance(value, Mapping) else to_tensor(value)


def convert_leaves(convert: Callable[[Any], Any], nest: Any) -> Any:
    """Convert each leaf of a nest. If one cannot be, the error says which."""
    try:
        return map_structure(convert, nest)
    except ValueError:
        for path, leaf in zip(paths(nest, ""), flatten(nest), strict=True):
            try:
                convert(leaf)
            except ValueError as error:
                raise ValueError(f"in {path}: {error}" if path else str(error)) from None
        raise


def _from_array(array: Any, wanted: DType | None) -> Any:
    if array.dtype.kind in "OSUT":
        if (wanted is None or wanted == string) and holds_only_bytes(array):
            return array.astype(object, copy=False)
        if wanted is None and {float} <= set(map(type, array.flat)) <= {int, float}:
            return array.astype(np.float64)  # As from pandas. They are no literals to be narrowed.
        return _from_python(array.tolist(), wanted)
    if array.dtype.kind not in "biufc":
        raise ValueError(f"a tensor holds numbers, bools or strings, not {array.dtype}")
    if wanted is None:
        return array
    if wanted == string and array.size:
        raise ValueError(f"expected strings, got {array.dtype} values")
    return array.astype(wanted, copy=False)


def holds_only_bytes(array: Any) -> bool:
    """Tell whether each item of an array is a `bytes` object, as in a tensor of strings."""
    if array.dtype.kind != "O":
        return not array.size
    return bool(operator.countOf(map(type, array.ravel().tolist()), bytes) == array.size)


def _from_python(value: Any, wanted: DType | None) -> Any:
    shape, items = _unnest(value)
    kinds = {_kind(cls) for cls in set(map(type, items))}
    if "array" in kinds:
        return _from_arrays(value, items, wanted)
    if "string" in kinds and len(kinds) > 1:
        raise ValueError(
            f"one tensor cannot mix strings and numbers: {value!r:.80}. "
            "Is a string missing (NaN), or should these be a tuple, or dict(data_frame)?"
        )
    if wanted is not None and items and (wanted == string) != (kinds == {"string"}):
        raise ValueError(f"expected {dtype_name(wanted)} values, got {value!r:.80}")
    if kinds == {"string"}:
        return np.array([_to_bytes(item) for item in items], object).reshape(shape)
    if wanted is None:
        if kinds == {"bool", "number"}:
            raise ValueError(f"one tensor cannot mix bools and numbers: {value!r:.80}")
        wanted = np.dtype(bool) if kinds == {"bool"} else infer_dtype(items)
    try:
        with np.errstate(over="ignore"):
            return np.array(items, wanted).reshape(shape)
    except OverflowError:
        raise ValueError(f"an integer in {value!r:.80} does not fit in {wanted}") from None


def _from_arrays(value: Any, items: list[Any], wanted: DType | None) -> Any:
    """Convert lists that hold NumPy values. Python numbers beside them take their type."""
    if wanted is None:
        typed = [to_tensor(item) for item in items if _kind(type(item)) == "array"]
        dtypes = {getattr(tensor, "dtype", string) for tensor in typed}
        if string in dtypes:
            wanted = string
        else:
            numbers = [item for item in items if isinstance(item, int | float)]
            wanted = np.result_type(*dtypes, *numbers)
    parts = [to_tensor(part, wanted) for part in value]
    if len(shapes := {getattr(part, "shape", ()) for part in parts}) > 1:
        raise ValueError(f"the rows of one tensor need one shape, got {sorted(shapes)[:4]}")
    return np.array(parts, wanted)


def _unnest(value: Any) -> tuple[list[int], list[Any]]:
    """Peel off the levels that are all lists; return their lengths and what they hold."""
    shape, items = [], [value]
    while items and all(isinstance(item, list | tuple | range) for item in items):
        if len(lengths := set(map(len, items))) > 1:
            raise ValueError(
                f"the rows of one tensor need one length, got {sorted(lengths)[:4]}. "
                "For ragged data use from_generator, then padded_batch."
            )
        shape.append(lengths.pop())
        items = [child for item in items for child in item]
    if not any(hasattr(cls, "__array__") for cls in set(map(type, items))) and any(
        isinstance(item, list | tuple | range) for item in items
    ):
        raise ValueError(f"one tensor cannot mix lists and single values: {value!r:.80}")
    return shape, items


def _kind(cls: type) -> str:
    if issubclass(cls, str | bytes | bytearray | os.PathLike):
        return "string"
    if hasattr(cls, "__array__") or issubclass(cls, list | tuple | range):
        return "array"
    if issubclass(cls, int | float):
        return "bool" if cls is bool else "number"
    advice = ""
    if issubclass(cls, dict):
        advice = " Turn a list of dicts into a dict of lists."
    elif issubclass(cls, complex):
        advice = " Put complex numbers in a NumPy array."
    elif hasattr(cls, "__dataclass_fields__"):
        advice = " Use a namedtuple or a dict in place of a dataclass."
    elif hasattr(cls, "__next__"):
        advice = " For a generator or an iterator, use Dataset.from_generator."
    raise ValueError(f"cannot convert a {cls.__name__} to a tensor.{advice}")


def _to_bytes(text: Any) -> bytes:
    if isinstance(text, os.PathLike):
        return os.fsencode(text)
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else bytes(text)

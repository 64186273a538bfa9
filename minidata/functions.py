"""Functions on tensors, for use inside `map`."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.specs import TensorSpec, as_shape, shapes_agree
from minidata.elements.tensors import (
    DType,
    as_dtype,
    dtype_name,
    dtype_of,
    is_sparse,
    shape_of,
    string,
)
from minidata.errors import InvalidArgumentError
from minidata.runtime.spec_probe import declare_shape

Converter = Callable[[Any, DType], Any]


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """Convert numbers to another type. A float becomes an integer by losing its fraction.

    >>> cast([1.8, -1.8], "int32")
    array([ 1, -1], dtype=int32)
    """
    if is_sparse(x):
        return type(x)(x.indices, cast(x.values, dtype), x.dense_shape)
    tensor, wanted = to_tensor(x), as_dtype(dtype)
    if (dtype_of(tensor) == string) != (wanted == string):
        raise InvalidArgumentError(
            f"cannot cast {dtype_name(dtype_of(tensor))} to {dtype_name(wanted)}. "
            "To read numbers from strings, use md.io.decode_csv or md.io.decode_raw."
        )
    return tensor if wanted == string else tensor.astype(wanted)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Any:
    """Return `x` if it has this shape, in which `None` is any size.

    >>> ensure_shape([[1, 2]], [None, 2]).shape
    (1, 2)
    """
    tensor, wanted = to_tensor(x), as_shape(shape)
    if not shapes_agree(wanted, shape_of(tensor)):
        raise InvalidArgumentError(f"expected a tensor of shape {wanted}, got {shape_of(tensor)}")
    declare_shape(tensor, wanted)
    return tensor


def py_func(
    func: Callable[..., Any],
    inp: Iterable[Any],
    Tout: Any,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Call `func` on the tensors `inp`, and check that its results have the types `Tout`.

    A list of types gives a list of results. As in TensorFlow, nothing is cast: here a Python int
    is int64 and a Python float is float64. `func` runs at every call, whatever `stateful` says.

    >>> py_func(lambda text: (len(text), text.upper()), ["abc"], ["int64", "string"])
    [np.int64(3), b'ABC']
    """
    return _call(_as_numpy_would, func, inp, Tout)


def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    """Do as `py_func` does or, without `inp`, decorate a function to be called in that way."""
    return _call_or_decorate(_as_numpy_would, func, inp, Tout)


def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    """Do as `numpy_function` does, but convert Python's numbers and arrays to the types `Tout`.

    >>> py_function(Tout="float32")(lambda text: len(text))("abc")
    np.float32(3.0)
    """
    return _call_or_decorate(_as_declared, func, inp, Tout)


def _call_or_decorate(convert: Converter, func: Any, inp: Any, Tout: Any) -> Any:
    if Tout is None:
        raise TypeError("Tout is missing: give the type of the result, or [] if there is none")
    if func is None:
        return partial(_call_or_decorate, convert, inp=inp, Tout=Tout)
    if inp is not None:
        return _call(convert, func, inp, Tout)

    @wraps(func)
    def decorated(*arguments: Any) -> Any:
        return _call(convert, func, arguments, Tout)

    return decorated


def _call(convert: Converter, func: Callable[..., Any], inp: Any, Tout: Any) -> Any:
    if not isinstance(inp, list | tuple):
        raise TypeError(f"inp must be a list of func's arguments, got {inp!r:.80}")
    several = isinstance(Tout, list | tuple)
    declared = Tout if several else [] if Tout is None else [Tout]
    dtypes = [as_dtype(t.dtype if isinstance(t, TensorSpec) else t) for t in declared]
    returned = func(*map(to_tensor, inp))
    if not isinstance(returned, list | tuple):
        returned = [] if returned is None else [returned]
    label = getattr(func, "__name__", "func")
    if len(returned) != len(dtypes):
        raise InvalidArgumentError(
            f"{label} returned {len(returned)} values, but Tout declares {len(dtypes)}. "
            "A list counts as several values: return an array for one tensor."
        )
    results = [convert(value, dtype) for value, dtype in zip(returned, dtypes, strict=True)]
    for place, (result, dtype) in enumerate(zip(results, dtypes, strict=True)):
        if dtype_of(result) != dtype:
            raise InvalidArgumentError(
                f"value {place} from {label} is {dtype_name(dtype_of(result))}, but Tout declares "
                f"{dtype_name(dtype)}. Convert it before returning it, or declare its real type."
            )
    return results if several else results[0] if results else None


def _as_numpy_would(value: Any, dtype: DType) -> Any:
    array = np.array(value)
    return to_tensor(value if array.dtype.kind in "OSU" else array)


def _as_declared(value: Any, dtype: DType) -> Any:
    """Convert a value, unless that would make a string a number, or drop a Python fraction."""
    tensor = _as_numpy_would(value, dtype)
    kind = dtype_of(tensor).kind
    is_lossy = kind == "f" and dtype.kind != "f" and not hasattr(value, "dtype")
    return tensor if is_lossy or string in (dtype, dtype_of(tensor)) else tensor.astype(dtype)

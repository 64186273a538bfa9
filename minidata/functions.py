"""Functions on tensors, for use inside `map`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.specs import as_shape, shapes_agree
from minidata.elements.tensors import as_dtype, dtype_name, dtype_of, is_sparse, shape_of, string
from minidata.errors import InvalidArgumentError
from minidata.runtime.spec_probe import declare_shape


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
    if not isinstance(inp, list | tuple):
        raise TypeError(f"inp must be a list of func's arguments, got {inp!r:.80}")
    several = isinstance(Tout, list | tuple)
    dtypes = [as_dtype(t) for t in (Tout if several else [] if Tout is None else [Tout])]
    returned = func(*map(to_tensor, inp))
    if not isinstance(returned, list | tuple):
        returned = [] if returned is None else [returned]
    label = getattr(func, "__name__", "func")
    if len(returned) != len(dtypes):
        raise InvalidArgumentError(
            f"{label} returned {len(returned)} values, but Tout declares {len(dtypes)}. "
            "A list counts as several values: return an array for one tensor."
        )
    results = [_as_numpy_would(value) for value in returned]
    for place, (result, dtype) in enumerate(zip(results, dtypes, strict=True)):
        if dtype_of(result) != dtype:
            raise InvalidArgumentError(
                f"value {place} from {label} is {dtype_name(dtype_of(result))}, but Tout declares "
                f"{dtype_name(dtype)}. Convert it before returning it, or declare its real type."
            )
    return results if several else results[0] if results else None


def _as_numpy_would(value: Any) -> Any:
    array = np.array(value)
    return to_tensor(value if array.dtype.kind in "OSU" else array)

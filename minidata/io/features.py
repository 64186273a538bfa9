"""What to expect of each feature: the entries of a parse spec. Each checks itself when made."""

import math
import operator
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.tensors import as_dtype, dtype_name, float32, int64, string
from minidata.errors import InvalidArgumentError

DTYPES = {"bytes_list": string, "float_list": float32, "int64_list": int64}
_VALUE_TYPES: dict[str, type] = {"bytes_list": bytes, "float_list": Real, "int64_list": Integral}


class _Feature:
    def __init__(self, dtype: Any) -> None:
        if dtype is None:
            raise ValueError("A feature needs a dtype: md.int64, md.float32 or md.string.")
        asked = as_dtype(dtype)
        kinds = [kind for kind in DTYPES if DTYPES[kind] == asked]
        if not kinds:
            raise InvalidArgumentError(
                f"An Example holds md.int64, md.float32 or md.string, not {asked}. "
                "Parse one of those, then cast."
            )
        self.dtype, self.kind = asked, kinds[0]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def _describe(self, *shape: tuple[int, ...], **options: Any) -> str:
        arguments = [*map(str, map(list, shape)), dtype_name(self.dtype)]
        arguments += [
            f"{name}={np.asarray(value).tolist()!r}"
            for name, value in options.items()
            if value is not None
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"


class FixedLenFeature(_Feature):
    """A feature with exactly the values that fill `shape`; required unless it has a default.

    >>> FixedLenFeature([2], np.float32, default_value=[0, 1])
    FixedLenFeature([2], float32, default_value=[0.0, 1.0])
    """

    def __init__(self, shape: Any, dtype: Any, default_value: Any = None) -> None:
        super().__init__(dtype)
        self.shape = _known_shape(shape)
        self.default_value = _default(default_value, self.shape, self.kind)

    def __repr__(self) -> str:
        return self._describe(self.shape, default_value=self.default_value)


class VarLenFeature(_Feature):
    """A feature with any number of values, or none. It is parsed to a `SparseTensor`.

    >>> VarLenFeature(np.int64)
    VarLenFeature(int64)
    """

    def __repr__(self) -> str:
        return self._describe()


class FixedLenSequenceFeature(_Feature):
    """Any number of steps, each of `shape`. In a batch, the scalar `default_value` pads them.

    >>> FixedLenSequenceFeature([], np.int64, allow_missing=True)
    FixedLenSequenceFeature([], int64, allow_missing=True)
    """

    def __init__(
        self, shape: Any, dtype: Any, allow_missing: bool = False, default_value: Any = None
    ) -> None:
        super().__init__(dtype)
        self.shape = _known_shape(shape)
        self.allow_missing = allow_missing
        self.default_value = _default(default_value, (), self.kind)

    def __repr__(self) -> str:
        return self._describe(
            self.shape, allow_missing=self.allow_missing or None, default_value=self.default_value
        )


def _known_shape(shape: Any) -> tuple[int, ...]:
    sizes = list(shape) if np.iterable(shape) else [shape]
    if any(size is None or operator.index(size) < 0 for size in sizes):
        raise ValueError(
            f"A feature's shape must be fully known, not {shape!r}. One value has shape []. For "
            "a length that varies, use VarLenFeature or FixedLenSequenceFeature."
        )
    return tuple(map(operator.index, sizes))


def _default(value: Any, shape: tuple[int, ...], kind: str) -> NDArray[Any] | None:
    if value is None:
        return None
    items = np.array(value, dtype=object).ravel().tolist()
    items = [item.encode() if isinstance(item, str) else item for item in items]
    if not all(isinstance(item, _VALUE_TYPES[kind]) for item in items):
        raise TypeError(f"default_value {value!r} is not of dtype {dtype_name(DTYPES[kind])}.")
    if len(items) != math.prod(shape):
        raise InvalidArgumentError(
            f"default_value has {len(items)} values, but shape {list(shape)} needs "
            f"{math.prod(shape)}. A single value is not repeated."
        )
    return np.array(items, DTYPES[kind]).reshape(shape)

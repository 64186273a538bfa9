"""Placeholders: values that are named when a pipeline is built, and fed when it is started."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from minidata.elements.conversion import to_tensor
from minidata.elements.specs import TensorSpec, describe, shapes_agree
from minidata.elements.structure import rebuild
from minidata.elements.tensors import as_dtype, copy_tensor, dtype_of, shape_of, string
from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise
from minidata.tf1.feed_context import current_feed


class Deferred(NDArrayOperatorsMixin):
    """A tensor that has a value only while a fed pipeline runs, and there acts as that value."""

    @property
    def spec(self) -> TensorSpec:
        raise NotImplementedError

    def value(self) -> Any:
        raise NotImplementedError

    @property
    def dtype(self) -> Any:
        return self.spec.dtype

    @property
    def shape(self) -> Any:
        return self.spec.shape

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        operation = getattr(ufunc, method)
        if current_feed.get(None) is None:
            if ufunc in (np.equal, np.not_equal):  # So that `in` works on a list of placeholders.
                return (inputs[0] is inputs[1]) == (ufunc is np.equal)
            return Computed(partial(operation, **kwargs), *inputs)
        return operation(*resolve(inputs), **kwargs)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        value = self.value()
        return np.array(value, object if isinstance(value, bytes) else dtype)

    def __getitem__(self, index: Any) -> Any:
        return copy_tensor(self.value()[index])

    def __index__(self) -> int:
        return int(self.value().__index__())

    def __int__(self) -> int:
        return int(self.value())

    def __float__(self) -> float:
        return float(self.value())

    def __bool__(self) -> bool:
        return bool(self.value())

    def __hash__(self) -> int:
        return id(self)


class Computed(Deferred):
    """A function of placeholders, such as `2 * n` written outside any pipeline."""

    def __init__(self, function: Callable[..., Any], *inputs: Any) -> None:
        self.function = function
        self.inputs = inputs

    @property
    def spec(self) -> TensorSpec:
        context = copy_context()
        context.run(feed_ones)
        tensor = to_tensor(context.run(self.value))
        return TensorSpec([None] * len(shape_of(tensor)), dtype_of(tensor))

    def value(self) -> Any:
        return self.function(*resolve(self.inputs))

    def __repr__(self) -> str:
        return " and ".join(repr(part) for part in self.inputs if isinstance(part, Deferred))


class Placeholder(Deferred):
    """What `placeholder` returns. Use it as a key of `feed_dict`."""

    def __init__(self, spec: TensorSpec) -> None:
        self._spec = spec

    @property
    def spec(self) -> TensorSpec:
        return self._spec

    def __repr__(self) -> str:
        name = f" {self.spec.name!r}" if self.spec.name else ""
        return f"<placeholder{name} {describe(self.spec)}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self  # The copy of a dataset is fed by the same keys.

    def value(self) -> Any:
        try:
            return current_feed.get({})[self]
        except KeyError:
            raise InvalidArgumentError(
                f"{self} has no value. Use make_initializable_iterator(), "
                "and feed it with initializer(feed_dict={...})."
            ) from None

    @exercise
    def read_feed(self, feed_dict: dict[Any, Any]) -> Any:
        """Return the value that `feed_dict` holds under this placeholder, as a tensor.

        Raise `InvalidArgumentError` if `self` is not one of its keys. Convert the value with
        `to_tensor(value, self.dtype)`. Raise `ValueError` unless
        `shapes_agree(self.shape, shape_of(tensor))`. Do not change `feed_dict`.

        >>> z = placeholder("float32", shape=[])
        >>> z.read_feed({z: 2})
        np.float32(2.0)
        """
        if self not in feed_dict:
            raise InvalidArgumentError(f"{self} needs a value: add it to feed_dict.")
        tensor = to_tensor(feed_dict[self], self.dtype)
        if not shapes_agree(self.shape, shape_of(tensor)):
            raise ValueError(f"{self} was fed a value of shape {shape_of(tensor)}.")
        return tensor


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Placeholder:
    """Stand for a value that an iterator's initializer will be fed.

    >>> placeholder("float32", shape=[None, 2], name="x")
    <placeholder 'x' float32[?, 2]>
    """
    return Placeholder(TensorSpec(shape, as_dtype(dtype), name))


class _FeedOfOnes(dict[Placeholder, Any]):
    def __missing__(self, key: Placeholder) -> Any:
        shape = [1 if size is None else size for size in key.shape or ()]
        return np.full(shape, b"" if key.dtype == string else 1, key.dtype)[()]


def feed_ones() -> None:
    """From now on in this context, have each placeholder that is not fed stand for ones."""
    current_feed.set(_FeedOfOnes(current_feed.get({})))


def resolve(value: Any) -> Any:
    """Replace each placeholder in a value, list or nest by what the running iterator was fed."""
    if isinstance(value, Deferred):
        return value.value()
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if isinstance(value, tuple):
        return rebuild(value, [resolve(item) for item in value])
    if isinstance(value, dict):
        return {key: resolve(item) for key, item in value.items()}
    return value

"""Checks of the arguments that `Dataset`'s methods and the readers are given."""

import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from minidata.elements.tensors import DType, as_dtype
from minidata.errors import InvalidArgumentError
from minidata.pipeline.cardinality import UNKNOWN
from minidata.pipeline.stage import Stage
from minidata.tf1.placeholders import Computed, Deferred

AUTOTUNE = -1

Integer = int | np.integer[Any] | Deferred


def integer(
    name: str, value: Any, rule: str = "", holds: Callable[[int], bool] | None = None
) -> int | Deferred:
    """Check a whole number. A placeholder is checked later, when its value is read."""
    if isinstance(value, Deferred):
        return Computed(partial(integer, name, rule=rule, holds=holds), value)
    if value is None:
        raise ValueError(f"{name} must be a whole number, got None")
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.floating) and float(value).is_integer():  # As from `np.ceil`.
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value):
        raise TypeError(f"{name} must be a whole number, got {value!r:.80}")
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} must fit in int64, got {number}")
    if holds and not holds(number):
        raise InvalidArgumentError(f"{name} must be {rule}, got {number}")
    return number


def positive(name: str, value: Any, also: int | None = None) -> int | Deferred:
    return integer(name, value, "at least 1", partial(_is_at_least, 1, also))


def size(name: str, value: Any) -> int | Deferred | None:
    """Check a number of bytes that may be left out."""
    return (
        None
        if value is None
        else integer(name, value, "at least 0", partial(_is_at_least, 0, None))
    )


def tunable(name: str, value: Any, least: int = 1) -> int | Deferred | None:
    """Check a number that may be left out, or left to the library with `AUTOTUNE`."""
    if value is None:
        return None
    rule = f"at least {least}, or AUTOTUNE"
    return integer(name, value, rule, partial(_is_at_least, least, AUTOTUNE))


def _is_at_least(least: int, also: int | None, number: int) -> bool:
    return number >= least or number == also


def buffer_room(buffer_size: int) -> int:
    """Return how much a shuffle may hold: everything, if it was given an unknown cardinality."""
    return sys.maxsize if buffer_size == UNKNOWN else buffer_size


def shard_index(num_shards: int, index: int) -> None:
    if not 0 <= index < num_shards:
        raise InvalidArgumentError(f"index must be from 0 to {num_shards - 1}, got {index}")


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, got {value!r:.80}")
    return bool(value)


def number_type(name: str, value: Any) -> DType:
    if (dtype := as_dtype(value)).kind not in "iuf":
        raise TypeError(f"{name} must be a type of number, got {value!r}")
    return dtype


def function(name: str, value: Any) -> None:
    if not callable(value):
        raise TypeError(
            f"{name} must be a function, got {value!r:.80}. Pass it without calling it."
        )


def dataset(value: Any, demand: str) -> Stage:
    """Return the last stage of a dataset."""
    stage = getattr(value, "stage", None)
    if not isinstance(stage, Stage):
        raise TypeError(f"{demand} datasets, got a {type(value).__name__}: {value!r:.80}")
    return stage


def datasets(values: Any, method: str) -> tuple[Stage, ...]:
    """Return the last stage of each of one or more datasets."""
    if not isinstance(values, list | tuple):
        raise TypeError(f"{method} takes a list of datasets, got {values!r:.80}")
    if not values:
        raise ValueError(f"{method} needs at least one dataset")
    return tuple(dataset(value, f"{method} takes a list of") for value in values)


def weights(name: str, values: Any, count: int | None = None) -> list[float]:
    """Check a vector of shares, which need not add up to 1."""
    array = np.ravel(np.asarray(values, np.float64))
    if count not in (None, len(array)):
        raise ValueError(f"{name} must have {count} values, got {len(array)}")
    if not (np.isfinite(array).all() and (array >= 0).all() and array.any()):
        raise ValueError(f"{name} must be numbers from 0 up, and not all 0; got {values!r:.80}")
    return list(array.tolist())


def buckets(boundaries: Any, batch_sizes: Any) -> tuple[list[Any], list[Any]]:
    """Check the lengths at which buckets begin, and the batch size of each bucket."""
    starts = [integer("bucket_boundaries", each) for each in boundaries]
    sizes = [positive("bucket_batch_sizes", each) for each in batch_sizes]
    if len(sizes) != len(starts) + 1 or (np.diff(np.array(starts)) < 0).any():
        raise ValueError(
            "bucket_boundaries must rise, and bucket_batch_sizes have one value more; "
            f"got {starts} and {sizes}"
        )
    return starts, sizes


def seed(value: Any) -> int | None:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if value is not None and not isinstance(value, int | np.integer):
        raise TypeError(f"seed must be a whole number or None, got {value!r:.80}")
    return None if value is None else int(value)

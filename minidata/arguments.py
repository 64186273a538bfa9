"""Checks of the arguments that `Dataset`'s methods and the readers are given."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.placeholders import Computed, Deferred

AUTOTUNE = -1

Integer = int | np.integer[Any] | Deferred


def integer(
    name: str, value: Any, rule: str = "", holds: Callable[[int], bool] = lambda n: True
) -> int | Deferred:
    """Check a whole number. A placeholder is checked later, when `int()` reads its value."""
    if isinstance(value, Deferred):
        return Computed(lambda fed: integer(name, fed, rule, holds), value)
    if value is None:
        raise ValueError(f"{name} must be a whole number, got None")
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value):
        raise TypeError(f"{name} must be a whole number, got {value!r:.80}")
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} must fit in int64, got {number}")
    if not holds(number):
        raise InvalidArgumentError(f"{name} must be {rule}, got {number}")
    return number


def positive(name: str, value: Any) -> int | Deferred:
    return integer(name, value, "at least 1", lambda n: n >= 1)


def size(name: str, value: Any) -> int | Deferred | None:
    """Check a number of bytes that may be left out."""
    return None if value is None else integer(name, value, "at least 0", lambda n: n >= 0)


def tunable(name: str, value: Any, least: int = 1) -> int | Deferred | None:
    """Check a number that may be left out, or left to the library with `AUTOTUNE`."""
    if value is None:
        return None
    rule = f"at least {least}, or AUTOTUNE"
    return integer(name, value, rule, lambda n: n >= least or n == AUTOTUNE)


def shard_index(num_shards: int, index: int) -> None:
    if not 0 <= index < num_shards:
        raise InvalidArgumentError(f"index must be from 0 to {num_shards - 1}, got {index}")


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, got {value!r:.80}")
    return bool(value)


def function(name: str, value: Any) -> None:
    if not callable(value):
        raise TypeError(
            f"{name} must be a function, got {value!r:.80}. Pass it without calling it."
        )


def seed(value: Any) -> int | None:
    if value is not None and not isinstance(value, int | np.integer):
        raise TypeError(f"seed must be a whole number or None, got {value!r:.80}")
    return None if value is None else int(value)

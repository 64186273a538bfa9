"""The one place where tuned code from `fast/` runs in place of the plain code that it equals.

The plain code is the definition. It runs whenever there is no fast path, or that steps aside, so
the library works just the same without the folder.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_allowed = ContextVar("allowed", default=True)


class UnusualError(Exception):
    """A fast path has met something that it leaves to the plain code, as it leaves every error."""


def run(plain: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Return what `plain` returns, by its fast path if there is one that takes the call.

    That steps aside for unusual input, and while a slot that it replaces is answered or blank.
    """
    fast: Callable[P, T] | None = _fast_path_of(plain) if _allowed.get() else None
    if fast is not None:
        try:
            return fast(*args, **kwargs)
        except UnusualError:
            pass
    return plain(*args, **kwargs)


def replaceable(plain: Callable[P, T]) -> Callable[P, T]:
    """Have the runtime make every call of a function, as it does of a stage's step."""
    return functools.update_wrapper(functools.partial(run, plain), plain)


@contextmanager
def switched_off() -> Iterator[None]:
    """Have what is read and called inside a `with` block run the plain code."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)


@functools.cache
def _fast_path_of(plain: Callable[..., Any]) -> Any:
    try:
        import minidata.fast
    except ModuleNotFoundError:
        return None
    return minidata.fast.find(plain)

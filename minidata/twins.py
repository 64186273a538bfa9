"""How the library asks for a twin: tuned code in `fast/` that gives what plain code gives.

The plain code is the definition. Each caller tries the twin, and runs the plain code if nothing
comes back, so the library works just the same without the folder.
"""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

_FOLDER = f"{__package__}.fast"
_allowed = ContextVar("allowed", default=True)


class UnusualError(Exception):
    """A twin has met something that it leaves to the plain code, as it leaves every error."""


def attempt(name: str, *arguments: Any) -> Any:
    """Call the twin "module.function" and return its result, or `None` if it steps aside.

    It does so for unusual input, and while a slot that it replaces holds an answer or is blank.
    """
    twin = _find(name)
    if twin is None or not _allowed.get():
        return None
    try:
        return twin(*arguments)
    except UnusualError:
        return None


@contextmanager
def switched_off() -> Iterator[None]:
    """Have the passes and calls that start inside a `with` block run the plain code.

    >>> with switched_off():
    ...     print(attempt("elements.slices", ()))
    None
    """
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)


@cache
def _find(name: str) -> Any:
    module, function = name.split(".")
    try:
        return getattr(importlib.import_module(f"{_FOLDER}.{module}"), function)
    except ModuleNotFoundError as error:
        if error.name in (_FOLDER, f"{_FOLDER}.{module}"):
            return None
        raise

"""Tuned twins of the plain code. The library reaches them only through `minidata.twins`.

A twin gives the plain code's results, and reads its input no sooner. It words no error of its
own: at anything unusual it raises `UnusualError`, or calls the plain code itself.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def replaces(*slots: str) -> Callable[[F], F]:
    """Mark a twin with every exercise that the plain code would call in its place."""

    def mark(twin: F) -> F:
        twin.__dict__["slots"] = slots
        return twin

    return mark

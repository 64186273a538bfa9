"""Tuned twins of the plain code. The library reaches them only through `minidata.twins`.

A twin gives the plain code's results, and reads its input no sooner. It words no error of its
own: at anything unusual it raises `UnusualError`, or calls the plain code itself.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from minidata.exercise import is_provided
from minidata.twins import UnusualError

F = TypeVar("F", bound=Callable[..., Any])


def replaces(*slots: str) -> Callable[[F], F]:
    """Mark a twin with every exercise that the plain code would call in its place.

    While one of them holds an answer or is blank, the twin refuses to run, whoever calls it. So
    it never stands in for a learner's code, and an answer cannot hand its work to it.
    """

    def mark(twin: F) -> F:
        @functools.wraps(twin)
        def guarded(*arguments: Any) -> Any:
            if not is_provided(*slots):
                raise UnusualError(f"minidata.fast is off while you work on {' or '.join(slots)}.")
            return twin(*arguments)

        guarded.__dict__["slots"] = slots
        return cast(F, guarded)

    return mark

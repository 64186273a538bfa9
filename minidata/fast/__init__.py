"""Fast paths: tuned equals of plain code. Only `minidata.runtime.fast_path` runs them.

A fast path gives the plain code's results, and reads its input no sooner. It words no error of its
own: at anything unusual it raises `UnusualError`, before it has started any pass, or calls the
plain code itself.
"""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from minidata.exercise import is_provided
from minidata.runtime.fast_path import UnusualError

F = TypeVar("F", bound=Callable[..., Any])

FAST_PATHS: dict[Callable[..., Any], Callable[..., Any]] = {}  # By the plain function.

# For each module of plain code, those here that hold its fast paths. Each loads when first needed.
_MODULES = {
    "runtime.steps": ["elements", "shuffling"],
    "io.csv": ["csv"],
    "io.inspection": ["inspection"],
    "io.lines": ["lines"],
    "io.messages": ["lists"],
    "io.parsing": ["batch_parsing", "parsing"],
    "io.record_file": ["records"],
    "io.serializing": ["writing"],
}


def find(plain: Callable[..., Any]) -> Callable[..., Any] | None:
    """Return the fast path of a plain function, if it has one."""
    for name in _MODULES.get(plain.__module__.removeprefix("minidata."), ()):
        importlib.import_module(f"{__name__}.{name}")
    return FAST_PATHS.get(plain)


def replaces(plain: Callable[..., Any], *slots: str) -> Callable[[F], F]:
    """Mark the fast path of `plain`, and name every exercise that `plain` would call.

    While one of them holds an answer or is blank, the fast path refuses to run, whoever calls it.
    So it never stands in for a learner's code, and an answer cannot hand its work to it.
    """

    def mark(fast: F) -> F:
        @functools.wraps(fast)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            if not is_provided(*slots):
                raise UnusualError(f"minidata.fast is off while you work on {' or '.join(slots)}.")
            return fast(*args, **kwargs)

        guarded.__dict__["slots"] = slots
        FAST_PATHS[inspect.unwrap(plain)] = guarded
        return cast(F, guarded)

    return mark

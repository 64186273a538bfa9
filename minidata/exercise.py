"""The `@exercise` mark: all that the library knows of the course.

A marked function is a slot. Each call looks the slot up, so a learner's answer that is
plugged in later takes effect everywhere, even after `from module import function`.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_plugged: dict[str, Callable[..., Any]] = {}


class UnsolvedError(NotImplementedError):
    """An exercise was used while its slot was blank."""

    def __init__(self, name: str, message: str = "") -> None:
        super().__init__(name, message)
        self.name = name
        self.message = message or f"`{name}` is not solved yet. Write it, then run its check."

    def __str__(self) -> str:
        return self.message

    def _render_traceback_(self) -> list[str]:
        """Have IPython show one line in place of a traceback."""
        return [self.message]


class _Blank:
    def __init__(self, name: str, message: str, attempt: Callable[..., Any] | None) -> None:
        self.name, self.message, self.attempt = name, message, attempt

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise UnsolvedError(self.name, self.message)


def exercise(function: F) -> F:
    """Mark a function or method as one that learners write."""
    name = function.__name__

    @functools.wraps(function)
    def slot(*args: Any, **kwargs: Any) -> Any:
        return _plugged.get(name, function)(*args, **kwargs)

    del slot.__wrapped__  # Or `function??` in a notebook would show the solution.
    slot.__dict__["__signature__"] = inspect.signature(function)
    return cast(F, slot)


def plug(name: str, answer: Callable[..., Any]) -> None:
    """Make the library call `answer` wherever it calls the exercise `name`."""
    _plugged[name] = answer


def blank(name: str, message: str = "", attempt: Callable[..., Any] | None = None) -> None:
    """Make every call of the exercise raise `UnsolvedError`.

    `attempt` is an answer that is kept out of the slot because it did not end.
    """
    plug(name, _Blank(name, message, attempt))


def latest(name: str) -> Callable[..., Any] | None:
    """Return the answer to an exercise, if there is one, even if it is kept out of its slot."""
    code = _plugged.get(name)
    return code.attempt if isinstance(code, _Blank) else code


def restore(*names: str) -> None:
    """Put the provided code back in these slots, or in all of them if none is named."""
    for name in names or list(_plugged):
        _plugged.pop(name, None)


@contextmanager
def swapped(codes: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
    """Plug these in for a `with` block, and then put back what their slots held."""
    before = {name: _plugged[name] for name in codes if name in _plugged}
    _plugged.update(codes)
    try:
        yield
    finally:
        for name in codes:
            restore(name)
        _plugged.update(before)


def answers() -> dict[str, Callable[..., Any]]:
    """Return the answers that are plugged in, by the name of their exercise."""
    return {name: code for name, code in _plugged.items() if not isinstance(code, _Blank)}


def is_provided(*names: str) -> bool:
    """Tell whether all these slots hold the provided code, so that a fast path may run."""
    return _plugged.keys().isdisjoint(names)

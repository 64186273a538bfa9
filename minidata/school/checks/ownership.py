"""Whose code it is: the learner's, a library's, or ours."""

import functools
import importlib.util
import inspect
import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any

import minidata
from minidata.introspection import enclosed_values, instructions

OURS = os.path.join(minidata.__path__[0], "")
INSTALLED = (OURS, *(sysconfig.get_path(kind) for kind in ("purelib", "platlib")))
NOT_THE_LEARNERS = ("<frozen", "<string>", sysconfig.get_path("stdlib"), *INSTALLED)
BORROWED = "Borrowed from minidata: "  # In a docstring, before the name of a contract.


def learners_place(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    """Return the innermost of these frames, outermost first, that the learner wrote."""
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    return next((p for p in reversed(places) if not p[0].startswith(NOT_THE_LEARNERS)), None)


def borrowed_in(text: str) -> set[str]:
    """Return the contracts whose provided code stands in this text.

    >>> borrowed_in("Cut it. Borrowed from minidata: own_slices.")
    {'own_slices'}
    """
    return set(re.findall(rf"{BORROWED}(\w+)", text))


@dataclass
class Reach:
    """All that some code can reach through its names, closures, classes and imports."""

    allowed: Collection[str]  # The packages that it may use, beside the standard library.
    foreign: dict[str, str] = field(default_factory=dict)  # Each other package, and what uses it.
    borrowed: set[str] = field(default_factory=set)

    def follow(self, subjects: dict[str, Any]) -> None:
        waiting, seen = list(subjects.items()), dict[int, Any]()
        while waiting:
            user, value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value  # Kept alive, so that no other value gets its id.
                waiting += self._parts(user, value)

    def _parts(self, user: str, value: Any) -> Iterator[tuple[str, Any]]:
        parts: Iterable[Any] = ()
        match value:
            case ModuleType() if self._is_own(value.__name__, user):
                parts = [part for name, part in vars(value).items() if not name.startswith("__")]
            case FunctionType():
                parts = [value.__defaults__, value.__kwdefaults__, *enclosed_values(value)]
                if not value.__code__.co_filename.startswith(NOT_THE_LEARNERS):
                    user = value.__qualname__.partition(".<locals>")[0]
                    parts += self._names_used(value, user)
                    self.borrowed |= borrowed_in(value.__doc__ or "")
                else:
                    self._is_own(value.__globals__.get("__name__"), user)
            case type() if self._is_own(_home(value), user):
                user, parts = value.__name__, [*value.__bases__, *vars(value).values()]
            case ModuleType() | type():
                pass
            case MethodType():
                parts = value.__func__, value.__self__
            case property():
                parts = value.fget, value.fset
            case functools.partial():
                parts = value.func, value.args, value.keywords
            case dict():
                parts = value.values()
            case list() | tuple() | set() | frozenset():
                parts = value
            case _:
                attributes = inspect.getattr_static(value, "__dict__", None) and vars(value)
                parts = type(value), attributes, getattr(value, "__wrapped__", None)
        return ((user, part) for part in parts)

    def _names_used(self, function: FunctionType, user: str) -> Iterator[Any]:
        for instruction in instructions(function.__code__):
            if instruction.opname == "IMPORT_NAME":
                self._is_own(instruction.argval, user)
            elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                yield function.__globals__.get(instruction.argval)

    def _is_own(self, module: str | None, user: str) -> bool:
        """Tell whether the learner wrote a module, and note it if it is a foreign package's."""
        package = (module or "__main__").partition(".")[0]
        if package in sys.stdlib_module_names or package in self.allowed:
            return False
        if package != "__main__" and _file_of(package).startswith(INSTALLED):
            self.foreign.setdefault(package, user)
            return False
        return True


def _home(kind: type) -> str | None:
    """Return a class's module, unless it was made somewhere else than it says."""
    is_there = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    return kind.__module__ if is_there else None


def _file_of(package: str) -> str:
    if package in sys.modules:
        return getattr(sys.modules[package], "__file__", None) or ""
    return getattr(importlib.util.find_spec(package), "origin", None) or ""

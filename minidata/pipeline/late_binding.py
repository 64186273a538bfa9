"""Noticing a variable that was assigned again after a function that reads it joined a pipeline.

Python looks a variable up when the function runs, and TensorFlow when `map` is called. So
`[dataset.filter(lambda x: x == k) for k in range(3)]` is three datasets there, and one here.
"""

import functools
import warnings
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from minidata.introspection import global_names, instructions, without_partials
from minidata.pipeline.stage import Stage


@dataclass
class _Variable:
    code: CodeType
    name: str
    mark: Any  # Of its value when the stage was built.
    has_warned: bool = False


_variables: WeakKeyDictionary[Stage, list[_Variable]] = WeakKeyDictionary()


def note(stage: Stage) -> None:
    """Remember the variables that a new stage's functions read."""
    if found := [_Variable(*key, mark) for key, mark in _marks(stage).items()]:
        _variables[stage] = found


def advice(stage: Stage) -> list[tuple[str, str]]:
    """Name each variable that has changed since this stage was built, with what to do about it."""
    return [(variable.name, _advice(stage, variable.name)) for variable in _changed(stage)]


def warn(last: Stage) -> None:
    """Warn of each changed variable in a pipeline: once, however many stages a loop has made."""
    for stage in last.walk() if _variables else ():
        for variable in _changed(stage):
            if not variable.has_warned:
                _silence(variable)
                warnings.warn(_advice(stage, variable.name), stacklevel=3)


def _silence(variable: _Variable) -> None:
    for reference in _variables.keyrefs():  # A copy, since other threads may build stages.
        for other in _variables[stage] if (stage := reference()) else ():
            other.has_warned |= other.code is variable.code and other.name == variable.name


def _advice(stage: Stage, name: str) -> str:
    return (
        f"`{name}` has changed since {stage.call()} was called, and the function will use its "
        f"latest value, as all functions made in one loop do. To keep the value that it had, pass "
        f"it as a default: lambda x, {name}={name}: ..."
    )


def _changed(stage: Stage) -> list[_Variable]:
    if stage not in _variables:
        return []
    now = _marks(stage)
    return [v for v in _variables[stage] if now.get((v.code, v.name), v.mark) != v.mark]


def _marks(stage: Stage) -> dict[tuple[CodeType, str], Any]:
    marks = {}
    for function in map(without_partials, stage.arguments.values()):
        if isinstance(function, FunctionType):
            code = function.__code__
            cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
            for name in _only_read(code):
                with suppress(KeyError, ValueError):  # It is built in, or has no value yet.
                    cell = cells.get(name)
                    value = function.__globals__[name] if cell is None else cell.cell_contents
                    marks[code, name] = _mark(value)
    return marks


def _mark(value: Any) -> Any:
    """Return what tells a value from another, without keeping a large one alive."""
    if isinstance(value, int | float | np.number):
        return str(value)
    if isinstance(value, str | bytes):
        return hash(value)
    if isinstance(value, FunctionType | type) and "<" not in value.__qualname__:
        return value.__module__, value.__qualname__  # Its cell may be run again.
    return id(value)


@functools.lru_cache(maxsize=1024)
def _only_read(code: CodeType) -> list[str]:
    """List the outer variables that a function, or one inside it, reads and never assigns."""
    stores = "STORE_GLOBAL", "STORE_DEREF"
    assigned = {op.argval for op in instructions(code) if op.opname in stores}
    return sorted({*code.co_freevars, *global_names(code)} - assigned)

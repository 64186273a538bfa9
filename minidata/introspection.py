"""Looking inside a user's function: its code, and the variables that it reads."""

import dis
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any


def without_partials(function: Any) -> Any:
    """Return what a `partial` calls in the end, and anything else as it is."""
    while isinstance(function, partial):
        function = function.func
    return function


def package_of(function: Any) -> str:
    """Name the package that defines a function, or "" if it does not say.

    >>> package_of(package_of), package_of({}.get)
    ('minidata', '')
    """
    return (getattr(function, "__module__", None) or "").partition(".")[0]


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's code, and then that of each function inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield the instructions of a function, and of those inside it."""
    for each in nested_codes(code):
        yield from dis.get_instructions(each)


def global_names(code: CodeType) -> list[str]:
    """List the globals that a function, or one inside it, reads.

    >>> global_names((lambda x: lambda: abs(x)).__code__)
    ['abs']
    """
    return [op.argval for op in instructions(code) if op.opname == "LOAD_GLOBAL"]


def enclosed_values(function: FunctionType) -> list[Any]:
    """List the values of the variables that a function takes from those around it."""
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has not been assigned yet.
            values.append(cell.cell_contents)
    return values

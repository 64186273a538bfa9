"""Telling whether a pipeline is the one that a state was taken from."""

import dataclasses
import dis
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.introspection import package_of, without_partials
from minidata.pipeline.arguments import AUTOTUNE
from minidata.pipeline.stage import Stage
from minidata.runtime.steps import or_cores

SAMPLE_BYTES = 64 << 20  # Of a larger array, or of all files together, only a sample is compared.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"  # Code is compared only within one.

# These leave the order alone, or are compared in other ways.
_LEFT_OUT = {
    "num_parallel_calls",
    "filenames",
    "file_pattern",
    "paths",
    "epochs",
    "memory",
    "options",
}
_rows: WeakKeyDictionary[Stage, list[str]] = WeakKeyDictionary()


def row_of(stage: Stage) -> list[str]:
    """Return a stage as a short call, a digest of its arguments, and one of its functions' code."""
    if stage not in _rows:
        given = {} if stage.name == "prefetch" else _with_cores(stage)
        values = {name: v for name, v in (given | stage.extras).items() if name not in _LEFT_OUT}
        codes = map(_users_code, given.values())
        text = dataclasses.replace(stage, arguments=stage.arguments | given).call()
        code = [word for code in codes if code for word in _words(code)]
        _rows[stage] = [f"{text:.100}", digest([stage.name, values]), digest(code)]
    return list(_rows[stage])


def check_pipeline(stages: list[Stage], saved: list[list[str]], python: str) -> None:
    """Refuse a state whose pipeline differs, and name the first stage that does."""
    rows, nothing = [row_of(stage) for stage in stages], ["nothing", "", ""]
    for number in range(max(len(rows), len(saved))):
        here, there = (side[number] if number < len(side) else nothing for side in (rows, saved))
        if here[1] != there[1] and here[0] != there[0]:
            problem = f"is {here[0]} here, but was {there[0]}"
        elif here[1] != there[1]:
            problem = f"is {here[0]} in both, but with other data or settings"
        elif here[2] != there[2] and python == PYTHON:
            problem = f"is {here[0]} in both, but the function's code differs"
        else:
            continue
        raise InvalidArgumentError(
            f"this state is from another pipeline: stage {number + 1} {problem}"
        )


def digest(value: Any) -> str:
    checksum = 0
    for part in _parts(value):
        checksum = zlib.crc32(
            part.encode(errors="replace") if isinstance(part, str) else part, checksum
        )
    return f"{checksum:08x}"


def _with_cores(stage: Stage) -> dict[str, Any]:
    """Fill in the numbers that are left to the machine, where they decide the order."""
    given = dict(stage.arguments)
    if "cycle_length" in given:
        given["cycle_length"] = or_cores(given["cycle_length"])
    if given.get("num_parallel_reads") == AUTOTUNE:
        given["num_parallel_reads"] = or_cores(AUTOTUNE)
    return given


def _parts(value: Any) -> Iterator[Any]:
    """Yield text and bytes that are the same for an equal value in any process."""
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.name}{value.shape}"
        for block in _sample(value):
            yield from (
                _parts(block.ravel().tolist()) if block.dtype.hasobject else [block.tobytes()]
            )
    elif isinstance(value, bytes):
        yield from (f"{len(value)}:", value)
    elif isinstance(value, dict):
        yield from _parts(sorted((str(k), [v]) for k, v in value.items() if v is not None))
    elif isinstance(value, list | tuple):
        yield f"{len(value)}("
        for item in value:
            yield from _parts(item)
    elif isinstance(value, partial):
        given = [*value.args, *value.keywords.values()]
        is_ours = package_of(value.func) == "minidata"
        yield from _parts([value.func, given if is_ours else _scalars(given)])
    elif callable(value):
        yield getattr(value, "__name__", type(value).__name__)
        yield from _parts(_scalars(getattr(value, "__defaults__", None) or ()))
    elif dataclasses.is_dataclass(value):
        yield from _parts({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    elif isinstance(value, int | float | str | np.generic | np.dtype):
        yield f"{value},"
    else:
        yield type(value).__name__


def _sample(array: Any) -> list[Any]:
    """Return an array, or stretches from all over it, so that little of a memory map is read."""
    if array.nbytes <= SAMPLE_BYTES:
        return [array]
    rows = max(1, len(array) * SAMPLE_BYTES // array.nbytes // 64)
    return [
        array[first : first + rows] for first in np.linspace(0, len(array) - rows, 64, dtype=int)
    ]


def _scalars(values: Any) -> list[Any]:
    """Keep what cannot change as a function runs."""
    return [value for value in values if isinstance(value, int | float | np.generic)]


def _users_code(value: Any) -> CodeType | None:
    function = without_partials(value)
    return None if package_of(function) == "minidata" else getattr(function, "__code__", None)


def _words(code: CodeType) -> Iterator[str]:
    """Yield a function's names, constants and operators, which do not depend on where it stands."""
    for op in dis.get_instructions(code):
        if isinstance(op.argval, CodeType):
            yield from _words(op.argval)
        elif isinstance(op.argval, frozenset):
            yield from sorted(map(repr, op.argval))
        elif op.opname.startswith("UNARY_"):
            yield op.opname
        elif op.opname.endswith(("_OP", "_CONST", "_INT", "_ATTR", "_METHOD", "_GLOBAL", "_DEREF")):
            yield str(op.argval)

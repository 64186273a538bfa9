"""Values and calls as short text for a report. As far as it can be, the text is code to paste."""

import ast
import builtins
import dis
import inspect
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import BuiltinFunctionType, FunctionType, GeneratorType
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

MAX_ITEMS = 12
MAX_CHARACTERS = 240
USUAL_DTYPES = np.dtype(int), np.dtype(float), np.dtype(bool)
SEQUENCE_ITERATORS = type(iter([0])), type(iter((0,))), type(iter(range(0)))


class Words(str):
    """Text that a report shows as it is, without quotes: `Words("at most 3")`."""


def shown_as(text: str, value: T) -> T:
    """Have reports show a function or an object as this code, which should make one like it.

    >>> show(shown_as("abs", lambda x: max(x, -x)))
    'abs'
    """
    vars(value)["__shown__"] = text
    return value


def show(value: Any, depth: int = 8) -> str:
    """Write a value in one short line that holds no memory address.

    >>> show({"x": np.arange(2, dtype=np.int32), "y": (np.float32(0.5),), "z": iter([7])})
    "{'x': np.array([0, 1], np.int32), 'y': (np.float32(0.5),), 'z': iter([7])}"
    >>> show(list(range(99))), show(bytes(999)), show([0, 1] * 9)
    ('list(range(99))', "b'\\\\x00' * 999", '[0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, ... 18 in all]')
    """
    text = _show(value, depth) if depth else "..."
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 3] + "..."


def show_call(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """Write a call as the learner would type it."""
    named = [f"{key}={show(value)}" for key, value in kwargs.items()]
    return f"{name}({', '.join([*map(show, args), *named])})"


def _show(value: Any, depth: int) -> str:
    if isinstance(value, Words):
        return str(value)
    if isinstance(text := inspect.getattr_static(value, "__shown__", None), str):
        return text
    if isinstance(value, np.ndarray):
        return _array(value, depth)
    if isinstance(value, np.generic):
        return repr(value)
    if isinstance(value, FunctionType):
        return _as_lambda(value) or value.__name__
    if isinstance(value, BuiltinFunctionType | type):
        return value.__name__
    if type(value) in (dict, list, tuple):
        return _container(value, depth)
    if type(value) is range and value.start == 0 and value.step == 1:
        return f"range({value.stop})"
    if type(value) in (str, bytes):
        if len(value) > 2 * MAX_ITEMS and value == value[:1] * len(value):
            return f"{value[:1]!r} * {len(value):_}"
        return repr(value[: MAX_CHARACTERS + 1])
    if isinstance(value, Iterator) and (text := _iterator(value, depth)):
        return text
    try:
        text = repr(value)
    except Exception:  # The object may be the learner's, and half made.
        text = "<at 0x0>"
    if re.search(r"^<.*at 0x[0-9a-fA-F]+\b.*>$", text):
        return f"an object of the class {type(value).__name__}"
    return re.sub(r"\s*\n\s*", " ", text)


def _container(value: Any, depth: int) -> str:
    if type(value) is dict:
        pairs = (f"{show(k, depth - 1)}: {show(v, depth - 1)}" for k, v in value.items())
        return "{" + _some(pairs, len(value)) + "}"
    items = _some((show(item, depth - 1) for item in value), len(value))
    if type(value) is tuple:
        return f"({items},)" if len(value) == 1 else f"({items})"
    is_range = all(type(item) is int and item == n for n, item in enumerate(value))
    return f"list(range({len(value)}))" if is_range and len(value) > MAX_ITEMS else f"[{items}]"


def _array(array: np.ndarray, depth: int) -> str:
    if array.dtype.kind in "OSU":
        dtype = ", object" if array.dtype == object else f", {array.dtype.str[1:]!r}"
    else:
        dtype = "" if array.dtype in USUAL_DTYPES and array.size else f", np.{array.dtype}"
    if array.size == 0 and array.ndim > 1:
        return f"np.zeros({array.shape}{dtype})"
    if array.size <= 2 * MAX_ITEMS and max(array.shape, default=0) <= MAX_ITEMS:
        # A float32 is written with the digits that it really has.
        values = array.astype(str).astype(float) if array.dtype == np.float32 else array
        return f"np.array({show(values.tolist(), depth)}{dtype})"
    if array.dtype.kind in "iuf":
        if not array.any():
            return f"np.zeros({array.shape}, np.{array.dtype})"
        if np.array_equal(array.ravel(), np.arange(array.size)):
            shape = f".reshape{array.shape}" if array.ndim > 1 else ""
            return f"np.arange({array.size}, dtype=np.{array.dtype}){shape}"
    if array.ndim == 1:
        return f"np.array({show(array.tolist(), depth)}{dtype})"
    return f"an array of {array.dtype} with the shape {array.shape}"


def _iterator(value: Any, depth: int) -> str:
    """Write an iterator without pulling from it."""
    if type(value) in SEQUENCE_ITERATORS:
        _, (sequence,), *position = value.__reduce__()
        return f"iter({show(sequence[position[0] if position else 0 :], depth - 1)})"
    if isinstance(value, itertools.count | itertools.repeat):
        return f"itertools.{value!r}"
    return "a generator" if isinstance(value, GeneratorType) else ""


def _as_lambda(function: FunctionType) -> str:
    """Write a function that only returns an expression of its arguments."""
    code = function.__code__
    used = {i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"}
    if code.co_freevars or not used <= {"np", *dir(builtins)}:
        return ""
    found = _one_liners(code.co_filename).get(code.co_firstlineno, [])
    return found[0] if len(found) == 1 else ""


@cache
def _one_liners(file: str) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    try:
        with open(file, encoding="utf-8") as source:
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return found
    for node in ast.walk(tree):
        match node:
            case (
                ast.Lambda(body=body) | ast.FunctionDef(body=[ast.Return(value=ast.expr() as body)])
            ):
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                found.setdefault(node.lineno, []).append(ast.unparse(ast.Lambda(node.args, body)))
    return found


def _some(texts: Iterator[str], count: int) -> str:
    text = ", ".join(itertools.islice(texts, MAX_ITEMS))
    return f"{text}, ... {count:,} in all" if count > MAX_ITEMS else text

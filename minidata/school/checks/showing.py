"""Values and calls as short text for a report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

MAX_ITEMS = 12
MAX_CHARACTERS = 240


class Words(str):
    """Text that a report shows as it is, without quotes: `Words("at most 3")`."""


def show(value: Any, depth: int = 5) -> str:
    """Describe a value in one short line that holds no memory address.

    >>> show({"x": np.arange(2, dtype=np.int32), "y": (np.float32(0.5),), "z": iter([])})
    "{'x': array([0, 1], int32), 'y': (float32(0.5),), 'z': <an iterator>}"
    >>> show(list(range(99)))
    '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, ... 99 in all]'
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
    if isinstance(value, np.ndarray):
        if value.size > 2 * MAX_ITEMS or (value.size == 0 and value.ndim > 1):
            return f"<{value.dtype} array of shape {value.shape}>"
        return f"array({show(_rounded(value), depth)}, {value.dtype})"
    if isinstance(value, np.generic):
        return f"{value.dtype}({value!s})"
    if isinstance(value, FunctionType | BuiltinFunctionType):
        return value.__name__
    if type(value) is dict:
        pairs = (f"{show(k, depth - 1)}: {show(v, depth - 1)}" for k, v in value.items())
        return "{" + _some(pairs, len(value)) + "}"
    if type(value) in (list, tuple):
        items = _some((show(item, depth - 1) for item in value), len(value))
        if type(value) is list:
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    try:
        text = repr(value[: MAX_CHARACTERS + 1] if type(value) in (str, bytes) else value)
    except Exception:  # The object may be the learner's, and half made.
        return f"<a {type(value).__name__}>"
    if re.fullmatch(r"<.* at 0x[0-9a-fA-F]+>", text):
        return "<an iterator>" if isinstance(value, Iterator) else f"<a {type(value).__name__}>"
    return re.sub(r"\s*\n\s*", " ", text)


def _rounded(array: np.ndarray) -> Any:
    """Return an array's values, a float32 with the digits that it really has."""
    return (array.astype(str).astype(float) if array.dtype == np.float32 else array).tolist()


def _some(texts: Iterator[str], count: int) -> str:
    text = ", ".join(islice(texts, MAX_ITEMS))
    return f"{text}, ... {count:,} in all" if count > MAX_ITEMS else text

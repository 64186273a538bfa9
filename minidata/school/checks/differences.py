"""Say how a value differs from the one that was due, from the two values alone."""

from typing import Any

import numpy as np

from minidata.school.checks.showing import show
from minidata.wording import counted

KINDS = {
    "b": "a truth value",
    "i": "an integer",
    "u": "an integer",
    "f": "a float",
    "S": "bytes",
    "U": "text",
}


def difference(got: Any, due: Any) -> str:
    """Describe the first difference, or return "" if there is none.

    A NumPy number is as good as a Python one, and any integer type as good as another.

    >>> difference([0, 1], [0, 1, 2])
    'It stopped early: 2 of 3 elements came.'
    >>> difference([(np.int32(1), [2, 3])], [(1, np.array([2, 3]))])
    'At `[0][1]` there is a list, where an array is due.'
    >>> difference({"x": np.int32(1)}, {"x": 1})
    ''
    """
    return _difference(got, due, "")


def _difference(got: Any, due: Any, path: str) -> str:
    there = f"At `{path}` there is" if path else "It is"
    if _kind(got) != _kind(due):
        return f"{there} {_kind(got)}, where {_kind(due)} is due."
    if isinstance(due, dict):
        if got.keys() != due.keys():
            return f"{there} a dict with the keys {show(list(got))}, not {show(list(due))}."
        return _first((got[key], due[key], f"{path}[{key!r}]") for key in due)
    if isinstance(due, list) and not path and (summary := _of_elements(got, due)):
        return summary
    if isinstance(due, list | tuple):
        if len(got) != len(due):
            return f"{there} {_kind(got)} of {len(got):,}, not of {len(due):,}."
        return _first((got[n], due[n], f"{path}[{n}]") for n in range(len(due)))
    if isinstance(due, np.ndarray) and due.ndim:
        if got.shape != due.shape:
            return f"{there} an array of shape {got.shape}, not {due.shape}."
        if KINDS.get(got.dtype.kind) != KINDS.get(due.dtype.kind):
            return f"{there} an array of {got.dtype}, not of {due.dtype}."
        is_equal = np.array_equal(got, due, equal_nan=due.dtype.kind == "f")
    else:
        is_equal = bool(got == due or (got != got and due != due))
    return "" if is_equal else f"{there} {show(got)}, where {show(due)} is due."


def _first(pairs: Any) -> str:
    return next(filter(None, (_difference(*pair) for pair in pairs)), "")


def _of_elements(got: list[Any], due: list[Any]) -> str:
    """Describe what is lost, added or moved in a stream, if that is all that differs."""
    if not _first((a, b, "[]") for a, b in zip(got, due, strict=False)):
        if len(got) > len(due):
            extra = counted(len(got) - len(due), "element")
            return f"It went on for too long: {extra} came after the end."
        if got and len(got) < len(due):
            return f"It stopped early: {len(got):,} of {len(due):,} elements came."
        return "No element came." if len(got) < len(due) else ""
    if len(got) < len(due) and not _first(
        (a, b, "[]") for a, b in zip(got, due[-len(got) :], strict=True)
    ):
        return f"The start is missing: {counted(len(due) - len(got), 'element')} did not come."
    if len(got) != len(due):
        count = f"{counted(len(got), 'element')} came, not {len(due):,}."
        return f"{count} {_first((got[n], due[n], f'[{n}]') for n in range(len(got[: len(due)])))}"
    if sorted(map(repr, got)) == sorted(map(repr, due)):
        return "The right elements came, in another order."
    return ""


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return "an array"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    for kind in dict, list, tuple:
        if isinstance(value, kind):
            return f"a {kind.__name__}"
    if isinstance(value, bool | int | float | bytes | str):
        return KINDS.get(np.dtype(type(value)).kind, "an integer")
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"

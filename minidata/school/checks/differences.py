"""Say how a value differs from the one that was due, from the two values alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from inspect import isroutine
from typing import Any

import numpy as np

from minidata.school.checks.showing import Words, show
from minidata.wording import counted

NUMBERS = {"b": "a truth value", "i": "an integer", "u": "an integer", "f": "a float"}
KINDS = {
    bool: "a truth value",
    int: "an integer",
    float: "a float",
    bytes: "a `bytes` value",
    str: "text",
}


def difference(got: Any, due: Any, exact: bool = False) -> str:
    """Describe the first difference, or return "" if there is none.

    A NumPy number is as good as a Python one, and any integer type as good as another. If `exact`
    is set, a NumPy value that is due must have its dtype, and a tuple its class.

    >>> difference([0, 1], [0, 1, 2])
    'It ends early, after 2 of 3 elements.'
    >>> difference([0, 2, 2, 3], [0, 1, 2, 3])
    'Missing: 1. Too often: 2.'
    >>> difference([(np.int32(1), [2, 3])], [(1, np.array([2, 3]))])
    'At `[0][1]` there is a list, where an array is expected.'
    >>> difference({"x": np.int32(1)}, {"x": np.int64(1)})
    ''
    >>> difference({"x": np.int32(1)}, {"x": np.int64(1)}, exact=True)
    "At `['x']` there is the right value, but its dtype is int32, not int64."
    """
    if isinstance(got, list) and isinstance(due, list):
        return _of_elements(got, due, exact)
    return _difference(got, due, "", exact)


def _difference(got: Any, due: Any, path: str, exact: bool) -> str:
    if got is due:
        return ""
    there = f"At `{path}` there is" if path else "The result is"
    if isroutine(got) and not callable(due):
        return f"{there} the function `{got.__name__}` itself. To call it, add parentheses."
    if _kind(got, exact) != _kind(due, exact):
        return f"{there} {_kind(got, exact)}, where {_kind(due, exact)} is expected."
    if isinstance(due, dict):
        if got.keys() != due.keys():
            return f"{there} a dict with the keys {show(list(got))}, not {show(list(due))}."
        return _first(_difference(got[key], due[key], f"{path}[{key!r}]", exact) for key in due)
    if isinstance(due, list | tuple):
        if len(got) != len(due):
            return f"{there} {_kind(got, exact)} of {len(got):,}, not of {len(due):,}."
        return _pairwise(got, due, path, exact)
    if isinstance(due, np.ndarray) and due.ndim:
        return _of_arrays(got, due, there, exact)
    if isinstance(got, bytes) and isinstance(due, bytes):
        subject = f"The value at `{path}`" if path else "The result"
        return "" if got == due else f"{subject} {_of_bytes(got, due)}."
    if not (got == due or (got != got and due != due)):
        return f"{there} {show(got)}, where {show(due)} is expected."
    if exact and isinstance(due, np.ndarray | np.generic) and due.dtype != object:
        if not isinstance(got, np.ndarray | np.generic):
            return f"{there} the right value, but of Python's type, not of the dtype {due.dtype}."
        if got.dtype != due.dtype:
            return f"{there} the right value, but its dtype is {got.dtype}, not {due.dtype}."
    return ""


def _first(descriptions: Iterable[str]) -> str:
    return next(filter(None, descriptions), "")


def _pairwise(got: Any, due: Any, path: str, exact: bool) -> str:
    """Compare two sequences as far as the shorter one goes."""
    pairs = enumerate(zip(got, due, strict=False))
    return _first(_difference(a, b, f"{path}[{n}]", exact) for n, (a, b) in pairs)


def _of_arrays(got: np.ndarray, due: np.ndarray, there: str, exact: bool) -> str:
    if got.shape != due.shape:
        return f"{there} an array of shape {got.shape}, not {due.shape}."
    unequal = (got != due) & ((got == got) | (due == due))
    if exact:
        is_alike = got.dtype == due.dtype
    else:
        is_alike = NUMBERS.get(got.dtype.kind) == NUMBERS.get(due.dtype.kind)
    if not is_alike:
        what = "an array" if unequal.any() else "an array of the right values,"
        return f"{there} {what} with the dtype {got.dtype}, not {due.dtype}."
    if not unequal.any():
        return ""
    index = tuple(np.argwhere(unequal)[0].tolist())
    return (
        f"{there} an array that differs in {unequal.sum():,} of its {counted(due.size, 'value')}. "
        f"The first is at {list(index)}: {got[index]!s}, where {due[index]!s} is expected."
    )


def _of_bytes(got: bytes, due: bytes) -> str:
    if got and due.startswith(got):
        return f"has only the first {len(got):,} of {counted(len(due), 'byte')}"
    if due and got.startswith(due):
        return f"has the right bytes, and then {len(got) - len(due):,} more"
    if got == due[::-1]:
        return "has the right bytes, backwards"
    if len(got) != len(due):
        return f"has {counted(len(got), 'byte')}, not {len(due):,}"
    at = next(n for n in range(len(due)) if got[n] != due[n])
    return f"first differs at byte {at:,}: {got[at]:#04x}, where {due[at]:#04x} is expected"


def _of_elements(got: list[Any], due: list[Any], exact: bool) -> str:
    """Describe what is lost, added or moved, if that is all that differs.

    The list may have been returned, or collected from a stream. The words must fit both.
    """
    first = _pairwise(got, due, "", exact)
    if first and len(got) == 1 and isinstance(got[0], Iterator):
        return "A whole iterator came as one element. `yield from` gives its own one at a time."
    if not first:
        if len(got) > len(due):
            extra = counted(len(got) - len(due), "element")
            return f"It is too long, with {extra} after the expected end."
        if got and len(got) < len(due):
            return f"It ends early, after {len(got):,} of {len(due):,} elements."
        return "It has no elements." if len(got) < len(due) else ""
    if len(got) < len(due) and not _pairwise(got, due[-len(got) :], "", exact):
        return f"The start is missing: {counted(len(due) - len(got), 'element')}."
    came, wanted = Counter(map(show, got)), Counter(map(show, due))
    if came == wanted and not any("..." in text for text in came):
        return "It has the right elements, in another order."
    if came != wanted and came.keys() <= wanted.keys():
        lists = {"Missing": wanted - came, "Too often": came - wanted}
        texts = {name: show(list(map(Words, each)))[1:-1] for name, each in lists.items() if each}
        return " ".join(f"{name}: {text}." for name, text in texts.items())
    if len(got) != len(due):
        return f"It has {counted(len(got), 'element')}, not {len(due):,}. {first}"
    return first


def _kind(value: Any, exact: bool) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return "an array"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if exact and isinstance(value, tuple) and type(value) is not tuple:
        return f"a namedtuple `{type(value).__name__}`"
    names: dict[type, str] = {dict: "a dict", list: "a list", tuple: "a tuple", **KINDS}
    for kind, name in names.items():
        if isinstance(value, kind):
            return name
    name = type(value).__name__
    return "`None`" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} `{name}`"

"""A pipeline written as the calls that made it."""

import reprlib
from typing import Any

import numpy as np

from minidata.elements.specs import describe, spec_of
from minidata.elements.structure import outline
from minidata.introspection import without_partials

_DEFAULTS = {
    "drop_remainder": False,
    "reshuffle_each_iteration": True,
    "start": 0,
    "step": 1,
    "stride": 1,
    "block_length": 1,
    "pad_to_bucket_boundary": False,
    "no_padding": False,
    "log_warning": False,
    "rerandomize_each_iteration": False,
}


def call(method: str, arguments: dict[str, Any]) -> str:
    """Write one call, without the arguments that are left at their default."""
    parts = []
    for position, (name, value) in enumerate(arguments.items()):
        if value is None or (isinstance(value, int) and _DEFAULTS.get(name) == value):
            continue
        bare = position == 0 or method in ("range", "shard")
        parts.append(_show(value) if bare else f"{name}={_show(value)}")
    if method == "range" and len(parts) == 2 and arguments["step"] != 1:
        parts.insert(0, "0")
    return f"{method}({', '.join(parts)})"


def chain(last: Any) -> str:
    """Write a stage and all that feed it. What is pending is text, and stages still to write."""
    text, pending = [], [last]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            text.append(item)
        elif item.name in ("zip", "sample_from_datasets", "choose_from_datasets"):
            listed = [part for source in item.inputs for part in (source, ", ")]
            name, _, rest = item.call().partition("(")
            pending += reversed([name, "(", *(listed[:-1] if rest == ")" else listed), rest])
        elif item.name == "concatenate":
            pending += reversed([item.inputs[0], ".concatenate(", item.inputs[1], ")"])
        elif item.inputs:
            pending += reversed([item.inputs[0], ".", item.call()])
        else:
            text.append(item.call())
    return "".join(text)


def _show(value: Any) -> str:
    if isinstance(value, tuple | dict):
        return outline(value, _show)
    if isinstance(value, np.ndarray):
        return describe(spec_of(value))
    if isinstance(value, np.generic):
        return str(value)
    if callable(function := without_partials(value)):
        return str(getattr(function, "__name__", type(function).__name__))
    return reprlib.repr(value) if isinstance(value, list) else f"{value!r:.100}"

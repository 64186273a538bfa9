"""Finding the placeholders that a pipeline needs, without running it."""

import functools
from types import FunctionType, MethodType
from typing import Any

from minidata.elements.tensors import is_dataset
from minidata.introspection import enclosed_values, global_names, package_of
from minidata.tf1.placeholders import Computed, Placeholder

_CONTAINERS = (list, tuple, dict)


def find_placeholders(value: Any) -> list[Placeholder]:
    """List the placeholders in a value, a dataset, or the variables that a function uses.

    One that a function reaches in a roundabout way is missed here, and reported when it is used.
    """
    seen: dict[int, Any] = {}
    pending = [value]
    while pending:
        item = pending.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            pending.extend(_parts(item))
    return [item for item in seen.values() if isinstance(item, Placeholder)]


def _parts(item: Any) -> list[Any]:
    if isinstance(item, _CONTAINERS):
        parts = item.values() if isinstance(item, dict) else item
        return [part for part in parts if not isinstance(part, int | float | str | bytes)]
    if isinstance(item, Computed):
        return list(item.inputs)
    if isinstance(item, functools.partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, MethodType):
        return [item.__func__]
    if isinstance(item, FunctionType):
        return _variables(item)
    if is_dataset(item) and hasattr(item, "stage"):
        return [stage.arguments for stage in item.stage.walk()]
    return []


def _variables(function: FunctionType) -> list[Any]:
    """List the defaults, enclosed variables and globals that are used by a function."""
    if package_of(function) in ("minidata", "numpy"):
        return []
    values = [function.__globals__.get(name) for name in global_names(function.__code__)]
    values += enclosed_values(function)
    # A container's placeholders are left out: the function may use only some of them.
    values += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [value for value in values if not isinstance(value, _CONTAINERS)]

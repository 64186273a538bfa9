"""What an initializer gives its pass alone: the placeholders' values, and a fresh state.

Both live in a `contextvars.Context`, so that two iterators over one dataset do not meet.
"""

from collections.abc import Callable, Mapping
from contextvars import Context, ContextVar, copy_context
from typing import Any, TypeVar

from minidata.elements.tensors import copy_tensor

T = TypeVar("T")

current_feed: ContextVar[Mapping[Any, Any]] = ContextVar("feed")
_kept: ContextVar[dict[object, Any]] = ContextVar("kept")


def fed_context(feed: Mapping[Any, Any]) -> Context:
    """Make a context in whose `run` placeholders have these values."""
    context = copy_context()
    context.run(current_feed.set, {key: copy_tensor(value) for key, value in feed.items()})
    context.run(_kept.set, {})
    return context


def per_initialisation(default: T, make: Callable[[], T]) -> T:
    """Return `default`, or under an initializer a replacement that lasts until the next one."""
    kept = _kept.get(None)
    if kept is None:
        return default
    if id(default) not in kept:
        kept[id(default)] = (default, make())  # Holding `default` keeps its id from being reused.
    replacement: T = kept[id(default)][1]
    return replacement

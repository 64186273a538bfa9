"""An error as an element, so that `ignore_errors` can drop it further on."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from minidata.wording import error_text

# These say nothing about one element: the next would fail too.
_FATAL = (NotImplementedError, MemoryError, RecursionError)


class Failure(NamedTuple):
    """Stands where an element would have. It is a nest with no leaves, so any step can hold it."""


def has_failed(element: Any) -> bool:
    """Tell whether an element is a `Failure`, or was zipped with one."""
    if isinstance(element, tuple | dict):
        parts = element.values() if isinstance(element, dict) else element
        return isinstance(element, Failure) or any(map(has_failed, parts))
    return False


def attempt(log: bool, instead: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Return what `function` returns, or `instead` if it raises or an argument has failed."""
    try:
        return instead if has_failed(arguments) else function(*arguments)
    except _FATAL:
        raise
    except Exception as error:
        if log:
            warnings.warn(f"ignore_errors left out {error_text(error)}", stacklevel=1)
        return instead


def surviving(log: bool, elements: Iterator[Any]) -> Iterator[Any]:
    """Yield a `Failure` for each error, and ask again. A generator has ended by then.

    >>> list(surviving(False, map(int, ["1", "x", "3"])))
    [1, Failure(), 3]
    """
    end = object()
    while (element := attempt(log, Failure(), next, elements, end)) is not end:
        yield element

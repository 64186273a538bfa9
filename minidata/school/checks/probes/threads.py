"""Inputs for answers that start threads. A right answer passes however slowly its threads run."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from minidata.school.checks.expectations import fail, iterator
from minidata.school.checks.showing import Words, show

# Only a wrong answer waits this long. It is less than the time after which a check is killed.
MAX_WAIT_SECONDS = 4.0


class FailingSource:
    """Yields its values, then raises `error`."""

    def __init__(self, values: Iterable[Any]) -> None:
        self._values = list(values)
        self.error = OSError("the disk is gone")

    def __iter__(self) -> Iterator[Any]:
        yield from self._values
        raise self.error

    def __repr__(self) -> str:
        return f"<a stream of {show(self._values)} that then raises OSError>"


@contextmanager
def running(result: Any) -> Iterator[Generator[Any, None, None]]:
    """Offer an answer's generator, and close it afterwards so that its threads end."""
    elements: Any = iterator(result)
    if not hasattr(elements, "close"):
        cause = "Use `yield`, so that whoever stops early can close your generator."
        fail(cause, expected=Words("a generator"), got=result)
    try:
        yield elements
    finally:
        elements.close()


def other_threads() -> Callable[[], list[threading.Thread]]:
    """Return a function that lists the live threads that were started after this call."""
    before = set(threading.enumerate())
    return lambda: [thread for thread in threading.enumerate() if thread not in before]


def comes_true(condition: Callable[[], bool], threads: Callable[[], list[Any]]) -> bool:
    """Wait for a condition, for as long as one of these threads may still bring it about."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while not condition() and threads() and time.monotonic() < deadline:
        time.sleep(0.0005)
    return condition()

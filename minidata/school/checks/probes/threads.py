"""Inputs for answers that start threads. A right answer passes however slowly its threads run."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Self

from minidata.school.checks.expectations import fail, iterator
from minidata.school.checks.showing import Words, show

# Only a wrong answer waits this long. It is less than the time after which a check is killed.
MAX_WAIT_SECONDS = 4.0


class ChainedCalls:
    """A function whose first `count` calls must all run at once, and which then end backwards."""

    def __init__(self, count: int) -> None:
        self._done = [threading.Event() for _ in range(count)]
        self._asker = threading.current_thread()
        self.overlapped = True
        self.running: list[int] = []
        self.most = 0

    def __call__(self, place: int) -> int:
        self.running.append(place)
        self.most = max(self.most, len(self.running))
        if place + 1 < len(self._done) and self.overlapped:
            is_apart = threading.current_thread() is not self._asker
            if not (is_apart and self._done[place + 1].wait(MAX_WAIT_SECONDS)):
                self.overlapped = False
        time.sleep(0.001)  # Only gives a wrong answer the time to start too many.
        self.running.remove(place)
        if place < len(self._done):
            self._done[place].set()
        return place

    def __repr__(self) -> str:
        return "lambda x: time.sleep(1 / (1 + x)) or x"


class InstantPool:
    """A pool with no thread, which notes each `submit` and the first `result` of each future."""

    def __init__(self) -> None:
        self.events: list[str] = []

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        if not callable(function):
            fail(
                f"`submit` got {show(function)}, which is no function. Do not call the function: "
                "give it and its argument to `submit`, with a comma between them."
            )
        events, waits = self.events, ["result"]

        class Noted(Future[Any]):
            def result(self, timeout: float | None = None) -> Any:
                events.extend(waits)
                waits.clear()
                return super().result()

        Noted.__name__ = "Future"
        events.append("submit")
        future = Noted()
        future.set_result(function(*arguments))
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __repr__(self) -> str:
        return "Pool(3)"


InstantPool.__name__ = "Pool"  # As Python's own errors should name it.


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

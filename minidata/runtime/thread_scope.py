"""Threads that belong to a `with` block, and end when it does.

Python cannot kill a thread. So a scope's threads are asked to stop: they get `Stopped` as soon as
any stage that they read gives an element, before the next stage can work on it.
"""

import inspect
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from concurrent.futures import Future

PATIENCE_SECONDS = 5.0  # For a call that is under way. If it is stuck, its thread ends later.
MAX_THREADS = 256

# The scope of this thread, and those of the threads that started it.
_scopes: ContextVar[tuple["ThreadScope", ...]] = ContextVar("scopes", default=())


class Stopped(BaseException):
    """Ends a thread whose work is no longer wanted. `except Exception` lets it through."""


def is_in_scope() -> bool:
    """Tell whether this thread was started by a `Belt` or a `Pool`."""
    return bool(_scopes.get())


def until_stopped(elements: Iterable[Any]) -> Iterator[Any]:
    """Yield the elements for as long as the thread that reads them is wanted."""
    check_stopped()
    for element in elements:
        for scope in _scopes.get():  # As `check_stopped` does: a call would double the cost.
            if scope.closed:
                raise Stopped
        yield element


def with_permit(elements: Iterator[Any], permits: threading.Semaphore) -> Iterator[Any]:
    """Hold a permit during each read. A thread that is no longer wanted stops waiting for one."""
    while True:
        while not permits.acquire(timeout=0.05):
            check_stopped()
        try:
            element = next(elements)
        except StopIteration:
            return
        finally:
            permits.release()
        yield element


def check_stopped() -> None:
    """Raise `Stopped` if this thread works for a pass that was dropped."""
    for scope in _scopes.get():
        if scope.closed:
            raise Stopped


def release_stages(error: BaseException) -> None:
    """Keep a traceback from holding the stages open. The user's functions keep their variables."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        is_ours = frame.f_globals.get("__name__", "").startswith("minidata.")
        if is_ours or frame.f_code.co_flags & inspect.CO_GENERATOR:
            with suppress(RuntimeError):  # It is still running.
                frame.clear()


class _Thread(threading.Thread):
    """Tells its scope how it ended."""

    scope: "ThreadScope"

    def run(self) -> None:
        try:
            super().run()
        except BaseException as error:
            release_stages(error)
            self.scope.ended(error)
        else:
            self.scope.ended(None)


class ThreadScope:
    """What `Belt` and `Pool` share: starting threads, and shutting them down."""

    def __init__(self) -> None:
        self.closed = False
        self.threads: list[threading.Thread] = []

    def start(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Call `function(*arguments)` in a new thread, which sees this one's placeholder feed."""
        if not callable(function):
            raise TypeError(f"start takes a function, got {function!r:.80}. Do not call it.")
        context = copy_context()
        context.run(_scopes.set, (*_scopes.get(), self))
        thread = _Thread(None, context.run, "minidata", (function, *arguments), daemon=True)
        thread.scope = self
        self.threads.append(thread)
        thread.start()

    def ended(self, error: BaseException | None) -> None:
        """Hear that a thread has ended, and of what."""

    def wake(self) -> None:
        """Wake the threads that wait, so that they see that the scope is closed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.closed = True
        if sys.is_finalizing():  # The threads are frozen by now, perhaps holding a lock.
            return
        self.wake()
        if self in _scopes.get():  # The garbage collector ran in a thread that we would wait for.
            return
        deadline = time.monotonic() + PATIENCE_SECONDS
        for thread in filter(threading.Thread.is_alive, self.threads):
            thread.join(max(0, deadline - time.monotonic()))


class Belt(ThreadScope):
    """A queue of at most `size` items, with the one thread that fills it.

    >>> with Belt(1) as belt:
    ...     belt.start(belt.put, "item")
    ...     belt.get()
    'item'
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        if size < 1:
            raise ValueError(f"a belt needs room for at least 1 item, got {size}")
        self.size = size
        self._items: deque[Any] = deque()
        self._change = threading.Condition()
        self._ended = False
        self._error: BaseException | None = None

    def put(self, item: Any) -> None:
        """Add an item, waiting for room if need be."""
        if threading.current_thread() not in self.threads:
            raise RuntimeError("put belongs in the belt's own thread: use belt.start(function)")
        if error := sys.exception():  # It is being passed on, and may never be picked up.
            release_stages(error)
        with self._change:
            while len(self._items) >= self.size and not self.closed:
                self._change.wait()
            if self.closed:
                raise Stopped
            self._items.append(item)
            self._change.notify()

    def get(self) -> Any:
        """Remove the oldest item and return it, waiting for one if need be."""
        with self._change:
            while not self._items:
                if self._ended or self.closed or not self.threads:
                    raise self._why_empty()
                self._change.wait()
            self._change.notify()
            return self._items.popleft()

    def _why_empty(self) -> BaseException:
        problem, cause = "get would wait for ever: the belt's thread", self._error
        if cause is None:
            return RuntimeError(f"{problem} {'has ended' if self.threads else 'never started'}")
        if isinstance(cause, NotImplementedError) or not isinstance(cause, Exception):
            return cause  # No producer is expected to pass on a blank of its own, or an exit.
        return RuntimeError(f"{problem} died of {cause!r}").with_traceback(cause.__traceback__)

    def ended(self, error: BaseException | None) -> None:
        with self._change:
            self._ended, self._error = True, None if self.closed else error
            self._change.notify()

    def wake(self) -> None:
        with self._change:
            self._items.clear()
            self._error = None
            self._change.notify_all()


class Pool(ThreadScope):
    """Up to `count` threads that take jobs in the order given. Closing drops jobs not yet begun.

    >>> with Pool(2) as pool:
    ...     pool.submit(pow, 2, 10).result()
    1024
    """

    def __init__(self, count: int) -> None:
        super().__init__()
        if count < 1:
            raise ValueError(f"there must be at least 1 thread, got {count}")
        self.count = min(count, MAX_THREADS)
        self._jobs: SimpleQueue[Any] = SimpleQueue()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        """Have a thread call `function(*arguments)`, and return at once.

        The future's `result()` waits for the call, and returns what it returned or raises what
        it raised.
        """
        if self.closed:
            raise RuntimeError("this pool has stopped: submit inside its `with` block")
        from concurrent.futures import Future  # It loads `logging`, which would slow every start.

        future: Future[Any] = Future()
        self._jobs.put((future, function, arguments))
        if len(self.threads) < self.count:
            self.start(self._work)
        return future

    def _work(self) -> None:
        for future, function, arguments in iter(self._jobs.get, None):
            if self.closed:
                future.cancel()
                continue
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

    def wake(self) -> None:
        for _ in self.threads:
            self._jobs.put(None)

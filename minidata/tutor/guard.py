"""Stop a given cell that does not end, whatever the answers above it make it do."""

import _thread
import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

import psutil

from minidata.runtime import watchdog


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float
    seconds: float
    memory_bytes: int
    characters: int = 200_000


USUAL = Limits(300, 900, 2_000_000_000)
STRICT = Limits(10, 60, 500_000_000)  # While an answer that has not passed may run.
POLL_SECONDS = 0.1
MEMORY = "it kept taking memory"


class Guard:
    """Interrupts the kernel, as its stop button does, once the running cell passes a limit."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.reason = ""  # Why it had to.
        self._over, self._lock = threading.Event(), threading.Lock()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        threads, is_strict = set(threading.enumerate()), self.limits is STRICT
        try:
            with (
                self._interrupting(),
                _capped(3 * self.limits.memory_bytes) if is_strict else contextlib.nullcontext(),
                contextlib.redirect_stdout(_Counted(self)),
            ):
                yield
        finally:
            if is_strict:
                _end_answers(set(threading.enumerate()) - threads)

    @contextlib.contextmanager
    def _interrupting(self) -> Iterator[None]:
        """Let the guard's interrupts reach the cell's code alone, even if the cell is ending."""
        if threading.current_thread() is not threading.main_thread():  # No other hears a signal.
            yield
            return
        launcher = {frame for frame, _ in traceback.walk_stack(sys._getframe())}

        def interrupted(number: int, frame: FrameType | None) -> None:
            running = {each for each, _ in notebook_frames(traceback.walk_stack(frame))}
            if not self.reason or running - launcher:
                raise KeyboardInterrupt

        limits = self.limits
        budget = watchdog.Budget(limits.cpu_seconds, limits.seconds, limits.memory_bytes)
        usual = signal.signal(signal.SIGINT, interrupted)
        try:
            # `threading` does not list this thread, so a cell that counts threads is not misled.
            _thread.start_new_thread(self._watch, (budget, threading.get_ident()))
            yield
        finally:
            with self._lock:
                self._over.set()
            signal.signal(signal.SIGINT, usual)

    def _watch(self, budget: watchdog.Budget, thread: int) -> None:
        while not self._over.wait(POLL_SECONDS):
            if exceeded := budget.exceeded():
                late = f"it had not finished after {budget.elapsed:.0f} seconds"
                self.reason = self.reason or (MEMORY if exceeded == "memory" else late)
            with self._lock:
                if self.reason and not self._over.is_set():  # Again, if `except:` swallows it.
                    _interrupt(thread)


class _Counted:
    """Standard output, up to the guard's limit."""

    def __init__(self, guard: Guard) -> None:
        self._guard, self._stream, self._room = guard, sys.stdout, guard.limits.characters

    def write(self, text: str) -> int:
        self._stream.write(text[: max(self._room, 0)])
        self._room -= len(text)
        if self._room < 0:
            self._guard.reason = self._guard.reason or "it kept printing"
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def notebook_frames(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[FrameType, int]]:
    """Keep the frames whose code stands in a cell."""
    return [(each, line) for each, line in frames if each.f_globals.get("__name__") == "__main__"]


def _interrupt(thread: int) -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(thread, signal.SIGINT)  # A real signal also ends a wait.


def _end_answers(threads: set[threading.Thread]) -> None:
    """End the threads that an answer left running: one may be filling a queue."""
    for thread in threads:
        frame = sys._current_frames().get(thread.ident or 0)
        if frame and notebook_frames(traceback.walk_stack(frame)):
            watchdog.end_thread(thread)


@contextlib.contextmanager
def _capped(room: int) -> Iterator[None]:
    """Have Linux refuse more memory. A loop inside C, as in `list(cycle(x))`, hears no signal."""
    if sys.platform != "linux":
        yield
        return
    process = psutil.Process()
    soft, hard = process.rlimit(psutil.RLIMIT_DATA)
    if soft == psutil.RLIM_INFINITY:
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + room, hard))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_DATA, (soft, hard))

"""Measuring the processes and threads of a learner's code, and ending them.

No pipeline loads this.
"""

import ctypes
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil


@dataclass(frozen=True)
class Usage:
    """What a process and its descendants have used."""

    seconds: float  # Since the watch began.
    cpu_seconds: float  # Unlike the clock, this does not depend on what else the machine is doing.
    memory: dict[psutil.Process, int]

    @property
    def memory_bytes(self) -> int:
        return sum(self.memory.values())


class Budget:
    """What code in this very process may use from now on."""

    def __init__(self, cpu_seconds: float, seconds: float, memory_bytes: int) -> None:
        self._process = psutil.Process()
        self._max_cpu_seconds, self._max_seconds = cpu_seconds, seconds
        self._max_bytes = self._process.memory_info().rss + memory_bytes
        self._start, self._cpu_start = time.monotonic(), time.process_time()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def exceeded(self) -> Literal["memory", "time"] | None:
        """Name what has run out, if anything has."""
        if self._process.memory_info().rss > self._max_bytes:
            return "memory"
        seconds = self.elapsed
        worked = min(seconds, time.process_time() - self._cpu_start)  # Many cores count as one.
        return "time" if worked > self._max_cpu_seconds or seconds > self._max_seconds else None


def watch(pid: int, has_ended: Callable[[], object]) -> Iterator[Usage]:
    """Measure again and again until `has_ended()`, which waits a little before it says no."""
    start = time.monotonic()
    while not has_ended():
        yield _measure(pid, start)


def _measure(pid: int, start: float) -> Usage:
    cpu, memory = 0.0, {}
    for process in family(pid):
        with suppress(psutil.Error):
            cpu += sum(process.cpu_times()[:2])
            memory[process] = process.memory_info().rss
    return Usage(time.monotonic() - start, cpu, memory)


def family(pid: int) -> list[psutil.Process]:
    """List a process and then its descendants, or nothing if it is gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def kill_children(pid: int) -> None:
    kill(family(pid)[1:])


def end_thread(thread: threading.Thread) -> None:
    """Raise `SystemExit` in a thread, as soon as it runs Python code."""
    number, stop = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(number, stop)

"""Measuring processes that run a learner's code, and ending them. No pipeline loads this."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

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


def watch(pid: int, has_ended: Callable[[], object]) -> Iterator[Usage]:
    """Measure again and again until `has_ended()`, which waits a little before it says no."""
    start = time.monotonic()
    while not has_ended():
        yield measure(pid, start)


def measure(pid: int, start: float = 0) -> Usage:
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

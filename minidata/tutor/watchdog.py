"""Run a process under limits of time and memory, on any system."""

import contextlib
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import Literal

import psutil

Ending = Literal["ended", "busy", "waiting", "memory"]

# Processor time, unlike the clock, does not depend on what else the machine is doing.
CPU_SECONDS = 5
IDLE_SECONDS = 5
WALL_SECONDS = 120
MOST_BYTES = 1_000_000_000


def run_limited(command: Sequence[str], folder: str, environment: Mapping[str, str]) -> Ending:
    """Run `command` in `folder` with no input or output, and tell why it stopped."""
    silent = subprocess.DEVNULL
    child = subprocess.Popen(
        command, cwd=folder, env=environment, stdin=silent, stdout=silent, stderr=silent
    )
    try:
        return _watch(child)
    finally:  # Also when the learner interrupts the cell.
        if child.poll() is None:
            for process in _family(child.pid):
                with contextlib.suppress(psutil.Error):
                    process.kill()
        child.wait()


def _watch(child: "subprocess.Popen[bytes]") -> Ending:
    start = active = time.monotonic()
    cpu_when_active = 0.0
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
            return "ended"
        cpu = memory = 0.0
        for process in _family(child.pid):
            with contextlib.suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        now = time.monotonic()
        if cpu > cpu_when_active + 0.05:
            active, cpu_when_active = now, cpu
        if memory > MOST_BYTES:
            return "memory"
        if cpu > CPU_SECONDS or now - start > WALL_SECONDS:
            return "busy"
        # The first imports may wait long for a cold disk or a virus scanner.
        if now - active > IDLE_SECONDS and now - start > 2 * IDLE_SECONDS:
            return "waiting"


def _family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []

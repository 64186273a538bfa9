"""Run a process under limits of time and memory, on any system."""

import contextlib
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from minidata.runtime import watchdog

Ending = Literal["ended", "busy", "waiting", "memory", "unstarted"]

MAX_START_SECONDS = 120  # The first imports may wait long for a cold disk or a virus scanner.
MAX_CPU_SECONDS = 5
MAX_IDLE_SECONDS = 5
MAX_WALL_SECONDS = 120
MAX_MEMORY_BYTES = 1_000_000_000


def run_limited(
    command: Sequence[str],
    folder: str,
    environment: Mapping[str, str],
    seconds: float | None = None,
) -> Ending:
    """Run `command` in `folder` with no input or output, and tell why it stopped.

    Its clocks start when it makes the file `loading` there, and again at the file `running`.
    """
    silent = subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=silent, stdout=silent, stderr=silent
        )
    except OSError:
        return "unstarted"
    try:
        return _watch(child, Path(folder), seconds or MAX_CPU_SECONDS)
    finally:  # Also when the learner interrupts the cell.
        if child.poll() is None:
            watchdog.kill(watchdog.family(child.pid))
        child.wait()


def _watch(child: "subprocess.Popen[bytes]", folder: Path, cpu_seconds: float) -> Ending:
    def has_ended() -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
        return child.returncode is not None

    marks = [folder / "loading", folder / "running"]
    start: watchdog.Usage | None = None
    active = watchdog.Usage(0, 0, {})  # As it was when the process last did anything.
    for usage in watchdog.watch(child.pid, has_ended):
        while marks and marks[0].exists():
            start = active = usage
            del marks[0]
        if start is None:
            if usage.seconds > MAX_START_SECONDS or usage.memory_bytes > MAX_MEMORY_BYTES:
                return "unstarted"
            continue
        if usage.cpu_seconds > active.cpu_seconds + 0.05:
            active = usage
        if usage.memory_bytes > MAX_MEMORY_BYTES:
            return "memory"
        seconds = usage.seconds - start.seconds
        if usage.cpu_seconds - start.cpu_seconds > cpu_seconds or seconds > MAX_WALL_SECONDS:
            return "busy"
        # The answer's own imports may wait for the disk too.
        if usage.seconds - active.seconds > MAX_IDLE_SECONDS and seconds > 2 * MAX_IDLE_SECONDS:
            return "waiting"
    return "ended"

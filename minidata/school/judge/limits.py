"""Run a process under limits of time and memory, on any system."""

import contextlib
import subprocess
from collections.abc import Mapping, Sequence
from typing import Literal

from minidata.runtime import watchdog
from minidata.school.judge import clock

Ending = Literal["ended", "busy", "waiting", "memory", "unstarted"]

MAX_START_SECONDS = 120  # For all imports, which may wait long for a cold disk or a virus scanner.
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

    The limits of time count only while its `clock.Clock` runs.
    """
    silent = subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=silent, stdout=silent, stderr=silent
        )
    except OSError:
        return "unstarted"
    try:
        return _watch(child, folder, seconds or MAX_CPU_SECONDS)
    finally:  # Also when the learner interrupts the cell.
        if child.poll() is None:
            watchdog.kill(watchdog.family(child.pid))
        child.wait()


def _watch(child: "subprocess.Popen[bytes]", folder: str, cpu_seconds: float) -> Ending:
    def has_ended() -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
        return child.returncode is not None

    before, starts = watchdog.Usage(0, 0, {}), 0
    uncounted = seconds = cpu = active_seconds = active_cpu = 0.0
    for usage in watchdog.watch(child.pid, has_ended):
        restarts, is_running = clock.read(folder)
        if restarts > starts:
            starts, seconds, cpu, active_seconds, active_cpu = restarts, 0, 0, 0, 0
        elif is_running:
            seconds += usage.seconds - before.seconds
            cpu += usage.cpu_seconds - before.cpu_seconds
        else:
            uncounted += usage.seconds - before.seconds
        before = usage
        if cpu > active_cpu + 0.05:  # The last time that the process did anything.
            active_seconds, active_cpu = seconds, cpu
        if usage.memory_bytes > MAX_MEMORY_BYTES:
            return "memory" if starts else "unstarted"
        if uncounted > MAX_START_SECONDS:
            return "unstarted"
        if cpu > cpu_seconds or seconds > MAX_WALL_SECONDS:
            return "busy"
        # The answer's own files may wait for the disk too.
        if seconds - active_seconds > MAX_IDLE_SECONDS and seconds > 2 * MAX_IDLE_SECONDS:
            return "waiting"
    return "ended"

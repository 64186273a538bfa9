"""Run jobs in several processes, so that the end of one of them ends only its own job."""

import contextlib
import multiprocessing
import os
import queue
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import psutil

from minidata.runtime import watchdog
from minidata.wording import error_text

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# For a whole submission. A cell and a check each have tighter limits, which cost one exercise.
MAX_SECONDS = 1_200
MAX_MEMORY = 6_000_000_000
MAX_PROCESSES = 64
MAX_DISK = 1_000_000_000


class Stopped(Exception):
    """A job was ended from outside. The message says why."""


def cores() -> int:
    """Count the cores that may be used, or fewer if there is not 1 GB of memory for each."""
    usable = getattr(os, "sched_getaffinity", None)
    count = len(usable(0)) if usable else os.cpu_count() or 1
    return max(1, min(count, psutil.virtual_memory().total // 10**9))


def run_all(
    work: Callable[[Job, Path], Outcome], jobs: Sequence[Job], count: int
) -> Iterator[tuple[Job, Outcome | Stopped]]:
    """Yield each job as it ends, with `work(job, an empty folder)` or the reason for none."""
    ending = threading.Event()
    workers = [_Worker(ending) for _ in range(count)]
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> tuple[Job, Outcome | Stopped]:
        worker = idle.get()
        try:
            return job, worker.run(work, job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed([threads.submit(run, job) for job in jobs]):
            yield future.result()
    finally:
        ending.set()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()


class _Worker:
    """One process, started when it is first needed and again after it was stopped."""

    def __init__(self, ending: threading.Event) -> None:
        self.ending = ending
        self.process: Any = None

    def run(self, work: Callable[..., Any], job: object) -> Any:
        if self.process is None:
            self._start()
        with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
            try:
                self.pipe.send((work, job, Path(folder).resolve()))
                for usage in watchdog.watch(self.process.pid, lambda: self.pipe.poll(0.5)):
                    self._check_limits(usage, folder)
                outcome = self.pipe.recv()
            except (Stopped, EOFError, OSError) as error:
                self.stop()
                return error if isinstance(error, Stopped) else Stopped("Its grader was ended.")
            watchdog.kill_children(self.process.pid)
            return outcome

    def stop(self) -> None:
        if self.process is not None:
            watchdog.kill_children(self.process.pid)
            self.process.kill()
            self.process.join()
            self.pipe.close()
            self.process = None

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        blocked = [name for name, module in sys.modules.copy().items() if module is None]
        self.process = context.Process(target=_serve, args=(theirs, blocked), daemon=True)
        self.process.start()
        theirs.close()

    def _check_limits(self, usage: watchdog.Usage, folder: str) -> None:
        excesses = {
            "Grading was interrupted.": self.ending.is_set(),
            f"It ran for over {MAX_SECONDS // 60} minutes.": usage.seconds > MAX_SECONDS,
            f"It took over {MAX_MEMORY // 10**9} GB of memory.": usage.memory_bytes > MAX_MEMORY,
            f"It started over {MAX_PROCESSES} processes.": len(usage.memory) > MAX_PROCESSES,
            f"It wrote over {MAX_DISK // 10**9} GB of files.": _disk_usage(folder) > MAX_DISK,
        }
        for problem, exceeded in excesses.items():
            if exceeded:
                raise Stopped(problem)


def _serve(pipe: Connection, blocked: list[str]) -> None:
    """Work until the parent goes. The modules that it keeps from loading are kept out here too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with.
    sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            work, job, folder = pipe.recv()
            try:
                outcome = work(job, folder)
            except Exception as error:
                outcome = Stopped(error_text(error))
            pipe.send(outcome)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        watchdog.kill_children(os.getpid())
        os._exit(1)


def _disk_usage(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += max(os.lstat(os.path.join(parent, name)).st_size, 4096)
    return total

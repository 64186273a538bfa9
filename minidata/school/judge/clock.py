"""A file in which a check's process tells its watcher which time is the answer's."""

import faulthandler
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from minidata.school.checks.ownership import NOT_THE_LEARNERS

FILE = "clock"
RESTART, PAUSE, RESUME = b"|", b"(", b")"
ORPHAN_SECONDS = 250  # Longer than a watcher would wait.


class Clock:
    """The side of the process that is watched."""

    def __init__(self, folder: str) -> None:
        self._file = open(Path(folder, FILE), "ab", buffering=0)  # noqa: SIM115

    def restart(self) -> None:
        self._file.write(RESTART)
        faulthandler.dump_traceback_later(ORPHAN_SECONDS, exit=True)  # In case the kernel is gone.

    def pause_for_imports(self) -> None:
        """From now on, pause while a module loads, unless the learner wrote it."""
        execute = SourceFileLoader.exec_module

        def paused(loader: SourceFileLoader, module: ModuleType) -> None:
            if not loader.path.startswith(NOT_THE_LEARNERS):
                return execute(loader, module)
            self._file.write(PAUSE)
            try:
                return execute(loader, module)
            finally:
                self._file.write(RESUME)

        SourceFileLoader.exec_module = paused  # type: ignore[assignment, method-assign]


def read(folder: str) -> tuple[int, bool]:
    """Return how often the clock has been started, and whether it is running."""
    try:
        marks = Path(folder, FILE).read_bytes()
    except OSError:
        return 0, False
    return marks.count(RESTART), RESTART in marks and marks.count(PAUSE) == marks.count(RESUME)

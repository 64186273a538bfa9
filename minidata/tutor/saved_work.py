"""What an open lesson's notebook held when it was last saved, and what it has borrowed."""

import contextlib
from functools import cached_property
from pathlib import Path

from minidata.errors import UsageError
from minidata.school import shipped
from minidata.school.workspace import borrowing, code, intake, rebuilding, storage
from minidata.school.workspace.home import Home
from minidata.school.workspace.intake import Cell
from minidata.school.workspace.matching import Work


class SavedWork:
    """A lesson in the workspace around the kernel's folder. Outside one, nothing is saved."""

    def __init__(self, lesson: str) -> None:
        self._lesson, self._root = lesson, storage.around(Path.cwd())
        self._borrowed: set[str] = set()

    @cached_property
    def released(self) -> dict[str, Cell]:
        """The lesson's cells as they are handed out, by their ids."""
        is_held = self._lesson in shipped.lessons()
        return {c.id: c for c in intake.read(shipped.path(self._lesson)).cells} if is_held else {}

    @property
    def borrowed(self) -> set[str]:
        return self._borrowed | borrowing.recall(self._root, self._lesson)

    def borrow(self, name: str) -> None:
        self._borrowed.add(name)
        borrowing.remember(self._root, self._lesson, name)

    def is_written_question(self, name: str) -> bool:
        cell = self.released.get(name)
        return cell is not None and cell.kind == "markdown" and cell.flag("solution")

    def since(self, time: float = 0) -> Work | None:
        """Read the notebook, if it can be read and was saved after this time."""
        with contextlib.suppress(UsageError, OSError):
            if (path := self._notebooks().get(self._lesson)) and path.stat().st_mtime > time:
                return rebuilding.work_of(intake.read(path), self._lesson)
        return None

    def passes(self, name: str) -> bool:
        work, home = self.since(), Home(self._notebooks(), self._root)
        judged = home.judge(self._lesson, work, [name]) if work else {}
        return name in judged and judged[name].verdict.passed

    def writes(self, file: str) -> bool:
        cells = work.notebook.cells if (work := self.since()) else ()
        return any(file in found[0] for c in cells if (found := code.written_file(c.source)))

    def _notebooks(self) -> dict[str, Path]:
        return storage.notebooks_in(self._root) if self._root else {}

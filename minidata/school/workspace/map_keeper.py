"""Keep the course map current while JupyterLab runs."""

import contextlib
import threading
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.workspace import course_map, progress, storage


class MapKeeper:
    """Rewrites the map at each change, and again once the changed answers have been judged."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._changed = threading.Event()
        self._writing = threading.Lock()

    def start(self) -> None:
        self._changed.set()
        threading.Thread(target=self._follow, daemon=True).start()

    def notice(self, **_: object) -> None:
        self._write()
        self._changed.set()

    def catch_up(self) -> None:
        """Judge each answer whose saved text has no verdict, in the newest notebook first."""
        while True:
            self._changed.clear()
            notebooks = storage.notebooks_in(self._root)
            for lesson in sorted(notebooks, key=lambda name: -notebooks[name].stat().st_mtime):
                if progress.judge_changes(self._root, lesson):
                    self._write()
                if self._changed.is_set():
                    break
            else:
                return self._write()

    def _follow(self) -> None:
        while self._changed.wait():
            with contextlib.suppress(UsageError, OSError):  # A notebook may be moved meanwhile.
                self.catch_up()

    def _write(self) -> None:
        with self._writing, contextlib.suppress(UsageError):
            course_map.write_page(self._root)

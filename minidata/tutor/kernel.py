"""The tutor's hooks in IPython: it logs each cell, guards the given ones, and shortens errors.

The course's own kernel loads this as an extension, so it works before a lesson is opened.
"""

import contextlib
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any

from minidata.school.workspace.intake import CHECKED, Cell
from minidata.tutor import guard, tracebacks
from minidata.tutor.cell_log import CellLog
from minidata.tutor.tracebacks import Setting


@dataclass(frozen=True)
class Session:
    """What the hooks need of an open lesson."""

    released: dict[str, Cell]
    log: CellLog
    doubtful: Callable[[], list[str]]
    after_cell: Callable[[], None]


class Hooks:
    def __init__(self, shell: Any) -> None:
        self.session: Session | None = None
        self._setting = Setting()
        self._guard: guard.Guard | None = None
        self._guarding = contextlib.ExitStack()
        self._thread_hook, threading.excepthook = threading.excepthook, self._in_thread
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)
        shell.set_custom_exc((Exception, KeyboardInterrupt), self._stop)
        self._show_all, shell.showtraceback = shell.showtraceback, self._show

    def _before(self, info: Any) -> None:
        self._guarding.close()
        cell_id, text = info.cell_id or "", info.raw_cell.strip()
        self._setting = Setting(cell_id.startswith(("given-", "check_")), is_open=False)
        self._guard = None
        if not self.session:
            return
        cells = self.session.released
        cell = cells.get(cell_id) or next((c for c in cells.values() if c.source == text), None)
        is_answer = cell is not None and cell.flag("solution")
        is_given = self._setting.is_given or (cell is not None and not is_answer)
        doubtful = tuple(self.session.doubtful())
        self._setting = Setting(is_given, True, cell.id if cell and is_answer else "", doubtful)
        is_ours = (cell is not None and cell.flag("locked")) or CHECKED.search(text)
        if is_given and not is_ours:  # A check has limits of its own.
            self._guard = guard.Guard(guard.STRICT if doubtful else guard.USUAL)
            self._guarding.enter_context(self._guard.watching())

    def _after(self, result: Any) -> None:
        self._guarding.close()
        if self.session and result:
            error = result.error_before_exec or result.error_in_exec
            self.session.log.note(result.info.cell_id, result.info.raw_cell, error)
            self.session.after_cell()

    def _stop(
        self, shell: Any, kind: type, error: BaseException, trace: TracebackType, **_: object
    ) -> None:
        self._guarding.close()
        self._show((kind, error, trace), running_compiled_code=bool(trace.tb_next))

    def _show(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        """Shorten an error, also one that IPython meets while it displays a figure."""
        if exc_tuple is None:
            self._show_all(None, *args, **options)
            return
        error = exc_tuple[1]
        setting = replace(self._setting, stopped=self._guard.reason if self._guard else "")
        if lines := tracebacks.shortened(error, setting):
            vars(error)["_render_traceback_"] = lambda: lines
        self._show_all(exc_tuple, *args, **options)
        vars(error).pop("_render_traceback_", None)  # So `%tb` shows all of it.

    def _in_thread(self, about: threading.ExceptHookArgs) -> None:
        if self.session and isinstance(about.exc_value, Exception):
            lines = tracebacks.own_lines(about.exc_value)
            print("A thread ended with an error.", *lines, sep="\n", file=sys.stderr)
        else:
            self._thread_hook(about)


def load_ipython_extension(shell: Any) -> None:
    if not hasattr(shell, "minidata_hooks"):
        shell.minidata_hooks = Hooks(shell)


def running_shell() -> Any:
    """Return IPython's shell, or None outside a notebook. IPython is not loaded for this."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def attach(session: Session) -> None:
    """Follow the cells of this lesson from now on, if this is a notebook."""
    if shell := running_shell():
        load_ipython_extension(shell)
        shell.minidata_hooks.session = session

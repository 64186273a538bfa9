"""A learner at a notebook, with IPython in this process in place of JupyterLab and its kernel."""

import contextlib
import io
import sys
import threading

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from minidata import exercise
from minidata.school.judge.report import Score
from minidata.tutor import kernel
from tests.school.workspace.editing import Draft


class Shell(InteractiveShell):
    pasted = None

    def _showtraceback(self, etype, evalue, stb):
        print(*stb, sep="\n")

    def set_next_input(self, text, replace=False):
        self.pasted = text

    def enable_gui(self, gui=None):
        pass


@contextlib.contextmanager
def new_shell():
    main, hook = sys.modules["__main__"], threading.excepthook
    config = Config(HistoryManager={"enabled": False}, InteractiveShell={"colors": "nocolor"})
    shell = Shell.instance(config=config)
    kernel.load_ipython_extension(shell)
    try:
        yield shell
    finally:
        Shell.clear_instance()
        exercise.restore()
        sys.modules["__main__"], threading.excepthook = main, hook


def run_cell(shell, text, cell_id=None):
    """Return IPython's result, and all that the cell showed."""
    shown = io.StringIO()
    with contextlib.redirect_stdout(shown), contextlib.redirect_stderr(shown):
        result = shell.run_cell(text, store_history=True, cell_id=cell_id)
    return result, shown.getvalue()


class Learner(contextlib.ExitStack):
    def __init__(self, path):
        super().__init__()
        self.path, self.draft = path, Draft.read(path)
        self.restart()

    def restart(self):
        self.close()
        self.shell = self.enter_context(new_shell())

    def run(self, name, source=None):
        """Run a cell, after typing `source` into it, and return what it shows."""
        cell = self.draft[name]
        cell["source"] = "".join(cell["source"] if source is None else source)
        result, shown = run_cell(self.shell, cell["source"], name)
        cell.update(outputs=[], execution_count=result.execution_count)
        self.score = result.result if isinstance(result.result, Score) else None
        if self.score is None:
            return shown
        data, metadata = self.score._repr_mimebundle_()
        cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": metadata}]
        return str(self.score.report)

    def answer(self, name, source):
        self.run(name, source)
        return self.run(f"check_{name}")

    def save(self):
        self.draft.save(self.path)

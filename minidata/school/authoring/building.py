"""Write every lesson's two notebooks, or tell which of them are stale."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from minidata.errors import UsageError
from minidata.school.authoring import notebooks
from minidata.school.files import write_whole
from minidata.school.workspace.storage import notebook_path


def find_root(start: Path) -> Path:
    """Return the checkout that `start` lies in."""
    for folder in (start.resolve(), *start.resolve().parents):
        if any(folder.glob("solutions/*/lesson.md")):
            return folder
    raise UsageError("Run this in a checkout of minidata: there is no solutions/ folder here.")


def build(root: Path, lesson: str, keep_outputs: bool = False) -> None:
    """Regenerate a lesson's solution notebook and the learner's.

    With `keep_outputs`, the lesson is executed only if its code has changed.
    """
    composed = _composed(root, lesson)
    stored = _read(notebook_path(root / "solutions", lesson)) if keep_outputs else None
    kept = notebooks.with_outputs_of(stored, composed) if stored else None
    executed = kept or notebooks.execute(composed)
    built = {"solutions": executed, "course": notebooks.release(composed)}
    for folder, notebook in built.items():
        write_whole(notebook_path(root / folder, lesson), nbformat.writes(notebook) + "\n")


def staleness(root: Path, lesson: str) -> Iterator[str]:
    """Yield what is wrong with a lesson's committed notebooks, without executing anything."""
    composed = _composed(root, lesson)
    for folder, due in {"solutions": composed, "course": notebooks.release(composed)}.items():
        name = f"{folder}/{lesson}/{lesson}.ipynb"
        if (found := _read(root / name)) is None:
            yield f"{name} is missing or unreadable"
            continue
        code = [cell for cell in found.cells if cell.cell_type == "code"]
        if _without_outputs(found) != _without_outputs(due):
            yield f"{name} differs from what its sources give"
        elif folder == "course" and any(cell.outputs for cell in code):
            yield f"{name} has outputs"
        elif folder == "solutions" and any(cell.execution_count is None for cell in code):
            yield f"{name} has a cell that was never executed"  # nbval would pass it.


def _composed(root: Path, lesson: str) -> NotebookNode:
    return notebooks.compose(root / "solutions" / lesson / "lesson.md")


def _read(path: Path) -> NotebookNode | None:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except (OSError, ValueError):
        return None
    return notebook


def _without_outputs(notebook: NotebookNode) -> object:
    cells = [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]
    return notebook.metadata, cells

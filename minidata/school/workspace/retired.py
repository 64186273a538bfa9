"""Questions that have left the course, and stay in the notebook of a learner who answered them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from minidata.school import catalogue
from minidata.school.judge.saved import Task
from minidata.school.workspace.intake import Cell, Notebook, at
from minidata.school.workspace.matching import Work, given_id, match

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
NOTE = (
    "The question `{}` is no longer part of the course. Your answer stays here, and keeps its "
    "pass if it had one. You do not need to change it."
)


def tasks(lesson: str) -> list[Task]:
    """List a lesson's retired questions. An older notebook, or a class's source, still has them."""
    names = catalogue.retired(lesson) if lesson in catalogue.lesson_names() else ()
    return [Task(name, "question", [name]) for name in names]


def kept_in(work: Work, lesson: str) -> Work:
    """Give the released notebook a place for each retired question that the learner answered."""
    for name in catalogue.retired(lesson):
        if any(name in cell.source for cell in work.notebook.cells):
            slots, cells = list(_slots(name, work.notebook)), work.released.cells
            trial = match(work.notebook, replace(work.released, cells=(*cells, *slots)))
            if trial.answer(name) and all(cell.id != name for cell in cells):
                place = _place(trial, name, cells)
                cells = (*cells[:place], *slots, *cells[place:])
                work = match(work.notebook, replace(work.released, cells=cells))
    return work


def once_asked(work: Work, lesson: str) -> list[str]:
    """List the retired questions that this notebook has, or had before an update."""
    noted = at(work.notebook.metadata, "minidata", "retired")
    names = [*(noted if isinstance(noted, list) else []), *work.theirs]
    names += [cell.label for cell in work.notebook.cells]
    return [name for name in catalogue.retired(lesson) if name in names]


def _place(work: Work, name: str, released: tuple[Cell, ...]) -> int:
    """Keep a question where the learner has it, but below any new one that takes its place."""
    above = work.notebook.cells[: work.notebook.cells.index(work.theirs[name])]
    places = {work.theirs[s.id]: n for n, s in enumerate(released, 1) if s.id in work.theirs}
    start = next((places[cell] for cell in reversed(above) if cell in places), len(released))
    new = takewhile(lambda slot: slot.id not in work.theirs, released[start:])
    return max((n for n, slot in enumerate(new, start + 1) if slot.flag("grade")), default=start)


def _slots(name: str, notebook: Notebook) -> Iterator[Cell]:
    note = NOTE.format(name)
    yield _cell("markdown", given_id(note), note, {})
    for label, source in {name: STUB, f"check_{name}": f'lesson.check("{name}")'}.items():
        is_check = label != name
        marks: dict[str, Any] = {"grade": is_check, "locked": is_check, "solution": not is_check}
        marks |= {"grade_id": label, "schema_version": 3, "cell_type": "code", "task": False}
        if is_check:
            marks["points"] = 1
        if checksums := [c.checksum for c in notebook.cells if c.label == label and c.checksum]:
            marks["checksum"] = checksums[0]
        yield _cell("code", label, source, {"nbgrader": marks, "deletable": False})


def _cell(kind: str, cell_id: str, source: str, metadata: dict[str, Any]) -> Cell:
    stored: dict[str, Any] = {"outputs": [], "execution_count": None} if kind == "code" else {}
    stored |= {"cell_type": kind, "id": cell_id, "metadata": metadata, "source": source}
    return Cell(kind, source, stored)

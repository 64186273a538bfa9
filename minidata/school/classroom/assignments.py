"""A lesson as an nbgrader assignment: from `source` to `release` and the gradebook."""

import json
from collections.abc import Iterable
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError
from nbgrader.utils import is_grade

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.classroom.course import Course
from minidata.school.files import write_whole
from minidata.school.releasing import RELEASE_STEPS
from minidata.school.workspace import intake
from minidata.school.workspace.matching import given_id
from minidata.school.workspace.verdicts import CHECK

# What `nbgrader generate_assignment` applies, less the step that starts a kernel.
STEPS = (
    *RELEASE_STEPS,
    preprocessors.SaveCells,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)


def generate(course: Course, lesson: str) -> None:
    """Take the solutions out of a lesson's source, and tell the gradebook of its cells."""
    course.save()  # Or a folder of 0.1.0 would take this lesson for one of that release.
    with course.gradebook() as book:
        book.update_or_create_assignment(lesson)
        released = _without_solutions(course, lesson, STEPS)
    write_whole(course.notebook("release", lesson), released)


def unrecorded(course: Course, lesson: str) -> bytes:
    """Return a lesson as students get it, without making an assignment of it."""
    steps = [step for step in STEPS if step is not preprocessors.SaveCells]
    return _without_solutions(course, lesson, steps)


def ensure(course: Course, lesson: str) -> None:
    """Generate a lesson for which work came in although no kit was made."""
    if lesson not in course.released():
        generate(course, lesson)


def load(course: Course, step: str, lesson: str) -> NotebookNode:
    """Read a lesson's `source` or `release`, which an instructor may have edited."""
    path = course.notebook(step, lesson)
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise UsageError(f"{path} is damaged: {error}") from None
    for cell in notebook.cells:
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id") or cell.id
        if is_grade(cell) and (check := CHECK.fullmatch(cell.source.strip())):
            points = float(cell.metadata.nbgrader.points)
            if check[2] or points != _usual_points(lesson, check[1]):
                cell.source = f'lesson.check("{check[1]}", points={points:g})'
    return notebook


def read(course: Course, step: str, lesson: str) -> intake.Notebook:
    return intake.parse(json.dumps(load(course, step, lesson)).encode())


def task_name(cell_name: str) -> str:
    """Name a graded cell as students know it: `check_shuffle` is `shuffle`."""
    return cell_name.removeprefix("check_")


def points_by_task(released: intake.Notebook) -> dict[str, float]:
    """Return what each graded task is worth, in the lesson's order."""
    return {
        task_name(cell.id): intake.at(cell.stored, "metadata", "nbgrader", "points")
        for cell in released.cells
        if cell.flag("grade")
    }


def set_points(course: Course, lesson: str, name: str, points: float) -> None:
    notebook = load(course, "source", lesson)
    cells = {task_name(cell.id): cell for cell in notebook.cells if is_grade(cell)}
    if name not in cells:
        raise catalogue.unknown(f"task in {lesson} called", name, cells)
    cells[name].metadata.nbgrader.points = points
    if CHECK.fullmatch(cells[name].source.strip()):
        cells[name].source = f'lesson.check("{name}", points={points:g})'
    write_whole(course.notebook("source", lesson), nbformat.writes(notebook) + "\n")
    if lesson in course.released():
        generate(course, lesson)


def _usual_points(lesson: str, name: str) -> float | None:
    is_ours = lesson in catalogue.lesson_names()
    known = catalogue.tasks(lesson) | catalogue.retired(lesson) if is_ours else {}
    return known[name].points if name in known else None


def _without_solutions(course: Course, lesson: str, steps: Iterable[Any]) -> bytes:
    notebook = load(course, "source", lesson)
    _let_stretch_demos_fail(notebook)
    names = {"notebook": lesson, "assignment": lesson, "db_url": course.db_url}
    resources: dict[str, Any] = {"nbgrader": names}
    try:
        for step in steps:
            notebook, resources = step(config=course.config).preprocess(notebook, resources)
    except (RuntimeError, ValidationError) as error:
        raise UsageError(f"{course.notebook('source', lesson)}: {error}") from None
    _name_after_text(notebook)
    return f"{nbformat.writes(notebook)}\n".encode()


def _name_after_text(notebook: NotebookNode) -> None:
    """Rename what an instructor has reworded or added, or a kit would take it for the student's."""
    taken = {cell.id for cell in notebook.cells}
    for cell in notebook.cells:
        name = given_id(cell.source)
        if "nbgrader" not in cell.metadata and not cell.id.startswith(name):
            cell.id = next(
                n for n in (name, *(f"{name}-{k}" for k in range(999))) if n not in taken
            )
            taken.add(cell.id)


def _let_stretch_demos_fail(notebook: NotebookNode) -> None:
    """A kit cannot provide a stretch exercise, so Run All must get past the demos below one."""
    optional = False
    for cell in notebook.cells:
        if is_grade(cell):
            optional = not cell.metadata.nbgrader.points
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            optional = False
        elif optional and "demo" in cell.metadata.get("tags", []):
            cell.metadata.tags.append("raises-exception")

"""`upgrade`: let a class take the checks of the minidata that is installed now."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minidata import __version__
from minidata.school.classroom import assignments, creation, grading, results
from minidata.school.classroom.course import CONFIG, Course
from minidata.school.classroom.results import Result
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.files import new_folder
from minidata.school.workspace.intake import at
from minidata.school.workspace.limits import Limits


def upgrade(course: Course) -> list[str]:
    """Freeze today's package in place of the class's, and return the lessons that it gains.

    The sources that the class has stay as they are. All work is due to be graded again.
    """
    creation.require_whole_course()
    new = creation.add_sources(course)
    with new_folder(course.frozen) as draft:
        creation.freeze(draft)
    settings = course.settings
    settings.version, settings.exercises = __version__, creation.exercises_by_lesson()
    settings.on_own_answers, settings.upgrades = {}, settings.upgrades + 1
    course.save()
    return new


def preview(course: Course, sandbox: Sandbox, count: int) -> Iterator[str]:
    """Grade all work by an upgraded copy of the class, and yield each mark that would move."""
    pairs = [(s, lesson) for lesson in course.released() for s in course.handed_in(lesson)]
    last = {pair: results.current(course, *pair) for pair in pairs}
    graded = [pair for pair in pairs if last[pair].status == "graded"]
    with tempfile.TemporaryDirectory(prefix="minidata-") as folder:
        copy = Course(Path(folder).resolve(), replace(course.settings))
        for name in ("secret.txt", CONFIG):
            shutil.copy(course.root / name, copy.root)
        for name in ("source", "release") if graded else ("source",):
            shutil.copytree(course.root / name, copy.root / name)
        upgrade(copy)
        sandbox = replace(sandbox, hidden=(*sandbox.hidden, copy.root))
        folders = {pair: course.work("submitted", *pair) for pair in graded}
        for job, new, _ in grading.autograde_all(copy, folders, sandbox, Limits(), count):
            student, lesson = job.student, job.assignment.lesson
            points = assignments.points_by_task(job.assignment.released)
            if moved := _moved(last[student, lesson], new, points):
                yield f"{student} {lesson}: {moved}"


def _moved(old: Result, new: Result, points: dict[str, float]) -> str:
    if new.status != "graded":
        return f"it would have no score. {new.problem}"
    return ", ".join(
        f"`{name}` would {'pass (+' if verdict['passed'] else 'fail (-'}{points[name]:g})"
        for name, verdict in new.verdicts.items()
        if points[name] and verdict["passed"] != at(old.verdicts, name, "passed")
    )

"""`upgrade`: let a class take the checks of the minidata that is installed now."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import shipped
from minidata.school.classroom import assignments, creation, grading, results, workers
from minidata.school.classroom.autograding import Submission, autograde
from minidata.school.classroom.course import CONFIG, Course
from minidata.school.classroom.results import Result
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.files import new_folder, write_whole
from minidata.school.workspace.intake import at
from minidata.school.workspace.limits import Limits


def upgrade(course: Course) -> list[str]:
    """Freeze today's package in place of the class's, and return the lessons that it gains.

    The sources that the class has stay as they are. All work is due to be graded again.
    """
    if not (lessons := shipped.lessons("solutions")):
        raise UsageError("This is a student kit. A class needs the whole course.")
    new = [lesson for lesson in lessons if not course.notebook("source", lesson).exists()]
    for lesson in new:
        solution = shipped.path(lesson, "solutions").read_bytes()
        write_whole(course.notebook("source", lesson), solution)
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
        shared = {n: grading.assignment(copy, n, sandbox, Limits()) for n in {p[1] for p in graded}}
        jobs = [Submission(shared[n], s, course.work("submitted", s, n)) for s, n in graded]
        for job, outcome in workers.run_all(autograde, jobs, count):
            student, lesson = job.student, job.assignment.lesson
            new = Result("failed", str(outcome)) if isinstance(outcome, Exception) else outcome[0]
            tests = (cell for cell in job.assignment.released.cells if cell.flag("grade"))
            points = {
                assignments.task_name(cell.id): at(cell.stored, "metadata", "nbgrader", "points")
                for cell in tests
            }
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

"""`grade`: run every submission that is new or changed, and keep each result as it comes."""

import shutil
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.classroom import assignments, kits, marks, results, submissions, workers
from minidata.school.classroom.autograding import Assignment, Submission, autograde, provided
from minidata.school.classroom.course import Course
from minidata.school.classroom.results import PENDING, Result
from minidata.school.classroom.roster import Student
from minidata.school.classroom.sandbox import Sandbox, find_sandbox
from minidata.school.files import write_whole
from minidata.school.workspace import intake
from minidata.school.workspace.intake import Notebook
from minidata.school.workspace.limits import Limits


def sandbox_for(course: Course) -> Sandbox:
    return find_sandbox([course.root, *filter(None, [course.exchange])])


def waiting(course: Course, lessons: list[str], force: bool = False) -> list[tuple[str, str]]:
    """List each student and lesson that has no result for its present work."""
    found = [(student, lesson) for lesson in lessons for student in course.handed_in(lesson)]
    for lesson in {lesson for _, lesson in found}:
        assignments.ensure(course, lesson)
    known = {student.id for student in course.students()}
    course.enrol([Student(name) for name in sorted({student for student, _ in found} - known)])
    return [pair for pair in found if force or results.current(course, *pair).status in PENDING]


def grade(
    course: Course, pairs: list[tuple[str, str]], sandbox: Sandbox, count: int, cell_seconds: int
) -> Iterator[tuple[str, str, Result]]:
    """Grade in `count` processes. Only this one writes, so a kill loses only unfinished jobs."""
    limits = Limits(cell_seconds=cell_seconds)
    fingerprints = {pair: results.fingerprint(course, *pair) for pair in pairs}
    folders = {pair: course.work("submitted", *pair) for pair in pairs}
    with course.gradebook() as book:
        for job, result, notebook in autograde_all(course, folders, sandbox, limits, count):
            student, lesson = job.student, job.assignment.lesson
            result.fingerprint = fingerprints[student, lesson]
            result.work = submissions.digest(job.folder)
            path = course.work("autograded", student, lesson) / f"{lesson}.ipynb"
            if notebook:
                write_whole(path, notebook)
                submissions.note_for_the_exchange(course, student, lesson, "autograded")
            else:
                path.unlink(missing_ok=True)
            marks.record(book, student, lesson, result, results.load(course, student, lesson))
            results.save(course, student, lesson, result)
            yield student, lesson, result


def autograde_all(
    course: Course,
    folders: dict[tuple[str, str], Path],
    sandbox: Sandbox,
    limits: Limits,
    count: int,
) -> Iterator[tuple[Submission, Result, str | None]]:
    """Judge each student's folder for a lesson by this course's checks, and keep no result."""
    shared = {name: assignment(course, name, sandbox, limits) for name in {p[1] for p in folders}}
    jobs = [Submission(shared[name], student, path) for (student, name), path in folders.items()]
    for job, outcome in workers.run_all(autograde, jobs, count):
        if isinstance(outcome, workers.Stopped):
            outcome = Result("failed", str(outcome)), None
        yield job, *outcome


def failing_sources(course: Course, lessons: Collection[str], sandbox: Sandbox) -> dict[str, str]:
    """Return the reason for each of these lessons that cannot be graded as its source stands."""
    reasons = {}
    for lesson in course.in_order(lessons):
        try:
            try_if_edited(course, lesson, sandbox, "its work was not graded")
        except UsageError as error:
            reasons[lesson] = str(error)
    return reasons


def try_if_edited(course: Course, lesson: str, sandbox: Sandbox, consequence: str) -> None:
    """Answers are judged beside the source's solutions, so a slip in one would cost everyone."""
    if lesson not in course.settings.on_own_answers and not _passed_note(course, lesson).exists():
        try_source(course, lesson, sandbox, consequence)


def _passed_note(course: Course, lesson: str) -> Path:
    digest = results.graded_part(course.notebook("source", lesson)).hex()[:16]
    return course.root / ".libraries" / f"{lesson}-{digest}-{course.settings.upgrades}.passed"


def try_source(
    course: Course, lesson: str, sandbox: Sandbox, consequence: str = "nothing was released"
) -> None:
    """Grade the instructor's own notebook, and refuse one that would not earn all its points."""
    as_new = replace(course, settings=replace(course.settings, on_own_answers={}))
    released = intake.parse(assignments.unrecorded(course, lesson))
    shared = assignment(as_new, lesson, sandbox, Limits(), released)
    source = course.notebook("source", lesson)
    with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
        shutil.copy(source, Path(folder))
        (scratch := Path(folder, "scratch").resolve()).mkdir()
        result, _ = autograde(Submission(shared, "", Path(folder)), scratch)
    failures = [verdict["text"] for verdict in result.verdicts.values() if not verdict["passed"]]
    if result.status != "graded" or failures:
        raise UsageError(
            f"{source.relative_to(course.root)} fails its own checks, so {consequence}.\n"
            f"{result.problem or failures[0]}\nWhat `lesson.check` asks is fixed. To ask something "
            "else, give the answer another name, and a test cell of your own with `assert`."
        )
    write_whole(_passed_note(course, lesson), "")


def assignment(
    course: Course, lesson: str, sandbox: Sandbox, limits: Limits, released: Notebook | None = None
) -> Assignment:
    """Gather what all submissions to a lesson share."""
    source = assignments.read(course, "source", lesson)
    released = released or assignments.read(course, "release", lesson)
    own = course.settings.on_own_answers.get(lesson)
    names = course.settings.exercises[lesson]
    return Assignment(
        lesson=lesson,
        released=released,
        sources={cell.id: cell.source for cell in source.cells},
        exercises=course.settings.exercises,
        provided=provided(source, released, names) if own is None else None,
        earlier={name: assignments.read(course, "release", name) for name in own or []},
        files=course.notebook("release", lesson).parent,
        library=kits.library(course, lesson),
        sandbox=sandbox,
        secret=course.secret,
        limits=limits,
    )

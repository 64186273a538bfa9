"""`grade`: run every submission that is new or changed, and keep each result as it comes."""

from collections.abc import Iterator

import nbformat

from minidata.school.classroom import assignments, kits, marks, results, workers
from minidata.school.classroom.autograding import Job, Task, autograde
from minidata.school.classroom.course import Course
from minidata.school.classroom.results import Result
from minidata.school.classroom.roster import Student
from minidata.school.classroom.sandbox import Sandbox, find_sandbox
from minidata.school.files import write_whole
from minidata.school.workspace import intake, running

AGAIN = ("not graded", "failed")  # A failure may have been the machine's.


def sandbox_for(course: Course) -> Sandbox:
    return find_sandbox([course.root, *filter(None, [course.exchange])])


def waiting(course: Course, lessons: list[str], force: bool = False) -> list[tuple[str, str]]:
    """List each student and lesson that has no result for its present work."""
    found = [(student, lesson) for lesson in lessons for student in course.handed_in(lesson)]
    for lesson in {lesson for _, lesson in found}:
        assignments.ensure(course, lesson)
    known = {student.id for student in course.students()}
    course.enrol([Student(name) for name in sorted({student for student, _ in found} - known)])
    return [pair for pair in found if force or results.current(course, *pair).status in AGAIN]


def grade(
    course: Course, pairs: list[tuple[str, str]], sandbox: Sandbox, count: int, cell_seconds: int
) -> Iterator[tuple[str, str, Result]]:
    """Grade in `count` processes. Only this one writes, so a kill loses only unfinished jobs."""
    limits = running.Limits(cell_seconds=cell_seconds)
    tasks = {lesson: _task(course, lesson, sandbox, limits) for lesson in {p[1] for p in pairs}}
    fingerprints = {pair: results.fingerprint(course, *pair) for pair in pairs}
    jobs = [Job(tasks[lesson], s, course.work("submitted", s, lesson)) for s, lesson in pairs]
    with course.gradebook() as book:
        for job, outcome in workers.run_all(autograde, jobs, count):
            student, lesson = job.student, job.task.lesson
            if isinstance(outcome, workers.Stopped):
                outcome = Result("failed", str(outcome)), None
            result, notebook = outcome
            result.fingerprint = fingerprints[student, lesson]
            path = course.work("autograded", student, lesson) / f"{lesson}.ipynb"
            if notebook:
                write_whole(path, notebook)
            else:
                path.unlink(missing_ok=True)
            marks.record(book, student, lesson, result, results.load(course, student, lesson))
            results.save(course, student, lesson, result)
            yield student, lesson, result


def _task(course: Course, lesson: str, sandbox: Sandbox, limits: running.Limits) -> Task:
    def released(name: str) -> intake.Notebook:
        return intake.parse(nbformat.writes(assignments.load(course, "release", name)).encode())

    return Task(
        lesson=lesson,
        released=released(lesson),
        sources={cell.id: cell.source for cell in assignments.load(course, "source", lesson).cells},
        earlier={name: released(name) for name in kits.own_lessons(course, lesson)},
        files=course.notebook("release", lesson).parent,
        library=kits.library(course, lesson),
        sandbox=sandbox,
        secret=course.secret,
        limits=limits,
    )

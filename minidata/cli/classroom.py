"""`minidata class`: hand out, collect and grade lessons for a class."""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from minidata.errors import UsageError
from minidata.school.catalogue import short_name
from minidata.school.classroom import (
    assignments,
    creation,
    deadlines,
    exports,
    grading,
    kits,
    marks,
    pages,
    summary,
    workers,
)
from minidata.school.classroom.collecting import Collector
from minidata.school.classroom.course import Course
from minidata.school.classroom.roster import Student, read_roster

Options = argparse.Namespace
TIME = 'like 2030-03-01 (its end) or "2030-03-01 17:00", in this computer\'s zone'


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def action(function: Callable[..., None], *names: str) -> argparse.ArgumentParser:
        text = (function.__doc__ or "").rstrip(".")
        made = actions.add_parser(function.__name__, help=text, description=text)
        made.set_defaults(act=function)
        for name in names:
            made.add_argument(name, metavar=name.upper(), help=TIME if name == "time" else None)
        return made

    add = action(init, "dir").add_argument
    add("--roster", type=Path, metavar="CSV", help="the class list; you can add it later")
    add("--encoding", help="the roster's, if it is neither Unicode nor Windows-1252")
    add("--course-id", help="the course's name in kits and the exchange (default: the folder's)")
    add("--exchange", type=Path, metavar="DIR", help="the root of nbgrader's exchange")
    add = action(release).add_argument
    add("lessons", nargs="+", metavar="LESSON")
    add("--due", metavar="TIME", help=TIME)
    add = action(collect, "lesson").add_argument
    add("path", nargs="?", metavar="PATH", help="a zip, folder or notebook (default: the exchange)")
    add("--student", metavar="ID", help="whose it is, if its name does not say")
    add("--at", metavar="TIME", help="when it was handed in, for the late penalty")
    add = action(grade).add_argument
    add("lesson", nargs="?", metavar="LESSON", help="default: every lesson")
    add("--jobs", type=int, metavar="N", help="how many at once (default: one a core)")
    add("--force", action="store_true", help="grade unchanged work again")
    add("--cell-seconds", type=int, default=30, metavar="N", help="a cell's time (default: 30)")
    action(report)
    action(roster, "csv").add_argument("--encoding")
    action(due, "lesson", "time")
    action(extend, "lesson", "student", "time")
    action(late, "rule")
    action(points, "lesson", "task", "points")
    action(weight, "lesson", "weight")
    action(override, "lesson", "student", "score").add_argument("--reason", default="")


def run(options: Options) -> int:
    if options.act is init:
        init(options)
    else:
        options.act(Course.find(Path.cwd()), options)
    return 0


def init(options: Options) -> None:
    """Make a course folder."""
    students = _read_roster(options.roster, options.encoding) if options.roster else []
    course = creation.create_course(Path(options.dir), options.course_id)
    if options.exchange:
        course.configure("Exchange.root", str(options.exchange.resolve()))
    print(f"Made {course.root}, with the course frozen at version {course.settings.version}.")
    if students:
        _enrol(course, students)
    print("Keep that folder private. Next, in it: minidata class release LESSON")


def release(course: Course, options: Options) -> None:
    """Make the student kit for one lesson or several."""
    lessons = course.in_order(set(map(course.lesson, options.lessons)))
    moment = deadlines.parse_time(options.due) if options.due else None
    sandbox = grading.sandbox_for(course)
    for lesson in lessons:
        grading.try_source(course, lesson, sandbox)
    warnings = list(kits.warnings(course, lessons))
    kit = kits.release(course, lessons)
    for lesson in lessons:
        if moment:
            deadlines.set_due(course, lesson, moment)
            print(f"{lesson} is due {deadlines.shown(moment)}.")
        if course.exchange:
            kits.to_exchange(course, lesson)
            print(f"{lesson} is in the exchange.")
    print(f"Hand out {kit.relative_to(course.root)}")
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def collect(course: Course, options: Options) -> None:
    """Take in a download from Canvas or Moodle, a folder, or the exchange."""
    path = Path(options.path or "exchange")
    if options.path is None or (options.path == "exchange" and not path.exists()):
        if not course.exchange:
            raise UsageError("This course has no exchange. Give a zip or a folder to collect.")
        path = course.exchange / course.id / "inbound"
    done = Collector(course, course.lesson(options.lesson))
    done.collect(path, options.student, deadlines.parse_time(options.at) if options.at else None)
    print(
        f"{done.lesson}: {len(done.new)} new, {len(done.replaced)} handed in again, "
        f"{len(done.unchanged)} collected before."
    )
    _list("These cannot be graded:", done.problems)
    _list("These could not be placed:", done.unplaced)
    if done.unplaced:
        print(f"Those from a download or a folder are copied to unplaced/{done.lesson}.")
        print(f"To place one: minidata class collect {short_name(done.lesson)} FILE --student ID")


def grade(course: Course, options: Options) -> None:
    """Grade the work that is new or changed, and write grades.csv."""
    if options.cell_seconds < 1 or (options.jobs is not None and options.jobs < 1):
        raise UsageError("--jobs and --cell-seconds must be at least 1.")
    lessons = [course.lesson(options.lesson)] if options.lesson else list(course.settings.exercises)
    if pairs := grading.waiting(course, lessons, options.force):
        sandbox = grading.sandbox_for(course)
        count = min(options.jobs or workers.cores(), len(pairs))
        if sandbox.problem:
            print(
                f"Warning: there is no sandbox, since {sandbox.problem}. Students' code runs under "
                "limits of time, memory and output, but it can use the network, and read and "
                "change your files: the solutions, the gradebook and the secret too.",
                file=sys.stderr,
            )
        print(f"Grading {len(pairs)}, {count} at a time{', sandboxed' if sandbox.program else ''}.")
        graded = grading.grade(course, pairs, sandbox, count, options.cell_seconds)
        shown = tqdm(graded, total=len(pairs), unit="submission", leave=False, disable=None)
        for done, (student, lesson, result) in enumerate(shown, 1):
            news = _printable(f"{student} {lesson}: {result.status}. {result.problem}").rstrip()
            with tqdm.external_write_mode():
                print(f"[{done}/{len(pairs)}] {news}", flush=True)
    else:
        print("Nothing is new or changed.")
    _write_grades(course)


def report(course: Course, options: Options) -> None:
    """Write the feedback pages, your overview, and the grades for Canvas and Moodle."""
    if not course.released():
        raise UsageError("There is nothing to report yet. Release a lesson first.")
    found = _write_grades(course)
    exports.write_reports(course, found)
    pages.write_overview(course, found)
    print(f"Wrote {pages.write_feedback(course, found)} pages in feedback/.")
    print("Wrote index.html, term.csv, canvas.csv and moodle.csv in reports/.")


def roster(course: Course, options: Options) -> None:
    """Add a class list, or bring it up to date."""
    _enrol(course, _read_roster(Path(options.csv), options.encoding))


def due(course: Course, options: Options) -> None:
    """Set a lesson's due date."""
    lesson, moment = course.lesson(options.lesson), deadlines.parse_time(options.time)
    deadlines.set_due(course, lesson, moment)
    print(f"{lesson} is due {deadlines.shown(moment)}.")


def extend(course: Course, options: Options) -> None:
    """Give one student a later due date."""
    lesson, moment = course.lesson(options.lesson), deadlines.parse_time(options.time)
    deadlines.extend(course, lesson, student := course.student(options.student), moment)
    print(f"{student} has until {deadlines.shown(moment)} for {lesson}.")


def late(course: Course, options: Options) -> None:
    """Set the late penalty: none, zero, or the percentage that each day costs."""
    deadlines.set_penalty(course, options.rule)
    print("It counts for all lessons, from the next grade or report.")


def points(course: Course, options: Options) -> None:
    """Change what an exercise or a question is worth."""
    lesson = course.lesson(options.lesson)
    assignments.set_points(course, lesson, options.task, _amount(options.points))
    print("It counts from the next grade. Students see it in the next kit.")


def weight(course: Course, options: Options) -> None:
    """Set a lesson's weight in the term's total. Each starts at 1."""
    course.settings.weights[course.lesson(options.lesson)] = _amount(options.weight)
    course.save()
    print("It counts from the next report.")


def override(course: Course, options: Options) -> None:
    """Set a student's score for a lesson: a number, `excused`, or `none` to take that back."""
    lesson, student = course.lesson(options.lesson), course.student(options.student)
    if lesson not in course.released():
        raise UsageError(f"{lesson} has not been released.")
    if options.score == "none":
        course.settings.overrides.get(lesson, {}).pop(student, None)
        course.save()
    elif not options.reason.strip():
        raise UsageError('Say why, with --reason "...". The student will see it.')
    else:
        score = None if options.score == "excused" else _amount(options.score)
        marks.override(course, student, lesson, score, options.reason)
    _write_grades(course)


def _write_grades(course: Course) -> list[marks.Mark]:
    found = marks.all_marks(course)
    exports.write_grades(course, found)
    counts = Counter(mark.status for mark in found).most_common()
    print(f"grades.csv: {', '.join(f'{count} {status}' for status, count in counts) or 'empty'}.")
    if looks := sum(map(summary.needs_a_look, found)):
        print(f"To look at: {looks}. Its column `notes` says why, and so does the report.")
    return found


def _read_roster(path: Path, encoding: str | None) -> list[Student]:
    students, remarks = read_roster(path, encoding)
    _list(f"{path}:", remarks)
    return students


def _enrol(course: Course, students: list[Student]) -> None:
    course.enrol(students)
    course.settings.has_roster = True
    course.save()
    first = students[0]
    print(_printable(f"Students: {len(students)}. The first is {first.id} {first.name}"))


def _amount(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not math.isfinite(float(text)):
        raise UsageError(f"{text!r} is not a number like 3 or 2.5.")
    return float(text)


def _list(title: str, lines: list[str]) -> None:
    if lines:
        print(title, *map(_printable, lines), sep="\n  ")


def _printable(text: str) -> str:
    """Keep a student's text from steering the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text[:500])

"""`minidata class`: hand out, collect and grade lessons for a class."""

import argparse
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from minidata.errors import UsageError
from minidata.school.classroom import (
    assignments,
    changes,
    creation,
    deadlines,
    enrolment,
    exports,
    grading,
    kits,
    marks,
    pages,
    results,
    summary,
    upgrading,
    workers,
)
from minidata.school.classroom import gradescope as autograders
from minidata.school.classroom.collecting import Collector, unplaced
from minidata.school.classroom.course import Course, locked, root_around
from minidata.school.classroom.roster import HEADINGS, Student, read_roster
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.workspace.limits import Limits
from minidata.wording import printable

Options = argparse.Namespace
MAX_LISTED = 30
TIME_TO_STOP = 10  # Seconds between the warning that there is no sandbox and students' code.
ENCODING = "the roster's, if it is neither Unicode nor Windows-1252"
COLUMN = f"a column with an unusual heading; FIELD is one of {', '.join(HEADINGS)}"
CELL_SECONDS = "a cell's time (default: %(default)s)"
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
    add("--encoding", help=ENCODING)
    add("--column", action="append", default=[], metavar="FIELD=HEADING", help=COLUMN)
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
    add("--cell-seconds", type=int, default=Limits.cell_seconds, metavar="N", help=CELL_SECONDS)
    action(report)
    add = action(roster, "csv").add_argument
    add("--encoding", help=ENCODING)
    add("--column", action="append", default=[], metavar="FIELD=HEADING", help=COLUMN)
    action(drop, "student").add_argument("--undo", action="store_true", help="take them back")
    action(due, "lesson", "time")
    action(extend, "lesson", "student", "time")
    action(late, "rule")
    action(points, "lesson", "task", "points")
    action(weight, "lesson", "weight")
    action(override, "lesson", "student", "score").add_argument("--reason", default="")
    action(upgrade).add_argument("--yes", action="store_true", help="do it, and grade again")
    action(gradescope, "lesson")


def run(options: Options) -> int:
    if options.act is init:
        init(options)
        return 0
    root = root_around(Path.cwd())
    with locked(root, lambda: print("Waiting for another command here.", file=sys.stderr)):
        course = Course.find(root)
        enrolment.finish_renaming(course)
        results.adopt_earlier(course)
        options.act(course, options)
    return 0


def init(options: Options) -> None:
    """Make a course folder."""
    students = _read_roster(options.roster, options) if options.roster else []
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
    _list("These have another time now:", done.retimed)
    _list("To know:", done.remarks)
    _list("These cannot be graded:", done.problems)
    if done.unplaced:
        print(f"These could not be placed. Copies are in unplaced/{done.lesson}.")
    for reason, command in done.unplaced:
        print(f"  {_one_line(reason)}", *([_one_line(command)] if command else []), sep="\n    ")


def grade(course: Course, options: Options) -> None:
    """Grade the work that is new or changed, and write grades.csv."""
    if options.cell_seconds < 1 or (options.jobs is not None and options.jobs < 1):
        raise UsageError("--jobs and --cell-seconds must be at least 1.")
    lessons = [course.lesson(options.lesson)] if options.lesson else list(course.settings.exercises)
    _grade(
        course, grading.waiting(course, lessons, options.force), options.jobs, options.cell_seconds
    )


def report(course: Course, options: Options) -> None:
    """Write the feedback pages, your overview, and the grades for Canvas and Moodle."""
    if not course.released():
        raise UsageError("There is nothing to report yet. Release a lesson first.")
    found, log = _write_grades(course), changes.Log(course)
    exports.write_reports(course, found)
    pages.write_overview(course, found, log.unreported)
    print(f"Wrote {pages.write_feedback(course, found)} pages in feedback/.")
    log.close_report()
    print("Wrote index.html, feedback.zip and the tables in reports/.")


def roster(course: Course, options: Options) -> None:
    """Add a class list, or bring it up to date."""
    _enrol(course, _read_roster(Path(options.csv), options))


def drop(course: Course, options: Options) -> None:
    """Take a student who has left out of the grades and reports."""
    enrolment.drop(course, student := course.student(options.student), options.undo)
    fate = "back in the class" if options.undo else "left out, and nothing of theirs is deleted"
    print(f"From the next grade or report, {student} is {fate}.")


def due(course: Course, options: Options) -> None:
    """Set a lesson's due date."""
    lesson, moment = course.lesson(options.lesson), deadlines.parse_time(options.time)
    deadlines.set_due(course, lesson, moment)
    print(f"{lesson} is due {deadlines.shown(moment)}.")


def extend(course: Course, options: Options) -> None:
    """Give one student a later due date."""
    lesson, moment = course.lesson(options.lesson), deadlines.parse_time(options.time)
    usual = deadlines.extend(course, lesson, student := course.student(options.student), moment)
    if moment < usual:
        print("That is before the due date, and an extension cannot shorten the time.")
    print(f"{student} has until {deadlines.shown(max(moment, usual))} for {lesson}.")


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
    for mark in _write_grades(course):
        is_theirs = (mark.student.id, mark.lesson) == (student, lesson)
        if is_theirs and (mark.score or 0) > mark.max_score:
            print(f"Warning: {lesson} has only {mark.max_score:g} points.", file=sys.stderr)


def upgrade(course: Course, options: Options) -> None:
    """List each mark that this minidata's checks would move; with --yes, take those checks."""
    if options.yes:
        _list("New in source/:", upgrading.upgrade(course))
        print("The class has this minidata's checks. Students get them with the next kit.")
        _grade(course, grading.waiting(course, course.released()), None, Limits.cell_seconds)
        return
    print("Grading all work with this minidata's checks. Nothing is changed.", flush=True)
    moved = sorted(upgrading.preview(course, _sandbox(course), workers.cores()))
    _list("These marks would move, before any late penalty or score of your own:", moved)
    print(f"{'' if moved else 'No mark would move. '}To go on: minidata class upgrade --yes")


def gradescope(course: Course, options: Options) -> None:
    """Make an autograder for Gradescope."""
    path = autograders.write_autograder(course, course.lesson(options.lesson))
    print(f"Upload {path.relative_to(course.root)}. It holds solutions and your secret.")


def _grade(course: Course, pairs: list[tuple[str, str]], jobs: int | None, seconds: int) -> None:
    failing: dict[str, str] = {}
    if pairs:
        sandbox = _sandbox(course)
        failing = grading.failing_sources(course, {lesson for _, lesson in pairs}, sandbox)
        pairs = [pair for pair in pairs if pair[1] not in failing]
    else:
        print("Nothing is new or changed.")
    if pairs:
        count = min(jobs or workers.cores(), len(pairs))
        print(f"Grading {len(pairs)}, {count} at a time{', sandboxed' if sandbox.program else ''}.")
        graded = grading.grade(course, pairs, sandbox, count, seconds)
        shown = tqdm(graded, total=len(pairs), unit="submission", leave=False, disable=None)
        for done, (student, lesson, result) in enumerate(shown, 1):
            news = _one_line(f"{student} {lesson}: {result.status}. {result.problem}").rstrip()
            with tqdm.external_write_mode():
                print(f"[{done}/{len(pairs)}] {news}", flush=True)
    _write_grades(course)
    if failing:
        raise UsageError("\n".join(failing.values()))


def _sandbox(course: Course) -> Sandbox:
    sandbox = grading.sandbox_for(course)
    if sandbox.problem:
        print(
            f"Warning: there is no sandbox, since {sandbox.problem}. Students' code runs under "
            "limits of time, memory and output, but it can use the network, and read and "
            "change your files: the solutions, the gradebook and the secret too.",
            file=sys.stderr,
        )
        if sys.stderr.isatty():
            print(f"Starting in {TIME_TO_STOP} seconds. Ctrl-C stops it.", file=sys.stderr)
            time.sleep(TIME_TO_STOP)
    return sandbox


def _write_grades(course: Course) -> list[marks.Mark]:
    found, log = marks.all_marks(course), changes.Log(course)
    log.note(found)
    exports.write_grades(course, found)
    counts = Counter(mark.status for mark in found).most_common()
    print(f"grades.csv: {', '.join(f'{count} {status}' for status, count in counts) or 'empty'}.")
    common = summary.common_flags(found)
    if looks := sum(summary.needs_a_look(mark, common) for mark in found):
        print(f"To look at: {looks}. Its column `notes` says why, and so does the report.")
    if waiting := [
        path for lesson in course.released() for path in unplaced(course, lesson).glob("*")
    ]:
        print(f"Files that count for nobody yet: {len(waiting)}, in unplaced/.")
    moved = [str(change) for change in log.unreported]
    if len(moved) > MAX_LISTED:
        moved[:-MAX_LISTED] = [f"{len(moved) - MAX_LISTED} more, which the report lists, and:"]
    _list("Marks that moved since the last report:", moved)
    return found


def _read_roster(path: Path, options: Options) -> list[Student]:
    named = {field: heading for field, _, heading in (c.partition("=") for c in options.column)}
    if not all(field in HEADINGS and heading for field, heading in named.items()):
        raise UsageError(f"Write --column FIELD=HEADING, with one of {', '.join(HEADINGS)}.")
    students, remarks = read_roster(path, options.encoding, named)
    _list(f"{path}:", remarks)
    return students


def _enrol(course: Course, students: list[Student]) -> None:
    remarks, first = enrolment.add_roster(course, students), students[0]
    print(_one_line(f"Students: {len(students)}. The first is {first.id} {first.name}"))
    for remark in remarks:
        print(_one_line(remark))


def _amount(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not math.isfinite(float(text)):
        raise UsageError(f"{text!r} is not a number like 3 or 2.5.")
    return float(text)


def _list(title: str, lines: list[str]) -> None:
    if lines:
        print(title, *map(_one_line, lines), sep="\n  ")


def _one_line(text: str) -> str:
    """Keep a student's text from flooding or steering the terminal."""
    return printable(text[:500])

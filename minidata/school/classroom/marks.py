"""Bring results, hand-given marks, lateness and overrides together, in nbgrader's gradebook."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.orm import selectinload
from traitlets import TraitError

from minidata.errors import UsageError
from minidata.school.classroom import deadlines, flags, results, submissions
from minidata.school.classroom.assignments import task_name
from minidata.school.classroom.course import CONFIG, Course
from minidata.school.classroom.results import Result
from minidata.school.classroom.roster import Student
from minidata.school.workspace import storage


@dataclass(frozen=True)
class Item:
    """One task of one submission."""

    name: str
    score: float | None  # None while it waits for a person.
    max_score: float
    by_hand: bool
    comment: str


@dataclass
class Mark:
    """How one student stands in one lesson. Having no score is not the same as having zero."""

    student: Student
    lesson: str
    max_score: float
    result: Result
    status: str
    due: datetime | None
    score: float | None = None
    penalty: float = 0
    seconds_late: float = 0
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # For the student too.
    flags: list[str] = field(default_factory=list)  # For the instructor alone.


def record(book: Gradebook, student: str, lesson: str, result: Result, last: Result | None) -> None:
    """Enter a new result. A hand-given mark stays, but is due a look if its answer changed."""
    if result.status != "graded":
        return
    notebook = _ensure_submission(book, student, lesson).notebooks[0]
    for grade in notebook.grades:
        name = task_name(grade.name)
        changed = last is not None and last.answers.get(name) != result.answers.get(name)
        if grade.manual_score is not None and changed:
            grade.needs_manual_grade = True
    notebook.flagged = notebook.flagged or bool(result.flags)
    _set_auto_scores(notebook, result)
    book.db.commit()


def all_marks(course: Course) -> list[Mark]:
    """Bring the gradebook up to date, and return every student's mark in every released lesson."""
    everyone = course.students()
    students = [s for s in everyone if s.id not in course.settings.dropped]
    plugin, found = _late_plugin(course), []
    with course.gradebook() as book:
        for lesson in course.released():
            try:
                assignment = book.find_assignment(lesson)
            except MissingEntry:
                raise UsageError(f"The gradebook lacks {lesson}. Release it again.") from None
            graded, most = _load_submissions(book, assignment), assignment.max_score
            for student in students:
                result = results.current(course, student.id, lesson)
                if result.status == "graded" and student.id not in graded:
                    graded[student.id] = _ensure_submission(book, student.id, lesson)
                due = deadlines.due_for(course, assignment, student.id)
                mark = Mark(student, lesson, most, result, result.status, due)
                if result.problem:
                    mark.notes.append(result.problem)
                mark.flags = result.flags + flags.made_for_others(
                    result.made_for, [student], everyone
                )
                if submission := graded.get(student.id):
                    _set_auto_scores(submission.notebooks[0], result)
                    _set_timestamp(course, mark, submission)
                    _add_up_score(mark, submission, plugin)
                _override(mark, course.settings.overrides.get(lesson, {}).get(student.id))
                found.append(mark)
            book.db.commit()
    return found


def _ensure_submission(book: Gradebook, student: str, lesson: str) -> Any:
    with book.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-made rows.
        return book.update_or_create_submission(lesson, student)


def _load_submissions(book: Gradebook, assignment: Any) -> dict[str, Any]:
    notebooks = selectinload(SubmittedAssignment.notebooks)
    query = book.db.query(SubmittedAssignment).filter_by(assignment_id=assignment.id)
    loaded = query.options(
        notebooks.selectinload(SubmittedNotebook.grades),
        notebooks.selectinload(SubmittedNotebook.comments),
    )
    return {submission.student_id: submission for submission in loaded}


def _set_auto_scores(notebook: Any, result: Result) -> None:
    """Set the automatic scores. With no result they are cleared, since they are of other work."""
    for grade in notebook.grades:
        name = task_name(grade.name)
        if grade.name in result.answers:  # A written answer is its own graded cell.
            grade.auto_score = None if result.answers[grade.name] else 0
        elif name in result.verdicts:
            grade.auto_score = grade.cell.max_score * result.verdicts[name]["passed"]
        else:
            grade.auto_score = None
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
    for comment in notebook.comments:
        comment.auto_comment = "No response." if result.answers.get(comment.name) == "" else None


def _set_timestamp(course: Course, mark: Mark, submission: Any) -> None:
    folder = course.work("submitted", mark.student.id, mark.lesson)
    due = submission.assignment.duedate
    try:
        handed_in = submissions.timestamp(folder)
    except (ValueError, OSError):
        handed_in = None
        mark.flags.append(f"Its {submissions.TIMESTAMP} holds no time, so it counts as on time.")
    if due and mark.due and mark.student.id in course.settings.extensions.get(mark.lesson, {}):
        submission.extension = mark.due - due
    if due:
        mark.due = submission.duedate
    receipt = submissions.receipt(folder)
    if due and mark.due and not handed_in and receipt.get("late"):
        if receipt["collected"] and due < receipt["collected"] <= mark.due:
            handed_in = receipt["collected"]  # So it was there within their extension.
        else:
            handed_in = mark.due + timedelta(seconds=1)
            whose = "the due date" if mark.due == due else "their extension"
            mark.flags.append(
                f"Canvas marks it late, but not by how much. It counts as one day after {whose}, "
                "until you collect it again with `--at`."
            )
    submission.timestamp = handed_in


def _add_up_score(mark: Mark, submission: Any, plugin: Any) -> None:
    notebook = submission.notebooks[0]
    notebook.late_submission_penalty = None
    if mark.result.status != "graded":
        return
    comments = {comment.name: comment.manual_comment or "" for comment in notebook.comments}
    for grade in notebook.grades:
        name, by_hand = task_name(grade.name), grade.manual_score is not None
        score = grade.manual_score if by_hand else grade.auto_score
        score = None if score is None else score + (grade.extra_credit or 0)
        mark.items.append(Item(name, score, grade.cell.max_score, by_hand, comments.get(name, "")))
        if grade.needs_manual_grade:
            mark.status = "needs marking"
            if by_hand:
                mark.flags.append(f"`{name}` has changed since it was marked by hand.")
            else:
                mark.notes.append(f"`{name}` is not marked yet.")
    order = list(dict.fromkeys([*mark.result.answers, *(item.name for item in mark.items)]))
    mark.items.sort(key=lambda item: order.index(item.name))
    mark.score = sum(item.score or 0 for item in mark.items)
    if seconds := submission.total_seconds_late:
        penalty = plugin.late_submission_penalty(mark.student.id, mark.score, seconds) or 0
        mark.penalty = notebook.late_submission_penalty = max(0, min(penalty, mark.score))
        mark.score -= mark.penalty
        mark.seconds_late = seconds
        mark.notes.append("It was handed in late.")


def _override(mark: Mark, override: dict[str, Any] | None) -> None:
    if override:
        mark.score, mark.penalty = override["score"], 0
        mark.status = "excused" if mark.score is None else "overridden"
        mark.notes = [f"Set by the instructor: {override['reason']}"]
        if (mark.score or 0) > mark.max_score:
            mark.flags.append(f"Its score is above the lesson's {mark.max_score:g} points.")
        is_same = override["work"] in (_digest(mark.result.answers), mark.result.work)
        if not is_same and mark.result.status == "graded":
            mark.flags.append("The work has changed since its score was set by hand.")


def override(course: Course, student: str, lesson: str, score: float | None, reason: str) -> None:
    """Set a lesson's score, whatever is or will be handed in. `None` excuses the student."""
    answers = results.current(course, student, lesson).answers  # Empty until it is graded.
    files = submissions.digest(course.work("submitted", student, lesson))
    entry = {"score": score, "reason": reason, "work": _digest(answers) if answers else files}
    course.settings.overrides.setdefault(lesson, {})[student] = entry
    course.save()


def _digest(answers: dict[str, str]) -> str:
    return storage.digest(ascii(answers).encode())


def _late_plugin(course: Course) -> Any:
    try:
        step = AssignLatePenalties(config=course.config)
        step.init_plugin()
    except (TraitError, ImportError) as error:
        raise UsageError(f"The late penalty in {CONFIG} cannot be used: {error}") from None
    step.plugin_inst.log = logging.Logger("lateness", logging.CRITICAL)
    return step.plugin_inst

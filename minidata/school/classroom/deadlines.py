"""Due dates, extensions and the late penalty. Times are kept in UTC, as nbgrader keeps them."""

import math
from datetime import UTC, datetime
from typing import Any

from nbgrader.plugins import BasePlugin
from traitlets import Float

from minidata.errors import UsageError
from minidata.school.classroom.course import Course

DAY = 24 * 60 * 60


class PercentPerDay(BasePlugin):  # type: ignore[misc]
    """A late-penalty plugin for nbgrader: a share of the score for each day begun."""

    percent = Float(10).tag(config=True)

    def late_submission_penalty(self, student: str, score: float, seconds_late: float) -> float:
        return score * min(1, math.ceil(seconds_late / DAY) * self.percent / 100)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def parse_time(text: str) -> datetime:
    """Read a time in this computer's zone, unless it names one. A date means that day's end.

    >>> str(parse_time("2030-03-01 23:00+02:00"))
    '2030-03-01 21:00:00'
    """
    try:
        moment = datetime.fromisoformat(text.strip().replace(" UTC", "Z"))
        if len(text.strip()) <= len("2030-03-01"):
            moment = moment.replace(hour=23, minute=59, second=59)
        return moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{text!r} is not a time. "
            'Write 2030-03-01, "2030-03-01 17:00" or 2030-03-01T17:00+01:00.'
        ) from None


def shown(moment: datetime) -> str:
    return moment.replace(tzinfo=UTC).astimezone().strftime("%Y-%m-%d %H:%M %Z")


def set_due(course: Course, lesson: str, due: datetime) -> None:
    with course.gradebook() as book:
        book.update_or_create_assignment(lesson, duedate=due)


def extend(course: Course, lesson: str, student: str, until: datetime) -> datetime:
    """Note an extension, and return the lesson's own due date.

    nbgrader can hold an extension only once there is a graded submission.
    """
    with course.gradebook() as book:
        due: datetime | None = next((a.duedate for a in book.assignments if a.name == lesson), None)
    if due is None:
        raise UsageError(f"{lesson} has no due date. Set one with `minidata class due`.")
    course.settings.extensions.setdefault(lesson, {})[student] = until.isoformat()
    course.save()
    return due


def due_for(course: Course, assignment: Any, student: str) -> datetime | None:
    extended = course.settings.extensions.get(assignment.name, {}).get(student)
    if assignment.duedate and extended:
        return max(assignment.duedate, datetime.fromisoformat(extended))
    return assignment.duedate  # type: ignore[no-any-return]


def last_due(course: Course, lesson: str) -> datetime | None:
    """Return when the last extension ends, or else the due date."""
    with course.gradebook() as book:
        assignment = book.find_assignment(lesson)
        times = [due_for(course, assignment, s) for s in course.settings.extensions.get(lesson, {})]
        if assignment.duedate:
            times += [submission.duedate for submission in assignment.submissions]
        return max(filter(None, [assignment.duedate, *times]), default=None)


def set_penalty(course: Course, rule: str) -> None:
    """Choose `none`, `zero`, or a percentage for each day late."""
    plugin = "nbgrader.plugins.LateSubmissionPlugin"
    if rule in ("none", "zero"):
        course.configure("LateSubmissionPlugin.penalty_method", rule)
    else:
        percent = rule.removesuffix("%")
        if not (percent.replace(".", "", 1).isdecimal() and float(percent) <= 100):
            raise UsageError(f"A late penalty is none, zero, or like 10% (a day), not {rule!r}.")
        plugin = f"{__name__}.PercentPerDay"
        course.configure("PercentPerDay.percent", float(percent))
    course.configure("AssignLatePenalties.plugin_class", plugin)

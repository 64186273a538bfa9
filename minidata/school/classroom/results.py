"""What grading found for one submission. It is kept beside the autograded notebook."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from minidata.school.classroom import kits, submissions
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.files import write_json

FILE = "result.json"


@dataclass
class Result:
    status: str  # "graded", or the kind of reason why there is no score.
    problem: str = ""
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # By task.
    answers: dict[str, str] = field(default_factory=dict)  # By cell; "" if untouched.
    flags: list[str] = field(default_factory=list)
    fingerprint: str = ""


def fingerprint(course: Course, student: str, lesson: str) -> str:
    """Sum up everything that a result depends on, so that it is made again only on a change."""
    parts = [course.secret, course.notebook("source", lesson).read_bytes()]
    for name in (*kits.own_lessons(course, lesson), lesson):
        parts.append(course.notebook("release", name).read_bytes())
        parts.append(submissions.digest(course.work("submitted", student, name)).encode())
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def load(course: Course, student: str, lesson: str) -> Result | None:
    """Return the stored result, which may be of earlier work."""
    try:
        stored = json.loads((course.work("autograded", student, lesson) / FILE).read_bytes())
        return Result(**stored) if stored.pop("format") == FORMAT else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def current(course: Course, student: str, lesson: str) -> Result:
    """Return the result of the work that is in `submitted` now, and never of earlier work."""
    if not course.work("submitted", student, lesson).is_dir():
        return Result("missing", "Nothing was handed in.")
    result = load(course, student, lesson)
    if result and result.fingerprint == fingerprint(course, student, lesson):
        return result
    return Result("not graded", "It is new or has changed. Run `minidata class grade`.")


def save(course: Course, student: str, lesson: str, result: Result) -> None:
    path = course.work("autograded", student, lesson) / FILE
    write_json(path, {"format": FORMAT, **dataclasses.asdict(result)})

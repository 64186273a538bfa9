"""What grading found for one submission.

It is private, so it lies apart: nbgrader copies all of `autograded/` into students' feedback.
"""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from minidata.errors import UsageError
from minidata.school.classroom import submissions
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.files import write_json
from minidata.school.workspace import intake

PENDING = ("not graded", "failed")  # `grade` takes these up: a failure may have been the machine's.


@dataclass
class Result:
    status: str  # "graded", or the kind of reason why there is no score.
    problem: str = ""
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # By task.
    answers: dict[str, str] = field(default_factory=dict)  # By cell; "" if untouched.
    flags: list[str] = field(default_factory=list)
    fingerprint: str = ""
    work: str = ""  # A digest of the submission alone.
    made_for: dict[str, str] = field(default_factory=dict)  # By personal task: the name it gives.


def fingerprint(course: Course, student: str, lesson: str) -> str:
    """Sum up everything that a result depends on, so that it is made again only on a change."""
    return _fingerprint(course, student, lesson, graded_part)


def _fingerprint(course: Course, student: str, lesson: str, read: Callable[[Path], bytes]) -> str:
    parts = [course.secret, read(course.notebook("source", lesson))]
    for name in (*course.settings.on_own_answers.get(lesson, []), lesson):
        parts.append(read(course.notebook("release", name)))
        parts.append(submissions.digest(course.work("submitted", student, name)).encode())
    if course.settings.upgrades:
        parts.append(str(course.settings.upgrades).encode())
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def graded_part(path: Path) -> bytes:
    return _code_and_points(path.read_bytes(), str(path))


@lru_cache(maxsize=8)
def _code_and_points(data: bytes, name: str) -> bytes:
    """Leave out prose, outputs and layout, which change when a notebook is only opened."""
    parts = [
        (
            cell.source if cell.kind == "code" else "",
            cell.label if cell.flag("grade") or cell.flag("solution") else "",
            float(intake.at(cell.stored, "metadata", "nbgrader", "points") or 0),
        )
        for cell in intake.parse(data, name).cells
    ]
    return hashlib.sha256(json.dumps(list(filter(any, parts))).encode()).digest()


def load(course: Course, student: str, lesson: str) -> Result | None:
    """Return the stored result, which may be of earlier work."""
    return _read(_path(course, student, lesson))


def _read(path: Path) -> Result | None:
    try:
        stored = json.loads(path.read_bytes())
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
    write_json(_path(course, student, lesson), {"format": FORMAT, **dataclasses.asdict(result)})


def adopt_earlier(course: Course) -> None:
    """Take over the results of 0.1.0, which lay among the notebooks and summed up whole files."""
    for copy in course.root.glob("feedback/*/*/result.json"):
        copy.unlink()
    for path in course.root.glob("autograded/*/*/result.json"):
        student, lesson = path.parts[-3:-1]
        if result := _read(path):
            with contextlib.suppress(OSError, UsageError):
                if result.fingerprint == _fingerprint(course, student, lesson, Path.read_bytes):
                    result.fingerprint = fingerprint(course, student, lesson)
                    result.work = submissions.digest(course.work("submitted", student, lesson))
            save(course, student, lesson, result)
        path.unlink()


def _path(course: Course, student: str, lesson: str) -> Path:
    return course.root / "results" / student / f"{lesson}.json"

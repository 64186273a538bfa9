"""`collect`: from a download or the exchange to `submitted/`, with every original kept.

`collected/LESSON/STUDENT/N/` holds the N-th version as it came, and `N.json` describes it.
"""

import contextlib
import hashlib
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from minidata.errors import UsageError
from minidata.school.classroom import assignments, submissions, uploads
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.classroom.owners import Owners
from minidata.school.classroom.roster import Student
from minidata.school.classroom.submissions import RECEIPT, TIMESTAMP, NoWork
from minidata.school.classroom.uploads import Upload
from minidata.school.files import new_folder, write_json, write_whole
from minidata.school.workspace import intake

FEEDBACK_KEY = "submission_secret.txt"  # By which the exchange returns feedback to its student.
MAX_NOTEBOOKS = 50
INBOUND = re.compile(r"(?P<id>.+)\+(?P<lesson>[^+]+)\+(?P<time>\d{4}-\d\d-\d\d [^+]+)(\+.*)?")


@dataclass
class Attempt:
    """The files that one student handed in at one time."""

    student: Student
    files: list[Upload]
    time: datetime | None = None
    late: bool = False
    from_exchange: bool = False


@dataclass
class Collector:
    """Collects one lesson, and remembers what became of each attempt."""

    course: Course
    lesson: str
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Work that is placed, but has no score.
    unplaced: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        assignments.ensure(self.course, self.lesson)
        self._released = intake.read(self.course.notebook("release", self.lesson))
        self._students = self.course.students()

    def collect(self, path: Path, student: str | None = None, time: datetime | None = None) -> None:
        """Take a zip, a folder or one file. All of it is `student`'s, if that is given."""
        for inbound in (path / self.course.id / "inbound", path / "inbound", path):
            if inbound.name == "inbound" and inbound.is_dir():
                self._collect_exchange(inbound)
                return
        with uploads.uploads_in(path) as files:
            owners = self._owners(files)
            if student:
                known = self.course.settings.has_roster
                owner = owners.with_id(self.course.student(student) if known else student)
                self._store_attempt(Attempt(owner, files, time), again=True)
                was_set_aside = path.resolve().parent == unplaced(self.course, self.lesson)
                if was_set_aside and not self.unplaced:
                    path.unlink()
                return
            groups: dict[Student, list[Upload]] = defaultdict(list)
            for file in files:
                try:
                    groups[owners.of(file)].append(file)
                except UsageError as error:
                    self._set_aside([file], str(error))
            for owner, own in groups.items():
                labels = list(filter(None, map(owners.label, own)))
                late = any(label.late for label in labels)
                on_time = not late and any(label.system == "Canvas" for label in labels)
                self._store_attempt(Attempt(owner, own, None if on_time else time, late))

    def _collect_exchange(self, inbound: Path) -> None:
        found = [(INBOUND.fullmatch(path.name), path) for path in inbound.iterdir()]
        named = [(n["time"], n["id"], p) for n, p in found if n and n["lesson"] == self.lesson]
        for time, student, folder in sorted(named):
            try:
                self._check_owner(folder, student)
                owner, moment = self._owners([]).with_id(student), parse_utc(time)
                with uploads.uploads_in(folder) as files:
                    self._store_attempt(Attempt(owner, files, moment, from_exchange=True))
            except (UsageError, ValueError, PermissionError) as error:
                self.unplaced.append(f"{folder}: {error}")

    def _check_owner(self, folder: Path, student: str) -> None:
        """Anyone can write to the exchange, under any name."""
        if folder.is_symlink() or not folder.is_dir():
            raise UsageError("it is not a folder")
        if self.course.config.ExchangeCollect.get("check_owner", True):
            with contextlib.suppress(KeyError, NotImplementedError):
                if folder.owner() not in (student, folder.parent.owner()):
                    raise UsageError(f"it names {student}, but {folder.owner()} put it there")

    def _owners(self, files: list[Upload]) -> Owners:
        settings = self.course.settings
        return Owners(self._students, settings.has_roster, list(settings.exercises), files)

    def _store_attempt(self, attempt: Attempt, again: bool = False) -> None:
        student = attempt.student.id
        history = self.course.root / "collected" / self.lesson / student
        target = self.course.work("submitted", student, self.lesson)
        versions = [json.loads(path.read_bytes()) for path in history.glob("*.json")]
        digest = _digest(attempt)
        if not again and any(version["digest"] == digest for version in versions):
            self.unchanged.append(student)
            return
        existed = target.exists()
        try:
            with new_folder(target) as draft:
                problem = self._unpack(attempt, draft)
                if problem and problem.status == "wrong lesson":
                    raise problem
                if existed and problem and problem.status == "no notebook":
                    raise NoWork(problem.status, "it has no notebook, so the earlier work stays")
                if existed and submissions.digest(target) not in [v["placed"] for v in versions]:
                    shutil.copytree(target, _next_version(history), symlinks=True)
                version = _next_version(history)
                version.mkdir(parents=True)
                _copy(attempt.files, version)
                placed = submissions.digest(draft)
        except NoWork as refusal:
            self._set_aside(attempt.files, str(refusal).rstrip("."))
            with contextlib.suppress(OSError):
                target.parent.rmdir()
            return
        if all(known.id != student for known in self._students):
            self.course.enrol([attempt.student])
            self._students.append(attempt.student)
        names = [str(file) for file in attempt.files]
        record = {"format": FORMAT, "digest": digest, "placed": placed, "files": names}
        write_json(version.with_suffix(".json"), record)
        (self.replaced if existed else self.new).append(student)
        if problem:
            self.problems.append(f"{student}: {problem}")

    def _unpack(self, attempt: Attempt, folder: Path) -> NoWork | None:
        """Fill `folder` with the notebooks, the lesson's own under the name that nbgrader wants."""
        refused: list[tuple[str, str]] = []
        for notebook in _notebooks(attempt.files, refused):
            name = uploads.safe_name(notebook.parts[-1])
            if not name.lower().endswith(".ipynb"):
                name += ".ipynb"
            with _noting_refusals(refused):
                _unused_path(folder / name).write_bytes(notebook.read())
        write_json(folder / RECEIPT, {"format": FORMAT, "refused": refused, "late": attempt.late})
        if attempt.time:
            write_whole(folder / TIMESTAMP, f"{attempt.time:%Y-%m-%d %H:%M:%S.%f} UTC")
        if attempt.from_exchange:
            _copy([file for file in attempt.files if file.parts == (FEEDBACK_KEY,)], folder)
        try:
            chosen = submissions.choose(folder, self._released, self.lesson).path
        except NoWork as problem:
            return problem
        if chosen != (due := folder / f"{self.lesson}.ipynb"):
            if due.exists() and not due.samefile(chosen):
                due.rename(_unused_path(due))
            chosen.rename(due)
        return None

    def _set_aside(self, files: list[Upload], reason: str) -> None:
        for file in files:
            self.unplaced.append(f"{file}: {reason}")
            with contextlib.suppress(UsageError):
                path = unplaced(self.course, self.lesson) / uploads.safe_name("_".join(file.parts))
                content = file.read()
                if not (path.exists() and path.read_bytes() == content):
                    write_whole(_unused_path(path), content)


def unplaced(course: Course, lesson: str) -> Path:
    """Return the folder for files that wait to be given to a student."""
    return course.root / "unplaced" / lesson


def _notebooks(files: list[Upload], refused: list[tuple[str, str]]) -> list[Upload]:
    found: list[Upload] = []
    for file in files:
        with _noting_refusals(refused):
            found += uploads.notebooks_in(file)
        if len(found) > MAX_NOTEBOOKS:
            refused.append(("too large", f"It has more than {MAX_NOTEBOOKS} notebooks."))
            return []
    return found


@contextlib.contextmanager
def _noting_refusals(refused: list[tuple[str, str]]) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        refused.append(("too large" if "is too large" in str(error) else "unreadable", f"{error}."))


def _digest(attempt: Attempt) -> str:
    """Know an attempt by its content, since every download holds all the earlier work again."""
    parts = []
    for file in attempt.files:
        try:
            parts.append(hashlib.sha256(file.read()).hexdigest())
        except UsageError:
            parts.append(f"{file.size}")
    time = attempt.time if attempt.from_exchange else None
    return hashlib.sha256(f"{sorted(parts)} {time}".encode()).hexdigest()


def _copy(files: list[Upload], folder: Path) -> None:
    for file in files:
        with contextlib.suppress(UsageError):
            content = file.read()
            _unused_path(folder / uploads.safe_name(file.parts[-1])).write_bytes(content)


def _next_version(history: Path) -> Path:
    numbers = [int(path.name) for path in history.glob("*") if path.name.isdecimal()]
    return history / str(max(numbers, default=0) + 1)


def _unused_path(path: Path) -> Path:
    """Return `path`, or a name beside it that is not taken."""
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    return free

"""`collect`: from a download or the exchange to `submitted/`, with every original kept."""

import contextlib
import hashlib
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from nbgrader.utils import parse_utc

from minidata.errors import UsageError
from minidata.school.catalogue import short_name
from minidata.school.classroom import assignments, deadlines, submissions, uploads
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.classroom.hand_ins import HandIn, History
from minidata.school.classroom.labels import Label, label_of
from minidata.school.classroom.owners import Owners
from minidata.school.classroom.roster import Student
from minidata.school.classroom.submissions import FEEDBACK_KEY, RECEIPT, TIMESTAMP, NoWork
from minidata.school.classroom.uploads import Upload
from minidata.school.files import new_folder, write_json, write_whole
from minidata.school.workspace import intake

MAX_NOTEBOOKS = 50
INBOUND = re.compile(r"(?P<id>.+)\+(?P<lesson>[^+]+)\+(?P<time>\d{4}-\d\d-\d\d [^+]+)(\+.*)?")


@dataclass
class Attempt:
    """The files that one student handed in at one time."""

    student: Student
    files: list[Upload]
    time: datetime | None = None
    late: bool | None = None  # Only Canvas says.
    from_exchange: bool = False
    by_hand: bool = False


@dataclass
class Collector:
    """Collects one lesson, and remembers what became of each attempt."""

    course: Course
    lesson: str
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    retimed: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Work that is placed, but has no score.
    unplaced: list[tuple[str, str]] = field(default_factory=list)  # Why, and what to type.

    def __post_init__(self) -> None:
        assignments.ensure(self.course, self.lesson)
        self._released = intake.read(self.course.notebook("release", self.lesson))
        self._students = self.course.students()
        self._source = self._download = ""
        self._time: datetime | None = None

    def collect(self, path: Path, student: str | None = None, time: datetime | None = None) -> None:
        """Take a zip, a folder or one file. All of it is `student`'s, if that is given."""
        for inbound in (path / self.course.id / "inbound", path / "inbound", path):
            if inbound.name == "inbound" and inbound.is_dir():
                self._collect_exchange(inbound)
                return
        with uploads.uploads_in(path) as files:
            self._source, self._download, self._time = path.resolve().name, _digest(files), time
            owners = self._owners(files)
            if student:
                known = self.course.settings.has_roster
                owner = owners.with_id(self.course.student(student) if known else student)
                labels = list(filter(None, map(owners.label, files)))
                time = time or _time_of(labels, None)
                self._store_attempt(Attempt(owner, files, time, _is_late(labels), by_hand=True))
                was_set_aside = path.resolve().parent.parent == unplaced(self.course, "")
                if was_set_aside and not self.unplaced:
                    path.unlink()
                return
            groups: dict[tuple[datetime, Student], list[Upload]] = defaultdict(list)
            for file in files:
                try:
                    label = owners.label(file)
                    groups[(label and label.time) or datetime.min, owners.of(file)].append(file)
                except UsageError as error:
                    if not self._was_placed_by_hand(file):
                        self._set_aside([file], str(error))
            for (_, owner), own in sorted(groups.items(), key=lambda group: group[0][0]):
                labels = list(filter(None, map(owners.label, own)))
                self._store_attempt(Attempt(owner, own, _time_of(labels, time), _is_late(labels)))

    def _collect_exchange(self, inbound: Path) -> None:
        found = [(INBOUND.fullmatch(path.name), path) for path in inbound.iterdir()]
        named = [(n["time"], n["id"], p) for n, p in found if n and n["lesson"] == self.lesson]
        self._source = "the exchange"
        for time, student, folder in sorted(named):
            moment = None
            try:
                moment = parse_utc(time)
                self._check_owner(folder, student)
                owner = self._owners([]).with_id(student)
                with uploads.uploads_in(folder) as files:
                    self._store_attempt(Attempt(owner, files, moment, from_exchange=True))
            except (UsageError, ValueError, PermissionError) as error:
                self.unplaced.append((f"{folder}: {error}", self._command(folder, time=moment)))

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

    def _was_placed_by_hand(self, file: Upload) -> bool:
        """Tell whether the instructor has given this file of an earlier download to a student."""
        return (_flat_name(file), _digest([file])) in self._placed_by_hand

    @cached_property
    def _placed_by_hand(self) -> set[tuple[str, str]]:
        histories = (History(self.course, self.lesson, student.id) for student in self._students)
        events = (event for history in histories for event in history.events if event.by_hand)
        return {(file, event.digest) for event in events for file in event.files}

    def _store_attempt(self, attempt: Attempt) -> None:
        """Keep a hand-in, and let it count unless the one that counts is known to be later."""
        student = attempt.student.id
        history = History(self.course, self.lesson, student)
        target = self.course.work("submitted", student, self.lesson)
        event = HandIn(
            digest=_digest(attempt.files, attempt.time if attempt.from_exchange else None),
            files=[str(file) for file in attempt.files],
            time=attempt.time.isoformat() if attempt.time else None,
            late=bool(attempt.late),
            source=self._source,
            download=self._download,
            collected=deadlines.now().isoformat(),
            by_hand=attempt.by_hand,
        )
        current = history.current if target.exists() else None
        if current:  # The instructor may have typed in another time.
            current.late = submissions.receipt(target).get("late", False)
            with contextlib.suppress(ValueError):
                moment = submissions.timestamp(target)
                current.time = moment.isoformat() if moment else None
        seen = [other for other in history.events if other.digest == event.digest]
        is_seen = bool(seen)
        if attempt.by_hand and seen and not event.time:  # A version that is brought back.
            event.time, event.late = seen[-1].time, seen[-1].late
        if current is None or attempt.by_hand:
            self._place(attempt, event, history, target)
        elif current.digest == event.digest and current.canvas_file == event.canvas_file:
            self._retime(attempt, current, history, target)
        elif event.came_before(current):
            if not is_seen:
                self._keep(attempt, event, history)
                self.remarks.append(f"{student}: this is kept, but a later hand-in counts.")
            self.unchanged.append(student)
        else:
            if current.time and not event.time and attempt.late is not False:
                event.time = current.time  # Or handing in again would undo a late penalty.
                self.remarks.append(
                    f"{student}: this has no time, and takes that of the hand-in before it. "
                    "To give its own, collect it again with --at."
                )
            self._place(attempt, event, history, target)
            if is_seen and current.digest != event.digest and student in self.replaced:
                self.remarks.append(f"{student}: this equals an earlier hand-in, and counts again.")

    def _retime(self, attempt: Attempt, current: HandIn, history: History, target: Path) -> None:
        """Take what is now said of when the same work came.

        A later download holds all the earlier work too, so its `--at` is only for what is new.
        """
        before = current.time, current.late
        is_same_download = current.download in ("", self._download)
        if attempt.late is False and current.late:
            current.time = None
        elif attempt.time and (is_same_download or (attempt.late and not current.time)):
            current.time = attempt.time.isoformat()
        if attempt.late is not None:
            current.late = attempt.late
        if (current.time, current.late) == before:
            self.unchanged.append(attempt.student.id)
            return
        _write_notes(target, current, submissions.receipt(target).get("refused", []))
        history.save(current)
        self.retimed.append(attempt.student.id)

    def _place(self, attempt: Attempt, event: HandIn, history: History, target: Path) -> None:
        student, existed = attempt.student.id, target.exists()
        try:
            with new_folder(target) as draft:
                problem = self._unpack(attempt, event, draft)
                if existed and problem and problem.status in ("wrong lesson", "no notebook"):
                    raise problem
                if existed and submissions.digest(target) not in [e.placed for e in history.events]:
                    shutil.copytree(target, history.next_folder(), symlinks=True)
                event.placed = submissions.digest(draft)
                if all(known.id != student for known in self._students):
                    self.course.enrol([attempt.student])
                    self._students.append(attempt.student)
        except NoWork as refusal:
            reason = f"{str(refusal).rstrip('.')}, so the earlier work stays"
            self._set_aside(attempt.files, reason, student, refusal.lesson)
            return
        self._keep(attempt, event, history)
        for file in attempt.files:  # A roster has come since an earlier `collect` set it aside.
            if not attempt.by_hand and (copy := self._copy_set_aside(file)):
                copy.unlink()
        (self.replaced if existed else self.new).append(student)
        if problem:
            self.problems.append(f"{student}: {problem}")

    def _keep(self, attempt: Attempt, event: HandIn, history: History) -> None:
        (folder := history.next_folder()).mkdir(parents=True)
        _copy(attempt.files, folder)
        event.number = int(folder.name)
        history.save(event)

    def _unpack(self, attempt: Attempt, event: HandIn, folder: Path) -> NoWork | None:
        """Fill `folder` with the notebooks, the lesson's own under the name that nbgrader wants."""
        refused: list[tuple[str, str]] = []
        for notebook in _notebooks(attempt.files, refused):
            name = uploads.safe_name(notebook.parts[-1])
            if not name.lower().endswith(".ipynb"):
                name += ".ipynb"
            with _noting_refusals(refused):
                _unused_path(folder / name).write_bytes(notebook.read())
        _write_notes(folder, event, refused)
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

    def _set_aside(
        self, files: list[Upload], reason: str, student: str = "", lesson: str = ""
    ) -> None:
        """Keep files that are not placed. `lesson` is the one that they are, if it is another."""
        for file in files:
            command = ""
            with contextlib.suppress(UsageError):
                path = unplaced(self.course, self.lesson) / _flat_name(file)
                path = self._copy_set_aside(file) or _unused_path(path)
                write_whole(path, file.read())
                if lesson or not student:
                    labels = list(filter(None, map(label_of, file.parts[:2])))
                    time = _time_of(labels, self._time)
                    command = self._command(path, student or "ID", lesson, time)
            self.unplaced.append((f"{file}: {reason}", command))

    def _copy_set_aside(self, file: Upload) -> Path | None:
        path = unplaced(self.course, self.lesson) / _flat_name(file)
        copies = (other for other in path.parent.glob("*") if other.stem.startswith(path.stem))
        return next((other for other in copies if file.equals(other)), None)

    def _command(
        self, path: Path, student: str = "ID", lesson: str = "", time: datetime | None = None
    ) -> str:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        at = ["--at", f"{time.isoformat()}Z"] if time else []
        words = short_name(lesson or self.lesson), shown.as_posix(), *at, "--student", student
        return f"minidata class collect {shlex.join(words)}"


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


def _is_late(labels: list[Label]) -> bool | None:
    canvas = [label.late for label in labels if label.system == "Canvas"]
    return any(canvas) if canvas else None


def _time_of(labels: list[Label], given: datetime | None) -> datetime | None:
    """Time work by what its system says. `given` is not for work that Canvas had in time."""
    stated = next((label.time for label in labels if label.time), None)
    return stated or (None if _is_late(labels) is False else given)


def _write_notes(folder: Path, event: HandIn, refused: list[tuple[str, str]]) -> None:
    if event.time:
        moment = datetime.fromisoformat(event.time)
        write_whole(folder / TIMESTAMP, f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC")
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)
    notes = {"refused": refused, "late": event.late, "collected": event.collected}
    write_json(folder / RECEIPT, {"format": FORMAT, **notes})


def _digest(files: list[Upload], time: datetime | None = None) -> str:
    """Know files by their content, since every download holds all the earlier work again."""
    parts = sorted(file.digest for file in files)
    return hashlib.sha256(f"{parts} {time}".encode()).hexdigest()


def _flat_name(file: Upload) -> str:
    return uploads.safe_name("_".join(file.parts))


def _copy(files: list[Upload], folder: Path) -> None:
    for file in files:
        with contextlib.suppress(UsageError):
            content = file.read()
            _unused_path(folder / uploads.safe_name(file.parts[-1])).write_bytes(content)


def _unused_path(path: Path) -> Path:
    """Return `path`, or a name beside it that is not taken."""
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    return free

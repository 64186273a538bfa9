"""A class's folder: nbgrader's layout, and the few settings for which nbgrader has no place."""

import contextlib
import dataclasses
import itertools
import json
import logging
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from nbgrader.api import Gradebook, InvalidEntry
from sqlalchemy import URL
from sqlalchemy.exc import DatabaseError
from traitlets.config.loader import Config, PyFileConfigLoader

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.classroom.roster import Student, called
from minidata.school.files import write_json, write_whole

FORMAT = 1  # Of class.json, and of all else that minidata keeps in the folder.
SETTINGS, CONFIG = "class.json", "nbgrader_config.py"


@dataclass
class Settings:
    """What class.json holds. Extensions and overrides are by lesson, then by student."""

    version: str  # Of the course, as it was frozen.
    uid: str  # Lets a kit know last week's kit.
    exercises: dict[str, list[str]]  # By lesson, in the lessons' order.
    has_roster: bool = False
    kits: list[list[str]] = field(default_factory=list)  # The lessons of each, oldest first.
    weights: dict[str, float] = field(default_factory=dict)
    extensions: dict[str, dict[str, str]] = field(default_factory=dict)
    overrides: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)  # By student: a login, say.
    dropped: list[str] = field(default_factory=list)
    renaming: dict[str, str] = field(default_factory=dict)  # Ids, while a roster is being merged.
    upgrades: int = 0  # How often `frozen` has been replaced.
    # What 0.1.0 released is graded as it was then: on the student's other answers in that lesson,
    # and in these earlier ones of its kit.
    on_own_answers: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Course:
    root: Path
    settings: Settings

    @classmethod
    def find(cls, start: Path) -> Self:
        """Open the course folder that `start` lies in."""
        root = root_around(start)
        try:
            stored = json.loads((root / SETTINGS).read_text(encoding="utf-8-sig"))
            if stored.pop("format") > FORMAT:
                raise UsageError(f"A newer minidata made {root}. Upgrade this one to open it.")
            course = cls(root, Settings(**stored))
            if "on_own_answers" not in stored:
                course.settings.on_own_answers = {
                    n: course._kit_before(n) for n in course.released()
                }
            return course
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UsageError(f"{root / SETTINGS} is damaged: {error}") from None

    def save(self) -> None:
        write_json(self.root / SETTINGS, {"format": FORMAT, **dataclasses.asdict(self.settings)})

    @property
    def id(self) -> str:
        return str(self.config.CourseDirectory.get("course_id") or "default_course")

    @property
    def frozen(self) -> Path:
        """The copy of minidata that `init` took. Every kit and every verdict comes from it."""
        return self.root / "frozen"

    @cached_property
    def secret(self) -> bytes:
        return (self.root / "secret.txt").read_bytes().strip()

    @property
    def exchange(self) -> Path | None:
        root = self.config.Exchange.get("root")
        return self.root / root if root else None

    def notebook(self, step: str, lesson: str) -> Path:
        """Return a lesson's file in `source` or in `release`."""
        return self.root / step / lesson / f"{lesson}.ipynb"

    def work(self, step: str, student: str, lesson: str) -> Path:
        """Return a student's folder in `submitted`, `autograded` or `feedback`."""
        return self.root / step / student / lesson

    def lesson(self, text: str) -> str:
        """Return the lesson that `07_shuffle`, `07`, `7` or `shuffle` means."""
        return catalogue.find_lesson(text, self.settings.exercises)

    def in_order(self, lessons: Collection[str]) -> list[str]:
        """Put lessons in the order that the course had when it was frozen."""
        return [name for name in self.settings.exercises if name in lessons]

    def earlier(self, lesson: str) -> list[str]:
        return catalogue.earlier(lesson, self.settings.exercises)

    def later(self, lesson: str) -> list[str]:
        return catalogue.later(lesson, self.settings.exercises)

    def released(self) -> list[str]:
        return [name for name in self.settings.exercises if self.notebook("release", name).exists()]

    def _kit_before(self, lesson: str) -> list[str]:
        """Return the earlier lessons of the last kit that was made for this one."""
        kit = next((kit for kit in reversed(self.settings.kits) if lesson in kit), [])
        return [other for other in kit if other in self.earlier(lesson)]

    def handed_in(self, lesson: str) -> list[str]:
        """Return the students of the class who have a folder for this lesson in `submitted`."""
        folders = (self.root / "submitted").glob(f"*/{lesson}")
        names = {f.parent.name for f in folders if f.is_dir() and f.parent.name[0] != "."}
        return sorted(names - set(self.settings.dropped))

    @cached_property
    def config(self) -> Config:
        """nbgrader's own settings for this folder."""
        try:
            config: Config = PyFileConfigLoader(CONFIG, path=str(self.root)).load_config()
        except Exception as error:
            raise UsageError(f"{self.root / CONFIG} cannot be read: {error}") from None
        config.CourseDirectory.root = str(self.root)
        return config

    def configure(self, option: str, value: object) -> None:
        """Set one of nbgrader's options in its own file, so that its commands agree with ours."""
        text = (self.root / CONFIG).read_text(encoding="utf-8")
        text = re.sub(rf"(?m)^c\.{re.escape(option)} *=.*\n?", "", text)
        write_whole(self.root / CONFIG, f"{text.rstrip()}\nc.{option} = {value!a}\n")
        vars(self).pop("config", None)

    @property
    def db_url(self) -> str:
        if url := self.config.CourseDirectory.get("db_url"):
            return str(url)
        return URL.create("sqlite", database=str(self.root / "gradebook.db")).render_as_string()

    @contextlib.contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        if "db_url" not in self.config.CourseDirectory:
            (self.root / "gradebook.db").stat()  # nbgrader would quietly start an empty one.
        try:
            with _unlogged(), Gradebook(self.db_url, self.id) as book:
                yield book
        except (DatabaseError, InvalidEntry) as error:  # nbgrader wraps a failed write.
            cause = getattr(error, "orig", None) or getattr(error.__context__, "orig", error)
            raise UsageError(f"The gradebook cannot be used: {cause}.") from None

    def students(self) -> list[Student]:
        """List all who were ever enrolled, those who were dropped too."""
        with self.gradebook() as book:
            enrolled = sorted(book.students, key=lambda student: student.id)
            rows = [(s.id, s.first_name, s.last_name, s.email, s.lms_user_id) for s in enrolled]
        found, aliases = [], self.settings.aliases
        for row in rows:
            name, first, last, email, number = (cell or "" for cell in row)
            found.append(Student(name, first, last, email, number, tuple(aliases.get(name, ()))))
        return found

    def student(self, text: str) -> str:
        """Return the id of the one student who has this id, address or name."""
        students = self.students()
        found = [student.id for student in called(text, students)]
        if len(found) > 1:
            raise UsageError(f"{text!r} could be {' or '.join(found)}. Give the id.")
        if not found:
            raise catalogue.unknown("student", text, [student.id for student in students])
        return found[0]

    def enrol(self, students: list[Student]) -> None:
        """Add students, or bring their details up to date. Nobody is ever removed."""
        with self.gradebook() as book:
            for student in students:
                details = {
                    "first_name": student.first_name,
                    "last_name": student.last_name,
                    "email": student.email,
                    "lms_user_id": student.lms_id,
                }
                book.update_or_create_student(student.id, **{k: v for k, v in details.items() if v})
        if aliases := {
            student.id: list(student.aliases) for student in students if student.aliases
        }:
            self.settings.aliases |= aliases
            self.save()


def root_around(start: Path) -> Path:
    for folder in (start.resolve(), *start.resolve().parents):
        if (folder / SETTINGS).is_file():
            return folder
    raise UsageError("Run this in a course folder. `minidata class init DIR` makes one.")


@contextlib.contextmanager
def locked(root: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Keep other commands out of a course folder.

    SQLite's lock works alike on every system, and ends with the process that holds it.
    """
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(contextlib.closing(sqlite3.connect(root / ".lock", 0.5)))
            for attempt in itertools.count():
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                    break
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise
                    if attempt == 0:
                        on_wait()
        except sqlite3.Error as error:
            raise UsageError(f"Cannot write in {root}: {error}.") from None
        yield


@contextlib.contextmanager
def _unlogged() -> Iterator[None]:
    """Keep nbgrader from logging the traceback of an error that it also raises."""
    log = logging.getLogger("tornado.application")
    before, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = before

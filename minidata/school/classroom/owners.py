"""Tell whose each uploaded file is. A file that could be two students' is nobody's."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from minidata.errors import UsageError
from minidata.school.classroom.roster import SAFE_ID, Student, called, squashed
from minidata.school.classroom.uploads import Label, Upload, label_of


@dataclass
class Owners:
    """Matches one download to a class. With no roster, it makes up students from the names."""

    students: list[Student]
    has_roster: bool
    lessons: list[str]
    uploads: list[Upload]
    _numbers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _known: dict[Label, Student] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Zipping a folder puts its name in front of every path.
        tops = {upload.parts[0] for upload in self.uploads}
        self._wrapped = len(tops) == 1 and not called(min(tops), self.students)
        second = {upload.parts[1] for upload in self.uploads if len(upload.parts) > 1}
        self._skip = int(self._wrapped and sum(bool(self._student_part(p)) for p in second) > 1)
        for label in filter(None, map(self.label, self.uploads)):
            self._numbers[squashed(label.name)].add(label.number)

    def label(self, upload: Upload) -> Label | None:
        """Read a path as a school's system wrote it. Deeper down, names are the student's own."""
        outer = upload.parts[: 1 + self._wrapped]
        return next(filter(None, map(label_of, outer)), None)

    def of(self, upload: Upload) -> Student:
        """Return a file's owner, or raise `UsageError` with the reason why there is none."""
        if label := self.label(upload):
            if label not in self._known:
                self._known[label] = self._labelled(label)
            return self._known[label]
        if found := self._in_path(upload):
            return _single_match(found, "its name")
        name = next(filter(None, map(self._student_part, upload.parts[self._skip :])), "")
        loose = len(upload.parts) == self._skip + 1
        if loose and not upload.parts[-1].lower().endswith((".ipynb", ".zip")):
            name = ""  # A stray file is no reason to make up a student.
        if self.has_roster or not name:
            raise UsageError("its name has no student's id, address or name in it")
        return Student(_as_id(name))

    def with_id(self, text: str) -> Student:
        found = [student for student in self.students if student.id == text]
        if not found and (self.has_roster or not SAFE_ID.fullmatch(text)):
            raise UsageError(f"{text!r} is not on the roster")
        return found[0] if found else Student(text)

    def _labelled(self, label: Label) -> Student:
        canvas = label.system == "Canvas"
        if canvas and (found := [s for s in self.students if s.lms_id == label.number]):
            return _single_match(found, "its Canvas number")
        unique = len(self._numbers[squashed(label.name)]) == 1
        if not self.has_roster:
            if canvas:
                return Student(label.number, last_name=label.name, lms_id=label.number)
            first, _, last = label.name.rpartition(" ")
            suffix = "" if unique else f"-{label.number}"
            return Student(_as_id(label.name) + suffix, first, last)
        found = called(label.name, [s for s in self.students if not (canvas and s.lms_id)])
        if canvas and (numbered := [s for s in found if s.id == label.number]):
            return numbered[0]
        if not found:
            raise UsageError(f"nobody on the roster is called {label.name!r}")
        if not unique:
            raise UsageError(f"two people in this download are called {label.name!r}")
        return _single_match(found, f"the name {label.name!r}")

    def _in_path(self, upload: Upload) -> list[Student]:
        """Look from the outermost part inwards, so that a student cannot name another."""
        for part in upload.parts:
            name = self._student_part(part)
            words = re.split(r"[\s_()-]+", name) if self.has_roster else []
            found = called(part, self.students) or called(name, self.students)
            found = found or [s for s in self.students if s.id in words]
            if found:
                return found
        return []

    def _student_part(self, part: str) -> str:
        """Take the lesson's name and the file's kind off, to leave what may name a student."""
        path = PurePosixPath(part)
        name = path.stem if path.suffix.lower() in (".ipynb", ".zip", ".pdf", ".txt") else part
        for lesson in self.lessons:
            name = name.replace(lesson, "")
        return re.sub(r"\(\d+\)", "", name).strip(" _-")


def _single_match(found: list[Student], clue: str) -> Student:
    if len(found) > 1:
        raise UsageError(f"{clue} fits {' and '.join(student.id for student in found)}")
    return found[0]


def _as_id(name: str) -> str:
    return name if SAFE_ID.fullmatch(name) else squashed(name)[:60] or "unnamed"

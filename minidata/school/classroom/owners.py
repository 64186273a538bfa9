"""Tell whose each uploaded file is. It goes to a student only if exactly one reading fits."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from minidata.errors import UsageError
from minidata.school.classroom.labels import Label, label_of
from minidata.school.classroom.roster import Student, called, is_in_word, is_safe_id, squashed
from minidata.school.classroom.uploads import Upload

MIN_ID_LENGTH = 3  # Among other words, a shorter one may be the number of a week or of a version.
MAX_WORDS = 8  # In a name or an address.


@dataclass(frozen=True)
class Clue:
    """A piece of a path, and the students whom it fits."""

    fits: frozenset[Student]
    is_sure: bool = True


class Owners:
    """Matches one download to a class. With no roster, it makes up students from the names."""

    def __init__(
        self, students: list[Student], has_roster: bool, lessons: list[str], uploads: list[Upload]
    ) -> None:
        self.students, self.has_roster, self.lessons = students, has_roster, lessons
        self._by_key: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            for key in student.names | {squashed(text) for text in student.identifiers}:
                self._by_key[key].add(student)
        # Zipping a folder puts its name in front of every path.
        tops = {upload.parts[0] for upload in uploads}
        second = {upload.parts[1] for upload in uploads if len(upload.parts) > 1}
        is_named = len(tops) == 1 and bool(called(min(tops), students))
        self._wrapped = len(tops) == 1 and not is_named
        if is_named or (has_roster and self._wrapped):  # Only several students inside show it.
            inside = {clue.fits for part in second for clue in self._clues(part) if clue.is_sure}
        else:
            inside = {
                frozenset([Student(name)]) for name in map(self._student_part, second) if name
            }
        self._skip = int(len(tops) == 1 and len(inside) > 1)
        self._numbers: dict[str, set[str]] = defaultdict(set)
        for label in filter(None, map(self.label, uploads)):
            self._numbers[squashed(label.name)].add(label.number)

    def label(self, upload: Upload) -> Label | None:
        """Read a path as a school's system wrote it. Deeper down, names are the student's own."""
        outer = upload.parts[: 1 + max(self._wrapped, self._skip)]
        return next(filter(None, map(label_of, outer)), None)

    def of(self, upload: Upload) -> Student:
        """Return a file's owner, or raise `UsageError` with the reason why there is none."""
        if label := self.label(upload):
            return self._labelled(label)
        parts = upload.parts[self._skip :]
        if not self.has_roster:
            return self._made_up(parts)
        clues = [clue for part in parts for clue in self._clues(part)]
        if sure := [clue.fits for clue in clues if clue.is_sure]:
            return _only(frozenset.intersection(*sure) or frozenset.union(*sure), "its path")
        problem = "its path has no student's id, address or name in it"
        if clues:
            ids = _ids({student for clue in clues for student in clue.fits})
            problem = f"a number in its path may be the id {' or '.join(ids)}, or something else"
        raise UsageError(problem)

    def with_id(self, text: str) -> Student:
        found = [student for student in self.students if text.casefold() in student.identifiers]
        if not found and (self.has_roster or not is_safe_id(text)):
            raise UsageError(f"{text!r} is not on the roster")
        return _only(called(text, found), repr(text)) if found else Student(text)

    def _labelled(self, label: Label) -> Student:
        if label.system == "anonymous":
            raise UsageError("it is anonymous. Show the students' names, and download again")
        if label.system == "Blackboard":
            return self._user_named(label.name.split("_"))
        canvas = label.system == "Canvas"
        if canvas and (found := [s for s in self.students if s.lms_id == label.number]):
            return _only(found, "its Canvas number")
        participant = f"participant {label.number}"
        if not canvas and (found := [s for s in self.students if participant in s.identifiers]):
            return _only(found, "its Moodle number")
        is_unique = len(self._numbers[squashed(label.name)]) == 1
        if not self.has_roster:
            if canvas:
                return Student(label.number, last_name=label.name, lms_id=label.number)
            first, _, last = label.name.rpartition(" ")
            suffix = "" if is_unique and label.name != "Participant" else f"-{label.number}"
            return Student(_as_id(label.name) + suffix, first, last)
        fitting = self._by_key.get(squashed(label.name), set())
        found = [student for student in fitting if not (canvas and student.lms_id)]
        if canvas and (numbered := [s for s in found if label.number in s.identifiers]):
            return _only(numbered, "its name and number")
        if not found:
            other = f" with the number {label.number}" if fitting else ""
            raise UsageError(f"nobody on the roster is called {label.name!r}{other}")
        if len(found) == 1 and not is_unique:
            raise UsageError(f"two in this download are called {label.name!r}, as {found[0].id} is")
        return _only(found, f"the name {label.name!r}")

    def _user_named(self, words: list[str]) -> Student:
        """Find the user name that ends these words. It may itself have a `_` in it."""
        endings = {"_".join(words[start:]).casefold() for start in range(1, len(words))}
        if found := [student for student in self.students if endings & student.identifiers]:
            return _only(found, "its user name")
        if self.has_roster:
            raise UsageError(f"nobody on the roster has the user name {words[-1]!r}")
        return Student(_as_id(words[-1]))

    def _made_up(self, parts: tuple[str, ...]) -> Student:
        """With no roster, the outermost name is the student's."""
        name = next(filter(None, map(self._student_part, parts)), "")
        is_stray = len(parts) == 1 and not parts[0].lower().endswith((".ipynb", ".zip"))
        if found := called(name, self.students) or called(_as_id(name), self.students):
            return _only(found, "its name")
        if is_stray or not name:
            raise UsageError("its path has no student's id, address or name in it")
        return Student(_as_id(name))

    def _clues(self, part: str) -> Iterator[Clue]:
        """Read one part of a path as a whole or, failing that, by the runs of words in it."""
        name = self._student_part(part)
        if whole := called(part, self.students) or called(name, self.students):
            # In `07_shuffle-2` and in a folder `07`, a short id is as likely something else.
            is_short = len(name) < MIN_ID_LENGTH and name.isdecimal()
            is_other = any(n.startswith(f"{name}_") or f"{n}-" in part for n in self.lessons)
            is_copy = not part.startswith(name)
            yield Clue(frozenset(whole), not (is_short and (is_other or is_copy)))
            return
        words = [squashed("".join(run)) for is_word, run in groupby(name, is_in_word) if is_word]
        covered = 0  # A run inside a longer one that fits says nothing of its own.
        for start in range(len(words)):
            for end in range(min(len(words), start + MAX_WORDS), max(start, covered), -1):
                key = "".join(words[start:end])
                if key in self._by_key and not (key.isdecimal() and end > start + 1):
                    is_short = len(key) < MIN_ID_LENGTH and key.isascii()
                    yield Clue(frozenset(self._by_key[key]), not is_short)
                    covered = end
                    break

    def _student_part(self, part: str) -> str:
        """Take the lesson's name and the file's kind off, to leave what may name a student."""
        path = PurePosixPath(part)
        name = path.stem if path.suffix.lower() in (".ipynb", ".zip", ".pdf", ".txt") else part
        for lesson in self.lessons:
            name = name.replace(lesson, "")
        return re.sub(r"\(\d+\)|-Copy\d+", "", name).strip(" _-")


def _only(found: Collection[Student], clue: str) -> Student:
    if len(found) > 1:
        raise UsageError(f"{clue} fits {' and '.join(_ids(found))}")
    return next(iter(found))


def _ids(students: Collection[Student]) -> list[str]:
    return sorted(student.id for student in students)


def _as_id(name: str) -> str:
    if is_safe_id(name):
        return name
    short = squashed(name)[:45] or "unnamed"
    return short if is_safe_id(short) else f"_{short}"

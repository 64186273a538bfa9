"""`roster` and `drop`: who is in the class. A roster that comes late merges with who is known."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import text

from minidata.errors import UsageError
from minidata.school.classroom import changes
from minidata.school.classroom.course import Course
from minidata.school.classroom.roster import Student

PER_STUDENT = ("submitted", "autograded", "results", "feedback")


def add_roster(course: Course, listed: list[Student]) -> list[str]:
    """Enrol these students, and return remarks. Nobody is removed, and nobody is entered twice."""
    known, settings = course.students(), course.settings
    same = _same_people(listed, known, by_name=not settings.has_roster)
    remarks: list[str] = []
    if not settings.has_roster:  # Their ids were made from file names, and now give way.
        settings.renaming = {old.id: new.id for new, old in same.items() if old.id != new.id}
        if taken := {old.id for old in known} & set(settings.renaming.values()):
            raise UsageError(f"The id {min(taken)!r} is another student's already. Use other ids.")
        course.save()
        finish_renaming(course)
        same = {new: replace(old, id=new.id) for new, old in same.items()}
        remarks += _not_listed(course, listed)
    else:
        remarks += _namesakes([s for s in listed if s not in same], set(known) - {*same.values()})
    course.enrol([_merged(new, same[new]) if new in same else new for new in listed])
    settings.has_roster = True
    course.save()
    if known:
        remarks.append(f"{len(same)} of them were in the class already.")
    return remarks


def drop(course: Course, student: str, undo: bool = False) -> None:
    """Take a student out of grading and the reports, or put them back. Nothing is deleted."""
    others = [name for name in course.settings.dropped if name != student]
    course.settings.dropped = others if undo else [*others, student]
    course.save()


def finish_renaming(course: Course) -> None:
    """Give students the ids that class.json has ready. After a kill, the next command goes on."""
    settings = course.settings
    if not settings.renaming:
        return
    with course.gradebook() as book:
        for old, new in settings.renaming.items():
            for table, column in ("student", "id"), ("submitted_assignment", "student_id"):
                update = text(f"UPDATE {table} SET {column} = :new WHERE {column} = :old")
                book.db.execute(update, {"old": old, "new": new})
        book.db.commit()
    exceptions: list[dict[str, Any]] = [*settings.extensions.values(), *settings.overrides.values()]
    parents = [*(course.root / name for name in PER_STUDENT), *course.root.glob("collected/*")]
    for old, new in settings.renaming.items():
        for parent in parents:
            with contextlib.suppress(FileNotFoundError):
                (parent / old).rename(parent / new)
        for by_student in exceptions:
            if old in by_student:
                by_student[new] = by_student.pop(old)
        settings.dropped = [new if name == old else name for name in settings.dropped]
    changes.Log(course).rename(settings.renaming)
    settings.renaming = {}
    course.save()


def _same_people(
    listed: list[Student], known: list[Student], by_name: bool
) -> dict[Student, Student]:
    """Pair each listed student with the known one who is the same person, by the surest sign."""
    signs: list[Callable[[Student], set[str]]] = [
        lambda student: {student.lms_id} - {""},
        lambda student: {student.id.casefold()},
        lambda student: student.identifiers,
        # A spreadsheet has taken the zeros off the ids in one of the two lists.
        lambda student: {f"{student.id.lstrip('0')} {name}" for name in student.names or [""]},
    ]
    if by_name:
        signs.append(lambda student: student.names or Student("", student.id).names)
    pairs: dict[Student, Student] = {}
    for sign in signs:
        free = set(known) - set(pairs.values())
        olds = {old: sign(old) for old in free}
        news = {new: sign(new) for new in listed if new not in pairs}
        fits = [
            (new, old)
            for new, own in news.items()
            for old, theirs in olds.items()
            if own & theirs and not (new.lms_id and old.lms_id and new.lms_id != old.lms_id)
        ]
        for new, old in fits:
            if sum(new == one or old == other for one, other in fits) == 1:
                pairs[new] = old
    ids = {student.id.casefold() for student in known}
    for new in (s for s in listed if s not in pairs and s.id.casefold() in ids):
        raise UsageError(f"The id {new.id!r} is in the class already, with another Canvas number.")
    return pairs


def _namesakes(added: list[Student], not_listed: set[Student]) -> Iterator[str]:
    """Tell of each new student who may be a known one under another id."""
    for new in added:
        for old in sorted((s for s in not_listed if s.names & new.names), key=lambda s: s.id):
            if (new.id == new.email and not old.email) or (old.id == old.email and not new.email):
                raise UsageError(
                    f"{new.name} ({new.id}) may be {old.id}, who is in the class already: only "
                    "one of the two lists has addresses. First add a list with ids and addresses."
                )
            yield (
                f"{new.id} is added beside {old.id}, who is also called {old.name}. "
                f"If they are one person: minidata class drop {new.id}"
            )


def _merged(new: Student, old: Student) -> Student:
    """Take the new details under the id that the class knows."""
    aliases = [name for name in (*old.aliases, new.id, *new.aliases) if name != old.id]
    return replace(new, id=old.id, aliases=tuple(dict.fromkeys(aliases)))


def _not_listed(course: Course, listed: list[Student]) -> Iterator[str]:
    ids = {student.id for student in listed}
    for student in (s for s in course.students() if s.id not in ids):
        yield (
            f"{student.id} has handed in work, but fits nobody on this list, or several. Collect "
            f"that work again with --student ID, then: minidata class drop {student.id}"
        )

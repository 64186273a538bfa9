"""The log of every mark that has moved, and why. `changes.json` holds it."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from minidata.errors import UsageError
from minidata.school.classroom import deadlines, exports, spreadsheets
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.classroom.marks import Mark
from minidata.school.classroom.results import PENDING
from minidata.school.classroom.spreadsheets import shown
from minidata.school.files import write_json
from minidata.school.workspace import storage

FILE = "changes.json"
Basis = dict[str, Any]  # All that a score follows from.


@dataclass(frozen=True)
class Change:
    time: str
    student: str
    lesson: str
    before: str
    after: str
    reason: str

    def __str__(self) -> str:
        return f"{self.student} {self.lesson}: {self.before} → {self.after}. {self.reason}"


class Log:
    def __init__(self, course: Course) -> None:
        self._course, self._path = course, course.root / FILE
        try:
            stored = json.loads(self._path.read_bytes()) if self._path.exists() else {}
            self.changes = [Change(**change) for change in stored.get("changes", [])]
        except (ValueError, TypeError, AttributeError) as error:
            raise UsageError(f"{self._path} is damaged: {error}") from None
        self._reported: int = stored.get("reported", 0)
        self._last: dict[str, dict[str, Basis]] = stored["last"] if stored else self._from_table()

    @property
    def unreported(self) -> list[Change]:
        return self.changes[self._reported :]

    def note(self, marks: list[Mark]) -> None:
        """Compare marks with the last that each student had.

        A first mark is no change, unless the work was missing and has counted as zero.
        """
        time = deadlines.shown(deadlines.now())
        counted = {id(mark) for term in exports.terms(marks, {}) for mark in term.counted}
        for mark in (mark for mark in marks if mark.status not in PENDING):
            own = self._last.setdefault(mark.student.id, {})
            new: Basis = _basis(mark) | {"counted": id(mark) in counted}
            old = own.get(mark.lesson, new)
            is_first = old["mark"] == "missing" and not (old.get("counted") or new["set"])
            if old["mark"] != new["mark"] and not is_first:
                moved = old["mark"], new["mark"], " ".join(_reasons(old, new))
                self.changes.append(Change(time, mark.student.id, mark.lesson, *moved))
            own[mark.lesson] = new
        self._save()

    def close_report(self) -> None:
        """Write the whole log as a table, and start the list for the next report."""
        rows = [list(asdict(change).values()) for change in self.changes]
        table = [list(Change.__annotations__), *rows]
        spreadsheets.write_table(self._course.root / "reports" / "changes.csv", table)
        self._reported = len(self.changes)
        self._save()

    def rename(self, names: dict[str, str]) -> None:
        self._last = {names.get(student, student): own for student, own in self._last.items()}
        self._save()

    def _save(self) -> None:
        changes = [asdict(change) for change in self.changes]
        stored = {"changes": changes, "reported": self._reported, "last": self._last}
        write_json(self._path, {"format": FORMAT, **stored})

    def _from_table(self) -> dict[str, dict[str, Basis]]:
        """Start from grades.csv, in a class that is older than its log."""
        path, last = self._course.root / "grades.csv", dict[str, dict[str, Basis]]()
        text = spreadsheets.read_text(path)[0] if path.exists() else ""
        for _, cells in spreadsheets.rows(text, ",")[1:]:
            if len(cells) > 4 and cells[4] not in PENDING:
                last.setdefault(cells[0], {})[cells[1]] = {"mark": cells[2] or cells[4]}
        return last


def _basis(mark: Mark) -> Basis:
    return {
        "mark": mark.status if mark.score is None else shown(mark.score),
        "set": mark.notes[0] if mark.status in ("overridden", "excused") else "",
        "work": storage.digest(f"{mark.result.status} {mark.result.work}".encode()),
        "passed": sorted(name for name, v in mark.result.verdicts.items() if v["passed"]),
        "points": {item.name: item.max_score for item in mark.items},
        "hand": {item.name: item.score for item in mark.items if item.by_hand},
        "late": mark.seconds_late,
        "penalty": round(mark.penalty / (mark.penalty + (mark.score or 0) or 1), 6),
    }


def _reasons(old: Basis, new: Basis) -> list[str]:
    if new["set"]:
        return [f"{new['set'].rstrip('.')}."]
    if "work" not in old:
        return [
            "This is its first mark since minidata was upgraded; the one before is grades.csv's."
        ]
    if old["set"]:
        return ["The instructor's own score was taken back."]
    if "missing" in (old["mark"], new["mark"]):
        return ["Work has come in." if old["mark"] == "missing" else "Its folder is gone."]
    reasons = []
    gained, lost = (sorted({*a["passed"]} - {*b["passed"]}) for a, b in ((new, old), (old, new)))
    if old["work"] != new["work"]:
        reasons.append("Other work was handed in.")
    elif gained or lost:
        reasons.append("The lesson or its checks have changed.")
    reasons += [f"`{name}` now passes." for name in gained] + [f"`{n}` now fails." for n in lost]
    for name in (n for n in old["points"] | new["points"] if old["points"] and new["points"]):
        if old["points"].get(name) != new["points"].get(name):
            reasons.append(f"`{name}` is now worth {shown(new['points'].get(name, 0))}.")
        elif old["hand"].get(name) != new["hand"].get(name):
            reasons.append(f"The hand-given mark of `{name}` has changed.")
    if old["late"] != new["late"]:
        reasons.append("Its time or its due date has changed.")
    elif old["penalty"] != new["penalty"] and not reasons:
        reasons.append("The late penalty has changed.")
    return reasons or ["Points were changed in the gradebook."]

"""The class list: who is in it, and which of them a file's name points to."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.classroom import spreadsheets
from minidata.school.classroom.spreadsheets import Row
from minidata.tables.decoding import READ_AS_CP1252

# Each field's headings, squashed, the best first.
HEADINGS = {
    "id": "studentid studentnumber studentno idnumber matriculationnumber matrikelnummer matricule "
    "id sisuserid username userid login sisloginid netid",
    "first_name": "firstname givenname forename first vorname prenom nombre",
    "last_name": "lastname surname familyname last nachname nom apellido apellidos",
    "name": "name fullname studentname student",
    "email": "email emailaddress mail emailadresse courriel correo",
    "lms_id": "lmsuserid canvasid canvasuserid",
}
SAFE_ID = re.compile(r"\w([\w.@'-]{0,98}[\w'-])?")  # An id is a folder's name on every system.
_NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "total", "totals", "count", "sum"}


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""  # Canvas's own number for the student, which its downloads carry.

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def squashed(text: str) -> str:
    """Keep only letters and digits, without case or accents, as file names may have lost them.

    >>> squashed("O'Brien, Zoë")
    'obrienzoe'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def called(text: str, students: Iterable[Student]) -> list[Student]:
    """Return the students who have `text` as their id or, failing that, as address or name."""
    students, key = list(students), squashed(text)
    by_id = [
        s for s in students if text.casefold() in (s.id.casefold(), s.email.casefold() or None)
    ]
    return by_id or [
        s
        for s in students
        if key and key in (squashed(s.name), squashed(s.last_name + s.first_name))
    ]


def read_roster(path: Path, encoding: str | None = None) -> tuple[list[Student], list[str]]:
    """Return the students in a class list, and remarks on how it was read."""
    text, guessed = spreadsheets.read_text(path, encoding)
    remarks = [READ_AS_CP1252] if guessed else []
    header, body = _table(path, text)
    columns = _columns(header)
    students: dict[str, tuple[int, Student]] = {}
    for line, cells in body:
        filled = [cell for cell in cells if cell]
        fields = {field: _first_filled(cells, places) for field, places in columns.items()}
        if cells == header or (squashed(filled[0]) in _NOT_STUDENTS and not fields.get("email")):
            continue
        if len(filled) == 1 and len(columns) > 1 and not SAFE_ID.fullmatch(fields["id"]):
            remarks.append(f"Line {line} names no student, and is left out: {filled[0]!r}")
            continue
        if any(cells[len(header) :]):
            raise UsageError(f"{path}, line {line}: more cells than headings. Is a quote missing?")
        student = _student(fields, f"{path}, line {line}")
        earlier, same = students.setdefault(student.id.casefold(), (line, student))
        if same != student:
            raise UsageError(f"{path}: lines {earlier} and {line} both have the id {student.id!r}.")
    if not students:
        raise UsageError(f"{path} has headings, but no students under them.")
    return [student for _, student in students.values()], remarks


def _table(path: Path, text: str) -> tuple[list[str], list[Row]]:
    """Find the delimiter and the row of headings: those under which most fields are known."""
    best: tuple[int, list[str], list[Row]] = (0, [], [])
    for delimiter in spreadsheets.DELIMITERS:
        rows = spreadsheets.rows(text, delimiter)
        for number, (_, cells) in enumerate(rows[:30]):
            columns = _columns(cells)
            if "id" in columns and len(columns) > best[0]:
                best = len(columns), cells, rows[number + 1 :]
    if not best[0]:
        raise UsageError(
            f"{path} has no column of ids. Head one `id`, `Student ID`, `Username` or `Email`."
        )
    return best[1:]


def _columns(header: list[str]) -> dict[str, list[int]]:
    """Map each field to the columns that may hold it, the best first."""
    keys = [squashed(cell) for cell in header]
    found = {
        field: [keys.index(name) for name in names.split() if name in keys]
        for field, names in HEADINGS.items()
    }
    if "id" in keys and "sisuserid" in keys:  # Canvas's gradebook, whose `ID` is its own number.
        found["lms_id"] = [keys.index("id")]
        found["id"] = [keys.index(k) for k in ("sisuserid", "sisloginid", "id") if k in keys]
    found["id"] += found["email"]
    if found["first_name"] and not found["last_name"]:
        found["last_name"] = found.pop("name")
    return {field: places for field, places in found.items() if places}


def _first_filled(cells: list[str], places: list[int]) -> str:
    return next((cells[i] for i in places if i < len(cells) and cells[i]), "")


def _student(fields: dict[str, str], where: str) -> Student:
    name = fields.pop("name", "")
    if name and not (fields.get("first_name") or fields.get("last_name")):
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
        fields |= {"first_name": first.strip(), "last_name": last.strip()}
    given = fields["id"]
    if re.fullmatch(r"\d+([.,]\d+)?E\+\d+|\d+[.,]0+|\d{1,3}([,.' ]\d{3})+", given, re.IGNORECASE):
        raise UsageError(
            f"{where}: a spreadsheet has turned the id into the number {given!r}. "
            "Format that column as text, and save the list again."
        )
    if not SAFE_ID.fullmatch(given):
        problem = f"the id {given!r} cannot be a folder's name" if given else "there is no id"
        raise UsageError(f"{where}: {problem}. An id has letters, digits and . _ - @ only.")
    return Student(**fields)

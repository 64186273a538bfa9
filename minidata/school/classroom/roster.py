"""The class list: who is in it, and by what each of them is known."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.classroom import spreadsheets
from minidata.tables.decoding import READ_AS_CP1252
from minidata.tables.reading import Row

# Each field's headings, squashed, the best first.
HEADINGS = {
    "id": "studentid studentnumber studentno idnumber matriculationnumber matrikelnummer matricule "
    "orgdefinedid id sisuserid username userid login sisloginid netid",
    "first_name": "firstname firstnames givenname givennames forename forenames first vorname "
    "prenom nombre",
    "last_name": "lastname surname familyname last nachname nom apellido apellidos",
    "name": "name fullname studentname student",
    "email": "email emailaddress mail emailadresse courriel correo",
    "lms_id": "lmsuserid canvasid canvasuserid",
    "alias": "identifier",  # Moodle's offline worksheet.
}
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # On Windows.
MAX_ODD = 5  # More lines of one kind are no slip.
_MADE_A_NUMBER = re.compile(r"\d+([.,]\d+)?[eE]\+\d+|\d+[.,]0+|\d{1,3}([,.' ]\d{3})+")
_TOTALS = {"total", "totals", "count", "sum"}


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""  # Canvas's own number for the student, which its downloads carry.
    aliases: tuple[str, ...] = field(default=(), compare=False)  # A login, or another number.

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def identifiers(self) -> set[str]:
        """All that stands for this student alone, without case."""
        return {text.casefold() for text in (self.id, self.email, *self.aliases) if text}

    @property
    def names(self) -> set[str]:
        """The name in either order, squashed."""
        return {squashed(self.name), squashed(self.last_name + self.first_name)} - {""}


def squashed(text: str) -> str:
    """Keep only letters and digits, without case or accents, as file names may have lost them.

    >>> squashed("O'Brien, Zoë"), squashed("राम") == squashed("रीमा")
    ('obrienzoe', False)
    """
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", "".join(filter(is_in_word, plain)))


def is_in_word(character: str) -> bool:
    """Many scripts write their vowels as marks, which `isalnum` leaves out."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def is_safe_id(text: str) -> bool:
    """Tell whether text can be a folder's name on every system."""
    shape = "".join("a" if is_in_word(character) else character for character in text)
    is_plain = re.fullmatch(r"\w([\w.@+'-]{0,98}[\w'-])?", shape) and len(text.encode()) < 200
    return bool(is_plain) and not RESERVED.match(text)


def called(text: str, students: Iterable[Student]) -> list[Student]:
    """Return the students who have `text` as their id or, failing that, in another way."""
    students, folded, key = list(students), text.casefold(), squashed(text)
    return (
        [student for student in students if student.id.casefold() == folded]
        or [student for student in students if folded in student.identifiers]
        or [student for student in students if key in student.names]
    )


def read_roster(
    path: Path, encoding: str | None = None, named: Mapping[str, str] | None = None
) -> tuple[list[Student], list[str]]:
    """Return the students in a class list, and remarks on how it was read.

    `named` maps fields to the headings of their columns, where those are not the usual ones.
    """
    text, guessed = spreadsheets.read_text(path, encoding)
    remarks = [READ_AS_CP1252] if guessed else []
    header, body = _table(path, text, named or {})
    columns = _columns(header, named or {})
    students: dict[str, tuple[int, Student]] = {}
    numbers: dict[str, int] = {}
    for line, cells in body:
        where = f"{path}, line {line}"
        fields = {field: _filled(cells, places) for field, places in columns.items()}
        if any("\n" in cell for found in fields.values() for cell in found):
            raise UsageError(f"{where}: a cell runs on into the next line. Is a quote missing?")
        if cells == header or _is_canvass_own(cells, fields, header):
            continue
        if sorted(filter(None, cells)) == sorted(filter(None, header)):
            raise UsageError(f"{where}: the headings come again in another order. Split the file.")
        if _is_no_student(cells, fields, where):
            remarks.append(f"Line {line} names no student, and is left out: {_short(cells)!r}")
            continue
        if any(cells[len(header) :]):
            raise UsageError(f"{where}: more cells than headings. Is a quote missing?")
        student = _student(fields, where)
        earlier, same = students.setdefault(student.id.casefold(), (line, student))
        if same != student:
            raise UsageError(f"{path}: lines {earlier} and {line} both have the id {student.id!r}.")
        if student.lms_id and (first := numbers.setdefault(student.lms_id, earlier)) != earlier:
            raise UsageError(f"{path}: lines {first} and {line} have the same Canvas number.")
    if not students:
        raise UsageError(f"{path} has headings, but no students under them.")
    if columns["id"][0] in columns.get("email", []) and "id" not in (named or {}):
        remarks.append("The addresses serve as ids. For another column, give --column id=HEADING.")
    remarks += _odd_ones(list(students.values()))
    return [student for _, student in students.values()], remarks


def _odd_ones(students: list[tuple[int, Student]]) -> Iterator[str]:
    """Remark on the few lines that are unlike the rest. They may be no students, or be shifted."""
    oddities: dict[str, Callable[[Student], bool]] = {
        "has no name": lambda s: not s.name,
        "has no digit in the id": lambda s: not _has_digit(s.id) and s.id != s.email,
        "has an address for a name": lambda s: "@" in s.name and not (s.email or s.lms_id),
    }
    for oddity, applies in oddities.items():
        odd = [(line, student) for line, student in students if applies(student)]
        if len(odd) <= min(len(students) / 2, MAX_ODD):
            for line, student in odd:
                yield f"Line {line} {oddity}, and is taken for the student {student.id!r}."


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _table(path: Path, text: str, named: Mapping[str, str]) -> tuple[list[str], list[Row]]:
    """Find the delimiter and the row of headings: those under which most fields are known."""
    best: tuple[int, str, int] = (0, "", 0)
    for delimiter in spreadsheets.DELIMITERS:
        for number, (_, cells) in enumerate(spreadsheets.rows(text, delimiter)[:30]):
            columns = _columns(cells, named)
            if columns.keys() >= {"id", *named} and len(columns) > best[0]:
                best = len(columns), delimiter, number
    if not best[0] and named:
        raise UsageError(f"{path} has no line with ids and the headings {[*named.values()]}.")
    if not best[0]:
        raise UsageError(
            f"{path} has no column of ids. Head one `id`, `Student ID`, `Username` or `Email`, or "
            "name yours, as in --column id=HEADING --column last_name=HEADING."
        )
    (_, header), *body = spreadsheets.rows(text, best[1])[best[2] :]
    for line, cells in body:  # An open quote swallows the rows below it.
        swallowed = (part for cell in cells for part in cell.split("\n")[1:])
        if any(part.count(best[1]) >= max(len(header) - 1, 1) for part in swallowed):
            raise UsageError(f"{path}, line {line}: a cell holds other rows. Is a quote missing?")
    return header, body


def _columns(header: list[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """Map each field to the columns that may hold it, the best first."""
    keys = [squashed(cell) for cell in header]
    found = {
        field: [keys.index(name) for name in names.split() if name in keys]
        for field, names in HEADINGS.items()
    }
    if _is_canvas(header):  # Its `ID` is its own number.
        found["lms_id"] = [keys.index("id")]
        found["id"] = [keys.index(k) for k in ("sisuserid", "sisloginid", "id") if k in keys]
    for name, heading in named.items():
        chosen = [keys.index(squashed(heading))] if squashed(heading) in keys else []
        found = {field: [p for p in places if p not in chosen] for field, places in found.items()}
        found["alias"] += found["id"] if name == "id" else []
        found[name] = chosen
    if "id" not in named:
        found["id"] += found["email"]
    if found["first_name"] and not found["last_name"]:
        found["last_name"] = found.pop("name")
    return {field: places for field, places in found.items() if places}


def _is_canvas(header: list[str]) -> bool:
    keys = set(map(squashed, header))
    return "id" in keys and not keys.isdisjoint(("sisuserid", "sisloginid"))


def _filled(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] for place in places if place < len(cells) and cells[place]]


def _is_canvass_own(cells: list[str], fields: dict[str, list[str]], header: list[str]) -> bool:
    """Tell the rows of its export that are about assignments, and its test student."""
    name = squashed(
        "".join(n for f in ("name", "last_name", "first_name") for n in fields.get(f, []))
    )
    is_test = name in ("studenttest", "teststudent") and "lms_id" in fields
    is_about_columns = not (fields["id"] or name)
    return is_test or name == "pointspossible" or (_is_canvas(header) and is_about_columns)


def _is_no_student(cells: list[str], fields: dict[str, list[str]], where: str) -> bool:
    """Tell a total, or a heading among the rows. Refuse a line that may be a student too."""
    first, *others = filter(None, cells)
    if squashed(first) in _TOTALS and all(re.fullmatch(r"[\d.,]+", cell) for cell in others):
        return fields["id"][:1] in ([], [first]) or any(not found for found in fields.values())
    if others or len(fields.keys() - {"email"}) == 1 or re.search(r"^\S*(\d{2}|@)|^\d+$", first):
        return False
    if re.match(r"\S*\d\S*[,;|]", first):
        raise UsageError(f"{where}: its cells are separated otherwise than the headings.")
    if fields["id"] and is_safe_id(first):
        raise UsageError(
            f"{where}: {first!r} stands alone. Delete the line if it is a heading, and any below "
            "it that are not in the class. If it is a student, add their name."
        )
    return True


def _short(cells: list[str]) -> str:
    return " ".join(filter(None, cells))[:80]


def _student(found: dict[str, list[str]], where: str) -> Student:
    ids = [text.removeprefix("#") for text in found["id"]]  # Brightspace writes `#007`.
    fields = {field: (found.get(field) or [""])[0] for field in HEADINGS}
    first, last, name = fields["first_name"], fields["last_name"], fields["name"]
    if name and last and not first:  # Beside `Surname`, `Name` is the first or the whole name.
        first = re.sub(rf"^{re.escape(last)},| {re.escape(last)}$", "", name)
    elif name and not (first or last) and "," in name:
        last, _, first = name.partition(",")
    elif name and not (first or last):
        first, _, last = name.rpartition(" ")
    given = ids[0] if ids else ""
    for number in filter(_MADE_A_NUMBER.fullmatch, (given, fields["lms_id"])):
        raise UsageError(
            f"{where}: a spreadsheet has turned the id into the number {number!r}. "
            "Format that column as text, and save the list again."
        )
    if given.isalpha() and any(text.isdecimal() for text in (first + last, fields["email"])):
        raise UsageError(f"{where}: its cells are not in the order of the headings.")
    if RESERVED.match(given):
        raise UsageError(f"{where}: Windows allows no folder the name {given!r}. Use another id.")
    if not is_safe_id(given):
        problem = f"the id {given!r} cannot be a folder's name" if given else "there is no id"
        raise UsageError(f"{where}: {problem}. An id has letters, digits and . _ - @ + only.")
    # Moodle translates the word in `Participant 17`. No login has a space or a slash.
    numbered = (re.sub(r"^\D+[ /]\D*(?=\d+$)", "Participant ", a) for a in found.get("alias", []))
    others = [*ids[1:], *numbered]
    aliases = tuple(text for text in others if text not in (fields["email"], fields["lms_id"]))
    return Student(given, first.strip(), last.strip(), fields["email"], fields["lms_id"], aliases)

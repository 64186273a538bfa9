"""The grades as tables: grades.csv, the term's totals, and files for Canvas and Moodle."""

from collections import defaultdict
from dataclasses import dataclass

from minidata.school.classroom import deadlines
from minidata.school.classroom.course import Course
from minidata.school.classroom.marks import Mark
from minidata.school.classroom.roster import Student
from minidata.school.classroom.spreadsheets import Cell, write_table

COLUMNS = ("student", "lesson", "score", "max_score", "status", "late_penalty", "name", "notes")
TOTAL = "Term total"
SCORED = ("graded", "needs marking", "overridden", "excused")


@dataclass(frozen=True)
class Term:
    student: Student
    marks: list[Mark]
    counted: list[Mark]  # Those that are in the total.
    total: float | None  # In percent.
    note: str


def write_grades(course: Course, marks: list[Mark]) -> None:
    rows: list[list[Cell]] = []
    for mark in marks:
        more = mark.penalty or None, mark.student.name, " ".join(mark.notes + mark.flags)
        rows.append([mark.student.id, mark.lesson, mark.score, mark.max_score, mark.status, *more])
    write_table(course.root / "grades.csv", [COLUMNS, *rows])


def terms(marks: list[Mark], weights: dict[str, float]) -> list[Term]:
    """Weigh each student's shares of the lessons that have been collected.

    Missing work counts as zero once it is due. Work that could not be graded counts as nothing
    yet, so there is no total until someone has looked at it.
    """
    collected = {mark.lesson for mark in marks if mark.result.status != "missing"}
    by_student: dict[Student, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_student[mark.student].append(mark)
    return [_term(own, collected, weights) for own in by_student.values()]


def write_reports(course: Course, marks: list[Mark]) -> None:
    most = {mark.lesson: mark.max_score for mark in marks}
    rows, folder = terms(marks, course.settings.weights), course.root / "reports"
    # Canvas makes an assignment of each column, so a total would count the term twice, and it
    # takes a blank for a grade to be cleared, so a lesson with no score yet has no column.
    scored = [n for n in most if any(m.lesson == n and m.status in SCORED for m in marks)]
    term: list[list[Cell]] = [["student", "name", *most, "total", "notes"]]
    canvas: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *scored],
        ["Points Possible", "", "", "", "", *(most[lesson] for lesson in scored)],
    ]
    moodle: list[list[Cell]] = [
        ["First name", "Last name", "ID number", "Email address", *most, TOTAL]
    ]
    for row in rows:
        who, numbers = row.student, [*(mark.score for mark in row.marks), row.total]
        name = ", ".join(filter(None, [who.last_name, who.first_name])) or who.id
        # An id that the school's system does not know stops an import.
        number = who.id if course.settings.has_roster and "@" not in who.id else ""
        own = ["EX" if m.status == "excused" else m.score for m in row.marks if m.lesson in scored]
        term.append([who.id, who.name, *numbers, row.note])
        canvas.append([name, who.lms_id, "" if number == who.lms_id else number, "", "", *own])
        moodle.append([who.first_name, who.last_name, number, who.email, *numbers])
    for name, table in {"term": term, "canvas": canvas, "moodle": moodle}.items():
        write_table(folder / f"{name}.csv", table)


def _term(marks: list[Mark], collected: set[str], weights: dict[str, float]) -> Term:
    counted = [mark for mark in marks if _counts(mark, collected) and weights.get(mark.lesson, 1)]
    notes = [f"{mark.lesson}: {mark.status}" for mark in counted if mark.status != "graded"]
    total = None
    if counted and all(mark.score is not None or mark.status == "missing" for mark in counted):
        shares = [(weights.get(m.lesson, 1), (m.score or 0) / m.max_score) for m in counted]
        total = 100 * sum(w * share for w, share in shares) / sum(w for w, _ in shares)
    return Term(marks[0].student, marks, counted, total, "; ".join(notes))


def _counts(mark: Mark, collected: set[str]) -> bool:
    if mark.status == "missing":
        still_open = mark.due is not None and mark.due > deadlines.now()
        return bool(mark.lesson in collected and mark.max_score and not still_open)
    return bool(mark.status != "excused" and mark.max_score)

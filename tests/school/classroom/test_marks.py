"""From results to grades and pages. The results are made up here, so no kernel runs."""

import csv
import re

import pytest

from minidata.school.classroom import assignments, marks, results, summary
from minidata.school.classroom.course import Course
from minidata.school.classroom.results import Result
from minidata.school.files import write_whole
from tests.school.classroom.generated import LESSON, Paper, grades

MARKUP = '<img src=x onerror="alert(1)">'


def pretend(course, student, passing, essay="", lesson=LESSON, at=None):
    """Hand a paper in, and record that these tasks passed."""
    paper = Paper(course, lesson)
    paper.notebook["metadata"]["title"] = f"{passing} {essay}"
    paper.hand_in(course, student)
    if at:
        write_whole(course.work("submitted", student, lesson) / "timestamp.txt", at)
    checked = [cell["id"][6:] for cell in paper.cells if cell["id"].startswith("check_")]
    verdicts = {
        name: {"passed": name in passing, "mistake": "fails: is lazy", "text": f"no\n{MARKUP}"}
        for name in checked
    }
    answers = dict.fromkeys(checked, MARKUP) | {"essay": essay}
    result = Result(
        "graded", "", verdicts, answers, [], results.fingerprint(course, student, lesson)
    )
    with course.gradebook() as book:
        marks.record(book, student, lesson, result, results.load(course, student, lesson))
    results.save(course, student, lesson, result)


def mark_by_hand(course, student, score, comment):
    with course.gradebook() as book:
        grade = book.find_grade("essay", LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("essay", LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


def table(course, name):
    with open(course.root / "reports" / name, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def standing(course, command):
    def look(student):
        command("report")
        row = grades(course)[student]
        return row["score"], row["status"]

    return look


def test_a_hand_given_mark_outlives_regrades(course, standing):
    pretend(course, "007", ["shuffle"], "Because.")
    assert standing("007") == ("2", "needs marking")
    mark_by_hand(course, "007", 2.5, "Nearly.")
    pretend(course, "007", ["shuffle", "double"], "Because.")
    assert standing("007") == ("5.5", "graded")
    pretend(course, "007", ["shuffle", "double"], "Something else.")
    assert standing("007") == ("5.5", "needs marking")
    assert "changed since it was marked" in grades(course)["007"]["notes"]
    page = course.work("feedback", "007", LESSON) / f"{LESSON}.html"
    assert "Nearly." in page.read_text(encoding="utf-8")


def test_an_earlier_score_is_never_shown_for_later_work(course, standing):
    pretend(course, "007", ["shuffle"])
    assert standing("007") == ("2", "graded")
    write_whole(course.work("submitted", "007", LESSON) / f"{LESSON}.ipynb", "{")
    assert standing("007") == ("", "not graded")
    assert not (course.work("feedback", "007", LESSON) / f"{LESSON}.html").exists()
    with course.gradebook() as book:
        assert book.find_grade("check_shuffle", LESSON, LESSON, "007").auto_score is None
    assert standing("008") == ("", "missing")


def test_lateness_extensions_and_penalties(course, command, standing):
    for student in ("007", "008"):
        pretend(course, student, ["shuffle"], at="2030-03-02 13:00:00 UTC")
    pretend(course, "009", ["shuffle"])
    write_whole(
        course.work("submitted", "009", LESSON) / "receipt.json", '{"refused":[],"late":true}'
    )
    assert "no due date" in command("extend", "7", "008", "2030-03-05", status=2)
    command("due", "7", "2030-03-01T13:00+01:00")
    command("extend", "7", "ann@example.edu", "2030-03-05")
    assert standing("007") == ("2", "graded")
    command("late", "10%")
    assert [standing(s)[0] for s in ("007", "008", "009")] == ["1.6", "2", "1.8"]
    command("late", "zero")
    assert standing("007")[0] == "0"
    with course.gradebook() as book:
        assert book.find_submission(LESSON, "007").late_submission_penalty == 2
        assert book.find_submission(LESSON, "008").total_seconds_late == 0


def test_an_override_keeps_its_reason_until_it_is_taken_back(course, command, standing):
    assert "--reason" in command("override", "7", "007", "6", status=2)
    command("override", "7", "007", "6", "--reason", "Shown in person")
    pretend(course, "007", ["shuffle"])
    assert standing("007") == ("6", "overridden")
    assert "Shown in person" in grades(course)["007"]["notes"]
    assert "work has changed" in grades(course)["007"]["notes"]
    command("override", "7", "007", "none")
    assert standing("007") == ("2", "graded")


def test_the_terms_total_is_weighted(course, command):
    assignments.generate(course, "09_bytes")
    everything = Paper(course, "09_bytes").points()
    for student in ("007", "008", "010"):
        pretend(course, student, everything, lesson="09_bytes")
    pretend(course, "007", ["shuffle"])
    write_whole(course.work("submitted", "009", LESSON) / "new.ipynb", "{")
    command("weight", "9", "3")
    command("override", "7", "010", "excused", "--reason", "Ill")
    command("report")
    share = 2 / float(grades(course)["007"]["max_score"])
    totals = {row[0]: row[-2] for row in table(course, "term.csv")[1:]}
    assert float(totals.pop("007")) == pytest.approx(25 * share + 75, abs=0.01)
    assert totals == {"008": "75", "009": "", "010": "100"}
    heading, possible, zoe, *_ = table(course, "canvas.csv")
    assert heading[:6] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON]
    assert (possible[0], possible[-1]) == ("Points Possible", "100")
    assert zoe[:6] == ["Müller, Zoë", "4711", "007", "", "", "2"]
    assert table(course, "moodle.csv")[2][2:5] == ["008", "ann@example.edu", ""]


def test_names_and_output_stay_text_and_the_secret_stays_home(course, command):
    pretend(course, "010", [], MARKUP)
    mark_by_hand(course, "010", 1, MARKUP)
    pretend(course, "010", [], MARKUP * 2)  # Which puts the name on the instructor's page.
    command("report")
    pages = [*course.root.glob("feedback/*/*/*.html"), course.root / "reports" / "index.html"]
    assert len(pages) == 2
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert "&lt;script&gt;" in text
        assert not re.search(f"<script|<img|https?://|{course.secret.decode()}", text)
    cells = [cell for name in ("../grades", "term", "canvas", "moodle")
             for row in table(course, f"{name}.csv") for cell in row]  # fmt: skip
    assert "'=cmd()" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_overview_counts_passes_and_mistakes(course):
    for student, passing in {"007": ["shuffle"], "008": [], "009": []}.items():
        pretend(course, student, passing)
    found = summary.summarise(marks.all_marks(course))
    assert found.exercises[0] == summary.Exercise("shuffle", False, 1, 3, [("fails: is lazy", 2)])
    assert found.spread[:3] == [("0", 2), ("1", 0), ("2", 1)]
    assert found.statuses == [("graded", 3), ("missing", 1)]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["grade", "shufle"], "Did you mean '07_shuffle'"),
        (["due", "7", "1/2/30"], "is not a time"),
        (["extend", "7", "Ann Lee", "2030-01-01"], "could be 008 or 009"),
        (["late", "half"], "none, zero, or like 10%"),
        (["points", "7", "shufle", "3"], "Did you mean 'shuffle'"),
        (["weight", "7", "nan"], "not a number"),
        (["init", "class.json"], "is a file"),
        (["init", "."], "a course folder already"),
    ],
)
def test_a_mistake_is_one_line(course, command, words, says):
    assert says in command(*words, status=2)
    assert Course.find(course.root).settings == course.settings

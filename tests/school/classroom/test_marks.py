"""From results to grades and pages. The results are made up here, so no kernel runs."""

import codecs
import csv
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback

from minidata.cli import main
from minidata.school.classroom import assignments, exports, marks, results, submissions, summary
from minidata.school.classroom.course import Course
from minidata.school.classroom.results import Result
from minidata.school.files import write_json, write_whole
from tests import needs
from tests.browser.lab import chromium_page
from tests.school.classroom.generated import LESSON, Paper, grades

MARKUP = '<img src=x onerror="alert(1)">'


def pretend(course, student, passing, essay="", lesson=LESSON, at=None, flags=()):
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
        "graded", "", verdicts, answers, [*flags], results.fingerprint(course, student, lesson)
    )
    result.work = submissions.digest(course.work("submitted", student, lesson))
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
    with open(course.root / "reports" / name, encoding="utf-8-sig", newline="") as file:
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


def test_an_override_before_grading_is_not_taken_for_one_of_other_work(course, command, standing):
    pretend(course, "007", ["shuffle"])
    (course.root / "results" / "007" / f"{LESSON}.json").unlink()
    command("override", "7", "007", "6", "--reason", "Shown in person")
    pretend(course, "007", ["shuffle"])
    assert standing("007") == ("6", "overridden")
    assert "work has changed" not in grades(course)["007"]["notes"]


def test_feedback_has_only_the_question_and_says_when_late_work_was_due(course, command):
    assignments.generate(course, lesson := "08_ordering")
    pretend(course, "007", ["fixed_split"], lesson=lesson, at="2020-03-09 12:00")
    command("due", "8", "2020-03-01 17:00"), command("late", "zero"), command("report")
    page = (course.work("feedback", "007", lesson) / f"{lesson}.html").read_text(encoding="utf-8")
    assert 'class="question"><h' in page and "Written question" in page
    assert "notebook only" not in page and "double-click" not in page
    assert "It was due 2020-03-01 17:00" in page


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
    assert (possible[0], heading[-1]) == ("Points Possible", "09_bytes")
    assert table(course, "canvas.csv")[-1][5] == "EX"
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
        text = page.read_text(encoding="utf-8").replace("<script>// @ts-check", "")
        assert "&lt;script&gt;" in text
        assert not re.search(f"<script|<img|https?://|{course.secret.decode()}", text)
    cells = [cell for name in ("../grades", "term", "canvas", "moodle")
             for row in table(course, f"{name}.csv") for cell in row]  # fmt: skip
    assert "'=cmd()" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_every_mark_that_moves_is_listed_with_its_reason_until_the_report(course, command):
    def moved():
        printed = command("report")
        assert "moved" not in command("report")
        return re.findall(rf"\n  007 {LESSON}: (.*)", printed)

    pretend(course, "007", ["shuffle"], "Because.")
    assert moved() == []
    pretend(course, "007", ["double"], "Because.", at="2030-03-02 13:00 UTC")
    assert "2 → 1" in command("grade")
    mark_by_hand(course, "007", 3, "")
    assert moved() == [
        "2 → 1. Other work was handed in. `double` now passes. `shuffle` now fails.",
        "1 → 4. The hand-given mark of `essay` has changed.",
    ]
    command("late", "zero"), command("due", "7", "2030-03-01")
    assert moved() == ["4 → 0. Its time or its due date has changed."]
    command("late", "none")
    assert moved() == ["0 → 4. The late penalty has changed."]
    assert "has only" in command("override", "7", "007", "70", "--reason", "A slip")
    command("override", "7", "007", "none")
    assert moved() == [
        "4 → 70. Set by the instructor: A slip.",
        "70 → 4. The instructor's own score was taken back.",
    ]
    assert len(table(course, "changes.csv")) == 1 + 6


def test_work_that_replaces_a_counted_zero_is_a_change(course, command):
    command("report")
    pretend(course, "007", ["shuffle"])
    assert "moved" not in command("report")
    pretend(course, "008", ["shuffle"])
    assert f"008 {LESSON}: missing → 2. Work has come in." in command("report")


def test_commands_at_once_lose_nothing(course):
    def override(student):
        return main(["class", "override", "7", student, "1", "--reason", "At once"])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(override, ["007", "008", "009", "010"])) == [0] * 4
    assert [row["status"] for row in grades(course).values()] == ["overridden"] * 4


def test_lateness_is_from_the_students_own_due_date_in_one_zone(
    course, command, standing, monkeypatch
):
    if not hasattr(time, "tzset"):
        pytest.skip("needs a time zone that can be set")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        pretend(course, "007", ["shuffle"], at="2020-03-01 18:00")
        for student, collected in {"008": "2020-03-09", "009": "2020-03-03"}.items():
            pretend(course, student, ["shuffle"])
            receipt = {"refused": [], "late": True, "collected": collected}
            write_json(course.work("submitted", student, LESSON) / "receipt.json", receipt)
        command("due", "7", "2020-03-01 17:00"), command("late", "10%")
        assert "cannot shorten" in command("extend", "7", "007", "2020-02-01")
        command("extend", "7", "008", "2020-03-05"), command("extend", "7", "009", "2020-03-05")
        found = [standing(student)[0] for student in ("007", "008", "009")]
    time.tzset()
    assert found == ["1.8", "1.8", "2"]


def test_a_dropped_student_is_in_no_report_and_loses_nothing(course, command, standing):
    pretend(course, "007", ["shuffle"])
    command("drop", "zoe@example.edu")
    command("report")
    for path in (course.root / "grades.csv", *course.root.glob("reports/*.*[vl]")):
        assert "Müller" not in path.read_text(encoding="utf-8")
    command("drop", "007", "--undo")
    assert standing("007") == ("2", "graded")


def test_excel_reads_the_accents_and_a_file_that_is_open_is_named(course, command, monkeypatch):
    command("report")
    assert (course.root / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8)

    def refuse(draft, path):
        if path.name == "grades.csv":
            raise PermissionError(13, "Permission denied", str(draft))

    monkeypatch.setattr(os, "replace", refuse)
    assert "grades.csv: Permission denied" in command("report", status=2)


def test_feedback_has_the_question_and_no_private_word_and_all_of_it_is_released(course, command):
    pretend(course, "008", [], "It is **biased**. [See](http://a.example)", flags=["Private."])
    command("override", "7", "007", "excused", "--reason", "Ill")
    command("report")
    page = (course.work("feedback", "008", LESSON) / f"{LESSON}.html").read_text(encoding="utf-8")
    assert "It is <strong>biased</strong>. See" in page and "a.example" not in page
    assert page.index("<p>Why <em>that</em>?</p>") < page.index("It is <strong>")
    files = [
        path for step in ("feedback", "autograded") for path in course.root.glob(f"{step}/*/*/*")
    ]
    assert not [path for path in files if b"Private" in path.read_bytes()]
    directory = CourseDirectory(config=course.config, assignment_id=LESSON)
    (exchange := course.root / "exchange").mkdir()
    ExchangeReleaseFeedback(coursedir=directory, root=str(exchange)).start()
    assert len(list(exchange.rglob("*.html"))) == 2


def term_of_three(course):
    """007 does well, 008 has stopped, 009 has nothing right, and 010 gets better."""
    for number, lesson in enumerate([LESSON, "09_bytes", "10_tfrecord"]):
        assignments.generate(course, lesson)
        everything = Paper(course, lesson).points()
        passing = {"007": everything, "009": [], "010": everything if number else []}
        for student, passed in (passing | ({} if number else {"008": everything})).items():
            flags = ["For all.", *(["For one."] if student == "010" else [])]
            pretend(course, student, passed, lesson=lesson, flags=flags)


def test_the_overview_opens_with_those_who_need_help_and_says_a_common_remark_once(course, command):
    term_of_three(course)
    rows = summary.standings(exports.terms(marks.all_marks(course), {}))
    assert [(r.term.student.id, r.concern, r.missing, r.flags) for r in rows] == [
        ("009", "failing", 0, 0),
        ("008", "stopped", 2, 0),
        ("010", "", 0, 3),
        ("007", "", 0, 0),
    ]
    assert rows[1].trend < 0 == rows[0].trend < rows[2].trend
    command("report")
    page = (course.root / "reports" / "index.html").read_text(encoding="utf-8")
    assert page.count("For all.") == page.count("For one.") == 3


@pytest.mark.slow
@pytest.mark.chromium
def test_the_table_of_students_sorts_and_leads_to_feedback(course, command):
    browser = needs.chromium()
    term_of_three(course)
    command("report")
    with chromium_page(browser) as page:
        page.goto((course.root / "reports" / "index.html").as_uri())
        for first in ("(009)", "(007)"):
            page.get_by_role("button", name="Total").click()
            assert first in page.locator("#students tbody tr").first.inner_text()
        page.locator("#students a").first.click()
        assert "Feedback for Zoë" in page.locator("body").inner_text()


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

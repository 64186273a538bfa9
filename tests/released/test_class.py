"""The class in `0.1.0/class.zip`, which is never made again.

Lessons 07 and 08 went out in one kit, 08 counts double, and a late day costs 10%.

| Student | 07 | 08, which runs on their answers to 07 |
|---|---|---|
| 001 | All right | All right; the written answer has a hand mark and a comment |
| 002 | Partly wrong, with a helper; overridden | Partly wrong; the written answer waits |
| 003 | All right, and two days late | Missing |
| 004 | One mistake, within an extension | Excused |
| 005 | Missing | Missing |
"""

import csv
import json
import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from minidata.school.classroom import kits
from minidata.school.classroom.course import Course
from tests.released.stored import LESSON_OF, NAMES, RELEASE, notebook_in, python, unpack

SHUFFLE, ORDERING, BYTES = "07_shuffle", "08_ordering", "09_bytes"
COMMENT = "Right cause. Say how you would show it."
IN_THE_KIT = """
import inspect, pkgutil
from minidata import tutor
from minidata.exercise import UnsolvedError

blank = []
for name, place in given["exercises"].items():
    function = pkgutil.resolve_name(place)
    try:
        function(**dict.fromkeys(inspect.signature(function).parameters))
    except UnsolvedError as error:
        blank += [name] if error.name == name else []
    except Exception:
        pass  # The provided code ran, and had no use for None.

lesson, scores = tutor.open("09_bytes"), []
for answer in given["answers"]:
    exec(answer)
    scores.append(float(lesson.check("to_int64")))
print(json.dumps({"blank": blank, "scores": scores}))
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(unpack(RELEASE / "class.zip", tmp_path / "ml101"))


def table(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades():
    return {(row["student"], row["lesson"]): row for row in table("grades.csv")}


def standing(student, lesson):
    row = grades()[student, lesson]
    return row["status"], row["score"], row["max_score"]


def marks():
    """Read each task's automatic and hand mark, and each comment, from the gradebook."""
    found = {}
    with Gradebook("sqlite:///gradebook.db", "ml101") as book:
        for assignment in book.assignments:
            for submission in assignment.submissions:
                (notebook,), student = submission.notebooks, submission.student_id
                for grade in notebook.grades:
                    found[student, grade.name] = grade.auto_score, grade.manual_score
                for comment in notebook.comments:
                    found[student, f"on {comment.name}"] = comment.manual_comment
    return found


def solutions(lesson):
    cells = nbformat.read(notebook_in(Path("source"), lesson), 4).cells
    named = ((cell.metadata.get("nbgrader", {}), cell.source) for cell in cells)
    return {about["grade_id"]: source for about, source in named if about.get("solution")}


def answered(kit, lesson, path, **own):
    """Save a kit's notebook with the solutions as its answers, but for the student's `own`."""
    with zipfile.ZipFile(f"kits/{kit}.zip") as archive:
        notebook = nbformat.reads(archive.read(f"ml101/hosted/{lesson}.ipynb").decode(), 4)
    answers = solutions(lesson) | own
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    nbformat.write(notebook, path)
    return path


def test_nothing_is_new_and_the_reports_are_the_same(command):
    names = ["grades.csv", *(f"reports/{name}.csv" for name in ("term", "canvas", "moodle"))]
    page = Path("feedback", "001", ORDERING, f"{ORDERING}.html")
    tables, before = {name: table(name) for name in names}, marks()
    for row in tables["reports/canvas.csv"]:  # Canvas took the total for one more assignment,
        del row["Term total"]
        if row["SIS User ID"] == "004":  # and has a word for an excused one.
            row[ORDERING] = "EX"
    for path in (*map(Path, names), page):
        path.unlink()
    assert "Nothing is new or changed" in command("class", "grade")
    command("class", "report")
    assert {name: table(name) for name in names} == tables
    assert marks() == before
    assert COMMENT in page.read_text(encoding="utf-8")
    assert not [*Path("autograded").rglob("*.json")]  # nbgrader would copy it into the feedback.


def test_opening_a_source_or_releasing_again_leaves_all_graded(command):
    before = grades()
    assert "moved" not in command("class", "report")
    source = notebook_in(Path("source"), ORDERING)
    source.write_text(json.dumps(json.loads(source.read_bytes())), encoding="utf-8")
    kits.release(Course.find(Path.cwd()), [ORDERING])
    assert "Nothing is new or changed" in command("class", "grade")
    assert grades() == before


@pytest.mark.slow
def test_an_upgrade_lists_the_marks_that_it_would_move_and_then_moves_those(command, tmp_path):
    wrong = "def shuffle(elements, buffer_size, rng): yield from elements"
    for lesson, own in {SHUFFLE: {"shuffle": wrong}, ORDERING: {}}.items():
        path = answered("ml101-07-08", lesson, tmp_path / f"{lesson}.ipynb", **own)
        command("class", "collect", lesson, path, "--student", "005")
    for student in ("001", "002", "003", "004"):
        command("class", "drop", student)
    command("class", "grade")
    command("class", "report")
    before = float(standing("005", ORDERING)[1])  # Its checks ran on that `shuffle`.
    (listed,) = re.findall(r"\n  005 (\w+): (.*)", command("class", "upgrade"))
    assert "Nothing is new or changed" in command("class", "grade")
    gained = sum(map(float, re.findall(r"would pass \(\+(\d)\)", listed[1])))
    assert listed[0] == ORDERING and gained > 0
    assert f"005 {ORDERING}: {before:g} → {before + gained:g}" in command(
        "class", "upgrade", "--yes"
    )
    assert notebook_in(Path("source"), "project1_dataset").exists()


@pytest.mark.slow
def test_grading_again_moves_no_mark(command):
    before = grades(), table("reports/term.csv"), marks()
    assert command("class", "grade", "--force").count(": graded.") == 6
    command("class", "report")
    assert (grades(), table("reports/term.csv"), marks()) == before
    assert standing("002", SHUFFLE) == ("overridden", "6.5", "8")
    assert marks()["001", "review_a_pipeline"] == (None, 2.5)
    assert marks()["001", "on review_a_pipeline"] == COMMENT


@pytest.mark.slow
def test_late_work_from_the_old_kit_is_graded_and_moves_no_other_mark(command, tmp_path):
    rows, before = grades(), marks()
    path = answered("ml101-07-08", SHUFFLE, tmp_path / "a.ipynb", label_mix="label_mix = list")
    command("class", "collect", "07", path, "--student", "005", "--at", "2025-03-02T12:00+00:00")
    assert command("class", "grade").count(": graded.") == 1
    assert standing("005", SHUFFLE) == ("graded", "5.4", "8")  # 6, less 10%.
    assert marks()["005", "check_label_mix"] == (0, None)
    assert [key for key, row in grades().items() if row != rows[key]] == [("005", SHUFFLE)]
    assert {key: mark for key, mark in marks().items() if key[0] != "005"} == before


@pytest.mark.slow
def test_a_notebook_of_todays_course_is_graded_on_the_frozen_package(command):
    today = notebook_in(Path(__file__).parents[2] / "solutions", ORDERING)
    command("class", "collect", "08", today, "--student", "005")
    earlier = notebook_in(Path("source"), SHUFFLE)
    command("class", "collect", "07", earlier, "--student", "005")
    assert command("class", "grade").count(": graded.") == 2
    assert "minidata.given" in today.read_text(encoding="utf-8")
    assert marks()["005", "check_training_batches"] == (2, None)


def test_a_notebook_of_the_old_kit_passes_check(command, tmp_path):
    path = answered("ml101-07-08", SHUFFLE, tmp_path / "homework.ipynb")
    found = json.loads(command("check", path, "--json"))["exercises"]
    expected = dict.fromkeys(solutions(SHUFFLE), (SHUFFLE, True))
    assert {name: (found[name]["lesson"], found[name]["passed"]) for name in expected} == expected


def test_a_new_kit_withholds_what_is_to_come_and_checks_answers(command, tmp_path):
    command("class", "release", "09")
    kit = unpack("kits/ml101-09.zip", tmp_path / "kit") / "ml101"
    (wheel,) = kit.glob("*.whl")
    package = unpack(wheel, tmp_path / "site")
    answers = [solutions(BYTES)["to_int64"], "def to_int64(unsigned): return unsigned"]
    given = {"exercises": NAMES["exercises"], "answers": answers}
    found = python(IN_THE_KIT, kit, given, package)
    assert found["blank"] == [name for name in NAMES["exercises"] if LESSON_OF[name] >= BYTES]
    assert found["scores"] == [2, 0]
    notebooks = [*kit.rglob("*.ipynb"), *package.rglob("*.ipynb")]
    assert {path.stem for path in notebooks} == {SHUFFLE, ORDERING, BYTES}
    assert [path for path in notebooks if b"BEGIN SOLUTION" in path.read_bytes()] == []
    assert not (package / "minidata" / "fast").exists()


@pytest.mark.slow
def test_a_new_lesson_is_graded_with_the_instructors_own_tests(command, tmp_path):
    def graded(name, source, **flags):
        usual = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": usual | flags | {"grade_id": name}})

    source = notebook_in(Path("source"), BYTES)
    notebook = nbformat.read(source, 4)
    for name, factor in {"double": 2, "triple": 3}.items():
        answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {factor} * x\n"
        tests = f"assert {name}(0) == 0\n### BEGIN HIDDEN TESTS\nassert {name}(1) == {factor}\n"
        notebook.cells += [
            graded(name, f"{answer}    ### END SOLUTION", solution=True),
            graded(f"test_{name}", f"{tests}### END HIDDEN TESTS", grade=True, points=3),
        ]
    nbformat.write(notebook, source)
    rows = grades()
    command("class", "release", "09")
    wrong = {"triple": "def triple(x): return x", "to_int64": "def to_int64(unsigned): return 0"}
    path = answered("ml101-09", BYTES, tmp_path / "a.ipynb", **wrong)
    command("class", "collect", "09", path, "--student", "003")
    command("class", "grade")
    expected = {"test_double": 3, "test_triple": 0, "check_encode_varint": 2, "check_to_int64": 0}
    found = marks()
    assert {name: found["003", name][0] for name in expected} == expected
    assert standing("003", BYTES) == ("graded", "10", "15")
    assert {key: row for key, row in grades().items() if key[1] != BYTES} == rows

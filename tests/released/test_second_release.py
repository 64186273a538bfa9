"""The files in `0.2.0/`, which are never made again.

In the class of 0.1.0, student 005 has since handed in lesson 07 twice, with a report in between,
and 003 was dropped. The workspace has three lessons: 01 with its checks' outputs, 03 with a retired
question and an optional one, and 09 with a borrowed exercise.
"""

import csv
import json
import pkgutil
import re
import shutil
from pathlib import Path

import pytest

from minidata import __version__, tutor
from minidata.school.classroom.course import Course
from tests.released.stored import RELEASE, unpack
from tests.school.lessons import designs

SECOND = RELEASE.with_name("0.2.0")
SHUFFLE, CHALLENGE = "07_shuffle", "project4_challenge"


@pytest.fixture
def course(tmp_path, monkeypatch):
    root = unpack(RELEASE / "class.zip", tmp_path / "ml101")
    for moved in root.glob("autograded/*/*/result.json"):
        moved.unlink()
    monkeypatch.chdir(unpack(SECOND / "class-changes.zip", root))


@pytest.fixture
def workspace(tmp_path):
    return unpack(SECOND / "workspace.zip", tmp_path / "workspace")


def table(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_class_keeps_its_results_its_log_and_its_leaver(course, command):
    assert "Nothing is new or changed" in command("class", "grade")
    printed = command("class", "report")
    assert re.findall(r"005 07_shuffle: (\S+) → (\S+)\.", printed) == [("5.4", "6.4")]
    moves = [(row["before"], row["after"]) for row in table("reports/changes.csv")]
    assert moves == [("missing", "5.4"), ("5.4", "6.4")]
    scores = {r["student"]: r["score"] for r in table("grades.csv") if r["lesson"] == SHUFFLE}
    assert scores.keys() == {"001", "002", "004", "005"} and scores["005"] == "6.4"


def test_an_earlier_hand_in_comes_back_with_its_time(course, command):
    first = Path("collected", SHUFFLE, "005", "1", "first.ipynb")
    assert "1 handed in again" in command("class", "collect", "07", first, "--student", "005")
    stamp = Path("submitted", "005", SHUFFLE, "timestamp.txt").read_text(encoding="utf-8")
    assert stamp.startswith("2025-03-02 12:00")


def test_an_autograders_script_and_class_fit_todays_grader(tmp_path):
    root = unpack(SECOND / "gradescope.zip", tmp_path)
    script = (root / "run_autograder").read_text(encoding="utf-8")
    imports = re.findall(r"from (minidata\S+) import (\w+)", script)
    assert imports and all(callable(pkgutil.resolve_name(":".join(each))) for each in imports)
    course = Course.find(root / "class")
    assert course.released() == [SHUFFLE] and course.settings.on_own_answers[SHUFFLE] == []


def test_a_workspace_keeps_its_track_its_borrow_and_its_passes(workspace, command):
    page = workspace / "course-map.md"
    page.unlink()
    command("check", workspace / "09_bytes", status=1)  # It grades no other, and writes the map.
    text = page.read_text(encoding="utf-8")
    assert "Your track is `core`" in text
    assert re.search(r"01_generators\.ipynb\) \| ●●●●", text)  # By its stamped outputs alone.
    assert re.search(r"09_bytes\.ipynb.*some borrowed", text)


def test_a_retired_question_keeps_its_pass_and_its_successor_stays_optional(workspace, command):
    shutil.rmtree(workspace / ".minidata")
    found = json.loads(command("check", workspace / "03_slices", "--json"))["exercises"]
    assert found["clip_slices"]["passed"] and found["second_slice"]["stretch"]


def test_the_scoreboard_keeps_its_tries(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    names = designs.run(f"{designs.given(CHALLENGE)}\n{designs.references(CHALLENGE)['silver']}")
    shown = tutor.Scoreboard().score(names["silver"]).alt
    assert "Try 1 (first_try) breaks rules 2, 6." in shown
    assert "Try 2 (my idea) wins gold. Throughput 379" in shown


def test_the_changelog_starts_with_this_version():
    text = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (.*)", text, re.M)[0] == __version__

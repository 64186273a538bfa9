"""A track narrows what the map counts and what `start` opens, and never touches a notebook."""

import re

import pytest

from minidata.cli import main
from minidata.school import catalogue, shipped, tracks
from minidata.school.lessons import PARTS
from minidata.school.workspace import course_map, server, storage
from minidata.school.workspace.progress import standing_of

LESSONS = catalogue.lesson_names()
TOUR = ["00_start", "01_generators", "06_repeat_batch", "07_shuffle", "08_ordering"]
CORE = [lesson for lesson in LESSONS if tracks.holds("core", lesson)]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Run `minidata start`, and return the page that it opens and the lessons on the map."""
    opened = []
    monkeypatch.setattr(server, "serve", lambda root, page, port, browser: opened.append(page))

    def run(*options):
        assert main(["start", str(tmp_path), "--port", "0", *options]) == 0
        page = (tmp_path / course_map.PAGE).read_text(encoding="utf-8")
        return opened[-1].partition("/")[0], re.findall(r"(\w+)\.ipynb", page)

    return run


def standings(lessons, passed):
    verdicts = {name: {"passed": True} for lesson in passed for name in catalogue.tasks(lesson)}
    return [standing_of(lesson, verdicts) for lesson in lessons]


def test_the_core_is_whole_parts_and_comes_first():
    assert list(LESSONS[: len(CORE)]) == CORE
    assert "11_example" in CORE and "12_switching" not in CORE
    assert all(len({lesson in CORE for lesson in part}) == 1 for part in PARTS.values())


def test_a_track_is_remembered_and_can_be_changed(start, tmp_path):
    assert start() == ("00_start", list(LESSONS))
    for lesson in TOUR[:2]:
        solved = shipped.path(lesson, "solutions").read_bytes()
        storage.notebook_path(tmp_path, lesson).write_bytes(solved)
    assert start("--track", "tour") == start() == ("06_repeat_batch", TOUR)
    assert start("--track", "core") == ("02_structures", CORE)
    assert storage.lessons_in(tmp_path) == list(LESSONS)


@pytest.mark.parametrize("stored", ["{", '{"format": 1, "notes": {"track": ["tour"]}}'])
def test_damaged_settings_mean_the_default(tmp_path, stored):
    (tmp_path / storage.PRIVATE).mkdir()
    (tmp_path / storage.PRIVATE / "settings.json").write_text(stored)
    assert course_map.track_of(tmp_path) == "all"


def test_a_track_with_no_lesson_here_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shipped, "lessons", lambda kind="course": ["13_text"])
    assert main(["start", str(tmp_path), "--port", "0", "--track", "tour"]) == 2
    assert "no lesson of the track `tour`" in capsys.readouterr().err
    assert course_map.track_of(tmp_path) == "all"


def test_the_whole_map_leads_with_the_core():
    found = course_map.CourseMap(standings(LESSONS, passed=["00_start"]))
    assert re.match(r"3 of \d+ passed in the core, and 3 of \d+ passed in all\.", found.summary())
    assert re.findall(r"(Part \w+):.*\(elective\)", str(found)) == ["Part III", "Part IV"]


@pytest.mark.parametrize(
    ("track", "lessons", "passed", "words"),
    [
        ("tour", TOUR, TOUR, "on the tour. To go on to a package of your own"),
        ("core", CORE, CORE, "in the core. To make"),
        ("all", LESSONS, CORE, "You have finished the core. To make"),
    ],
)
def test_each_track_has_a_finish(track, lessons, passed, words):
    assert words in course_map.CourseMap(standings(lessons, passed), track).summary()


def test_the_map_offers_what_came_after_a_lesson_was_finished():
    verdicts = {name: {"passed": name != "formula"} for name in catalogue.tasks("05_transforms")}
    standing = standing_of("05_transforms", verdicts).offering(["label_tests", "formula"])
    assert "done, new and optional: formula\n" in str(course_map.CourseMap([standing]))

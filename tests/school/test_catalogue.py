"""The lessons' order comes from one list, whatever their names."""

import pkgutil

import pytest

from minidata.school import catalogue, lessons
from minidata.school.workspace import course_map
from minidata.school.workspace.progress import standing_of


@pytest.fixture
def reordered(monkeypatch):
    parts = {"One": ["07_shuffle", "01_generators"], "Two": ["project1_dataset", "00_start"]}
    monkeypatch.setattr(lessons, "PARTS", parts)
    monkeypatch.setattr(course_map, "PARTS", parts)


def test_the_list_names_every_lessons_module():
    modules = {module.name for module in pkgutil.iter_modules(lessons.__path__)}
    listed = [catalogue.checks_module(name).__name__ for name in catalogue.lesson_names()]
    assert sorted(name.rpartition(".")[2] for name in listed) == sorted(modules)


def test_earlier_and_later_follow_the_list(reordered):
    assert catalogue.earlier("project1_dataset") == ["07_shuffle", "01_generators"]
    assert catalogue.later("project1_dataset") == ["00_start"]


@pytest.mark.parametrize("text", ["project1", "dataset", "work/project1_dataset.ipynb"])
def test_a_project_is_found_by_its_short_name(reordered, text):
    assert catalogue.find_lesson(text) == "project1_dataset"
    assert catalogue.find_lesson("0") == catalogue.find_lesson("00") == "00_start"


def test_the_map_takes_its_parts_from_the_list(reordered):
    standings = [standing_of(name, {}) for name in ("07_shuffle", "01_generators", "00_start")]
    firsts = [line.split()[0] for line in str(course_map.CourseMap(standings)).splitlines()[:5]]
    assert firsts == ["One", "07", "01", "Two", "00"]

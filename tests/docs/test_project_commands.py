"""The commands that build, test and measure the project. No time that they print is judged."""

import re
import shlex
from pathlib import Path

import pytest

from minidata.school import catalogue
from tests import needs
from tests.docs.pages import PAGES, ROOT, copy_checkout, run, run_here, runs

pytestmark = pytest.mark.slow
MEASUREMENTS = PAGES["docs/measurements.md"]


@runs(r"minidata build (--keep-outputs )?07")
def test_a_build_carries_new_prose_into_both_notebooks(line, tmp_path, monkeypatch):
    monkeypatch.chdir(copy_checkout(tmp_path))
    source = Path("solutions/07_shuffle/lesson.md")
    source.write_bytes(source.read_bytes().replace(b"## Remember", b"## Do remember"))
    assert run_here(line) == 0
    for folder in "solutions", "course":
        assert b"## Do remember" in Path(folder, "07_shuffle/07_shuffle.ipynb").read_bytes()


@runs("minidata build --check")
def test_the_check_of_the_build(line):
    assert "up to date" in run(line, folder=ROOT)


@runs("minidata book")
def test_the_book(line, tmp_path):
    run(line, folder=tmp_path)
    pages = {path.stem for path in tmp_path.glob("site/*.html")}
    assert pages >= {"index", "shuffle", "glossary", "cheat-sheet", *catalogue.lesson_names()}


@runs("pytest .+")
def test_a_pytest_command_selects_tests_that_this_suite_runs(line, pytestconfig):
    listed = run(line, "--collect-only", "-q", "-p", "no:cacheprovider", folder=ROOT).splitlines()
    paths = [word for word in shlex.split(line) if "/" in word]
    assert paths
    for path in paths:
        assert path.partition("/")[0] in pytestconfig.getini("testpaths")
        assert any(test.startswith(path) and "::" in test for test in listed), path


@runs(r"python -m tests\.mutation( \d\d)?")
def test_the_mutants_of_one_lesson(line):
    small = ["01"] if line.endswith("mutation") else []  # .ci/run does all lessons.
    _, _, row, _ = run(line, *small, folder=ROOT).splitlines()
    assert row in MEASUREMENTS


@runs("python benchmarks/checks.py")
def test_the_benchmark_of_the_checks(line):
    printed = run(line, "--lesson", "00", folder=ROOT)
    assert printed.startswith("2 checks") and "median" in printed


@pytest.mark.chromium
@runs("python benchmarks/explorer.py")
def test_the_benchmark_of_the_explorer(line, monkeypatch):
    monkeypatch.setenv("MINIDATA_CHROMIUM", needs.chromium())
    printed = run(line, "--moves", "2", folder=ROOT)
    assert printed.startswith("2 moves") and printed.count("of the still's") == 4


@runs(r"python benchmarks/grading.py --students \d+")
def test_the_benchmark_of_grading(line):
    """It fails if the two graders disagree."""
    printed = run(line, "--students", "2", "--lesson", "00_start", folder=ROOT)
    assert printed.startswith("2 submissions") and "Ratio of wall times" in printed


def first_cells(tables):
    return re.findall(r"^\| (.+?) \|", tables, re.M)


@pytest.mark.tensorflow
@runs("python benchmarks/speed.py --peers PYTHON")
def test_the_benchmark_of_speed_prints_the_pages_tables(line):
    line = line.replace("PYTHON", shlex.quote(needs.speed_peers()))
    printed = run(line, "--fraction", "0.02", "--rounds", "1", folder=ROOT)
    section = MEASUREMENTS.partition("\n## Speed")[2].partition("\n## ")[0]
    assert first_cells(printed) == first_cells(section)

"""The manual's Python examples give what they show. tests/test_migrating.py runs that page's."""

import doctest
import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from minidata.datasets import penguins_csv
from minidata.school.authoring import cells
from tests import test_migrating
from tests.docs import test_training
from tests.docs.pages import PAGES, ROOT, blocks, run_here, runs_in_turn, spans

REFERENCE = "docs/reference.md"


def failures(page):
    examples = doctest.DocTestParser().get_doctest(PAGES[page], {}, page, page, 0)
    return doctest.DocTestRunner().run(examples).failed


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in PAGES[p] and p != REFERENCE])
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "solutions" / "project2_package" / "reference")
    monkeypatch.chdir(tmp_path)
    failed = failures(page)
    for name in [name for name in sys.modules if name.partition(".")[0] == "mydata"]:
        del sys.modules[name]  # Or a forked check would take it for a learner's package.
    assert not failed


@runs_in_turn(r"minidata (inspect|convert) (?!--json$).+", REFERENCE)
def test_the_references_examples_and_then_its_commands(lines, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert not failures(REFERENCE)
    shutil.copy(penguins_csv(), "penguins.csv")
    printed = []
    for line in lines:
        assert run_here(line) == 0, line
        printed.append(capsys.readouterr().out)
    _, as_json, program, _ = printed
    assert json.loads(as_json).keys() <= set(spans(PAGES[REFERENCE]))
    assert Path("shards/part-00000-of-00004.tfrecord").exists()
    exec(program, names := {})
    assert sum(1 for _ in names["dataset"]) == 344


def test_the_authors_directives_make_cells():
    text = "\n".join(spans(PAGES["docs/authors.md"]))
    exercise, gap, worked = (
        re.search(f"^# {kind}: .*", text, re.M)[0] for kind in ("exercise", "gap", "worked")
    )
    answer, _ = cells.expand(new_code_cell(f"{exercise}\n{gap}"), "06_repeat_batch")
    assert re.search(rf"# A comment\.\s+{cells.BEGIN}\s+while group", answer.source)
    [given] = cells.expand(new_code_cell(worked), "06_repeat_batch")
    assert "def take(" in given.source


@pytest.mark.parametrize("page", PAGES)
def test_no_python_block_is_left_unrun(page):
    programs = [test_migrating.SAMPLE_FILES]
    programs += [program for row in test_migrating.PROGRAMS.values() for program in row[:3]]
    programs += test_training.PROGRAMS.values()
    found = [block for language, block in blocks(PAGES[page]) if language == "python"]
    assert [b for b in found if not b.startswith(">>>") and b not in programs] == []

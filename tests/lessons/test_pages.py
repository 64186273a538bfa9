"""The glossary and the cheat sheet, held to the lessons and to the library."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from minidata.cli import COMMANDS
from minidata.elements.structure import map_structure
from minidata.school import catalogue
from minidata.tutor.lesson import Lesson

COURSE = Path(__file__).parents[2] / "course"
GLOSSARY = (COURSE / "glossary.md").read_text(encoding="utf-8")
SHEET = (COURSE / "cheat-sheet.md").read_text(encoding="utf-8")
ENTRIES = re.findall(r"^\| \*\*(.+?)\*\* \|.+\|(.+)\|$", GLOSSARY, re.MULTILINE)
EXAMPLES = re.findall(r"^\| \d\d \| `(.+)` \| `(.+)` \|$", SHEET, re.MULTILINE)
KEYS_AND_BUTTONS = {"Shift+Enter", "+", "Ctrl+S", "Cmd+S", "Validate"}


def stem(term):
    """Make "Histories" and "history" one term, and "resized" and "resize"."""
    return re.sub(r"(ies|y|e?s|ed?)$", "", " ".join(term.strip("`*").lower().split()))


def bold_terms(lesson):
    cells = nbformat.read(COURSE / lesson / f"{lesson}.ipynb", as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    prose = re.sub(r"~~~.*?~~~", "", prose, flags=re.DOTALL)
    prose = re.sub(r"`[^`]*`", lambda code: code[0].replace("*", ""), prose)
    return set(re.findall(r"\*\*([^*]+)\*\*", prose)) - KEYS_AND_BUTTONS


@pytest.mark.parametrize("lesson", catalogue.lesson_names())
def test_the_glossary_has_just_the_terms_that_a_lesson_defines(lesson):
    link = f"[{catalogue.label(lesson)}]({lesson}/{lesson}.ipynb)"
    listed = {stem(term) for term, links in ENTRIES if link in links}
    assert listed == set(map(stem, bold_terms(lesson)))


def test_the_glossary_is_in_alphabetical_order():
    terms = [term.strip("`").lower() for term, _ in ENTRIES]
    assert terms == sorted(terms)
    assert len(terms) == GLOSSARY.count("\n| **")


def test_the_cheat_sheets_examples_give_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"~~~python\n(.*?)~~~", SHEET, re.DOTALL):
        exec(block, names)
    assert len(EXAMPLES) == len(re.findall(r"^\| \d\d \|", SHEET, re.MULTILINE)) > 0
    for code, elements in EXAMPLES:
        got = [map_structure(lambda x: np.array(x, object).tolist(), e) for e in eval(code, names)]
        assert got == eval(f"[{elements}]"), code


def test_the_cheat_sheet_names_real_helps():
    assert set(re.findall(r"`minidata (\w+)", SHEET)) <= set(COMMANDS)
    assert set(re.findall(r"`lesson\.(\w+)", SHEET)) <= set(dir(Lesson))


def test_lesson_00_links_to_both_pages():
    text = (COURSE / "00_start" / "00_start.ipynb").read_text(encoding="utf-8")
    assert re.findall(r"\]\(\.\./(.+?)\)", text) == ["glossary.md", "cheat-sheet.md"]

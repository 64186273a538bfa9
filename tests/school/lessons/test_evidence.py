"""A report has no stock sentence and no private name, and its call can be pasted into a cell."""

import ast
import re
from pathlib import Path

import pytest

from minidata.school import catalogue
from tests.school.lessons.judging import judge_here
from tests.school.lessons.samples import samples

PRIVATE = re.compile(r"<an? [^>]*>|<the |CountingSource|TrackedSource|\b_[A-Z]\w+|<locals>")
LESSONS = [name for name in catalogue.lesson_names() if catalogue.exercises(name)]


def test_no_check_gives_expect_a_cause_that_it_would_print_whatever_happened():
    calls = [
        (file.name, node)
        for file in Path(catalogue.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "expect"
    ]
    assert calls
    assert [(name, c.lineno) for name, c in calls if "cause" in {k.arg for k in c.keywords}] == []


@pytest.mark.filterwarnings("ignore:(?s).*ignored GeneratorExit")
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_report_shows_code_and_no_private_name(lesson):
    for sample in samples():
        if sample.fails and not sample.hangs and sample.exercise in catalogue.exercises(lesson):
            report = judge_here(sample.exercise, sample.answer)
            assert not PRIVATE.search(str(report)), report
            call = report.failures[0].call
            if "..." not in call:  # Only a large input is cut short, and small ones come first.
                ast.parse(call)

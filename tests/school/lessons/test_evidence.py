"""No check prints a stock sentence as fact, and a report's call can be pasted into a cell."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from minidata.school import catalogue
from tests.school.lessons.judging import judge_here
from tests.school.lessons.samples import samples

PRIVATE = re.compile(r"<an? [^>]*>|<the |CountingSource|TrackedSource|\b_[A-Z]\w+|<locals>")


def stock_sentences(lesson):
    """List the lines where `expect` is given a `cause`, which it prints whatever happened."""
    file = Path(inspect.getfile(catalogue.checks_module(lesson)))
    files = file.parent.glob("*.py") if file.name == "__init__.py" else [file]
    return [
        f"{each.name}:{node.lineno}"
        for each in files
        for node in ast.walk(ast.parse(each.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "expect"
        if any(keyword.arg == "cause" for keyword in node.keywords)
    ]


LESSONS = [n for n in catalogue.lesson_names() if catalogue.exercises(n) and not stock_sentences(n)]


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

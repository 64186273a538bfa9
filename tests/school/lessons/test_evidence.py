"""A report shows no private name, and its call can be pasted into a cell."""

import ast
import re

import pytest

from minidata.school import catalogue
from tests.school.lessons.judging import judge_here
from tests.school.lessons.samples import samples

PRIVATE = re.compile(r"<an? [^>]*>|<the |CountingSource|TrackedSource|\b_[A-Z]\w+|<locals>")
LESSONS = [name for name in catalogue.lesson_names() if catalogue.exercises(name)]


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

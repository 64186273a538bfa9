"""The checks without their child process, for answers that are known to end."""

import contextlib
import tempfile

from minidata import exercise
from minidata.school import catalogue
from minidata.school.checks.tasks import Contract
from minidata.school.judge.admission import refusal
from minidata.school.judge.report import Report
from minidata.school.judge.trial import run_properties


def judge_here(name, answer, seed=0):
    task = catalogue.tasks(catalogue.lesson_of(name))[name]
    if isinstance(task, Contract) and (report := refusal(task, answer)):
        return report
    return Report(name, tuple(outcomes_here(name, answer, seed)))


def outcomes_here(name, answer, seed=0):
    lesson = catalogue.lesson_of(name)
    for blanked in name, *catalogue.later_exercises(lesson):
        exercise.blank(blanked)
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            checks = catalogue.tasks(lesson)[name]
            yield from run_properties(checks, answer, seed)
    finally:
        exercise.restore()

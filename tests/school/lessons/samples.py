"""The marks that each lesson's `answers.py` uses. `test_answers.py` judges what they mark."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from minidata.school import catalogue
from minidata.school.source import source_of
from tests.loading import load


@dataclass(frozen=True)
class Sample:
    exercise: str
    answer: Callable
    fails: str | None = None
    says: str = ""
    hangs: bool = False

    def __str__(self):
        return f"{self.exercise}-{self.answer.__name__}"


_samples = []
_equivalents = {}


def wrong(exercise, *, fails, says, hangs=False):
    """Mark an answer whose first failure is the property `fails`, with `says` in its report.

    `hangs` marks one that only a kill can end; it takes seconds, so it is a slow test.
    """
    return lambda answer: _samples.append(Sample(exercise, answer, fails, says, hangs)) or answer


def right(exercise):
    """Mark a right answer in another style than the provided one."""
    return lambda answer: _samples.append(Sample(exercise, answer)) or answer


def equivalent(exercise, *mutants, because):
    """List mutants, as `python -m tests.mutation` names them, that still meet the contract."""
    _equivalents.update({(exercise, mutant): because for mutant in mutants})


def equivalents():
    samples()
    return dict(_equivalents)


def answers_to(lesson):
    return importlib.import_module(f"solutions.{lesson}.answers")


def samples():
    for lesson in catalogue.lesson_names():
        answers_to(lesson)
    return list(_samples)


def all_checks():
    lessons = catalogue.lesson_names()
    return {name: c for lesson in lessons for name, c in catalogue.exercises(lesson).items()}


def solution(name):
    """Return the provided solution as a learner's answer: defined from its text."""
    return load(name, source_of(all_checks()[name].exercise).cell())

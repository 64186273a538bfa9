"""The checks without their child process, for answers that are known to end."""

import contextlib
import copy
import functools
import tempfile
import threading
from unittest import mock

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


def fails_here(name, answer, seed):
    """Tell whether an answer fails, which its first failure settles."""
    task = catalogue.tasks(catalogue.lesson_of(name))[name]
    if isinstance(task, Contract) and refusal(task, answer):
        return True
    with contextlib.closing(outcomes_here(name, answer, seed)) as outcomes:
        return any(outcome.cause for outcome in outcomes)


def judge_on_seeds(name, answer, seeds):
    """Yield each seed with its report.

    After the first, only the properties that can end otherwise run again: those that used their
    generator, or started a thread.
    """
    task, varying = copy.copy(catalogue.tasks(catalogue.lesson_of(name))[name]), {}

    def noting(title, test, subject, rng):
        before, start = state_of(rng), threading.Thread.start

        def noted(thread):
            varying[title] = test
            start(thread)

        with mock.patch.object(threading.Thread, "start", noted):
            test(subject, rng)
        if state_of(rng) != before:
            varying[title] = test

    task.properties = {t: functools.partial(noting, t, test) for t, test in task.properties.items()}
    for seed in seeds:
        yield seed, Report(name, tuple(outcomes_here(name, answer, seed, task)))
        if not varying:
            return
        task.properties = varying


def state_of(rng):
    return rng.bit_generator.state, rng.bit_generator.seed_seq.n_children_spawned


def outcomes_here(name, answer, seed=0, task=None):
    lesson = catalogue.lesson_of(name)
    for blanked in name, *catalogue.later_exercises(lesson):
        exercise.blank(blanked)
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            yield from run_properties(task or catalogue.tasks(lesson)[name], answer, seed)
    finally:
        exercise.restore()

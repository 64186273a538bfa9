"""No given cell hangs, fills memory or shows our traceback after any wrong answer that we know.

A lesson runs once, with its solutions. Each wrong answer then gets a fork of that process, where
the demos that it can reach run again, on the names that they had. This is harder than real life: no
check runs, so even an answer that its check would have stopped is plugged in. It is also shorter:
a demo that needs more than `LIMITS` is stopped like an endless one, and no figure is rendered.
"""

import functools
import gc
import json
import os
import re
import shutil
import signal
import sys
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass

import pytest

from minidata.school import catalogue, shipped
from minidata.school.judge.report import Outcome, Report
from minidata.school.workspace import code, intake
from minidata.tutor import guard
from minidata.viz.picture import Picture
from tests.school.lessons.designs import designs
from tests.school.lessons.samples import answers_to, samples
from tests.tutor.learner import new_shell, run_cell

LIMITS = guard.Limits(cpu_seconds=0.04, seconds=0.5, memory_bytes=200_000_000, characters=20_000)
PATIENCE = 300  # Seconds. Only a cell that the guard cannot stop waits this long.
TRACEBACK = re.compile(r"Traceback \(most|minidata[/\\].*\.py|^-+> \d+ ", re.MULTILINE)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs fork, and Linux's memory limit"),
]


@dataclass
class Demo:
    cell: intake.Cell
    names: dict  # As they were before it ran.
    called: set  # The exercises.
    below: set  # The answers above it.


class Run:
    """A lesson that has run with its solutions."""

    def __init__(self, lesson, shell):
        self.lesson, self.shell, self.names = lesson, shell, shell.user_ns
        self.demos, self.failing, self.answered, self.called = [], set(), set(), set()

    def judge(self, name, *_, **__):
        return Report(name, (Outcome("holds", "No." if name in self.failing else ""),))

    def with_solutions(self):
        for cell in intake.read(shipped.path(self.lesson, "solutions")).cells:
            if cell.kind == "code":
                self.called.clear()
                before = dict(self.names)
                result, shown = run_cell(self.shell, cell.source, cell.id)
                assert result.success, shown
                if cell.id in catalogue.exercises(self.lesson):
                    self.names[cell.id] = self.noting(cell.id, self.names[cell.id])
                if cell.flag("solution"):
                    self.answered.add(cell.id)
                elif not cell.flag("locked"):
                    self.demos.append(Demo(cell, before, set(self.called), set(self.answered)))

    def noting(self, name, answer):
        @functools.wraps(answer)
        def noted(*args, **kwargs):
            self.called.add(name)
            return answer(*args, **kwargs)

        return noted

    def reached(self, name, subjects):
        """Yield the demos that call an answer, or that read what was made from it.

        A wrong design ends with its own stage, so only that stage's demos can run on it.
        """
        made, stages = set(subjects), list(catalogue.contracts(self.lesson))
        later = set(stages[stages.index(name) + 1 :] if name in stages else ())
        for demo in (d for d in self.demos if name in d.below and not later & d.below):
            if name in demo.called or made & code.reads(demo.cell.source):
                made |= code.binds(demo.cell.source)
                yield demo

    def plug(self, sample):
        """Make a sample the learner's own function, and fail its check."""
        vars(answers_to(self.lesson)).update(__name__="__main__")
        self.names[sample.exercise] = sample.answer
        self.failing.add(sample.exercise)
        self.names["lesson"].check(sample.exercise)
        return sample.exercise, [sample.exercise]

    def edit(self, design):
        """Change a stage after its pass, so that `lesson.needs` lets the demos through."""
        run_cell(self.shell, design.text, design.contract)
        return design.contract, catalogue.contracts(self.lesson)[design.contract].subjects

    def after(self, mistake):
        """Yield each demo that a mistake reaches, with what is wrong in its output."""
        guard.STRICT, guard.POLL_SECONDS, right = LIMITS, 0.01, dict(self.names)
        name, subjects = mistake()
        changed = self.changed_since(right)
        for demo in self.reached(name, subjects):
            self.names.update(demo.names | changed)
            before = dict(self.names)
            result, shown = run_cell(self.shell, demo.cell.source, demo.cell.id)
            changed |= self.changed_since(before)
            is_bad = TRACEBACK.search(shown) or len(shown) > 2 * LIMITS.characters
            ending = "limit" if "was stopped" in shown else "end" if result.success else "error"
            yield demo.cell.source, ending, shown[-3000:] if is_bad else ""

    def changed_since(self, before):
        return {name: value for name, value in self.names.items() if value is not before.get(name)}


def in_a_fork(produce, file):
    """Return the list that `produce` yields in a fork of this process."""
    with warnings.catch_warnings(action="ignore"):
        if not (pid := os.fork()):
            try:
                signal.alarm(PATIENCE)
                warnings.resetwarnings()
                file.write_text(json.dumps(list(produce())))
                os._exit(0)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(1)
    status = os.waitpid(pid, 0)[1]
    return json.loads(file.read_text()) if status == 0 else [("", "crash", f"ended with {status}")]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("lesson", catalogue.lesson_names())
def test_no_wrong_answer_makes_a_dead_end(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr(Picture, "_repr_mimebundle_", lambda self, **_: ({}, {}))
    with new_shell() as shell:
        shell._format_exception_for_storage = lambda error: {}  # Slow, and never shown.
        run, tasks = Run(lesson, shell), catalogue.tasks(lesson)
        for module in "slots", "stages":
            monkeypatch.setattr(f"minidata.tutor.{module}.judge", run.judge)
        run.with_solutions()
        folder = run.names["lesson"].folder
        kept = shutil.copytree(folder, tmp_path / "kept")
        mistakes = {
            str(wrong): functools.partial(make, wrong)
            for make, known in ((run.plug, samples()), (run.edit, designs()))
            for wrong in known
            if wrong.fails and str(wrong).partition("-")[0] in tasks
        }
        found, ran = [], Counter()
        gc.freeze()  # Or a collection in each fork would copy every page.
        for label, mistake in mistakes.items():
            shown = in_a_fork(functools.partial(run.after, mistake), tmp_path / "shown")
            found += [f"{label}, then\n{cell}\n{fault}" for cell, _, fault in shown if fault]
            ran.update(ending for _, ending, _ in shown)
            if shown:
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(kept, folder)
    print(f"{lesson}: {len(mistakes)} wrong answers, and demos by their ending: {dict(ran)}")
    assert ran and not found, "\n\n".join(found)

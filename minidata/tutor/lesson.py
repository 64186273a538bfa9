"""A lesson, as its notebook sees it."""

import contextlib
import os
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from minidata import exercise
from minidata.errors import UsageError
from minidata.school import catalogue, source
from minidata.school.checks.showing import show
from minidata.school.checks.tasks import Checks, Contract, Question, Task, plain
from minidata.school.judge.questions import borrowed_question
from minidata.school.judge.report import BROKE, Report, Score
from minidata.school.judge.trial import MAX_KEPT_CHARACTERS
from minidata.tutor import bringing, hints, kernel, pasting
from minidata.tutor.cell_log import CellLog
from minidata.tutor.objections import objection, stamp_of
from minidata.tutor.saved_work import SavedWork
from minidata.tutor.slots import Slots, plug_own_earlier
from minidata.tutor.stages import Stages
from minidata.wording import MAX_LINE_WIDTH, error_text

RETIRED = "`{}` is no longer part of the course. You can leave it."

_open: "Lesson | None" = None


class CheckFailed(UsageError):
    """Raised under nbgrader's Validate, which would call a score of zero "partial credit"."""


def open_lesson(name: str) -> "Lesson":
    """Blank a lesson's exercises, so that only your answers fill them. Safe to run again."""
    global _open
    name, namespace = catalogue.find_lesson(name), sys._getframe(1).f_globals
    if _open is None or _open.name != name or _open._slots.namespace is not namespace:
        exercise.restore()
        _open = Lesson(name, namespace)
    plug_own_earlier(name)
    _open._slots.fill()
    session = kernel.Session(
        _open._saved.released, _open._log, _open._doubtful, _open._slots.notice_edits
    )
    kernel.attach(session)
    return _open


class Lesson:
    """Checks, hints and help for the exercises of one lesson. Get it from `tutor.open`."""

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name = name
        self._slots = Slots(name, namespace)
        self._stages = Stages(name, namespace)
        self._reports: dict[str, Report] = {}
        self._failed: dict[str, str] = {}  # The property that last failed first.
        self._hints: Counter[str] = Counter()
        self._saved, self._log = SavedWork(name), CellLog(name)
        for borrowed in (
            self._saved.borrowed & catalogue.exercises(name).keys() - catalogue.withheld()
        ):
            self._slots.borrowed.add(borrowed)

    def __repr__(self) -> str:
        return f"<lesson {self.name}: {', '.join(catalogue.tasks(self.name))}>"

    def check(self, name: str, points: float | None = None) -> Score:
        """Judge your answer, and plug it into the library. An instructor may set its `points`."""
        task = self._task(name)
        report, broke = self._judge(task)
        for each in report, *broke:
            self._reports[each.name] = each
            if each.failures:
                self._failed[each.name] = each.failures[0].title
        if isinstance(task, Checks) and name in self._slots.borrowed and not report.passed:
            self._slots.borrow(name)
            self._reports[name] = report = _still_borrowed(report)
        elif isinstance(task, Checks) and report.status != "borrowed":
            self._slots.plug_checked(name, report)
        if report.passed or (isinstance(task, Contract) and report.status == "borrowed"):
            self._log.trust(task)
        is_optional = task.stretch or name in catalogue.retired(self.name)
        if os.environ.get("NBGRADER_VALIDATING") and not report.passed and not is_optional:
            raise CheckFailed(str(report))
        if os.environ.get("NBGRADER_VALIDATING") and broke:
            raise CheckFailed("\n".join([BROKE, *map(str, broke)]))
        worth = task.points if points is None else points
        return Score(worth if report.passed else 0, report, broke, stamp_of(self._log.behind(task)))

    def hint(self, name: str) -> None:
        """Print one more hint: a small one, the idea, the steps, then the lines out of order."""
        task = self._task(name)
        texts = list(task.hints)
        full = self._has_solution(task)
        if isinstance(task, Checks) and full:
            texts.append(hints.scrambled(task))
        self._hints[name] = shown = min(self._hints[name] + 1, len(texts))
        for number, hint in enumerate(texts[:shown], 1):
            print(f"Hint {number} of {len(texts)}. {hint}\n")
        if shown < len(texts):
            print("Run this cell again for the next hint.")
        elif full and isinstance(task, Question):
            print(f'Still stuck? lesson.borrow("{name}") shows the worked answer, for no points.')
        elif full:
            print(f'Still stuck? lesson.borrow("{name}") lets you continue, for no points.')

    def borrow(self, name: str) -> None:
        """Use the provided version, so that you can continue. It earns no points."""
        task = self._provided(name)
        if isinstance(task, Contract):
            pasting.paste(pasting.marked(source.references(self.name)[name], name))
            print(f"Run the provided code for `{name}`, then its check.")
            print("It is written for the provided design. If yours differs, adapt it.")
        elif isinstance(task, Question):
            if not (self._judge(task)[0].passed or self._saved.passes(name)):
                self._saved.borrow(name)
            hints.display(hints.Prose(source.worked_answers(self.name)[name]))
        elif self._judge(task)[0].passed:
            print(f"Your own `{name}` passes, so nothing is borrowed. You can delete this cell.")
        else:
            self._saved.borrow(name)
            self._slots.borrow(name)
            print(f'The provided `{name}` is in place. To read it: lesson.compare("{name}")')
            print("To go back to your own, make it pass its check.")

    def restore(self, name: str) -> None:
        """Paste an answer's starting text. Your other cells stay as they are."""
        if not (cell := self._saved.released.get(self._task(name).name)):
            raise UsageError(RETIRED.format(name))
        pasting.paste(cell.source)
        print(f'This is the starting text of `{name}`. It belongs above lesson.check("{name}").')

    def bring(self, *names: str) -> None:
        """Paste your own saved answers from earlier notebooks, without our helpers."""
        pasting.paste(bringing.cell(self.name, names, self._slots.namespace))
        print("Read the comments at the top of your code. Then run its cell.")

    def compare(self, name: str) -> hints.Comparison | hints.Prose:
        """Show the provided solution beside yours, once you have passed or borrowed.

        For a written question, show the model answer under the answer that you have saved.
        """
        if isinstance(name, str) and self._saved.is_written_question(name):
            return self._model_answer(name)
        checks = self._provided(name)
        passed = name in self._reports and self._reports[name].passed
        if not passed and name not in self._saved.borrowed | self._stages.borrowed:
            raise UsageError(f'Pass the check first, or run lesson.borrow("{name}").')
        if isinstance(checks, Question):
            return hints.Prose(source.worked_answers(self.name)[name])
        if isinstance(checks, Contract):
            return hints.Comparison("", source.references(self.name)[name])
        yours = self._slots.seen.get(name)
        return hints.compare(checks, yours if callable(yours) else None)

    def replay(self, name: str) -> None:
        """Run your answer, as it is now, on what it last failed, and show what it prints."""
        is_contract = isinstance(self._exercise(name), Contract)
        if name not in self._failed or not (is_contract or name in self._slots.namespace):
            raise UsageError(f'There is no failure to replay. Run lesson.check("{name}") first.')
        report = (self._stages if is_contract else self._slots).judge(name, self._failed[name])
        if not report.outcomes:
            print(report)
            return
        outcome = report.outcomes[0]
        print(f"{'✗' if outcome.cause else '✓'} {outcome.title}", *outcome.details(), sep="\n    ")
        print(f"    {outcome.cause or 'This holds now. Run the check again.'}")
        if outcome.printed:
            cut = "\n[the rest is left out]" if len(outcome.printed) >= MAX_KEPT_CHARACTERS else ""
            print(f"Your code printed:\n{outcome.printed.rstrip()}{cut}")
        else:
            print("Your code printed nothing. Add a `print`, run its cell, and replay again.")

    def needs(self, *names: str) -> None:
        """Stop a cell with one line, unless these stages of yours have passed or are borrowed."""
        for name in names:
            self._stages.require(self._task(name).name)

    def predict(self, guess: object, actual: object) -> None:
        """Set a guess beside what really happened. Any guess is welcome; none is graded."""
        result = actual if isinstance(actual, str) else show(_python(actual))
        plugged = exercise.answers()
        if failed := [
            n for n, report in self._reports.items() if n in plugged and not report.passed
        ]:
            print(
                f"The result is {result}. It was made with your `{failed[0]}` in place, which "
                "failed its check, so the right answer may differ."
            )
        elif guess is None or guess is ...:
            print(f"The answer is {result}. Next time, guess first: you will remember more.")
        elif repr(plain(guess)) == repr(plain(actual)):
            print(f"The answer is {result}, as you guessed.")
        else:
            print(f"You guessed {show(guess)}. The answer is {result}.")

    @contextlib.contextmanager
    def expecting(self, kind: type[Exception]) -> Iterator[None]:
        """Show an error that is raised on purpose with no traceback, and let the notebook go on."""
        try:
            yield
        except exercise.UnsolvedError:
            raise
        except kind as error:
            # Left to itself, JupyterLab breaks a long line in the middle of a word.
            for line in error_text(error).splitlines():
                print(
                    textwrap.fill(
                        line, MAX_LINE_WIDTH, break_long_words=False, break_on_hyphens=False
                    )
                )
        else:
            print(
                f"{kind.__name__} was expected here, but nothing was raised. Do your checks pass?"
            )

    @cached_property
    def folder(self) -> Path:
        """An empty folder for the lesson's files. It is removed when the kernel stops."""
        self._scratch = tempfile.TemporaryDirectory(
            prefix="minidata-scratch-", ignore_cleanup_errors=True
        )
        return Path(self._scratch.name)

    def _task(self, name: str) -> Task:
        tasks = catalogue.tasks(self.name)
        if not isinstance(name, str):
            raise UsageError(f'Give the name in quotes, as in "{next(iter(tasks))}".')
        if self._saved.is_written_question(name):
            advice = f'To see a model answer, run lesson.compare("{name}").'
            raise UsageError(f"`{name}` is a written question, which has no check. {advice}")
        if name not in catalogue.declared(self.name):
            raise catalogue.unknown("exercise in this lesson called", name, tasks)
        return catalogue.declared(self.name)[name]

    def _exercise(self, name: str) -> Checks | Contract:
        task = self._task(name)
        if isinstance(task, Question):
            raise UsageError(f'`{name}` is a question, with no code. Try lesson.hint("{name}").')
        return task

    def _has_solution(self, task: Task) -> bool:
        if isinstance(task, Contract):
            return task.name in source.references(self.name)
        if isinstance(task, Question):
            return task.name in source.worked_answers(self.name)
        return task.name not in catalogue.withheld()

    def _provided(self, name: str) -> Task:
        task = self._task(name)
        if name in catalogue.retired(self.name):
            raise UsageError(RETIRED.format(name))
        if not self._has_solution(task):
            raise UsageError(f"This student kit does not hold the solution to `{name}`.")
        return task

    def _judge(self, task: Task) -> tuple[Report, list[Report]]:
        """Return the verdict on a task, and on the earlier stages that it has broken."""
        name, answer = task.name, self._slots.answer(task.name)
        if isinstance(task, Question) and name in self._saved.borrowed:
            return borrowed_question(name), []
        if report := objection(task, self._log, self._saved):
            return report, []
        if isinstance(task, Contract):
            return self._stages.check(name)
        if answer is None:
            note = "not answered yet. If you have written it, run its cell, and then this check."
            return Report(name, status="unanswered", note=note), []
        if isinstance(task, Checks) and answer is task.exercise:
            note = (
                "this is the provided version, which earns nothing. Run your own cell to try again."
            )
            return Report(name, status="borrowed", note=note), []
        return self._slots.judge(name), []

    def _doubtful(self) -> list[str]:
        """List the answers that a given cell may run, though they have not passed."""
        tasks, names = catalogue.tasks(self.name), self._slots.doubtful()
        for name, report in self._reports.items():
            is_stage = isinstance(tasks.get(name), Contract)
            if is_stage and report.failures:
                names.append(name)
            elif name in tasks and (report.passed or (is_stage and report.status == "borrowed")):
                names += self._log.changed(tasks[name])
        return list(dict.fromkeys(names))

    def _model_answer(self, name: str) -> hints.Prose:
        if not (model := source.model_answers(self.name).get(name)):
            raise UsageError(f"This student kit does not hold the model answer to `{name}`.")
        yours = work.answer(name) if (work := self._saved.since()) else None
        if yours == "":
            raise UsageError("Write your own answer first. Then save, and run this cell again.")
        above = f"**Your answer**\n\n{yours}\n\n" if yours else ""
        model = model.removeprefix("**Model answer.**").lstrip()
        return hints.Prose(f"{above}**A model answer**\n\n{model}")


def _still_borrowed(own: Report) -> Report:
    """A borrow stands until the learner's own answer passes."""
    if own.status == "borrowed":
        return own
    note = "borrowed, which earns nothing. The provided version runs until yours passes."
    if own.status != "unanswered":
        note += f" Yours: {own.headline.partition(': ')[2]}"
    return replace(own, status="borrowed", note=note)


def _python(value: Any) -> Any:
    """Turn NumPy values into the plain ones that a learner would write as a guess."""
    if isinstance(value, list | tuple):
        items = [_python(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value.tolist() if hasattr(value, "tolist") else value

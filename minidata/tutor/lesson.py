"""A lesson, as its notebook sees it."""

import contextlib
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from minidata import exercise
from minidata.errors import UsageError
from minidata.tutor import assistance, catalogue
from minidata.tutor.checks import Answer, Checks, Question, plain
from minidata.tutor.judging import judge
from minidata.tutor.report import Report, Score
from minidata.tutor.showing import show
from minidata.tutor.trial import KEPT_CHARACTERS

_open: "Lesson | None" = None


class CheckFailed(UsageError):
    """Raised under nbgrader's Validate, which would call a score of zero "partial credit"."""


class _Parked:
    """Takes the name of an answer that is a stub or never ends, so that no demo calls it."""

    def __init__(self, answer: object, checks: Checks) -> None:
        self.answer, self._slot = answer, checks.exercise

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._slot(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return catalogue.library_slot, (self._slot.__name__,)


def open_lesson(name: str) -> "Lesson":
    """Blank a lesson's exercises, so that only your answers fill them. Safe to run again."""
    global _open
    name, namespace = catalogue.find_lesson(name), sys._getframe(1).f_globals
    if _open is None or _open.name != name or _open._namespace is not namespace:
        exercise.restore()
        _open = Lesson(name, namespace)
    _plug_own_earlier(name)
    _open._fill_slots()
    ipython = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if ipython and _after_cell not in ipython.events.callbacks["post_run_cell"]:
        ipython.events.register("post_run_cell", _after_cell)
    return _open


def _plug_own_earlier(name: str) -> None:
    """In a student kit of several lessons, a later one runs on your answers to the earlier."""
    earlier = [other for other in catalogue.lesson_names() if other < name]
    withheld = catalogue.withheld()
    if withheld and any(withheld & catalogue.exercises(other).keys() for other in earlier):
        from minidata.tutor.workspace.own_answers import plug_earlier  # No other lesson needs it.

        beside = {other: path for other in earlier if (path := Path(f"{other}.ipynb")).is_file()}
        unsolved = plug_earlier(name, withheld_only=True, notebooks=beside or None).provided
        for other, lesson in unsolved.items():
            if catalogue.exercises(lesson)[other].stretch:
                continue  # The library has a way round it.
            advice = (
                f"Pass it in lesson {lesson[:2]}, save that, and run the first cell here again."
            )
            exercise.blank(other, f"This needs your `{other}`. {advice}")


def _after_cell(result: object) -> None:
    if _open:
        _open._notice_edits()


class Lesson:
    """Checks, hints and help for the exercises of one lesson. Get it from `tutor.open`."""

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name = name
        self._namespace = namespace
        self._exercises = catalogue.exercises(name)
        self._answers: dict[str, Answer] = {}  # What is plugged in.
        self._seen: dict[str, object] = {}
        self._reports: dict[str, Report] = {}
        self._failed: dict[str, str] = {}  # The property that last failed first.
        self._borrowed: set[str] = set()
        self._hints: Counter[str] = Counter()

    def __repr__(self) -> str:
        return f"<lesson {self.name}: {', '.join(catalogue.tasks(self.name))}>"

    def check(self, name: str, points: float | None = None) -> Score:
        """Judge your answer, and plug it into the library. An instructor may set its `points`."""
        task = self._task(name)
        answer = self._answer(name)
        if answer is None:
            note = "not answered yet. Its cell must stand above this check, and run with no error."
            report = Report(name, status="unanswered", note=note)
        elif isinstance(task, Checks) and answer is task.exercise:
            note = (
                "this is the provided version, which earns nothing. Run your own cell to try again."
            )
            report = Report(name, status="borrowed", note=note)
        else:
            report = self._judge(name)
        self._reports[name] = report
        if report.failures:
            self._failed[name] = report.failures[0].title
        if isinstance(task, Checks) and report.status != "borrowed":
            self._borrowed.discard(name)
            self._answers.pop(name, None)
            if report.can_run and callable(answer):
                self._answers[name] = self._seen[name] = answer
            elif answer is not None:
                self._namespace[name] = _Parked(answer, task)
            self._fill_slots()
        if os.environ.get("NBGRADER_VALIDATING") and not report.passed and not task.stretch:
            raise CheckFailed(str(report))
        worth = task.points if points is None else points
        return Score(worth if report.passed else 0, report)

    def hint(self, name: str) -> None:
        """Print one more hint: a nudge, the idea, the outline, then the lines out of order."""
        task = self._task(name)
        hints = list(task.hints)
        full = isinstance(task, Checks) and name not in catalogue.withheld()
        if isinstance(task, Checks) and full:
            hints.append(assistance.scrambled(task))
        self._hints[name] = shown = min(self._hints[name] + 1, len(hints))
        for number, hint in enumerate(hints[:shown], 1):
            print(f"Hint {number} of {len(hints)}. {hint}\n")
        if shown < len(hints):
            print("Run this cell again for the next hint.")
        elif full:
            print(f'Still stuck? lesson.borrow("{name}") lets you read on.')

    def borrow(self, name: str) -> None:
        """Use the provided version, so that you can read on. It earns nothing."""
        self._namespace[name] = self._provided(name).exercise
        self._answers.pop(name, None)
        self._borrowed.add(name)
        self._fill_slots()
        print(f'The provided `{name}` is in place. To read it: lesson.compare("{name}")')
        print("To go back to your own, run its cell and its check.")

    def compare(self, name: str) -> assistance.Comparison:
        """Show the provided solution beside yours, once you have passed or borrowed."""
        checks = self._provided(name)
        passed = name in self._reports and self._reports[name].passed
        if not passed and name not in self._borrowed:
            raise UsageError(f'Pass the check first, or give up with lesson.borrow("{name}").')
        yours = self._seen.get(name)
        return assistance.compare(checks, yours if callable(yours) else None)

    def replay(self, name: str) -> None:
        """Run your answer, as it is now, on what it last failed, and show what it prints."""
        self._exercise(name)
        if name not in self._failed or name not in self._namespace:
            raise UsageError(f'There is no failure to replay. Run lesson.check("{name}") first.')
        report = self._judge(name, only=self._failed[name])
        if not report.outcomes:
            print(report)
            return
        outcome = report.outcomes[0]
        print(f"{'✗' if outcome.cause else '✓'} {outcome.title}", *outcome.details(), sep="\n    ")
        print(f"    {outcome.cause or 'This holds now. Run the check again.'}")
        if outcome.printed:
            cut = "\n[the rest is left out]" * (len(outcome.printed) >= KEPT_CHARACTERS)
            print(f"Your code printed:\n{outcome.printed.rstrip()}{cut}")
        else:
            print("Your code printed nothing. Add a `print`, run its cell, and replay again.")

    def predict(self, guess: object, actual: object) -> None:
        """Set a guess beside what really happened. Any guess is welcome; none is graded."""
        result = actual if isinstance(actual, str) else show(_python(actual))
        if guess is None or guess is ...:
            print(f"The answer is {result}. Next time guess first: it is what makes it stick.")
        elif repr(plain(guess)) == repr(plain(actual)):
            print(f"The answer is {result}, as you guessed.")
        else:
            print(f"You guessed {show(guess)}. The answer is {result}.")

    @contextlib.contextmanager
    def expecting(self, kind: type[Exception]) -> Iterator[None]:
        """Show an error that is raised on purpose as one line, and let the notebook go on."""
        try:
            yield
        except exercise.UnsolvedError:
            raise
        except kind as error:
            print(f"{type(error).__name__}: {error}".removesuffix(": "))
        else:
            print(f"{kind.__name__} was due here, but nothing was raised. Do your checks pass?")

    @cached_property
    def folder(self) -> Path:
        """An empty folder for the lesson's files. It is removed when the kernel stops."""
        self._scratch = tempfile.TemporaryDirectory(
            prefix="minidata-scratch-", ignore_cleanup_errors=True
        )
        return Path(self._scratch.name)

    def _answer(self, name: str) -> Any:
        value = self._namespace.get(name)
        return value.answer if isinstance(value, _Parked) else value

    def _task(self, name: str) -> Checks | Question:
        tasks = catalogue.tasks(self.name)
        if not isinstance(name, str):
            raise UsageError(f'Give the name in quotes, as in "{next(iter(tasks))}".')
        if name not in tasks:
            raise catalogue.unknown("exercise in this lesson called", name, tasks)
        return tasks[name]

    def _exercise(self, name: str) -> Checks:
        task = self._task(name)
        if isinstance(task, Question):
            raise UsageError(f'`{name}` is a question, with no code. Try lesson.hint("{name}").')
        return task

    def _provided(self, name: str) -> Checks:
        checks = self._exercise(name)
        if name in catalogue.withheld():
            raise UsageError(f"This student kit does not hold the solution to `{name}`.")
        return checks

    def _judge(self, name: str, only: str | None = None) -> Report:
        others = {other: checks for other, checks in self._exercises.items() if other != name}
        with self._names_defined(others, name):
            return judge(
                name,
                self._answer(name),
                os.environ.get("MINIDATA_SEED", 0),
                siblings={other: self._namespace[other] for other in others},
                plugged={n: a for n, a in exercise.answers().items() if self._needs_own(n, name)},
                only=only,
            )

    @staticmethod
    def _needs_own(other: str, judged: str) -> bool:
        return other != judged and other in catalogue.withheld()

    @contextlib.contextmanager
    def _names_defined(self, others: dict[str, Checks], name: str) -> Iterator[None]:
        """Let an answer call itself, though parked, and a sibling whose cell did not run."""
        held, self._namespace[name] = self._namespace[name], self._answer(name)
        missing = [other for other in others if other not in self._namespace]
        self._namespace.update({other: others[other].exercise for other in missing})
        try:
            yield
        finally:
            self._namespace[name] = held
            for other in missing:
                del self._namespace[other]

    def _fill_slots(self) -> None:
        if os.environ.get("MINIDATA_BLANK_LATER"):
            for name, later in catalogue.later_exercises(self.name).items():
                exercise.blank(name, f"This needs `{name}`, which comes in lesson {later}.")
        for name, checks in self._exercises.items():
            if name in self._answers:
                exercise.plug(name, self._answers[name])
            elif name in self._borrowed or checks.stretch:
                exercise.restore(name)
            else:
                advice = f'Write it, then run lesson.check("{name}").'
                exercise.blank(name, f"This cell needs `{name}`, which is not solved yet. {advice}")

    def _notice_edits(self) -> None:
        """Say so, once, when an answer differs from the one that the library is running."""
        for name, plugged in self._answers.items():
            current = self._namespace.get(name)
            if current is not self._seen[name]:
                self._seen[name] = current
                if _fingerprint(current) != _fingerprint(plugged):
                    print(
                        f"You changed `{name}`. The library runs the earlier version "
                        f'until you run lesson.check("{name}").'
                    )


def _fingerprint(value: Any) -> object:
    """Describe a function by what it does, leaving out where in a cell it stands."""
    code = getattr(value, "__code__", value)
    if not hasattr(code, "co_code"):
        return repr(value)
    return code.co_code, code.co_names, [_fingerprint(constant) for constant in code.co_consts]


def _python(value: Any) -> Any:
    """Turn NumPy values into the plain ones that a learner would write as a guess."""
    if isinstance(value, list | tuple):
        items = [_python(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value.tolist() if hasattr(value, "tolist") else value

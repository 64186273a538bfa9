"""Which code fills each slot of an open lesson, kept in step with the names in its notebook."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from minidata import exercise
from minidata.school import catalogue
from minidata.school.checks.tasks import Answer, Checks
from minidata.school.judge import settings
from minidata.school.judge.judging import judge
from minidata.school.judge.report import Report
from minidata.school.workspace.own_answers import plug_earlier


class _Parked:
    """Takes the name of an answer that no demo may call: a stub, or one that never ends."""

    def __init__(self, answer: object, checks: Checks) -> None:
        self.answer, self._slot = answer, checks.exercise

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._slot(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return catalogue.library_slot, (self._slot.__name__,)


class Slots:
    """The exercises of one lesson, and the answers that a notebook has given to them."""

    def __init__(self, lesson: str, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.borrowed: set[str] = set()
        self.seen: dict[str, object] = {}  # Each answer as the notebook last had it.
        self._lesson = lesson
        self._exercises = catalogue.exercises(lesson)
        self._answers: dict[str, Answer] = {}  # What is plugged in.
        self._stopped: dict[str, Answer] = {}  # What its check had to stop.
        self._unstarted: set[str] = set()  # What its check never got to.
        self._failing: set[str] = set()  # What no other check may rely on.

    def answer(self, name: str) -> Any:
        """Return what the notebook has under this name, even if it is parked."""
        value = self.namespace.get(name)
        return value.answer if isinstance(value, _Parked) else value

    def plug_checked(self, name: str, report: Report) -> None:
        """After a check, plug the answer in, right or wrong. Park one that must not be run."""
        answer = self.answer(name)
        self.borrowed.discard(name)
        self._answers.pop(name, None)
        self._stopped.pop(name, None)
        self._unstarted.discard(name)
        self._failing = self._failing - {name} if report.passed else self._failing | {name}
        if not report.has_started:
            self._unstarted.add(name)
        elif not report.can_run and report.failures and callable(answer):
            self._stopped[name] = answer
        if report.can_run and callable(answer):
            self._answers[name] = self.seen[name] = answer
        elif answer is not None:
            self.namespace[name] = _Parked(answer, self._exercises[name])
        self.fill()

    def borrow(self, name: str) -> None:
        """Put the provided version in the slot, and under its name in the notebook."""
        checks, own = self._exercises[name], self.answer(name)
        self.namespace[name] = checks.exercise if own is None else _Parked(own, checks)
        self._answers.pop(name, None)
        self.borrowed.add(name)
        self.fill()

    def doubtful(self) -> list[str]:
        """List the answers that a cell could call, and that have failed or were never checked."""
        return [
            name
            for name, checks in self._exercises.items()
            if callable(value := self.namespace.get(name)) and value is not checks.exercise
            if not isinstance(value, _Parked)
            if name in self._failing or _fingerprint(value) != _fingerprint(self._answers.get(name))
        ]

    def judge(self, name: str, only: str | None = None) -> Report:
        """Judge what the notebook has under this name now."""
        others = {other: checks for other, checks in self._exercises.items() if other != name}
        with self._names_defined(others, name):
            return judge(
                name,
                self.answer(name),
                settings.seed(),
                siblings={other: self.namespace[other] for other in others},
                plugged={n: a for n, a in exercise.answers().items() if self._needs_own(n, name)},
                only=only,
            )

    def _needs_own(self, other: str, judged: str) -> bool:
        return other != judged and other in catalogue.withheld() - self._failing

    @contextlib.contextmanager
    def _names_defined(self, others: dict[str, Checks], name: str) -> Iterator[None]:
        """Let an answer call itself, though parked, and a sibling whose cell did not run."""
        held, self.namespace[name] = self.namespace[name], self.answer(name)
        missing = [other for other in others if other not in self.namespace]
        self.namespace.update({other: others[other].exercise for other in missing})
        try:
            yield
        finally:
            self.namespace[name] = held
            for other in missing:
                del self.namespace[other]

    def fill(self) -> None:
        """Give each slot its answer, the provided code, or a blank that says what to do."""
        if os.environ.get("MINIDATA_BLANK_LATER"):
            for name, later in catalogue.later_exercises(self._lesson).items():
                exercise.blank(name, f"This needs `{name}`, which comes in lesson {later}.")
        for name, checks in self._exercises.items():
            if name in self._answers:
                exercise.plug(name, self._answers[name])
            elif name in self.borrowed or checks.stretch:
                exercise.restore(name)
            elif name in self._unstarted:
                message = f"This cell needs `{name}`, whose check could not start."
                exercise.blank(name, f'{message} Run lesson.check("{name}") again.')
            elif name in self._stopped:
                advice = f'Fix it, then run lesson.check("{name}").'
                message = f"The check had to stop your `{name}`, so this cell does not run it."
                exercise.blank(name, f"{message} {advice}", self._stopped[name])
            else:
                advice = f'Write it, then run lesson.check("{name}").'
                exercise.blank(name, f"This cell needs `{name}`, which is not solved yet. {advice}")

    def notice_edits(self) -> None:
        """Say so, once, when an answer differs from the one that the library is running."""
        for name, plugged in self._answers.items():
            current = self.namespace.get(name)
            if current is not self.seen[name]:
                self.seen[name] = current
                if _fingerprint(current) != _fingerprint(plugged):
                    print(
                        f"You changed `{name}`. The library runs what you last checked, "
                        f'until you run lesson.check("{name}").'
                    )


def plug_own_earlier(name: str) -> None:
    """In a student kit of several lessons, a later one runs on your answers to the earlier."""
    earlier = catalogue.earlier(name)
    withheld = catalogue.withheld()
    if withheld and any(withheld & catalogue.exercises(other).keys() for other in earlier):
        beside = {other: path for other in earlier if (path := Path(f"{other}.ipynb")).is_file()}
        unsolved = plug_earlier(name, withheld_only=True, notebooks=beside or None).provided
        for other, lesson in unsolved.items():
            if catalogue.exercises(lesson)[other].stretch:
                continue  # The library has a way round it.
            short = catalogue.short_name(lesson)
            advice = f"Pass it in lesson {short}, save that, and run the first cell here again."
            exercise.blank(other, f"This needs your `{other}`. {advice}")


def _fingerprint(value: Any) -> object:
    """Describe a function by what it does, leaving out where in a cell it stands."""
    code = getattr(value, "__code__", value)
    if not hasattr(code, "co_code"):
        return repr(value)
    return code.co_code, code.co_names, [_fingerprint(constant) for constant in code.co_consts]

"""Verdicts on a learner's own notebooks. A workspace remembers each until its text changes."""

import contextlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.checks.tasks import Question
from minidata.school.judge import saved, settings
from minidata.school.judge.judging import checks_at_once, judge
from minidata.school.judge.questions import borrowed_question
from minidata.school.judge.saved import Excerpt, Job, Verdict
from minidata.school.source import worked_answers
from minidata.school.workspace import (
    borrowing,
    code,
    intake,
    rebuilding,
    retired,
    storage,
    verdicts,
)
from minidata.school.workspace.intake import at
from minidata.school.workspace.limits import Limits
from minidata.school.workspace.matching import Work, is_as_given
from minidata.school.workspace.verdicts import Judged

JUDGING = ("tutor", "school/checks", "school/judge", "school/lessons")


@dataclass
class Home:
    """Judges notebooks with this copy of minidata. Unless it `runs` checks, it only remembers."""

    notebooks: Mapping[str, Path]  # By lesson.
    root: Path | None
    runs: bool = True
    retries: bool = True  # A check that had to be stopped, which may have been the machine's fault.
    judged: int = 0  # How many checks it has run.
    _sound: dict[str, dict[str, Excerpt]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._remembered = storage.recall(self.root, "results")

    def work(self, lesson: str) -> Work:
        return rebuilding.work_of(intake.read(self.notebooks[lesson]), lesson)

    def judge(
        self, lesson: str, work: Work, only: Collection[str] | None = None
    ) -> dict[str, Judged]:
        """Judge a lesson's answers. In a student kit they run on the learner's earlier ones."""
        checks, new = checks_digest(), dict[str, Any]()

        def run(answer: Excerpt, plugged: list[Excerpt]) -> Verdict:
            name, seed = answer.task.name, settings.seed()
            job = Job(answer, plugged, seed, Limits.cell_seconds, Limits.memory_bytes)
            key = storage.digest(json.dumps([asdict(job), checks]).encode())
            known = self._recall(lesson, name, key)
            if not self.runs:
                return known or Verdict("unchecked", f"{name}: not checked.")
            if known and not (self.retries and known.status == "stopped"):
                return known
            verdict = saved.verdict(judge, job)
            new[name] = asdict(verdict) | {"key": key, "checks": checks}
            return verdict

        found = verdicts.judge_lesson(
            work,
            [*saved.tasks(judge, lesson), *retired.tasks(lesson)],
            run,
            self._earlier(lesson),
            own=catalogue.withheld() & catalogue.exercises(lesson).keys(),
            only=only,
            threads=checks_at_once() if self.runs else 1,
        )
        self.remember(lesson, new)
        self.judged += len(new)
        shown = borrowing.recall(self.root, lesson) | _checked_as_borrowed(work)
        asked = _asked_to_borrow(work) & {*catalogue.exercises(lesson), *worked_answers(lesson)}
        shown -= catalogue.contracts(lesson).keys()  # Borrowed code carries its own mark.
        for name in found.keys() & (shown | asked) - catalogue.withheld():
            if name in shown and isinstance(catalogue.declared(lesson)[name], Question):
                seen = Verdict("borrowed", str(borrowed_question(name)))
                found[name] = replace(found[name], verdict=seen)
            elif found[name].verdict.status != "unchecked" or not saved_pass(work, name):
                found[name] = _as_borrowed(found[name])
        return found

    def remembered(self, lesson: str, name: str) -> dict[str, Any]:
        """Return the last verdict on a task as it was stored, whatever its text was."""
        stored = at(self._remembered, lesson, "verdicts", name)
        return stored if isinstance(stored, dict) else {}

    def remember(self, lesson: str, new: dict[str, Any]) -> None:
        """Keep verdicts, if they are on the workspace's own notebook and their checks started."""
        new = {name: each for name, each in new.items() if each["status"] != "unstarted"}
        own = self.root and new and storage.current_path(self.root, lesson).resolve()
        if new and self.notebooks[lesson].resolve() == own:
            old = at(self._remembered, lesson, "verdicts")
            self._remembered[lesson] = {"verdicts": (old if isinstance(old, dict) else {}) | new}
            storage.remember(self.root, "results", {lesson: self._remembered[lesson]})

    def _recall(self, lesson: str, name: str, key: str) -> Verdict | None:
        stored = dict(self.remembered(lesson, name))
        with contextlib.suppress(TypeError, KeyError):
            if stored.pop("key") == key and stored.pop("checks"):
                return Verdict(**stored)
        return None

    def _earlier(self, lesson: str) -> dict[str, Excerpt]:
        """Return the passing answers to earlier exercises that this copy has no solution to."""
        found: dict[str, Excerpt] = {}
        for other in (name for name in catalogue.earlier(lesson) if name in self.notebooks):
            withheld = catalogue.withheld() & catalogue.exercises(other).keys()
            if withheld and other not in self._sound:
                self._sound[other] = {}
                with contextlib.suppress(UsageError):
                    judged = self.judge(other, self.work(other), withheld).items()
                    self._sound[other] = {n: j.excerpt for n, j in judged if j.verdict.passed}
            found |= self._sound.get(other, {})
        return found


def checks_digest() -> str:
    """Digest what judges, so that a remembered verdict does not outlive it."""
    setting = f"{__version__} {settings.seed()} {sorted(catalogue.withheld())}"
    return storage.digest(f"{setting} {_files_digest()}".encode())


def saved_verdict(work: Work, name: str) -> Any:
    """Return what a task's check said when it was last run in the notebook, in any shape."""
    outputs = getattr(work.theirs.get(f"check_{name}"), "stored", {}).get("outputs")
    return at(
        outputs[-1] if isinstance(outputs, list) and outputs else None, "metadata", "minidata"
    )


def saved_pass(work: Work, name: str) -> bool:
    return at(saved_verdict(work, name), "passed") is True


@cache
def _files_digest() -> str:
    files = [
        path for folder in JUDGING for path in sorted((shipped.PACKAGE / folder).rglob("*.py"))
    ]
    return storage.digest(b"".join(map(Path.read_bytes, files)))


def _asked_to_borrow(work: Work) -> set[str]:
    cells = [cell for cell in work.notebook.cells if cell.kind == "code" and not is_as_given(cell)]
    asking = (s for cell in cells if "borrow" in cell.source for s in code.statements(cell.source))
    return {name for statement in asking for name in intake.BORROWED.findall(statement.text)}


def _checked_as_borrowed(work: Work) -> set[str]:
    checked = verdicts.checked(work.released)
    return {n for n in checked if at(saved_verdict(work, n), "status") == "borrowed"}


def _as_borrowed(judged: Judged) -> Judged:
    """A borrow stands until the learner's own answer passes."""
    own = judged.verdict
    if own.passed or own.status == "borrowed":
        return judged
    text = f"{judged.excerpt.task.name}: borrowed, which earns nothing."
    if own.status == "unstarted":
        text += f"\n{own.text}"
    elif own.status not in ("unanswered", "unchecked"):
        text += f" Your own answer does not pass yet.\n{own.text}"
    return replace(judged, verdict=Verdict("borrowed", text))

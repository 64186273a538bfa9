"""How far a learner is, computed from their notebooks."""

import contextlib
import inspect
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.workspace import intake, rebuilding, storage
from minidata.school.workspace.intake import at, text_at
from minidata.school.workspace.matching import Work


@dataclass(frozen=True)
class Result:
    """How one exercise or question stands."""

    passed: bool
    status: str  # A report's status, or "unchecked".
    text: str
    stretch: bool


@dataclass(frozen=True)
class Standing:
    """How one lesson stands. If its notebook cannot be graded, `problem` says why."""

    lesson: str
    results: dict[str, Result]
    problem: str = ""

    @property
    def required(self) -> dict[str, Result]:
        return {name: result for name, result in self.results.items() if not result.stretch}

    @property
    def passed(self) -> int:
        return sum(result.passed for result in self.required.values())

    @property
    def to_do(self) -> list[str]:
        """What is left, but for stretch exercises and those that were borrowed to read on."""
        results = self.required.items()
        return [name for name, r in results if not r.passed and r.status != "borrowed"]


def glance(root: Path) -> list[Standing]:
    """Tell how each lesson stands without running anything.

    Where the code has changed since it was last graded, the checks' saved outputs speak.
    """
    graded, held, standings = storage.recall(root, "results"), shipped.lessons(), []
    for lesson in (name for name in storage.lessons_in(root) if name in held):
        try:
            work = rebuilding.work_of(intake.read(storage.notebook_path(root, lesson)), lesson)
            verdicts = _cached_verdicts(
                graded, lesson, _cache_key(work, lesson, root)
            ) or _saved_verdicts(work, lesson)
            standings.append(standing_of(lesson, verdicts))
        except UsageError as error:
            standings.append(standing_of(lesson, {}, str(error)))
    return standings


def grade(path: Path, lesson: str | None = None) -> Standing:
    """Grade a notebook with nbgrader, unless this same code has been graded before."""
    try:
        notebook = intake.read(path)
        lesson = intake.recognise(notebook)
        return standing_of(
            lesson, _graded_verdicts(rebuilding.work_of(notebook, lesson), lesson, path)
        )
    except UsageError as error:
        if lesson is None:
            raise
        return standing_of(lesson, {}, str(error))


def regrade_after_upgrade(root: Path) -> Iterator[str]:
    """Grade each lesson that would lose a pass only because newer checks have not seen it."""
    graded = storage.recall(root, "results")
    for standing in glance(root):
        lesson = standing.lesson
        unchecked = [name for name, r in standing.results.items() if r.status == "unchecked"]
        had_passed = any(at(graded, lesson, "verdicts", name, "passed") for name in unchecked)
        if had_passed and at(graded, lesson, "checks") != checks_digest(lesson):
            yield f"Grading {lesson} again, since the course was updated."
            grade(storage.notebook_path(root, lesson), lesson)


def next_lesson(standings: list[Standing]) -> Standing | None:
    return next((standing for standing in standings if standing.to_do), None)


def _graded_verdicts(work: Work, lesson: str, path: Path) -> dict[str, Any]:
    if not any(map(work.answer, _tasks(work, lesson))):
        return _saved_verdicts(work, lesson)
    root = storage.around(path.parent)
    key = _cache_key(work, lesson, root)
    verdicts = _cached_verdicts(storage.recall(root, "results"), lesson, key)
    # A stop may have been the machine's fault, so it gets another chance.
    if verdicts and all(at(verdict, "status") != "stopped" for verdict in verdicts.values()):
        return verdicts

    from minidata.school.workspace import running  # Loads nbgrader, which takes seconds.

    with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
        private = {"IPYTHONDIR": folder, "MINIDATA_WORKSPACE": str(root or "")}
        rebuilt, environment = rebuilding.rebuild(work), {**os.environ, **private}
        verdicts = running.results(running.run(rebuilt, Path(folder), environment=environment))
    if root and path.resolve() == storage.notebook_path(root, lesson):
        entry = {"key": key, "checks": checks_digest(lesson), "verdicts": verdicts}
        storage.remember(root, "results", {lesson: entry})
    return verdicts


def _cache_key(work: Work, lesson: str, root: Path | None) -> str:
    """Digest all that a grade depends on: the code that runs, the checks and the seed."""
    works = [work]
    if root and catalogue.withheld():  # A kit runs on the answers of earlier lessons too.
        for earlier in (n for n in storage.lessons_in(root) if n in catalogue.earlier(lesson)):
            with contextlib.suppress(UsageError):
                notebook = intake.read(storage.notebook_path(root, earlier))
                works.append(rebuilding.work_of(notebook, earlier))
    steps = (step for each in works for step in rebuilding.steps(each))
    texts = [step.source for step in steps if step.kind == "code" and not step.skipped]
    return storage.digest(json.dumps([texts, checks_digest(lesson)]).encode())


def checks_digest(lesson: str) -> str:
    """Digest what judges a lesson, so that a remembered verdict does not outlive it."""
    folders = [shipped.PACKAGE / name for name in ("tutor", "school/checks", "school/judge")]
    files = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    files.append(Path(inspect.getfile(catalogue.checks_module(lesson))))
    setting = f"{__version__} {os.environ.get('MINIDATA_SEED')} {sorted(catalogue.withheld())}"
    return storage.digest(b"".join([setting.encode(), *map(Path.read_bytes, files)]))


def _cached_verdicts(graded: Mapping[str, Any], lesson: str, key: str) -> dict[str, Any]:
    verdicts = at(graded, lesson, "verdicts")
    return verdicts if at(graded, lesson, "key") == key and isinstance(verdicts, dict) else {}


def _tasks(work: Work, lesson: str) -> list[str]:
    return [slot.id for slot in work.released.cells if slot.id in catalogue.tasks(lesson)]


def _saved_verdicts(work: Work, lesson: str) -> dict[str, Any]:
    """Read each verdict from its check's output, unless the answer was run again after it."""
    verdicts = {}
    for name in _tasks(work, lesson):
        answer, check = (getattr(work.theirs.get(n), "stored", {}) for n in (name, f"check_{name}"))
        outputs = check.get("outputs")
        last = outputs[-1] if isinstance(outputs, list) and outputs else None
        verdict = at(last, "metadata", "minidata")
        ran, checked = answer.get("execution_count"), check.get("execution_count")
        stale = isinstance(ran, int) and isinstance(checked, int) and ran > checked
        if at(verdict, "status") == "borrowed":
            verdict = {"status": "borrowed", "text": f"{name}: borrowed, which earns nothing."}
        elif not work.answer(name):
            verdict = {"status": "unanswered", "text": f"{name}: not answered yet."}
        elif stale:
            verdict = None
        verdicts[name] = verdict
    return verdicts


def standing_of(lesson: str, verdicts: Mapping[str, Any], problem: str = "") -> Standing:
    results = {
        name: Result(
            passed=at(verdicts, name, "passed") is True,
            status=text_at(verdicts, name, "status") or "unchecked",
            text=text_at(verdicts, name, "text") or f"{name}: not checked.",
            stretch=task.stretch,
        )
        for name, task in catalogue.tasks(lesson).items()
    }
    return Standing(lesson, results, problem)

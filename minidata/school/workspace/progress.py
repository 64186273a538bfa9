"""How far a learner is, computed from their notebooks."""

import contextlib
import json
import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.judge.report import STARTS
from minidata.school.workspace import (
    editions,
    intake,
    rebuilding,
    retired,
    stamps,
    storage,
    verdicts,
)
from minidata.school.workspace.home import Home, checks_digest, saved_verdict
from minidata.school.workspace.intake import at, text_at
from minidata.school.workspace.matching import Work


@dataclass(frozen=True)
class Result:
    """How one task stands."""

    passed: bool
    status: str  # A report's status, or "unchecked".
    text: str
    stretch: bool  # It is optional, for everyone or for this learner.


@dataclass(frozen=True)
class Standing:
    """How one lesson stands. If its notebook cannot be graded, `problem` says why."""

    lesson: str
    results: dict[str, Result]
    problem: str = ""
    offered: tuple[str, ...] = ()  # Tasks that came after the learner had finished the lesson.
    retired: tuple[str, ...] = ()  # Questions of an earlier edition. Only a pass of one counts.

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

    @property
    def unfinished(self) -> list[str]:
        """What is left, with the retired questions that were not passed."""
        return [*self.to_do, *(name for name in self.retired if not self.results[name].passed)]

    def offering(self, names: Collection[str]) -> "Standing":
        """Return how the lesson stands with these tasks optional."""
        new = {n: replace(r, stretch=True) for n, r in self.required.items() if n in names}
        return replace(self, results=self.results | new, offered=(*self.offered, *new))


def glance(root: Path) -> list[Standing]:
    """Tell how each lesson stands without running anything.

    Where an answer has changed since it was last judged, its check's saved output speaks.
    """
    home, held = Home(storage.notebooks_in(root), root, runs=False), shipped.lessons()
    return [_standing(home, lesson) for lesson in home.notebooks if lesson in held]


def grade(path: Path, lesson: str | None = None) -> Standing:
    """Judge each answer in a notebook, unless this same text has been judged before."""
    try:
        found = intake.recognise(intake.read(path))
    except UsageError as error:
        if lesson is None:
            raise
        return standing_of(lesson, {}, str(error))
    root = storage.around(path.parent)
    notebooks = storage.notebooks_in(root) if root else {}
    return _standing(Home(notebooks | {found: path}, root), found)


def judge_changes(root: Path, lesson: str) -> bool:
    """Judge the answers of a lesson whose text has no verdict yet. Tell whether there were any."""
    home = Home(storage.notebooks_in(root), root, retries=False)
    with contextlib.suppress(UsageError):
        if lesson in home.notebooks:
            home.judge(lesson, home.work(lesson))
    return home.judged > 0


def regrade_after_upgrade(root: Path) -> Iterator[str]:
    """Grade each lesson that would lose a pass only because newer checks have not seen it."""
    home = Home({}, root)
    for standing in glance(root):
        lesson, results = standing.lesson, standing.results.items()
        last = [home.remembered(lesson, name) for name, r in results if r.status == "unchecked"]
        if any(each.get("passed") and each.get("checks") != checks_digest() for each in last):
            yield f"Grading {lesson} again, since the course was updated."
            grade(storage.current_path(root, lesson), lesson)


def was_finished(root: Path, lesson: str, new: Collection[str]) -> bool:
    """Tell whether all was done in a lesson before it got these new tasks."""
    for runs in (False, True):
        standing = _standing(Home(storage.notebooks_in(root), root, runs), lesson).offering(new)
        if {standing.results[name].status for name in standing.unfinished} != {"unchecked"}:
            break
    return not standing.unfinished


def next_lesson(standings: list[Standing]) -> Standing | None:
    return next((standing for standing in standings if standing.to_do), None)


def standing_of(lesson: str, found: Mapping[str, Any], problem: str = "") -> Standing:
    """Sum up verdicts by task, of whatever shape a notebook or a note has them in."""
    results = {n: _result(n, found.get(n), t.stretch) for n, t in catalogue.tasks(lesson).items()}
    return Standing(lesson, results, problem)


def _result(name: str, verdict: Any, stretch: bool) -> Result:
    return Result(
        passed=at(verdict, "passed") is True,
        status=text_at(verdict, "status") or "unchecked",
        text=text_at(verdict, "text") or f"{name}: not checked.",
        stretch=stretch,
    )


def _retired(name: str, found: Mapping[str, Any]) -> Result:
    verdict = found.get(name, {"status": "unanswered", "text": f"{name}: no longer asked."})
    return _result(name, verdict, stretch=at(verdict, "passed") is not True)


def _standing(home: Home, lesson: str) -> Standing:
    try:
        work = home.work(lesson)
        found = {name: asdict(each.verdict) for name, each in home.judge(lesson, work).items()}
        added = _instructors_tests(home, lesson, work)
    except UsageError as error:
        return standing_of(lesson, {}, str(error))
    unchecked = [name for name, verdict in found.items() if verdict["status"] == "unchecked"]
    found |= {name: _as_last_run(work, name) for name in unchecked}
    standing = standing_of(lesson, found)
    asked = {name: result for name, result in standing.results.items() if name in found}
    standing = replace(standing, results=asked | added)  # A class's lesson may differ from ours.
    old = {name: _retired(name, found) for name in retired.once_asked(work, lesson)}
    standing = replace(standing, results=old | standing.results, retired=tuple(old))
    standing = standing.offering(editions.optional(work))
    if editions.is_of_another_edition(work):  # `minidata start` has not updated it yet.
        updated = standing.offering(editions.new_tasks(work))
        return standing if updated.unfinished else updated
    return standing


def _as_last_run(work: Work, name: str) -> Any:
    """Read a verdict from its check's output, unless something since has outdated it."""

    def count(cell: str) -> int:
        number = at(getattr(work.theirs.get(cell), "stored", {}), "execution_count")
        return number if isinstance(number, int) else 0

    checked, verdict = count(f"check_{name}"), saved_verdict(work, name)
    if at(verdict, "failed") == [STARTS]:
        return None
    if isinstance(stamp := at(verdict, "stamp"), list):
        if not stamps.holds(stamp, work, name):
            return None
    elif count(name) > checked > 0 or at(verdict, "status") == "unanswered":
        return None
    for other in verdicts.checked(work.released):
        broke = at(saved_verdict(work, other), "broke")
        if isinstance(broke, list) and name in broke and count(f"check_{other}") >= checked:
            return {"status": "judged", "text": f"{name}: failed when `{other}` was checked."}
    return verdict


def _instructors_tests(home: Home, lesson: str, work: Work) -> dict[str, Result]:
    """Run the test cells that an instructor has added to a kit. Only these need a kernel."""
    tests = verdicts.instructors_tests(work.released)
    if not tests:
        return {}
    rebuilt = rebuilding.rebuild(work)
    texts = [cell["source"] for cell in rebuilt["cells"] if cell["cell_type"] == "code"]
    key = storage.digest(json.dumps([texts, checks_digest()]).encode())
    found = {name: home.remembered(lesson, name) for name in tests}
    found = {name: verdict for name, verdict in found.items() if verdict.get("key") == key}
    if home.runs and not all(at(found, name, "passed") for name in tests):
        from minidata.school.workspace import running  # Loads nbgrader, which takes seconds.

        with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
            private = {"IPYTHONDIR": folder, "MINIDATA_WORKSPACE": str(home.root or "")}
            executed = running.run(rebuilt, Path(folder), environment=os.environ | private)
        stamp = {"key": key, "checks": checks_digest()}
        found = {name: asdict(v) | stamp for name, v in running.results(executed, work).items()}
        home.remember(lesson, found)
    points = {name: at(c.stored, "metadata", "nbgrader", "points") for name, c in tests.items()}
    return {name: _result(name, found.get(name), not points[name]) for name in tests}

"""A learner's answers, taken from their notebooks and judged, to be used beyond their lessons."""

import contextlib
import io
import linecache
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from minidata import exercise
from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.checks.tasks import Answer
from minidata.school.judge.judging import judge
from minidata.school.workspace import extraction, intake, progress, rebuilding, storage

PASSES, FAILS, STOPS, UNANSWERED = "passes", "fails its check", "does not run", "not answered"


@dataclass(frozen=True)
class OwnAnswer:
    name: str
    lesson: str
    text: str  # A module that defines `name`.
    verdict: str

    def __reduce__(self) -> tuple[Any, ...]:
        """Arrive in the check's process as the function, so that its code first runs there."""
        return load, (self.name, self.text)


@dataclass(frozen=True)
class Authorship:
    """Which exercises run on your code, and which on the provided. Each maps to its lesson."""

    yours: dict[str, str]
    provided: dict[str, str]
    rejected: dict[str, str]  # Why an answer that was found is not used.

    def __repr__(self) -> str:
        if not self.yours and not self.rejected:
            return "No answers of yours were found, so the provided code runs."
        total = len(self.yours) + len(self.provided)
        lines = [f"Your own code runs in {len(self.yours)} of {total} earlier exercises."]
        for lesson in dict.fromkeys(self.yours.values()):
            names = [name for name in self.yours if self.yours[name] == lesson]
            lines.append(f"  {lesson}: {', '.join(names)}")
        lines += [f"Your `{name}` {why}, so it is not used." for name, why in self.rejected.items()]
        return "\n".join(lines)


def plug_earlier(
    lesson: str, *, withheld_only: bool = False, notebooks: Mapping[str, Path] | None = None
) -> Authorship:
    """Plug in your passing answers from the saved notebooks of the lessons before this one.

    The notebooks are those of the workspace around the current folder, unless they are named.
    Outside a workspace nothing is plugged in. A student kit asks only for what it withholds.
    """
    earlier = {
        name: other
        for other in catalogue.earlier(lesson)
        for name in catalogue.exercises(other)
        if not withheld_only or name in catalogue.withheld()
    }
    root = None
    if notebooks is None:
        root = _workspace(withheld_only)
        notebooks = {n: storage.notebook_path(root, n) for n in earlier.values()} if root else {}
    found = collect({n: path for n, path in notebooks.items() if n in earlier.values()}, root)
    yours: dict[str, str] = {}
    rejected: dict[str, str] = {}
    for answer in (answer for answer in found if answer.name in earlier):
        if answer.verdict == PASSES:
            exercise.plug(answer.name, load(answer.name, answer.text))
            yours[answer.name] = answer.lesson
        else:
            exercise.restore(answer.name)
            if answer.verdict != UNANSWERED:
                rejected[answer.name] = answer.verdict
    return Authorship(yours, {n: other for n, other in earlier.items() if n not in yours}, rejected)


def collect(notebooks: Mapping[str, Path], root: Path | None = None) -> list[OwnAnswer]:
    """Find and judge the answers in each lesson's notebook. The workspace keeps the verdicts."""
    lessons = [lesson for lesson in catalogue.lesson_names() if lesson in notebooks]
    found = [a for lesson in lessons for a in _extract(lesson, notebooks[lesson])]
    known = storage.recall(root, "answers")
    own = {a.name: a for a in found if a.text and a.name in catalogue.withheld()}
    judged: dict[str, OwnAnswer] = {}

    def with_verdict(answer: OwnAnswer) -> tuple[OwnAnswer, str]:
        # In a kit an answer runs on the learner's others, of which the earlier must be sound.
        sound = {name for name, other in judged.items() if other.verdict == PASSES}
        plugged = {name: other for name, other in own.items() if name in sound}
        texts = [answer.text, *(other.text for other in plugged.values())]
        key = storage.digest(repr([texts, progress.checks_digest(answer.lesson)]).encode())
        verdict = intake.text_at(known, answer.name, key)
        if verdict not in (PASSES, FAILS, UNANSWERED):
            verdict = _verdict(answer, plugged)
        judged[answer.name] = replace(answer, verdict=verdict)
        return judged[answer.name], key

    with ThreadPoolExecutor(1 if own else min(os.cpu_count() or 1, 4)) as pool:
        keyed = list(pool.map(with_verdict, found))
    storage.remember(root, "answers", {a.name: {key: a.verdict} for a, key in keyed})
    return [answer for answer, _ in keyed]


def load(name: str, text: str) -> Answer:
    """Run an answer's module, and return the answer."""
    file, namespace = f"<your {name}>", dict[str, Any](__name__="__main__")
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(text, file, "exec"), namespace)
    answer: Answer = namespace[name]
    return answer


def _workspace(for_kit: bool) -> Path | None:
    if for_kit and (named := os.environ.get("MINIDATA_WORKSPACE")):
        return Path(named)  # `minidata check` runs a notebook in a folder of its own.
    is_graded = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    return None if is_graded else storage.around(Path.cwd())


def _extract(lesson: str, path: Path) -> Iterator[OwnAnswer]:
    try:
        work = rebuilding.work_of(intake.read(path), lesson)
    except UsageError:
        return
    for name in catalogue.exercises(lesson):
        if name in work.theirs and work.answer(name):
            yield OwnAnswer(name, lesson, extraction.module_text(work, lesson, name), UNANSWERED)


def _verdict(answer: OwnAnswer, plugged: Mapping[str, Any]) -> str:
    report = judge(answer.name, answer, plugged=plugged) if answer.text else None
    if report is None or report.status == "stopped":
        return STOPS
    if report.passed:
        return PASSES
    return FAILS if report.status == "judged" else UNANSWERED

"""A learner's answers, taken from their notebooks and judged, to be used beyond their lessons."""

import contextlib
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from minidata import exercise
from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.judge import saved, settings
from minidata.school.judge.judging import judge
from minidata.school.workspace import extraction, intake, storage
from minidata.school.workspace.home import Home
from minidata.school.workspace.verdicts import Judged

PASSES, FAILS, STOPS, UNANSWERED = "passes", "fails its check", "does not run", "not answered"
BORROWED, WAITS = "is borrowed", "waits for another answer"
UNSTARTED = "has a check that could not start"
BY_STATUS = {
    "judged": FAILS,
    "unanswered": UNANSWERED,
    "borrowed": BORROWED,
    "waiting": WAITS,
    "unstarted": UNSTARTED,
}


@dataclass(frozen=True)
class OwnAnswer:
    """An answer to an exercise or a contract."""

    name: str
    lesson: str
    verdict: str
    excerpt: saved.Excerpt

    @property
    def text(self) -> str:
        """A module that defines the exercise, or the contract's subjects."""
        return extraction.module_text(self.excerpt)

    @property
    def files(self) -> dict[str, str]:
        """The files that `text` needs beside it, by their relative paths."""
        return self.excerpt.files


@dataclass(frozen=True)
class Authorship:
    """Which exercises run on your code, and which on the provided. Each maps to its lesson."""

    yours: dict[str, str]
    provided: dict[str, str]
    rejected: dict[str, str]  # Why an answer that was found is not used.

    def __repr__(self) -> str:
        if not self.yours and not self.rejected:
            advice = " To use yours, upload their notebooks to Files."
            found = "No answers of yours were found, so the provided code runs."
            return found + advice if storage.is_hosted(Path.cwd()) else found
        # A stretch exercise is optional, so it counts only once it is answered.
        total = len(self.yours) + sum(
            not catalogue.exercises(lesson)[name].stretch for name, lesson in self.provided.items()
        )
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
        notebooks = storage.notebooks_in(root) if root else {}
    found = collect(notebooks, root, only=earlier)
    yours: dict[str, str] = {}
    rejected: dict[str, str] = {}
    for answer in found:
        if answer.verdict == PASSES:
            exercise.plug(answer.name, saved.load(judge, answer.excerpt)[answer.name])
            yours[answer.name] = answer.lesson
        else:
            exercise.restore(answer.name)
            if answer.verdict not in (UNANSWERED, BORROWED):
                rejected[answer.name] = answer.verdict
    return Authorship(yours, {n: other for n, other in earlier.items() if n not in yours}, rejected)


def collect(
    notebooks: Mapping[str, Path], root: Path | None = None, only: Collection[str] | None = None
) -> list[OwnAnswer]:
    """Find and judge the answers to exercises and contracts, or `only` to these, in course order.

    An untouched one is left out. The workspace at `root` keeps the verdicts.
    """
    home, found = Home(notebooks, root), []
    for lesson in (name for name in catalogue.lesson_names() if name in notebooks):
        names = [*catalogue.exercises(lesson), *catalogue.contracts(lesson)]
        if names := [name for name in names if only is None or name in only]:
            with contextlib.suppress(UsageError):
                work = home.work(lesson)
                for name, judged in home.judge(lesson, work, names).items():
                    if (verdict := _verdict(judged)) != UNANSWERED or work.answer(name):
                        found.append(OwnAnswer(name, lesson, verdict, judged.excerpt))
    return found


def for_export(
    notebooks: Mapping[str, Path], root: Path, only: Collection[str] | None = None
) -> list[OwnAnswer]:
    """Do as `collect` does, but refuse where a package would lack an answer that may be right."""
    for path in notebooks.values():
        intake.read(path)  # An unreadable notebook must not pass for one without answers.
    answers = collect(notebooks, root, only)
    for answer in answers:
        if answer.verdict == UNSTARTED:
            raise UsageError(saved.unstarted(answer.name).text)
    return answers


def _workspace(for_kit: bool) -> Path | None:
    if for_kit and (named := os.environ.get("MINIDATA_WORKSPACE")):
        return Path(named)  # `minidata check` runs a notebook in a folder of its own.
    return None if settings.is_grading() else storage.around(Path.cwd())


def _verdict(judged: Judged) -> str:
    if judged.verdict.passed:
        return PASSES
    word = BY_STATUS.get(judged.verdict.status, STOPS)
    return STOPS if word == FAILS and judged.verdict.left_out else word

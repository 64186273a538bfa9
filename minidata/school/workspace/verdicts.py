"""One verdict for one saved text, whoever asks: the map, `check`, `export` or a class's grader."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from minidata.errors import UsageError
from minidata.school.judge.saved import Excerpt, Task, Verdict
from minidata.school.workspace import code
from minidata.school.workspace.extraction import Script
from minidata.school.workspace.intake import Cell, Notebook
from minidata.school.workspace.matching import Work

CHECK = re.compile(r'lesson\.check\("(\w+)"(, points=[^)]*)?\)')
Run = Callable[[Excerpt, list[Excerpt]], Verdict]  # Judges an answer, with others plugged in.


@dataclass(frozen=True)
class Judged:
    excerpt: Excerpt  # Without the statements that did not run.
    verdict: Verdict


def judge_lesson(
    work: Work,
    tasks: Iterable[Task],
    run: Run,
    plugged: Mapping[str, Excerpt],
    *,
    own: Collection[str] = (),
    even_if_wrong: bool = False,
    only: Collection[str] | None = None,
    threads: int = 1,
) -> dict[str, Judged]:
    """Judge the tasks that the released notebook checks, or `only` some of them.

    `plugged` fills slots that the package has blank. So does each exercise in `own`, for the tasks
    after it, once it passes: a student kit has no provided version of it.
    """
    known = {task.name: task for task in tasks}
    exercises = [name for name, task in known.items() if task.kind == "exercise"]
    names = [n for n in checked(work.released) if n in known and (only is None or n in only)]
    script, others = Script(work), dict(plugged)

    def judged(excerpt: Excerpt) -> Judged:
        name = excerpt.task.name
        if excerpt.statements:
            verdict = run(excerpt, [other for n, other in others.items() if n != name])
        else:
            verdict = _unanswered(work, script, excerpt.task)
        if verdict.status == "unanswered" and (error := code.syntax_error(work.answer(name))):
            text = f"{name}: its cell does not run.\n    {error}"
            verdict = Verdict("stopped", text, mistake="its cell does not run")
        excerpt = excerpt.without(verdict.left_out)
        if name in own and (verdict.passed or (even_if_wrong and verdict.can_run)):
            others[name] = excerpt
        return Judged(excerpt, verdict)

    excerpts = [script.excerpt(known[name], exercises) for name in names]
    if threads == 1 or own:
        return dict(zip(names, map(judged, excerpts), strict=True))
    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(names, pool.map(judged, excerpts), strict=True))


def if_started(verdict: Verdict) -> Verdict:
    """Refuse to go on if the machine failed, since a mark or a package would then be wrong."""
    if verdict.status == "unstarted":
        raise UsageError(verdict.text)
    return verdict


def checked(released: Notebook) -> list[str]:
    """List the tasks that one of the course's own checks grades."""
    return [cell.id.removeprefix("check_") for cell in released.cells if is_check(cell)]


def is_check(cell: Cell) -> bool:
    found = CHECK.fullmatch(cell.source.strip())
    return cell.flag("grade") and found is not None and cell.id == f"check_{found[1]}"


def instructors_tests(released: Notebook) -> dict[str, Cell]:
    """Return by task the test cells that hold an instructor's own code."""
    return {
        cell.id.removeprefix("check_"): cell
        for cell in released.cells
        if cell.kind == "code" and cell.flag("grade")
        if not cell.flag("solution") and not is_check(cell)
    }


def tested_by(test: Cell, released: Notebook) -> str:
    """Return the name of the answer that a test cell is about: the nearest above it."""
    above = released.cells[: released.cells.index(test)]
    return next((c.id for c in reversed(above) if c.kind == "code" and c.flag("solution")), "")


def _unanswered(work: Work, script: Script, task: Task) -> Verdict:
    name, mistake = task.name, "not answered"
    if not (text := work.answer(name)):
        note = "not answered yet."
    elif task.kind != "contract" and script.is_checked_too_early(name):
        mistake = "its check stands above it"
        note = f"{mistake}, and so found no answer."
    elif re.search(r"^raise NotImplementedError", text, re.MULTILINE):
        note = "not answered yet. Remove `raise NotImplementedError()`: nothing below it runs."
    elif re.search(r"\blesson\.check\b", text) and name in code.binds(text):
        note = "not answered yet. Code that calls `lesson.check` is not part of an answer."
    else:
        note = f"not answered yet. Nothing defines `{task.subjects[0]}`, or it is as it was given."
    return Verdict("unanswered", f"{name}: {note}", mistake=mistake)

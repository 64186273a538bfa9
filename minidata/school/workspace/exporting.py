"""Make a learner's own package: the library, with their answers in place of the provided code."""

import ast
import contextlib
import inspect
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from string import Template

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue, rewriting
from minidata.school.workspace import extraction, own_answers, storage
from minidata.school.workspace.own_answers import FAILS, PASSES, UNANSWERED, OwnAnswer

COURSE_ONLY = ("cli", "fast", "school", "tables", "tutor", "viz")
NEEDS_COURSE = re.compile(
    rf"^\s*(from minidata import .*\b|(from|import) minidata\.)({'|'.join(COURSE_ONLY)})\b", re.M
)
TEMPLATES = Path(__file__).with_name("templates")


def export(root: Path, target: Path) -> list[OwnAnswer]:
    """Write the package to the new or empty folder `target`, and return the answers found."""
    require_new(target)
    notebooks = storage.notebooks_in(root)
    exercises = [name for lesson in notebooks for name in catalogue.exercises(lesson)]
    answers = [
        replace(answer, verdict="needs the course") if NEEDS_COURSE.search(answer.text) else answer
        for answer in own_answers.for_export(notebooks, root, only=exercises)
    ]
    with new_project(target) as draft:
        _write_library(draft / "minidata", [a for a in answers if is_used(a)])
        _write_project(draft, answers)
    return answers


def require_new(target: Path) -> None:
    if os.path.lexists(target) and (not os.path.isdir(target) or any(target.glob("*"))):
        raise UsageError(f"{target} exists already. Name a new folder: nothing is overwritten.")


@contextlib.contextmanager
def new_project(target: Path) -> Iterator[Path]:
    """Give the path of a draft, which becomes `target` once all of it has been written."""
    target = target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".minidata-", dir=target.parent) as scratch:
            yield (draft := Path(scratch, "package"))
            require_new(target)
            if not target.exists():
                draft.rename(target)
            for path in draft.glob("*"):  # An empty folder may be someone's current one.
                path.rename(target / path.name)
    except OSError as error:
        cause = error.strerror or "the disk is full or read-only"
        raise UsageError(f"Cannot write {target}: {cause}.") from None


def is_used(answer: OwnAnswer) -> bool:
    """A wrong answer goes in too, since it is the learner's package. An endless one does not."""
    return answer.verdict in (PASSES, FAILS)


def _write_library(package: Path, answers: list[OwnAnswer]) -> None:
    """Give each answer a module of its own, so that its helpers can clobber nothing."""
    bodies = {answer.name: _call_of(answer) for answer in answers}
    for_the_course = "__main__.py", "runtime/watchdog.py", "datasets/own_data"
    rewriting.rewrite(package, bodies, leave_out=[*COURSE_ONLY, *for_the_course])
    _write(package / "yours" / "__init__.py", '"""Your answers, a module for each."""\n')
    for answer in answers:
        heading = f'"""Your `{answer.name}`, from lesson {answer.lesson}."""\n\n'
        text = extraction.in_package(answer.text, answer.files)
        _write(package / "yours" / f"{answer.name}.py", heading + text)
        for name, content in answer.files.items():
            _write(package / "yours" / name, extraction.in_package(content, answer.files))
    # A compiled checksum steps aside for an answer, as it does in a notebook.
    text = (package / "exercise.py").read_text(encoding="utf-8")
    node = next(n for n in ast.parse(text).body if getattr(n, "name", "") == "is_provided")
    assert isinstance(node, ast.FunctionDef)
    body = f"yours = {sorted(bodies)}\nreturn {{*yours, *_plugged}}.isdisjoint(names)"
    _write(package / "exercise.py", rewriting.with_body(text, node, body))


def _call_of(answer: OwnAnswer) -> str:
    function = catalogue.exercises(answer.lesson)[answer.name].exercise
    arguments = [
        {p.KEYWORD_ONLY: "{0}={0}", p.VAR_POSITIONAL: "*{0}", p.VAR_KEYWORD: "**{0}"}.get(
            p.kind, "{0}"
        ).format(p.name)  # type: ignore[call-overload]
        for p in inspect.signature(function).parameters.values()
    ]
    return (
        f"from minidata.yours.{answer.name} import {answer.name} as your_answer\n\n"
        f"return your_answer({', '.join(arguments)})"
    )


def _write_project(folder: Path, answers: list[OwnAnswer]) -> None:
    found = {answer.name: answer for answer in answers}
    rows, places = [], []
    for lesson in catalogue.lesson_names():
        for name, checks in catalogue.exercises(lesson).items():
            module = checks.exercise.__module__
            used = name in found and is_used(found[name])
            file = f"minidata/yours/{name}.py" if used else f"{module.replace('.', '/')}.py"
            rows.append(f"| {lesson} | `{name}` | {_whose(name, found.get(name))} | `{file}` |")
            if used or name not in catalogue.withheld():
                places.append(f'    "{module}:{checks.exercise.__qualname__}",')
    values = {
        "version": __version__,
        "yours": sum(map(is_used, answers)),
        "total": len(rows),
        "rows": "\n".join(rows),
        "places": "\n".join(places),
    }
    for name in ("README.md", "pyproject.toml", "LICENSE", "tests/test_library.py"):
        template = (TEMPLATES / f"{Path(name).name}.txt").read_text(encoding="utf-8")
        _write(folder / name, Template(template).substitute(values))


def _whose(name: str, answer: OwnAnswer | None) -> str:
    if answer and is_used(answer):
        return "**yours**" if answer.verdict == PASSES else f"**yours**, and it {answer.verdict}"
    stand_in = "blank" if name in catalogue.withheld() else "provided"
    attempted = answer and answer.verdict != UNANSWERED
    return f"{stand_in}: the answer {answer.verdict}" if answer and attempted else stand_in


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")

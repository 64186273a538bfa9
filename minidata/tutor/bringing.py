"""A learner's saved answers from earlier notebooks, as one cell that needs nothing of minidata."""

import ast
import contextlib
import inspect
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minidata import given
from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.judge.saved import Excerpt, Task
from minidata.school.own_package import folding
from minidata.school.workspace import code, extraction, intake, rebuilding, storage
from minidata.school.workspace.code import Statement
from minidata.school.workspace.matching import Work
from minidata.tutor import pasting
from minidata.wording import MAX_LINE_WIDTH, backticked

STUB = "raise NotImplementedError()"


class NothingToBring(UsageError):
    """The learner has saved no answer of this name."""


def cell(lesson: str, names: Sequence[str], namespace: Mapping[str, Any]) -> str:
    """Return the answers with these names, and those that they use and `namespace` lacks.

    Comments at the top say what is left to write.
    """
    homes = _homes(lesson)
    if not names or not all(isinstance(name, str) for name in names):
        raise UsageError('Give one name or more, each in quotes, as in lesson.bring("chunk").')
    if unknown := [name for name in names if name not in homes]:
        raise catalogue.unknown("earlier answer called", unknown[0], homes)
    load, problems = _Load(homes, namespace), []
    for name in names:
        try:
            load.add(name)
        except NothingToBring as problem:
            problems.append(str(problem))
    if not load.texts:
        raise NothingToBring("\n".join(problems))
    lessons = ", ".join(other for other in catalogue.earlier(lesson) if other in load.lessons)
    notes = [f"Your own code, from {lessons}.", *problems, *load.notes()]
    lines = [line for note in notes for line in _comment(note)]
    if helpers := [name for name in load.helpers if name not in load.brought]:
        lines += _comment("It uses these helpers of ours. Write them yourself:")
        lines += [line for name in helpers for line in _comment(_described(name), "  - ")]
    text = extraction.module_text(Excerpt(Task("", "contract", []), list(load.texts)))
    return "\n".join([*lines, "", text.rstrip()])


@dataclass
class _Load:
    """What has been gathered so far."""

    homes: Mapping[str, str]
    namespace: Mapping[str, Any]
    texts: dict[str, None] = field(default_factory=dict)  # Ordered sets, these two.
    helpers: dict[str, None] = field(default_factory=dict)
    brought: set[str] = field(default_factory=set)
    lessons: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    marked: set[str] = field(default_factory=set)
    at_hand: set[str] = field(default_factory=set)  # What the running notebook has already.

    def notes(self) -> Iterator[str]:
        for path in sorted(self.files):
            yield f"It needs {path}. Copy that `%%writefile` cell too."
        if at_hand := self.at_hand - self.brought:
            names = backticked(sorted(at_hand))
            yield f"It uses your {names}, from this notebook. Keep that in a cell."
        if self.marked:
            yield (
                f"The lessons gave you some lines of {backticked(sorted(self.marked))}. A mark "
                "in the docstring says so, which costs no point. Remove it if you rewrite them."
            )

    def add(self, name: str) -> None:
        """Gather an answer, after the other answers that it uses."""
        if name in self.brought:
            return
        lesson = self.homes[name]
        work = _saved_work(name, lesson)
        excerpt = extraction.subject_excerpt(work, lesson, [name])
        own, ours = _sorted_out(name, excerpt, work)
        if not any(name in statement.binds for statement in own):
            raise NothingToBring(
                f"There is no `{name}` of yours in {lesson}.ipynb. If you have written it there, "
                "save that notebook and try again. If not, write it here."
            )
        self.brought.add(name)
        self.lessons.add(lesson)
        for other in sorted(ours):
            self._need(other)
        self.texts |= dict.fromkeys(self._own_text(each, name, work) for each in own)
        self.files |= excerpt.files.keys()

    def _need(self, name: str) -> None:
        if name in self.namespace and self.namespace[name] is not getattr(given, name, None):
            self.at_hand.add(name)
            return
        self.helpers[name] = None
        if name in self.homes:
            with contextlib.suppress(NothingToBring):
                self.add(name)

    def _own_text(self, statement: Statement, name: str, work: Work) -> str:
        """Take our docstring and comments out of an answer. Our given lines get a mark."""
        stubs = (s for c in work.released.cells if c.id == name for s in code.statements(c.source))
        stub = next((each for each in stubs if name in each.binds), None)
        if stub is None or name not in statement.binds or not statement.is_definition:
            return statement.with_comments
        offered = {line.strip() for line in _lines_after_docstring(stub)} - {"", STUB}
        lines = (statement.text + statement.after).split("\n")
        docstring, ours = _docstring(statement), _docstring(stub)
        if docstring and ours and ast.dump(docstring) == ast.dump(ours):
            del lines[docstring.lineno - 1 : docstring.end_lineno]
        lines = [line for line in lines if line.strip() not in offered or line.strip()[0] != "#"]
        text = "\n".join([*statement.above, *lines])
        if offered.isdisjoint(line.strip() for line in lines):
            return text
        self.marked.add(name)
        return pasting.marked(text, name)


def _homes(lesson: str) -> dict[str, str]:
    """Map all that the learner was asked to write before this lesson to its latest lesson."""
    homes: dict[str, str] = {}
    for other in catalogue.earlier(lesson):
        subjects = (name for each in catalogue.contracts(other).values() for name in each.subjects)
        names = [*catalogue.exercises(other), *filter(str.isidentifier, subjects)]
        homes |= dict.fromkeys(names, other)
    return homes


def _saved_work(name: str, lesson: str) -> Work:
    """Read a notebook from the workspace, or from this folder, as on a hosted Jupyter."""
    root, beside = storage.around(Path.cwd()), Path(f"{lesson}.ipynb")
    path = storage.current_path(root, lesson) if root and not beside.is_file() else beside
    if not path.is_file() and storage.is_hosted(root):
        raise NothingToBring(
            f"Your `{name}` would be in {path.name}. Download that notebook, upload it to Files, "
            "and try again. Or copy your answer by hand."
        )
    if not path.is_file():
        raise NothingToBring(
            f"Your `{name}` would be in {path.name}, which is not in your workspace or beside this "
            "notebook. Put it there, or copy your answer by hand, or write it here."
        )
    return rebuilding.work_of(intake.read(path), lesson)


def _sorted_out(name: str, excerpt: Excerpt, work: Work) -> tuple[list[Statement], set[str]]:
    """Return the learner's statements that make `name`, and the names of ours that they use."""
    cells = (each for each in work.released.cells if not each.flag("solution"))
    shown = {s.text for each in cells for s in code.statements(each.source) if s.is_definition}
    found = folding.folded(code.statements("\n".join(excerpt.statements)))
    ours = [s for s in found if s.text in shown or (s.is_import and _is_from_minidata(s))]
    own = [statement for statement in found if statement not in ours]
    while True:  # Drop what only our helpers needed.
        used = {name}.union(*(statement.reads | statement.reads_at_once for statement in own))
        unused = [
            s for s in own if s.binds and s.binds.isdisjoint(used) and "__future__" not in s.text
        ]
        if not unused:
            return own, used & {*excerpt.siblings, *(each for s in ours for each in s.binds)}
        own = [statement for statement in own if statement not in unused]


def _is_from_minidata(statement: Statement) -> bool:
    return statement.text.split()[1].partition(".")[0] == "minidata"


def _docstring(function: Statement) -> ast.stmt | None:
    [node] = ast.parse(function.text).body  # So that its lines count from the function's first.
    return node.body[0] if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) else None


def _lines_after_docstring(stub: Statement) -> list[str]:
    docstring = _docstring(stub)
    return stub.text.split("\n")[docstring.end_lineno :] if docstring else []


def _described(name: str) -> str:
    """Say in one line what a helper of ours is.

    >>> _described("SIZED"), _described("masked_crc")[:50]
    ('SIZED = 2', 'masked_crc(data): Return the checksum that a TFRec')
    """
    helper = getattr(given, name, None)
    if helper is None:
        return name
    if not callable(helper):
        return f"{name} = {helper!r}"
    summary = (inspect.getdoc(helper) or "").partition("\n")[0]
    if isinstance(helper, type):
        return f"the class {name}: {summary}"
    return f"{name}({', '.join(inspect.signature(helper).parameters)}): {summary}"


def _comment(text: str, bullet: str = "") -> Iterator[str]:
    first, later = f"# {bullet}", f"# {' ' * len(bullet)}"
    yield from textwrap.wrap(text, MAX_LINE_WIDTH, initial_indent=first, subsequent_indent=later)

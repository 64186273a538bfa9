"""Which cell gave each name its value, so that a check knows what text it judges."""

import ast
import re
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from minidata.school import catalogue
from minidata.school.checks.tasks import Contract, Task
from minidata.school.workspace import code
from minidata.school.workspace.code import Statement

NAMED = re.compile(r"^\s?(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class Making:
    """What one run of a cell did to one name. With no statements, it left an older value."""

    name: str
    cell: str
    statements: list[Statement]
    error: str = ""
    time: float = field(default_factory=time.time)


class CellLog:
    """The cells that have run in this kernel."""

    def __init__(self, lesson: str) -> None:
        self._lesson = lesson
        self._makings: dict[str, list[Making]] = defaultdict(list)
        self._texts: dict[str, str] = {}
        self._trusted: set[str] = set()  # The statements that have passed a check.

    def note(self, cell_id: str | None, text: str, error: BaseException | None) -> None:
        """Record a run. A notebook program that sends no cell ids is known by its texts."""
        cell = cell_id or text
        self._texts[cell] = text
        reached = [s for s in code.statements(text) if (s.node.end_lineno or 0) < _line_of(error)]
        done = {name for statement in reached for name in statement.binds}
        earlier = {name for name, made in self._makings.items() if made[-1].cell == cell}
        is_broken = error is not None and not isinstance(error, NotImplementedError)
        meant = {a or b for a, b in NAMED.findall(text)} if is_broken else set()
        for name in done | earlier | meant:
            statements = [statement for statement in reached if name in statement.binds]
            problem = type(error).__name__ if is_broken and name not in done else ""
            others = [making for making in self._makings[name] if making.cell != cell]
            self._makings[name] = [*others, Making(name, cell, statements, problem)]

    def behind(self, task: Task) -> list[Making]:
        """List what made an answer as the kernel has it, and the helpers that it uses."""
        others = catalogue.declared(self._lesson).keys() - {task.name}
        names = task.subjects_in(self._makings) if isinstance(task, Contract) else [task.name]
        found = []
        for name in names:  # It grows as helpers are found.
            for making in reversed(self._makings.get(name, [])):
                if making.statements or making.cell not in others:
                    found.append(making)
                    used = {read for statement in making.statements for read in statement.reads}
                    names += sorted(used - others - set(names))
                    if not any(name in s.reads_at_once for s in making.statements):
                        break
        return found

    def trust(self, task: Task) -> None:
        """Note that the code behind an answer has passed, or is the provided code."""
        self._trusted |= {s.text for making in self.behind(task) for s in making.statements}

    def changed(self, task: Task) -> list[str]:
        """List the tasks to check because code behind this answer has not passed."""
        tasks = catalogue.tasks(self._lesson)
        return [
            making.cell if making.cell in tasks else task.name
            for making in self.behind(task)
            if any(s.is_definition and s.text not in self._trusted for s in making.statements)
        ]

    def files_beside(self, makings: list[Making]) -> Iterator[str]:
        """Yield the files in this folder that the code imports, though no cell has written them."""
        writing = [t for t in self._texts.values() if "write" in t or code.written_file(t)]
        for module in _imported(makings):
            for file in f"{module}.py", f"{module}/__init__.py":
                if Path(file).is_file() and not any(file in text for text in writing):
                    yield file


def _line_of(error: BaseException | None) -> float:
    """Return the line at which a cell stopped."""
    if error is None:
        return float("inf")
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_name == "<module>"), 0)


def _imported(makings: list[Making]) -> Iterator[str]:
    for node in (n for making in makings for s in making.statements for n in ast.walk(s.node)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]

"""A provided solution as text that stands alone in a notebook cell."""

import ast
import builtins
import importlib
import inspect
import json
import re
import sys
import textwrap
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from minidata import given
from minidata.school import catalogue, shipped
from minidata.school.checks.tasks import Question

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
NOT_CODE = re.compile(rf"\A(# .*\n)+|^ *({BEGIN}|{END})$\n?", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """A function's text, without decorators or indentation, and the module that holds it."""

    module: str
    text: str

    @property
    def node(self) -> ast.FunctionDef:
        node = ast.parse(self.text).body[0]
        assert isinstance(node, ast.FunctionDef)
        return node

    @property
    def body_start(self) -> int:
        """The number of lines that the `def` and the docstring take."""
        return self.node.body[0].end_lineno or 0

    @property
    def body(self) -> str:
        return textwrap.dedent("\n".join(self.text.split("\n")[self.body_start :]))

    def imports(self, without: Collection[str] = ()) -> list[str]:
        """Return the import lines for every name that the function takes from its module.

        That includes the module's names that its docstring offers in backticks.
        """
        docstring = ast.get_docstring(self.node) or ""
        offered = {text.split("(")[0].split(".")[0] for text in docstring.split("`")[1::2]}
        nodes = list(ast.walk(self.node))
        own = {node.arg for node in nodes if isinstance(node, ast.arg)} | {self.node.name}
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        used = {name.id for name in names} | (offered - set(dir(builtins)))
        plain, grouped = list[str](), dict[str, list[str]]()
        for name, origin, clause in _module_names(self.module):
            if name in used - own - set(without):
                home = given.__name__ if _is_given(name, origin) else origin
                (grouped.setdefault(home, []) if home else plain).append(clause)
        froms = sorted(grouped.items(), key=lambda item: (item[0].startswith("minidata"), item[0]))
        return [f"import {clause}" for clause in plain] + [
            f"from {origin} import {', '.join(sorted(set(clauses)))}" for origin, clauses in froms
        ]

    def cell(self, without: Collection[str] = ()) -> str:
        """Return the imports and the function."""
        return "\n\n\n".join(filter(None, ["\n".join(self.imports(without)), self.text]))


def source_of(function: Callable[..., Any]) -> Source:
    """Find a function or method by its name, since the exercise mark hides its code."""
    text, node = _parsed(function.__module__)
    found: Any = node
    for name in function.__qualname__.split("."):
        # The last definition is the real one: any before it are overloads.
        found = [child for child in found.body if getattr(child, "name", None) == name][-1]
    lines = text.split("\n")[found.lineno - 1 : found.end_lineno]
    return Source(function.__module__, textwrap.dedent("\n".join(lines)))


def references(lesson: str) -> dict[str, str]:
    """Return the provided code for each contract of a lesson. A student kit has none."""
    return {
        name: NOT_CODE.sub("", text).strip()
        for name, (_, text) in _solved(lesson).items()
        if name in catalogue.contracts(lesson)
    }


def worked_answers(lesson: str) -> dict[str, str]:
    """Return as Markdown each question's value and its explanation. A student kit has none."""
    found = {}
    for name, (_, text) in _solved(lesson).items():
        if isinstance(catalogue.tasks(lesson).get(name), Question):
            lines = _solution_in(text).split("\n")
            words = "\n".join(line[2:] for line in lines if line.startswith("#"))
            value = "\n".join(line for line in lines if not line.startswith("#"))
            found[name] = f"{words}\n\n~~~python\n{value}\n~~~".strip()
    return found


def model_answers(lesson: str) -> dict[str, str]:
    """Return the model answer to each written question, as Markdown. A student kit has none."""
    return {
        name: _solution_in(text)
        for name, (kind, text) in _solved(lesson).items()
        if kind == "markdown"
    }


def _solution_in(text: str) -> str:
    return text.partition(BEGIN)[2].partition(END)[0].strip()


def _solved(lesson: str) -> dict[str, tuple[str, str]]:
    """Return the kind and the text of each answer cell of a lesson's solution."""
    if lesson not in shipped.lessons("solutions"):
        return {}
    cells = json.loads(shipped.path(lesson, "solutions").read_bytes())["cells"]
    texts = {cell["id"]: (cell["cell_type"], "".join(cell["source"])) for cell in cells}
    return {name: (kind, text) for name, (kind, text) in texts.items() if BEGIN in text}


def _is_given(name: str, origin: str) -> bool:
    """Tell whether a notebook can take a helper from the one module that never moves."""
    return hasattr(given, name) and getattr(given, name) is vars(sys.modules[origin]).get(name)


@cache
def _parsed(module: str) -> tuple[str, ast.Module]:
    text = inspect.getsource(importlib.import_module(module))
    return text, ast.parse(text)


def _module_names(module: str) -> Iterator[tuple[str, str, str]]:
    """Yield (name, module to import it from, import clause) for each top-level name."""
    for node in _parsed(module)[1].body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.asname or alias.name.split(".")[0]
                yield name, getattr(node, "module", ""), ast.unparse(alias)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, module, node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in ast.walk(node):
                if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store):
                    yield target.id, module, target.id

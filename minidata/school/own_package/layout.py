"""Deal a notebook's statements out to modules that import one another without a cycle."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from minidata.school.own_package import folding
from minidata.school.workspace import extraction, imports
from minidata.school.workspace.code import Statement
from minidata.school.workspace.effects import Effects

TESTS = "tests"  # Among the modules, this one stands outside the package.


class Layout:
    """Where each statement goes. `wishes` has the names that each module is meant to hold.

    A module takes its names and all that they need, unless an earlier module has taken it. So it
    imports only earlier ones, and a helper lives in the first module that uses it.
    """

    def __init__(self, statements: Sequence[Statement], wishes: Mapping[str, Collection[str]]):
        texts = defaultdict(set)
        for statement in statements:
            for name in statement.binds:
                texts[name].add(statement.text)
        # An import is repeated wherever it is needed, unless its name is also bound otherwise.
        self._imports = [
            s for s in statements if s.is_import and all(len(texts[n]) == 1 for n in s.binds)
        ]
        self._code = [statement for statement in statements if statement not in self._imports]
        effects = Effects(statements)
        self._touches = {s: s.binds | effects.changed_by(s) | _declared(s) for s in self._code}
        self.modules = self._dealt(wishes)
        inside = [module for module in wishes if module != TESTS]
        nodes = (s.node for module in inside for s in self.modules.get(module, []))
        errors = {n.name for n in nodes if isinstance(n, ast.ClassDef) and n.name.endswith("Error")}
        self.public = errors.union(*(wishes[module] for module in inside))

    def text(self, module: str, package: str, files: Collection[str]) -> str:
        """Return a module's imports and code. `files` are modules that the learner wrote out."""
        statements = self.modules[module]
        used = {name for statement in statements for name in _uses(statement)}
        lines = [s.text for s in self._imports if _is_for_everyone(s)]
        used -= {name for statement in statements for name in statement.binds}
        public = used & self.public if module == TESTS else set()
        lines += [*self.imports_of(used - public), *(f"from . import {name}" for name in public)]
        if _annotates_ahead(statements):
            lines.append("from __future__ import annotations")

        def placed(text: str) -> str:
            text = extraction.in_package(text, files)
            return _from_outside(text, package) if module == TESTS else text

        head, body = imports.import_block(map(placed, lines), package), placed(_spaced(statements))
        gap = "\n\n\n" if statements[0].is_definition else "\n\n"
        return f"{head}{gap}{body}\n".lstrip("\n")

    def imports_of(self, names: Collection[str]) -> list[str]:
        """Return a line for each of these names that a module of the package can import."""
        lines = [statement.text for statement in self._imports if statement.binds & set(names)]
        for module, statements in self.modules.items():
            bound = {name for statement in statements for name in statement.binds}
            lines += [f"from .{module} import {name}" for name in bound.intersection(names)]
        return lines

    def _dealt(self, wishes: Mapping[str, Collection[str]]) -> dict[str, list[Statement]]:
        reach = {module: self._reach(names) for module, names in wishes.items()}
        waiting, homes = [module for module in wishes if module != TESTS], dict[Statement, str]()

        def needs_another(module: str) -> bool:
            others = {name for other in waiting if other != module for name in wishes[other]}
            return any(statement.binds & others for statement in reach[module] - homes.keys())

        first = waiting[0]
        while waiting:
            # Where modules need one another, the one that needs the least takes all of that.
            least = min(waiting, key=lambda each: len(reach[each] - homes.keys()))
            module = next((each for each in waiting if not needs_another(each)), least)
            homes = dict.fromkeys(reach[module], module) | homes
            waiting.remove(module)
        homes = dict.fromkeys(reach.get(TESTS, ()), TESTS) | homes
        modules = defaultdict(list)
        for statement in self._code:
            modules[homes.get(statement, first)].append(statement)
        return {module: modules[module] for module in wishes if module in modules}

    def _reach(self, names: Iterable[str]) -> set[Statement]:
        """Return the statements that make or change these names, and all that those need."""
        found, wanted = set[Statement](), set(names)
        while new := {s for s in self._code if s not in found and self._touches[s] & wanted}:
            found |= new
            wanted.update(*(self._touches[statement] | _uses(statement) for statement in new))
        return found


def _uses(statement: Statement) -> frozenset[str]:
    return statement.reads | statement.reads_at_once


def _declared(statement: Statement) -> set[str]:
    """A function that sets a `global` must share a module with it."""
    nodes = ast.walk(statement.node)
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _is_for_everyone(statement: Statement) -> bool:
    return statement.text.endswith("*") or statement.text.startswith("from __future__ ")


def _annotates_ahead(statements: Sequence[Statement]) -> bool:
    """Tell whether an annotation names what is defined below it, such as its own class."""
    ahead = {name for statement in statements for name in statement.binds}
    for statement in statements:
        if any(name.id in ahead for name in folding.annotated(statement)):
            return True
        ahead -= statement.binds
    return False


def _from_outside(text: str, package: str) -> str:
    return re.sub(r"(?m)^( *from )(?:\.(?= )|(?=\.))", rf"\g<1>{package}", text)


def _spaced(statements: Sequence[Statement]) -> str:
    text = statements[0].with_comments
    for before, statement in pairwise(statements):
        is_apart = before.is_definition or statement.is_definition
        text += "\n\n\n" if is_apart else "\n\n" if statement.above else "\n"
        text += statement.with_comments
    return text

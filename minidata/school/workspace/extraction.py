"""Cut an answer out of a notebook: the statements that make it, and only what those need.

Experiments, prints and all that is done to `lesson` are left behind.
"""

import ast
import builtins
import copy
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath

from minidata.school import catalogue
from minidata.school.judge.saved import Excerpt, Task
from minidata.school.source import BEGIN, END
from minidata.school.workspace import code, imports, rebuilding
from minidata.school.workspace.code import Statement
from minidata.school.workspace.effects import Effects
from minidata.school.workspace.matching import Work
from minidata.school.workspace.rebuilding import PlannedCell

ASKS_THE_TUTOR = re.compile(r"lesson\.(?!folder\b)\w+|tutor\.(open|judge)")
SAFE_PATH = re.compile(r"(\w[\w.-]*/)*\w[\w.-]*")


def subject_excerpt(work: Work, lesson: str, names: Sequence[str]) -> Excerpt:
    """Cut out several tasks of a lesson together, or any names, or patterns such as `test_*`.

    Exercises and questions are taken as they stand at their checks. Where they call an exercise
    that is not among `names`, they get the library's. With any other name among them, all are taken
    as they stand at the end of the notebook.
    """
    contracts = catalogue.contracts(lesson)
    subjects = [s for n in names for s in (contracts[n].subjects if n in contracts else [n])]
    is_checked = (catalogue.tasks(lesson).keys() - contracts.keys()).issuperset(names)
    task = Task("", "exercise" if is_checked else "contract", subjects)
    return Script(work).excerpt(task, catalogue.exercises(lesson))


def module_text(excerpt: Excerpt) -> str:
    """Lay an excerpt out as a person would, with its imports first."""
    texts = [*map(_import_of_exercise, excerpt.siblings), *excerpt.statements]
    found = [statement for text in texts for statement in code.statements(text)]
    ways = defaultdict(set)
    for statement in found:
        for name in statement.binds:
            ways[name].add(statement.text)
    # An import stays in its place if another statement binds the same name.
    first = {s.text for s in found if s.is_import and s.binds}
    first -= {text for bound in ways.values() if len(bound) > 1 for text in bound}
    text, before = imports.import_block(first), None
    for statement in (s for s in found if s.text not in first):
        if text and (statement.is_definition or (before and before.is_definition)):
            text += "\n\n\n"
        elif text:
            text += "\n" if before and before.is_import == statement.is_import else "\n\n"
        text, before = text + statement.with_comments, statement
    return text and text + "\n"


def in_package(text: str, files: Iterable[str]) -> str:
    """Make a module import its written files from beside itself, as it must in a package.

    >>> in_package("import mine as m\\nfrom mine import draw\\nimport miner", ["mine.py"])
    'from . import mine as m\\nfrom .mine import draw\\nimport miner'
    """
    for module in (file.removesuffix(".py") for file in files if file.endswith(".py")):
        text = re.sub(rf"(?m)^( *)import ({re.escape(module)})\b", r"\1from . import \2", text)
        text = re.sub(rf"(?m)^( *)from ({re.escape(module)}) ", r"\1from .\2 ", text)
    return text


class Script:
    """A learner's notebook as one program, from which excerpts are cut."""

    def __init__(self, work: Work) -> None:
        self._work = work
        planned = rebuilding.with_early_tests(rebuilding.steps(work), work)
        self._cells = [cell for cell in planned if cell.kind == "code"]

    def excerpt(self, task: Task, exercises: Collection[str]) -> Excerpt:
        """Cut out the answer to a task. The other `exercises` of its lesson are the library's."""
        if task.kind == "contract":
            program, siblings, cells = self._as_saved, set(), self._cells
            names = [n for n in program.names if any(fnmatchcase(n, p) for p in task.subjects)]
            wanted = dict.fromkeys(names, len(program.statements))
        else:
            program, ends = self._as_released
            siblings = {*exercises} - {*task.subjects}
            wanted = {name: ends.get(f"check_{name}", 0) for name in task.subjects}
            wanted = {n: end for n, end in wanted.items() if self._is_answered(program, n, end)}
            ids = [cell.slot and cell.slot.id for cell in self._cells]
            cut = max((ids.index(f"check_{name}") for name in wanted), default=0)
            cells = self._cells[cut:] + self._cells[:cut]  # A file as it was at the check counts.
        kept = program.needed(wanted, siblings)
        if {statement.text for statement in kept} <= self._stub(task.name):
            kept = []  # No process needs to start to find that it is not answered.
        texts = [statement.with_comments for statement in kept]
        read = {name for s in kept for name in s.reads | s.reads_at_once}
        return Excerpt(task, texts, sorted(siblings & read), _mentioned(_files(cells), texts))

    def is_checked_too_early(self, name: str) -> bool:
        ids = [cell.slot and cell.slot.id for cell in self._cells]
        return name in ids and f"check_{name}" in ids[: ids.index(name)]

    @cached_property
    def _as_released(self) -> tuple["_Program", dict[str, int]]:
        """The cells in the lesson's order, and the number of statements before each check."""
        found, ends = list[Statement](), {}
        for cell in self._cells:
            if cell.is_test and cell.slot:
                ends[cell.slot.id] = len(found)
            elif not cell.skipped:
                found += self._statements(cell)
        return _Program(found), ends

    @cached_property
    def _as_saved(self) -> "_Program":
        """The cells in the learner's order. Of a demo, only what gives a new name is kept."""
        places: dict[PlannedCell, int] = {}
        place = -1
        for cell in self._cells:  # One that they deleted follows the cell before it.
            places[cell] = place = cell.position if cell.position >= 0 else place
        found = []
        for cell in sorted(places, key=places.__getitem__):
            is_demo = cell.slot is not None and cell.slot.is_demo
            given = {s.text for s in code.statements(cell.slot.source)} if cell.slot else set()
            if not cell.is_test:
                found += [(s, is_demo and s.text in given) for s in self._statements(cell)]
        own = {name for statement, is_ours in found if not is_ours for name in statement.binds}
        kept = [s for s, is_ours in found if not is_ours or (s.binds and s.binds.isdisjoint(own))]
        return _Program(list(_when_ready(kept)))

    def _statements(self, cell: PlannedCell) -> Iterator[Statement]:
        ours = {BEGIN, END, *(cell.slot.source.split("\n") if cell.slot and cell.is_answer else ())}
        for statement in code.statements(cell.source):
            if not ours.isdisjoint(statement.above):
                own = tuple(line for line in statement.above if line not in ours)
                statement = replace(statement, above=own)
            if isinstance(statement.node, ast.Raise):
                return
            name, argument = code.magic(statement)
            if name == "run":
                yield from code.statements(_files(self._cells).get(argument.strip(), ""))
            elif statement.is_import:
                yield from _one_for_each_name(statement)
            elif not _asks_the_tutor(statement):
                yield statement

    def _is_answered(self, program: "_Program", name: str, end: int) -> bool:
        last = program.last_to_touch(name, end)
        return last is not None and last.text not in self._stub(name)

    def _stub(self, name: str) -> set[str]:
        """Return the statements of an answer's cell as it was handed out."""
        source = next((slot.source for slot in self._work.released.cells if slot.id == name), "")
        return {statement.text for statement in code.statements(source)}


class _Program:
    """Statements in order, and for each name those that give or change its value."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        self.names = list(dict.fromkeys(name for s in statements for name in sorted(s.binds)))
        effects = Effects(statements)
        self._touching: dict[str, list[int]] = defaultdict(list)
        for index, statement in enumerate(statements):
            for name in statement.binds | effects.changed_by(statement) | _written(statement):
                self._touching[name].append(index)

    def last_to_touch(self, name: str, before: int) -> Statement | None:
        return next((self.statements[index] for index in self._before(name, before)), None)

    def needed(self, subjects: dict[str, int], provided: Collection[str]) -> list[Statement]:
        """Return what makes each subject as it is before the statement that it maps to."""
        end, kept = max(subjects.values(), default=0), set[int]()
        # A name, the statement before which its value matters, and when that value may be called.
        wanted = {(name, before, before) for name, before in subjects.items()}
        waiting = list(wanted)

        def keep(index: int, called: int) -> set[tuple[str, int, int]]:
            kept.add(index)
            statement = self.statements[index]
            now = index if _may_call(statement) else called
            needs = {(name, index, now) for name in statement.reads_at_once}
            needs |= {(n, t, t) for n in statement.reads_when_called for t in (now, called, end)}
            return needs | {(f"{module}.py", index, index) for module in _imported(statement)}

        for index in (n for n in range(end) if _may_bind_anything(self.statements[n])):
            waiting += keep(index, end)
        while waiting:
            name, before, called = waiting.pop()
            for index in self._before(name, before):
                statement = self.statements[index]
                if statement.is_import or statement.binds.isdisjoint(provided):
                    needs = keep(index, called)
                    if not _replaces(statement, name):
                        needs.add((name, index, called))
                    waiting += needs - wanted
                    wanted |= needs
                    break
        return [self.statements[index] for index in sorted(kept)]

    def _before(self, name: str, before: int) -> Iterator[int]:
        touching = self._touching.get(name, [])
        return (touching[n] for n in reversed(range(bisect_left(touching, before))))


def _replaces(statement: Statement, name: str) -> bool:
    """Tell whether a name's earlier value is gone. An `if` or a loop may have left it alone."""
    if isinstance(statement.node, ast.Import):  # `import os.path` adds to `os`.
        return name in statement.binds and f"import {name}." not in statement.text
    is_sure = isinstance(statement.node, ast.Assign | ast.ImportFrom) or statement.is_definition
    return is_sure and name in statement.binds


def _may_call(statement: Statement) -> bool:
    decorators = [code.dotted(d) for d in getattr(statement.node, "decorator_list", [])]
    has_call = any(isinstance(node, ast.Call) for node in statement.run_at_once)
    return has_call or bool({*decorators} - {"tutor.extend"})


def _may_bind_anything(statement: Statement) -> bool:
    if statement.is_import:
        return statement.text.endswith("*") or "__future__" in statement.text
    is_shown = statement.text.startswith("print")
    return not is_shown and not statement.reads_at_once.isdisjoint(("exec", "globals"))


def _asks_the_tutor(statement: Statement) -> bool:
    if statement.is_definition:
        return "tutor.judge" in statement.text and "tutor" in statement.reads
    used = (code.dotted(n) for n in statement.run_at_once if isinstance(n, ast.Attribute))
    return "get_ipython" in statement.reads_at_once or any(map(ASKS_THE_TUTOR.fullmatch, used))


def _imported(statement: Statement) -> list[str]:
    if isinstance(statement.node, ast.Import):
        return [alias.name for alias in statement.node.names]
    return [statement.node.module or ""] if isinstance(statement.node, ast.ImportFrom) else []


def _written(statement: Statement) -> set[str]:
    """Return the modules that a statement may write by hand, as `open("mine.py", "w")` does."""
    texts = (node.value for node in statement.run_at_once if isinstance(node, ast.Constant))
    found = {text for text in texts if isinstance(text, str) and text.endswith(".py")}
    return found if "write" in statement.text else set()


def _one_for_each_name(statement: Statement) -> Iterator[Statement]:
    node = statement.node
    assert isinstance(node, ast.Import | ast.ImportFrom)
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        yield from code.statements(ast.unparse(single))


def _when_ready(statements: list[Statement]) -> Iterator[Statement]:
    """Hold a statement back until what it needs is there: cells can be run in any order."""
    missing = {name for s in statements for name in s.binds} - set(dir(builtins))
    waiting: dict[str, list[Statement]] = defaultdict(list)
    for first in statements:
        ready = [first]
        while ready:
            statement = ready.pop()
            if lacking := missing & statement.reads_at_once:
                waiting[min(lacking)].append(statement)
                continue
            yield statement
            missing -= statement.binds
            ready += [s for name in statement.binds for s in reversed(waiting.pop(name, []))]
    # These fail, which the verdict will say.
    yield from (statement for held in waiting.values() for statement in held)


def _files(cells: Iterable[PlannedCell]) -> dict[str, str]:
    files: dict[str, str] = {}
    for path, text, appends in filter(None, (code.written_file(cell.source) for cell in cells)):
        if SAFE_PATH.fullmatch(path := path.removeprefix("./")):
            files[path] = files.get(path, "") + text if appends else text
    return files


def _mentioned(files: dict[str, str], texts: list[str]) -> dict[str, str]:
    """Pick the files that these texts name, and those that the files name in turn."""
    found: dict[str, str] = {}
    words = set(re.findall(r"[\w-]+", "\n".join(texts)))
    while new := {
        path: text
        for path, text in files.items()
        if path not in found and PurePosixPath(path).parts[0].partition(".")[0] in words
    }:
        found |= new
        words.update(re.findall(r"[\w-]+", "\n".join(new.values())))
    return found


def _import_of_exercise(name: str) -> str:
    function = catalogue.library_slot(name)
    owner = function.__qualname__.split(".")[0]
    method = "" if owner == name else f"\n{name} = {function.__qualname__}"
    return f"from {function.__module__} import {owner}{method}"

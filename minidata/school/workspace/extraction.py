"""Cut one answer out of a notebook as a module: its `def`, and only what that needs."""

import ast
from collections.abc import Iterator

from minidata.school import catalogue
from minidata.school.workspace import code, rebuilding
from minidata.school.workspace.code import Statement
from minidata.school.workspace.matching import Work


def module_text(work: Work, lesson: str, name: str) -> str:
    """Return code that defines the answer to `name`, or "" if the notebook defines none.

    Experiments and prints are left behind. Where the answer calls another exercise of the
    lesson it gets the library's, as it does when it is checked.
    """
    if name not in code.binds(work.answer(name)):
        return ""
    steps = rebuilding.steps(work)
    end = next(n for n, step in enumerate(steps) if step.slot and step.slot.id == f"check_{name}")
    cells = [s for s in steps[:end] if s.kind == "code" and not s.skipped and not s.is_test]
    siblings = catalogue.exercises(lesson).keys() - {name}
    found = [s for cell in cells for s in code.statements(cell.source)]
    kept = _needed([s for s in found if s.is_import or s.binds.isdisjoint(siblings)], name)
    used = siblings & {read for statement in kept for read in statement.reads}
    return _joined([*code.statements("\n".join(_import(lesson, n) for n in sorted(used))), *kept])


def _needed(statements: list[Statement], name: str) -> list[Statement]:
    end = len(statements)
    kept = {n for n, s in enumerate(statements) if s.is_import and s.text.endswith("*")}
    wanted = [(name, end)]  # A name, and the statement before which its value matters.
    while wanted:
        for index in set(_makers(statements, *wanted.pop())) - kept:
            kept.add(index)
            statement = statements[index]
            at_once = _read_at_once(statement)
            wanted += [(read, index) for read in at_once]
            if statement.is_definition or "lambda" in statement.text:  # Looked up when called.
                wanted += [(read, end) for read in statement.reads]
    return [statements[index] for index in sorted(kept)]


def _makers(statements: list[Statement], name: str, before: int) -> Iterator[int]:
    """Yield the statement that last binds a name, and those after it that fill its value."""
    binders = [index for index in range(before) if name in statements[index].binds]
    if not binders:
        return
    yield (last := binders[-1])
    if not statements[last].is_import:
        yield from (n for n in range(last + 1, before) if _changes(statements[n], name))
        if not isinstance(statements[last].node, ast.Assign | ast.FunctionDef | ast.ClassDef):
            yield from _makers(statements, name, last)  # An `if` or a loop may not have bound it.
    else:  # `import os.path` and `import os.sys` both bind `os`.
        yield from (n for n in binders if f"import {name}." in statements[n].text)


def _changes(statement: Statement, name: str) -> bool:
    """Tell whether a statement looks like `name[key] = ...` or `name.append(...)`."""
    for node in [] if statement.is_definition else ast.walk(statement.node):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            target = node
        else:
            continue
        inner = target
        while isinstance(inner, ast.Subscript | ast.Attribute):
            inner = inner.value
        if inner is not target and isinstance(inner, ast.Name) and inner.id == name:
            return True
    return False


def _read_at_once(statement: Statement) -> frozenset[str]:
    """Return the names that running the statement reads: of a function, not those in its body."""
    if not isinstance(node := statement.node, ast.FunctionDef):
        return statement.reads
    header = [node.args, *node.decorator_list, *filter(None, [node.returns])]
    return frozenset(n.id for part in header for n in ast.walk(part) if isinstance(n, ast.Name))


def _import(lesson: str, name: str) -> str:
    function = catalogue.exercises(lesson)[name].exercise
    owner = function.__qualname__.split(".")[0]
    method = "" if owner == name else f"\n{name} = {function.__qualname__}"
    return f"from {function.__module__} import {owner}{method}"


def _joined(statements: list[Statement]) -> str:
    text = ""
    for before, statement in zip([None, *statements], statements, strict=False):
        if before and (before.is_definition or statement.is_definition):
            text += "\n\n\n"
        elif before:
            text += "\n" if before.is_import == statement.is_import else "\n\n"
        text += statement.text
    return text + "\n"

"""Tie the output of a check to the code that it judged."""

import ast
from collections.abc import Collection, Iterable

from minidata.school.workspace import code, storage
from minidata.school.workspace.code import Statement
from minidata.school.workspace.matching import Work


def stamp(statements: Iterable[Statement]) -> list[str]:
    """Digest each statement, without its layout and its comments.

    >>> stamp(code.statements("x = (1)  # One.")) == stamp(code.statements("x=1"))
    True
    """
    texts = (ast.unparse(statement.node) for statement in statements)
    return sorted({storage.digest(text.encode(errors="replace"))[:8] for text in texts})


def holds(stamped: Collection[object], work: Work, name: str) -> bool:
    """Tell whether a saved notebook has all of the stamped code, and no other answer to `name`."""
    answer = code.statements(work.answer(name))
    cells = (cell for cell in work.notebook.cells if cell.kind == "code")
    saved = stamp([*answer, *(s for cell in cells for s in code.statements(cell.source))])
    last = [statement for statement in answer if name in statement.binds][-1:]
    return all(each in saved for each in stamped) and all(each in stamped for each in stamp(last))

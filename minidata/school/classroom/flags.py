"""Signs that a submission needs a person's look. None of them ever changes a mark."""

import ast
import re
from collections.abc import Iterable

from minidata.school.classroom.roster import Student, called
from minidata.school.workspace import code

REACHING = re.compile(
    r"\b(?:minidata|md)\.(?:tutor\.(?!extend\b)|school\.|exercise\b|school\b)\w*"
    r"|from\s+minidata\s+import\s[^\n]*\b(?:exercise|school)\b"
    r"|from\s+minidata\.tutor\s+import\s+\w+|\btutor\.(?!(?:open|extend)\b)[a-z_A-Z]\w*|\blesson\._\w+"
    r"|\blesson(?:\.\w+)?\s*=(?!=)|\b(?:setattr|type|vars)\(\s*(?:lesson|tutor)\b"
    r"|\bsys\.(?:modules|_getframe|settrace|displayhook)|\b(?:currentframe|f_back|f_globals)\b"
    r"|\b__(?:globals|closure|code|import|reduce|reduce_ex)__|\b(?:import_module|get_objects)\b"
    r"|\b(?:get_ipython|_repr_mimebundle_|MINIDATA_\w+|NBGRADER_\w+)"
    r"|\bclinic\.sealed\b|\bchallenge\.(?:attempts|disk|ledger|records|rules)\b|\bdisk\._\w+"
)
PERSONAL = ("diagnoses",)  # Tasks whose inputs are drawn from the name that they return first.
# Syntax nodes that the student had to write. Shorter answers coincide among honest students.
MIN_NODES_WITH_SAME_NAMES = 35
MIN_NODES_WITH_OTHER_NAMES = 45


def reaching(sources: Iterable[str], given: str) -> list[str]:
    """Quote what the code says that only makes sense as a way into the checker.

    >>> reaching(["lesson.hint('shuffle')", "lesson.check = lambda name: 2"], given="")
    ['lesson.check =']
    """
    known = {line.strip() for line in given.split("\n")}
    lines = (line.strip() for source in sources for line in source.split("\n"))
    own = (line for line in lines if line not in known and not line.startswith("#"))
    return sorted({found for line in own for found in REACHING.findall(line)})


def copied(name: str, answer: str, solution: str, stub: str) -> bool:
    """Tell whether an answer is the published one, and too long to be so by chance."""
    theirs, ours, given = (_body(name, text) for text in (answer, solution, stub))
    written = _size(ours) - _size(given)
    if written >= MIN_NODES_WITH_OTHER_NAMES:
        return _shape(theirs) == _shape(ours)
    return written >= MIN_NODES_WITH_SAME_NAMES and ast.dump(theirs) == ast.dump(ours)


def made_for_others(
    made_for: dict[str, str], own: list[Student], among: list[Student]
) -> list[str]:
    """Flag each personal answer whose name is not that of these students alone.

    >>> ada, bob = Student("1", "Ada", "Lee"), Student("2", aliases=("bob",))
    >>> made_for_others({"a": " Ada  LEE", "b": "bob"}, [ada], [ada, bob])
    ["`b` is the answer for 'bob', who is student 2."]
    """
    signs = []
    for task, name in made_for.items():
        fits = called(name.strip(), among)
        if not fits or any(student not in own for student in fits):
            ids = " or ".join(student.id for student in fits)
            who = f"who is student {ids}" if fits else "which is not this student's id or name"
            signs.append(f"`{task}` is the answer for {name!r}, {who}.")
    return signs


def _body(name: str, text: str) -> ast.Module:
    """Return a fresh tree of an exercise's statements, or else of the whole cell's."""
    for statement in reversed(code.statements(text)):
        if isinstance(statement.node, ast.FunctionDef) and statement.node.name == name:
            function = ast.parse(statement.text).body[0]
            assert isinstance(function, ast.FunctionDef)
            return ast.Module(function.body[bool(ast.get_docstring(function)) :], [])
    return ast.parse("\n".join(statement.text for statement in code.statements(text)))


def _size(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.expr | ast.stmt) for node in ast.walk(tree))


def _shape(tree: ast.AST) -> str:
    """Describe code with its own variables numbered, so that renaming them changes nothing."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = dict.fromkeys(node.id for node in names if isinstance(node.ctx, ast.Store))
    numbers = {name: str(number) for number, name in enumerate(own)}
    for node in names:
        node.id = numbers.get(node.id, node.id)
    return ast.dump(tree)

"""Copy the package with other bodies for its exercises: a learner's answers, or blanks."""

import ast
import shutil
import textwrap
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from minidata.school.catalogue import KIT_PATH
from minidata.school.shipped import PACKAGE

NEVER_COPIED = ("shipped", KIT_PATH)


def blank_body(name: str) -> str:
    """Return a body that says that the exercise is not solved."""
    return f"from minidata.exercise import UnsolvedError\n\nraise UnsolvedError({name!r})"


def rewrite(
    target: Path, bodies: Mapping[str, str], leave_out: Collection[str] = (), source: Path = PACKAGE
) -> None:
    """Copy the package `source` to the new folder `target`, with these bodies after the docstrings.

    `leave_out` names files and folders within the package, such as "fast" or "cli/build.py".
    Bytecode and the shipped notebooks are never copied.
    """
    unwanted = {source / path for path in (*NEVER_COPIED, *leave_out)}

    def ignore(folder: str, names: list[str]) -> list[str]:
        junk = [n for n in names if n == "__pycache__" or n.endswith(".pyc") or n[0] == "."]
        return junk + [name for name in names if Path(folder, name) in unwanted]

    shutil.copytree(source, target, ignore=ignore, copy_function=shutil.copyfile)
    missing = set(bodies)
    for path in sorted(target.rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        nodes = [node for node in marked(text) if node.name in bodies]
        for node in sorted(nodes, key=lambda node: -node.lineno):
            text = with_body(text, node, bodies[node.name])
            missing.discard(node.name)
        if nodes:
            path.write_text(text, encoding="utf-8", newline="\n")
    if missing:
        raise LookupError(f"The package has no exercise called {', '.join(sorted(missing))}.")


def marked(text: str) -> Iterator[ast.FunctionDef]:
    """Yield a module's functions and methods that are marked `@exercise`."""
    for node in ast.walk(ast.parse(text)) if "@exercise" in text else ():
        if isinstance(node, ast.FunctionDef) and "exercise" in map(
            ast.unparse, node.decorator_list
        ):
            yield node


def with_body(text: str, function: ast.FunctionDef, body: str) -> str:
    """Replace what follows a function's docstring, with any comments that end the function."""
    lines, docstring = text.split("\n"), function.body[0]
    indent, end = " " * docstring.col_offset, function.end_lineno or 0
    while end < len(lines) and lines[end].startswith(indent):
        end += 1
    lines[docstring.end_lineno : end] = textwrap.indent(body, indent).split("\n")
    return "\n".join(lines)

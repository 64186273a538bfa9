"""Put code into the learner's notebook."""

import ast
from pathlib import Path

from minidata.school.checks.ownership import BORROWED
from minidata.school.workspace import storage
from minidata.tutor import kernel

RULE = "# " + "-" * 60


def paste(text: str) -> None:
    """Put code in a new cell below, or in place of a cell that holds only the call that asks.

    Outside a notebook, print it. So too on a hosted one, which may ignore the request for a cell.
    """
    if storage.is_hosted(Path.cwd()):
        print(f"Copy the code between the lines into a new cell.\n{RULE}\n{text}\n{RULE}")
        return
    ipython = kernel.running_shell()
    if ipython is None:
        print(text)
        return
    asking = ipython.history_manager.input_hist_raw[-1].strip()
    ipython.set_next_input(text, replace=asking.startswith("lesson.") and "\n" not in asking)


def marked(text: str, name: str) -> str:
    """Say in the docstring of each function and method that it is borrowed.

    The mark travels with the code: to the check, to the grader and into an exported package.

    >>> print(marked("def one():\\n    return 1", "own_one"))
    def one():
        \"""Borrowed from minidata: own_one.\"""
        return 1
    """
    lines, mark = text.split("\n"), f"{BORROWED}{name}."
    top = ast.parse(text).body
    nodes = [n for node in top for n in (node.body if isinstance(node, ast.ClassDef) else [node])]
    for function in reversed([node for node in nodes if isinstance(node, ast.FunctionDef)]):
        first = function.body[0]
        indent = " " * first.col_offset
        if ast.get_docstring(function):
            span = slice(first.lineno - 1, first.end_lineno)
            opened = "\n".join(lines[span]).removesuffix('"""').rstrip()
            lines[span] = [opened, "", indent + mark, indent + '"""']
        else:
            start = min(n.lineno for n in [first, *getattr(first, "decorator_list", [])])
            lines.insert(start - 1, f'{indent}"""{mark}"""')
    return "\n".join(lines)

"""The three forms of a lesson's notebook: composed, executed, and released to learners."""

import ast
import copy
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

import jupytext
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.authoring.cells import expand
from minidata.school.releasing import RELEASE_STEPS
from minidata.school.workspace.kernel import KERNEL_SPEC

WIDGET = "application/vnd.jupyter.widget-view+json"
SCRATCH = re.compile(r"""[^\s'"(]*minidata-scratch-\w+""")
LISTING = re.compile(r"^~~~.*?^~~~$", re.DOTALL | re.MULTILINE)


def compose(source: Path) -> NotebookNode:
    """Turn a `lesson.md` into nbgrader's source notebook, not yet executed."""
    lesson = source.parent.name
    written = _read_cells(source.read_text(encoding="utf-8"))
    cells = [new for cell in written if cell.source.strip() for new in expand(cell, lesson)]
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.id] += 1
        if seen[cell.id] > 1 and "nbgrader" in cell.metadata:
            raise UsageError(f"{source}: {cell.id!r} appears twice.")
        if seen[cell.id] > 1:
            cell.id += f"-{seen[cell.id]}"
    due = ["setup", *catalogue.tasks(lesson)]
    if (found := [cell.id for cell in cells if cell.id in due]) != due:
        raise UsageError(f"{source} has {found}, but its checks declare {due}, in that order.")
    metadata = {
        "kernelspec": {**KERNEL_SPEC, "name": "python3"},
        "language_info": {"name": "python"},
        "minidata": {"lesson": lesson, "version": __version__},
    }
    notebook: NotebookNode = new_notebook(cells=cells, metadata=metadata)
    return notebook


def execute(notebook: NotebookNode) -> NotebookNode:
    """Run a solution notebook with all later exercises blank. Every check must pass."""
    lesson = notebook.metadata.minidata.lesson
    executed = copy.deepcopy(notebook)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            executed,
            timeout=600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
            extra_arguments=["--log-level=ERROR"],
        )
        try:
            client.execute(env={**os.environ, "MINIDATA_BLANK_LATER": "1"})
        except CellExecutionError as error:
            raise UsageError(f"{lesson}: {error}") from None
    executed.metadata = notebook.metadata
    for cell in executed.cells:
        for output in cell.get("outputs", []):
            verdict = output.get("metadata", {}).get("minidata", {})
            if verdict.get("passed") is False:
                raise UsageError(f"{lesson}: a provided solution fails.\n{verdict['text']}")
            _drop_transient(output)
    return executed


def with_outputs_of(stored: NotebookNode, notebook: NotebookNode) -> NotebookNode | None:
    """Give `notebook` the outputs of `stored`, or return None unless that ran the same code."""
    result = copy.deepcopy(notebook)
    old, new = ([c for c in nb.cells if c.cell_type == "code"] for nb in (stored, result))
    if list(map(_code, old)) != list(map(_code, new)) or not all(c.execution_count for c in old):
        return None
    for before, cell in zip(old, new, strict=True):
        cell.update(outputs=before.outputs, execution_count=before.execution_count)
    return result


def release(notebook: NotebookNode) -> NotebookNode:
    """Have nbgrader take the solutions and outputs out."""
    released = copy.deepcopy(notebook)
    resources: dict[str, object] = {"nbgrader": {}}
    for step in RELEASE_STEPS:
        released, resources = step().preprocess(released, resources)
    return released


def _read_cells(text: str) -> list[NotebookNode]:
    """Read Jupytext's cells. It cuts at two blank lines even in a `~~~` block, so hide those."""
    hidden = LISTING.sub(lambda block: re.sub("(?m)^$", "\0", block[0]), text)
    cells: list[NotebookNode] = jupytext.reads(hidden, fmt="md").cells
    for cell in cells:
        cell.source = cell.source.replace("\0", "")
    return cells


def _code(cell: NotebookNode) -> str:
    """Return what a cell does, without its layout, its comments and its functions' docstrings."""
    try:
        tree = ast.parse(cell.source)
    except SyntaxError:
        return str(cell.source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


def _drop_transient(output: NotebookNode) -> None:
    """Drop what dies with the kernel: a widget, whose still picture stays, and scratch paths."""
    data = output.get("data", {})
    data.pop(WIDGET, None)
    for holder, key in ((output, "text"), (data, "text/plain")):
        if key in holder:
            holder[key] = SCRATCH.sub("scratch", holder[key])

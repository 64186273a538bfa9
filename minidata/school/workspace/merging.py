"""Carry a learner's answers, added cells and notes into a newer text of their lesson."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import nbformat

from minidata.school.workspace import code, editions
from minidata.school.workspace.intake import Cell, at
from minidata.school.workspace.matching import Work, is_as_given, is_untouched
from minidata.school.workspace.rebuilding import notebook_json

JSON = dict[str, Any]


@dataclass(frozen=True)
class Merged:
    data: bytes
    changes: list[str]  # For the learner, the gravest first. Empty if nothing needs to change.


def merge(work: Work, offered: Collection[str] = ()) -> Merged:
    """Return the released notebook with all of the learner's work in its place.

    It notes that the new tasks which are only `offered` are optional for this learner.
    """
    altered = [slot.id for slot in work.released.cells if _contract_changed(work, slot)]
    cells = _with_unique_ids(list(_cells(work, altered)), {slot.id for slot in work.released.cells})
    metadata = work.notebook.metadata | work.released.metadata
    if not _is_valid([], metadata):
        metadata = work.released.metadata
    if names := [*editions.optional(work), *offered]:
        ours = at(work.released.metadata, "minidata") or {}
        metadata = metadata | {"minidata": ours | {"optional": names}}
    text = json.dumps(notebook_json(cells, metadata), indent=1, sort_keys=True, ensure_ascii=False)
    return Merged(f"{text}\n".encode(errors="replace"), list(_changes(work, altered, offered)))


def _cells(work: Work, altered: list[str]) -> Iterator[JSON]:
    yield from map(_added_cell, work.added.get("", []))
    for slot in work.released.cells:
        cell = work.theirs.get(slot.id)
        if slot.id in altered:
            yield _notice(slot)
        if cell is None or (cell.source != slot.source and is_untouched(cell, slot)):
            yield dict(slot.stored)
        elif cell.source != slot.source and slot.flag("locked"):
            yield from (dict(slot.stored), _added_cell(cell))
        elif slot.id.removeprefix("check_") in altered and slot.flag("grade"):
            yield dict(slot.stored)  # A check's old verdict says nothing of a new contract.
        else:
            yield _carried(cell, slot.id, slot.stored["metadata"])
        yield from map(_added_cell, work.added.get(slot.id, []))


def _changes(work: Work, altered: list[str], offered: Collection[str]) -> Iterator[str]:
    for name in altered:
        yield f"CHANGED: what `{name}` asks. Your answer is kept: read the note above it."
    for above, slot in pairwise(work.released.cells):
        is_question = slot.flag("solution") and not _contract(slot.source, slot.id)
        if is_question and above.id not in work.theirs and work.answer(slot.id):
            yield f"CHANGED: the text of the question `{slot.id}`. Does your answer still fit?"
    slots = {slot.id: slot for slot in work.released.cells}
    for name, slot in slots.items():
        cell = work.theirs.get(name)
        if slot.flag("solution") and cell is None:
            choice = " You had finished this lesson, so it is optional." if name in offered else ""
            yield f"New: `{name}`.{choice}"
        elif cell and cell.checksum not in ("", slot.checksum) and name not in altered:
            yield f"The starting text of `{name}` is revised."
    for cell in work.notebook.cells:
        if cell.flag("solution") and cell.label not in slots:
            kept = "" if is_as_given(cell) else " Your answer stays, as an ordinary cell."
            yield f"Dropped: `{cell.label}`.{kept}"
    placed = {*work.theirs.values(), *(cell for cells in work.added.values() for cell in cells)}
    gone = sum(cell not in placed and not cell.checksum for cell in work.notebook.cells)
    new = sum(name not in work.theirs and not slot.flag("solution") for name, slot in slots.items())
    if new or gone:
        yield f"Cells of the lesson's own: {new} new or reworded, in place of {gone}."


def _contract_changed(work: Work, slot: Cell) -> bool:
    """Tell whether an answer was written to another docstring, signature or question."""
    if not slot.flag("solution") or not (answer := work.answer(slot.id)):
        return False
    checksum = work.theirs[slot.id].checksum
    if checksum == slot.checksum or slot.kind != "code":
        return False
    old, new = _contract(answer, slot.id), _contract(slot.source, slot.id)
    if not checksum:  # The cell's metadata is lost, so only its own docstring can tell.
        return bool(old and old[1]) and old != new
    return new is None or old != new


def _contract(source: str, name: str) -> tuple[str, list[str]] | None:
    for statement in reversed(code.statements(source)):
        if isinstance(node := statement.node, ast.FunctionDef) and node.name == name:
            parameters = [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
            # Which module a helper comes from is no part of what is asked.
            docstring = re.sub(r"`minidata[\w.]*`", "", ast.get_docstring(node) or "")
            return ", ".join(parameters), docstring.split()
    return None


def _notice(slot: Cell) -> JSON:
    text = (
        f"**What `{slot.id}` asks has changed since you answered it.** Your answer is in the next "
        "cell, as you left it. Set it against the new text here, run its check again, and then "
        f"delete this note.\n\n~~~python\n{slot.source}\n~~~"
    )
    return {"cell_type": "markdown", "id": "", "metadata": {}, "source": text}


def _added_cell(cell: Cell) -> JSON:
    """Make an ordinary cell of one that the learner added. nbgrader refuses a repeated name."""
    metadata = at(cell.stored, "metadata")
    items = metadata.items() if isinstance(metadata, dict) else ()
    kept = {key: value for key, value in items if key not in ("nbgrader", "deletable", "editable")}
    return _carried(cell, cell.id, kept) | {"own": True}


def _carried(cell: Cell, cell_id: str, metadata: JSON) -> JSON:
    """Keep a cell's text, and as much of the rest as Jupyter accepts."""
    kept: JSON = {"cell_type": cell.kind, "id": "a", "metadata": {}, "source": cell.source}
    if cell.kind == "code":
        kept |= {"outputs": [], "execution_count": None}
    extras = ("outputs", "execution_count", "attachments")
    wanted = {key: cell.stored[key] for key in extras if key in cell.stored}
    for key, value in (wanted | {"metadata": metadata, "id": cell_id}).items():
        if _is_valid([kept | {key: value}], {}):
            kept[key] = value
    return kept | {"source": cell.source.splitlines(keepends=True)}


def _with_unique_ids(cells: list[JSON], released: set[str]) -> list[JSON]:
    taken = {"", "a", *released}
    for number, cell in enumerate(cells):
        if cell.pop("own", False) or not cell["id"]:
            while cell["id"] in taken:
                cell["id"], number = f"own-{number}", number + 1
            taken.add(cell["id"])
    return cells


def _is_valid(cells: list[JSON], metadata: JSON) -> bool:
    validator = nbformat.validator.get_validator(4, 5, name="fastjsonschema")
    try:
        validator.validate(notebook_json(cells, metadata))
    except nbformat.ValidationError:
        return False
    return True

"""Carry a learner's answers, added cells and notes into a newer text of their lesson."""

import ast
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import nbformat

from minidata.school.workspace import code, editions
from minidata.school.workspace.intake import Cell, at
from minidata.school.workspace.matching import Work, defines, is_as_given, is_untouched
from minidata.school.workspace.rebuilding import notebook_json

JSON = dict[str, Any]


@dataclass(frozen=True)
class Merged:
    data: bytes
    changes: list[str]  # For the learner, the gravest first. Empty if nothing needs to change.


def merge(work: Work, offered: Collection[str] = (), retired: Collection[str] = ()) -> Merged:
    """Return the released notebook with all of the learner's work in its place.

    It notes that the new tasks which are only `offered` are optional for this learner, and which
    `retired` questions they were once asked.
    """
    altered = [slot.id for slot in work.released.cells if _contract_changed(work, slot)]
    cells = _with_unique_ids(list(_cells(work, altered)), {slot.id for slot in work.released.cells})
    metadata = work.notebook.metadata | work.released.metadata
    if not _is_valid([], metadata):
        metadata = work.released.metadata
    lists = {"optional": [*editions.optional(work), *offered], "retired": list(retired)}
    if notes := {key: names for key, names in lists.items() if names}:
        metadata = metadata | {"minidata": (at(work.released.metadata, "minidata") or {}) | notes}
    return Merged(_file(cells, metadata), list(_changes(work, altered, offered, retired)))


def restored(work: Work, slot: Cell) -> bytes:
    """Return the learner's notebook with one answer and its check as they were handed out.

    Where the answer stands in a cell of the learner's own, the rest of that cell stays.
    """
    ids = [slot.id, f"check_{slot.id}"]
    answer, check = map(work.theirs.get, ids)
    fresh = [dict(cell.stored) for cell in work.released.cells if cell.id in ids]
    before = [c.id for c in work.released.cells[: work.released.cells.index(slot)]]
    above = next((work.theirs[name] for name in reversed(before) if name in work.theirs), None)
    place = check or answer or above or work.notebook.cells[-1]
    cells = []
    for cell in work.notebook.cells:
        if cell.label not in ids and cell is not check:
            is_copy = cell.kind == "code" and defines(cell, slot)
            kept = replace(cell, source=code.without(cell.source, ids)) if is_copy else cell
            cells.append(_carried(kept, cell.id, at(cell.stored, "metadata")))
        if cell is place:
            cells += fresh
    return _file(_with_unique_ids(cells, {c["id"] for c in cells}), work.notebook.metadata)


def _file(cells: list[JSON], metadata: JSON) -> bytes:
    text = json.dumps(notebook_json(cells, metadata), indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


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


def _changes(
    work: Work, altered: list[str], offered: Collection[str], retired: Collection[str]
) -> Iterator[str]:
    for name in altered:
        yield f"CHANGED: what `{name}` asks. Your answer is kept: read the note above it."
    for above, slot in pairwise(work.released.cells):
        is_question = slot.flag("solution") and _parameters(slot.source, slot.id) is None
        if is_question and above.id not in work.theirs and work.answer(slot.id):
            if slot.id in retired:
                yield f"Retired: the question `{slot.id}`. Your answer stays, and so does its pass."
            else:
                yield f"The text above `{slot.id}` is revised."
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
            yield f"{'Retired' if cell.label in retired else 'Dropped'}: `{cell.label}`.{kept}"
    placed = {*work.theirs.values(), *(cell for cells in work.added.values() for cell in cells)}
    gone = sum(cell not in placed and not cell.checksum for cell in work.notebook.cells)
    new = sum(name not in work.theirs and not slot.flag("solution") for name, slot in slots.items())
    if new or gone:
        yield f"Given cells: {new} new or reworded, in place of {gone}."


def _contract_changed(work: Work, slot: Cell) -> bool:
    """Tell whether an answer was written to another signature. New wording asks nothing new."""
    if not slot.flag("solution") or not (answer := work.answer(slot.id)):
        return False
    old, new = _parameters(answer, slot.id), _parameters(slot.source, slot.id)
    is_revised = work.theirs[slot.id].checksum not in ("", slot.checksum)
    return is_revised and None not in (old, new) and old != new


def _parameters(source: str, name: str) -> int | None:
    for statement in reversed(code.statements(source)):
        if isinstance(node := statement.node, ast.FunctionDef) and node.name == name:
            return len(node.args.args) + len(node.args.kwonlyargs)
    return None


def _notice(slot: Cell) -> JSON:
    text = (
        f"**What `{slot.id}` asks has changed since you answered it.** Your answer is in the next "
        "cell, as you left it. Compare it with the new text here, run its check again, and then "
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
        if cell.pop("own", False) or cell["id"] in ("", "a"):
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

"""Rebuild the released notebook around a learner's text, so that only their text is graded.

Tests, points, tags and order come from the release. Of the learner's notebook only the text
of the answers and of the added cells is used.
"""

import builtins
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from minidata.school import shipped
from minidata.school.workspace import code, intake, retired
from minidata.school.workspace.intake import CHECKED, Cell, Notebook
from minidata.school.workspace.matching import Work, defines, match


@dataclass(eq=False)
class PlannedCell:
    """A cell of the rebuilt notebook. `slot` is the released cell; an added one has none."""

    kind: str
    source: str
    slot: Cell | None
    position: int = -1  # In the learner's notebook.
    skipped: bool = False

    @property
    def is_answer(self) -> bool:
        return self.kind == "code" and self.slot is not None and self.slot.flag("solution")

    @property
    def is_test(self) -> bool:
        return self.kind == "code" and self.slot is not None and self.slot.flag("grade")


def work_of(notebook: Notebook, lesson: str | None = None) -> Work:
    """Set a notebook beside this copy's release of its lesson."""
    lesson = lesson or intake.recognise(notebook)
    return retired.kept_in(match(notebook, intake.read(shipped.path(lesson))), lesson)


def rebuild(work: Work) -> dict[str, Any]:
    """Return a valid notebook, as JSON, with no outputs. Added cells have the tag `added`."""
    cells = []
    for number, step in enumerate(with_early_tests(steps(work), work)):
        added = {"id": f"added-{number}", "metadata": {"tags": ["added"]}}
        cell: dict[str, Any] = copy.deepcopy(step.slot.stored) if step.slot else added
        cell |= {"cell_type": step.kind, "source": step.source}
        if step.kind == "code":
            cell |= {"outputs": [], "execution_count": None}
        if step.slot and step.slot.is_demo and not step.skipped:
            cell["metadata"]["tags"].remove("demo")
        cells.append(cell)
    return notebook_json(cells, copy.deepcopy(work.released.metadata))


def notebook_json(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> dict[str, Any]:
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def steps(work: Work) -> list[PlannedCell]:
    """List the cells in the order in which to run them."""
    listed = list(_in_released_order(work))
    for answer in [step for step in listed if step.is_answer]:
        test = next((step for step in listed[listed.index(answer) :] if step.is_test), answer)
        is_function = any(s.is_definition for s in code.statements(answer.source))
        for step in _needed_by(answer, listed):
            step.skipped = False
            # A helper below a function is not needed before the function is called.
            due = test if is_function and step.position > answer.position else answer
            if step.slot is None and listed.index(step) > listed.index(due):
                listed.remove(step)
                listed.insert(listed.index(due), step)
    return listed


def with_early_tests(listed: list[PlannedCell], work: Work) -> list[PlannedCell]:
    """Keep a test above its answer if the learner put it there, as Run All and Validate do."""
    labels = [cell.label for cell in work.notebook.cells]
    for answer in [step for step in listed if step.is_answer]:
        name = answer.slot.id if answer.slot else ""
        above = work.notebook.cells[: labels.index(name)] if name in labels else []
        checks = [cell for cell in work.notebook.cells if name in CHECKED.findall(cell.source)]
        if checks and answer.position >= len(above) and all(cell in above for cell in checks):
            test = next(step for step in listed[listed.index(answer) :] if step.is_test)
            listed.remove(test)
            listed.insert(listed.index(answer), test)
    return listed


def _in_released_order(work: Work) -> Iterator[PlannedCell]:
    positions = {cell: index for index, cell in enumerate(work.notebook.cells)}
    answers = [s for s in work.released.cells if s.flag("solution") and s.kind == "code"]

    def added(cell: Cell) -> PlannedCell:
        source = cell.source
        if cell.kind == "code" and (names := [s.id for s in answers if defines(cell, s)]):
            source = code.without(source, names)  # A copy that does not count may hold helpers.
        return PlannedCell(cell.kind, source, None, positions[cell])

    yield from map(added, work.added.get("", []))
    for slot in work.released.cells:
        cell = work.theirs.get(slot.id)
        position = positions[cell] if cell else -1
        if slot.flag("solution"):
            yield PlannedCell(slot.kind, work.answer(slot.id) or slot.source, slot, position)
        elif slot.is_demo and cell:
            yield PlannedCell(slot.kind, added(cell).source, slot, position, skipped=True)
        else:
            yield PlannedCell(slot.kind, slot.source, slot, position, skipped=slot.is_demo)
            if cell and cell.kind == slot.kind == "code" and cell.source != slot.source:
                yield added(cell)
        yield from map(added, work.added.get(slot.id, []))


def _needed_by(answer: PlannedCell, listed: list[PlannedCell]) -> list[PlannedCell]:
    """Find the cells that define what an answer uses, in the learner's order.

    A name comes from the last cell above its reader or, if there is none, from the first below.
    """
    makers: dict[str, list[PlannedCell]] = {}
    for step in sorted(listed, key=lambda step: step.position):
        for name in code.binds(step.source) if step.kind == "code" else ():
            makers.setdefault(name, []).append(step)
    needed, readers = {answer}, [answer]
    while readers:
        reader = readers.pop()
        for name in code.reads(reader.source):
            others = [step for step in makers.get(name, []) if step is not reader]
            above = [step for step in others if step.position <= reader.position]
            is_known = hasattr(builtins, name) or name in code.binds(reader.source)
            below = [] if is_known else others[:1]
            for step in set(above[-1:] or below) - needed:
                needed.add(step)
                if not step.is_answer:
                    readers.append(step)
    return sorted(needed - {answer}, key=lambda step: step.position)

"""Tell which of a learner's cells stands for which cell of the lesson, and which they added."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from minidata.school.workspace.code import written_file
from minidata.school.workspace.intake import CHECKED, Cell, Notebook

FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Work:
    """A learner's notebook, set beside the released one. The keys are released cells' ids."""

    released: Notebook
    notebook: Notebook
    theirs: dict[str, Cell]  # For an answer, the copy that counts.
    added: dict[str, list[Cell]]  # The cells that follow it; "" is the top of the notebook.

    def answer(self, name: str) -> str:
        """Return the text of an answer, or "" if it is missing or untouched."""
        cell = self.theirs.get(name)
        slot = next(slot for slot in self.released.cells if slot.id == name)
        if cell is None or is_untouched(cell, slot):
            return ""
        if slot.kind == "code" and cell.kind != "code":
            return "\n".join(FENCED.findall(cell.source)) or cell.source
        return cell.source


def match(notebook: Notebook, released: Notebook) -> Work:
    """Match cells by nbgrader's names, then by id and text, and answers by their `def` too."""
    theirs: dict[str, Cell] = {}
    free = dict.fromkeys(notebook.cells)  # An ordered set.
    given = [slot for slot in released.cells if not slot.flag("solution")]

    def claim(slot: Cell, cells: Iterator[Cell]) -> None:
        if slot.id not in theirs and (cell := next(cells, None)):
            theirs[slot.id] = cell
            free.pop(cell, None)

    for slot in given:
        claim(slot, (cell for cell in free if cell.id == slot.id and _same_text(cell, slot)))
    for slot in given:
        claim(slot, (cell for cell in free if _same_text(cell, slot)))
    # One cell may hold two answers, so each is chosen from the same candidates.
    candidates = [cell for cell in free if cell.flag("solution") or not is_as_given(cell)]
    for slot in released.cells:
        if slot.flag("solution") and slot.kind == "code":
            claim(slot, reversed(_copies(slot, candidates, notebook)))
    for slot in given:
        claim(slot, (cell for cell in free if cell.label == slot.id))
    for before, slot in pairwise(released.cells):
        if slot.flag("solution") and slot.kind != "code":
            copies = [cell for cell in free if cell.label == slot.id]
            claim(slot, (cell for cell in reversed(copies) if not is_untouched(cell, slot)))
            claim(slot, iter(copies))
            following = pairwise(notebook.cells)
            below = (cell for above, cell in following if above is theirs.get(before.id))
            claim(slot, (cell for cell in below if cell in free and not is_as_given(cell)))

    places = {cell: name for name, cell in theirs.items()}
    order = ["", *(slot.id for slot in released.cells)]
    replaced = {a: b for a, b in pairwise(order) if b not in theirs}
    added, place = defaultdict(list), ""
    for cell in notebook.cells:
        place = places.get(cell, place)
        if cell in free and not is_as_given(cell):
            added[place].append(cell)
        elif cell in free:  # An older edition's: a note below it goes below its successor.
            place = replaced.get(place, place)
    return Work(released, notebook, theirs, dict(added))


def given_id(source: str) -> str:
    """Name a cell after its text, so that an update can tell whether the learner edited it."""
    return "given-" + hashlib.sha256(source.encode()).hexdigest()[:10]


def is_as_given(cell: Cell) -> bool:
    """Tell whether a cell is as some edition of the course handed it out."""
    if cell.id.startswith("given-"):
        return cell.id.startswith(given_id(cell.source))
    return bool(cell.checksum) and cell.checksum == _checksum(cell)


def is_untouched(cell: Cell, slot: Cell) -> bool:
    return _same_text(cell, slot) or is_as_given(cell)


def defines(cell: Cell, slot: Cell) -> bool:
    """Tell whether a cell has the `def` of an exercise, or the assignment of a question."""
    is_exercise = re.search(rf"^def {slot.id}\b", slot.source, re.MULTILINE)
    pattern = rf"^(def|class)[ \t]+{slot.id}\b" if is_exercise else _assignment(slot.id)
    return not written_file(cell.source) and bool(re.search(pattern, cell.source, re.MULTILINE))


def _assignment(name: str) -> str:
    return rf"^{name}[ \t]*(:[^=\n]+)?=(?!=)"


def _same_text(cell: Cell, slot: Cell) -> bool:
    return cell.source.strip() == slot.source.strip()


def _copies(slot: Cell, cells: list[Cell], notebook: Notebook) -> list[Cell]:
    """List the cells that could be an answer. The last counts, as it would under Run All."""
    assigned = re.compile(_assignment(slot.id), re.MULTILINE)
    labelled = [cell for cell in cells if cell.label == slot.id]
    defining = [
        cell
        for cell in cells
        if defines(cell, slot) or (cell.label == slot.id and assigned.search(cell.source))
    ]
    code = [cell for cell in defining if cell.kind == "code"]
    order = {cell: index for index, cell in enumerate(notebook.cells)}
    checks = (cell for cell in notebook.cells if slot.id in CHECKED.findall(cell.source))
    last_check = max((order[cell] for cell in checks), default=len(order))
    for copies in (
        [cell for cell in code if cell.label == slot.id or order[cell] <= last_check],
        code,  # An experiment below the check counts only if there is nothing above it.
        [cell for cell in defining if cell.label == slot.id],
        labelled,
        [cell for cell in cells if cell.kind == "code" and assigned.search(cell.source)],
        [] if code or labelled else defining,
    ):
        if not all(is_untouched(cell, slot) for cell in copies):
            return copies
    return labelled or code or [cell for cell in cells if _same_text(cell, slot)]


def _checksum(cell: Cell) -> str:
    """Compute nbgrader's checksum without the seconds that importing nbgrader takes."""
    grade, solution = cell.flag("grade"), cell.flag("solution")
    locked = not solution and (grade or cell.flag("locked"))
    points = cell.stored["metadata"]["nbgrader"].get("points")
    worth = f"{points}.0" if isinstance(points, int) else str(points)
    text = f"{cell.source}{cell.kind}{grade}{solution}{locked}{cell.label}{worth * grade}"
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()

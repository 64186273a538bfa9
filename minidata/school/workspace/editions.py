"""How a notebook stands to the course's present edition of its lesson."""

from itertools import pairwise

from minidata.school.workspace.intake import at
from minidata.school.workspace.matching import Work, is_as_given


def optional(work: Work) -> list[str]:
    """List the tasks that an update added after the learner had finished the lesson."""
    names = at(work.notebook.metadata, "minidata", "optional")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def new_tasks(work: Work) -> list[str]:
    """List the tasks of which the notebook has neither answer nor check, nor the text above."""
    return [
        slot.id
        for above, slot in pairwise(work.released.cells)
        if slot.flag("solution")
        if work.theirs.keys().isdisjoint((above.id, slot.id, f"check_{slot.id}"))
    ]


def is_of_another_edition(work: Work) -> bool:
    """Tell whether the notebook has a cell that was handed out, but not by this release."""
    current = {slot.checksum or slot.id for slot in work.released.cells}
    handed_out = (cell for cell in work.notebook.cells if cell.checksum or is_as_given(cell))
    return any((cell.checksum or cell.id) not in current for cell in handed_out)

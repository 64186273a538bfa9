"""Why the kernel's value is not the answer that the notebook shows, and so gets no verdict."""

from minidata.school.checks.tasks import Task
from minidata.school.judge import settings
from minidata.school.judge.report import Report
from minidata.school.judge.saved import NO_OTHER_FILE
from minidata.school.workspace import stamps
from minidata.tutor.cell_log import CellLog, Making
from minidata.tutor.saved_work import SavedWork


def objection(task: Task, log: CellLog, saved: SavedWork) -> Report | None:
    if settings.is_grading():
        return None  # Each cell has run once, in order, and only handed-out files are there.
    name, makings = task.name, log.behind(task)
    for making in (making for making in makings if not making.statements):
        whose = (
            "your cell" if name in (making.name, making.cell) else f"the cell of `{making.name}`"
        )
        if making.error:
            note = f"{whose} did not run ({making.error}). Fix it, run it, and then run this check."
            return Report(name, status="stopped", note=note)
        note = f"{whose} no longer defines `{making.name}`. Run the cell that does."
        if whose == "your cell":
            note += f' To get the starting text back, run lesson.restore("{name}").'
        return Report(name, status="unanswered", note=note)
    for file in log.files_beside(makings):
        if not saved.writes(file):
            return Report(name, status="stopped", note=f"this imports `{file}`. {NO_OTHER_FILE}")
    work = saved.since(max(making.time for making in makings)) if makings else None
    if work and work.theirs.get(name) and not stamps.holds(stamp_of(makings), work, name):
        note = (
            "the saved code is not the code that last ran. Save, then run its cell and the cells "
            "of its helpers. If two cells define it, the last one above this check counts."
        )
        return Report(name, status="unchecked", note=note)
    return None


def stamp_of(makings: list[Making]) -> list[str]:
    return stamps.stamp(s for making in makings for s in making.statements if not s.is_import)

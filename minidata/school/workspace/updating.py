"""Make a workspace, keep it up with the course, and start a lesson afresh.

A notebook is replaced only in one step, and only after a copy of it is on the disk.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.workspace import (
    borrowing,
    course_map,
    editions,
    intake,
    merging,
    progress,
    rebuilding,
    retired,
    storage,
)

NBGRADER_CONFIG = '''"""Settings for `nbgrader validate`."""

c = get_config()
c.Execute.skip_cells_with_tag = "demo"
c.Execute.timeout = 180  # A check has its own, shorter limits.
'''


def prepare(root: Path) -> Iterator[str]:
    """Add what a workspace lacks and update the rest. Yield lines that say what changed."""
    if not (lessons := shipped.lessons()):
        raise UsageError(f"This copy of minidata has no lessons in {shipped.folder()}.")
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Name a folder for the workspace.")
    if root.exists() and not os.access(root, os.W_OK):
        raise UsageError(f"{root} is read-only, so your work could not be saved there.")
    is_new = not storage.lessons_in(root)
    storage.refresh(root / storage.PRIVATE / ".gitignore", "*\n")
    made_from = storage.recall(root, "editions")  # What each file was last made from.
    pages = {path.name: path.read_bytes() for path in shipped.pages()}
    for name, data in (pages | {"nbgrader_config.py": NBGRADER_CONFIG.encode()}).items():
        path = root / name
        found = storage.digest(path.read_bytes()) if path.exists() else None
        if found != storage.digest(data) and found in (None, made_from.get(name)):
            storage.write(path, data)
        if path.read_bytes() == data:
            storage.remember(root, "editions", {name: storage.digest(data)})
    yield from course_map.twice(root).values()
    notebooks = storage.notebooks_in(root)
    for lesson in lessons:
        path = notebooks.get(lesson, storage.notebook_path(root, lesson))
        data = shipped.path(lesson).read_bytes()
        if lesson not in notebooks and path.exists():
            path = path.with_stem(f"{lesson}-new")  # Another lesson's notebook has its name.
        if not path.exists():
            storage.write(path, data)
            if not is_new:
                yield f"{lesson} was added."
        else:
            try:
                yield from _update(
                    root, path, lesson, made_from.get(lesson) != storage.digest(data)
                )
            except intake.NotebookError as error:
                yield f"{error} It was left as it is. For a fresh one: minidata reset {lesson}"
                continue
        storage.remember(root, "editions", {lesson: storage.digest(data)})
    if is_new:
        yield f"Made your workspace in {root.resolve()}"


def reset(root: Path, lesson: str) -> Path | None:
    """Put a fresh notebook in place, and return where the old one is kept."""
    path, data = storage.current_path(root, lesson), shipped.path(lesson).read_bytes()
    backup = storage.back_up(root, path) if path.exists() else None
    storage.write(path, data)
    storage.remember(root, "editions", {lesson: storage.digest(data)})
    borrowing.forget(root, lesson)
    return backup


def restore(root: Path, lesson: str, name: str) -> Path:
    """Put back the starting text of one answer, and return where the old notebook is kept."""
    path = storage.current_path(root, lesson)
    work = rebuilding.work_of(intake.read(path), lesson)
    slots = {slot.id: slot for slot in work.released.cells if slot.flag("solution")}
    if name not in slots:
        raise catalogue.unknown(f"exercise in {lesson} called", name, slots)
    backup = storage.back_up(root, path)
    storage.write(path, merging.restored(work, slots[name]))
    return backup


def _update(root: Path, path: Path, lesson: str, course_changed: bool) -> Iterator[str]:
    notebook = intake.read(path)
    if (found := intake.recognise(notebook)) != lesson:
        raise intake.NotebookError(f"{path.name} holds lesson {found}.")
    work = rebuilding.work_of(notebook, lesson)
    if not course_changed and not editions.is_of_another_edition(work):
        return  # So a cell that the learner deleted stays deleted.
    new = editions.new_tasks(work)
    offered = new if new and progress.was_finished(root, lesson, new) else ()
    merged = merging.merge(work, offered, retired.once_asked(work, lesson))
    if merged.changes:
        backup = storage.back_up(root, path)
        storage.write(path, merged.data)
        yield f"{lesson} was updated, and your work was kept. The old notebook: {backup}"
        yield from (f"    {change}" for change in merged.changes)

"""Find a workspace's notebooks by what they hold, whatever they are called."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.workspace import intake, rebuilding


def by_lesson(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Sort notebooks by lesson. Of several, the one that counts is first.

    That is the one with the most answers, then the one with the lesson's own name, then the newest.
    """
    found = defaultdict(list)
    for path in paths:
        with contextlib.suppress(OSError):
            if path.is_file() and (lesson := _lesson_in(path, _version(path))):
                found[lesson].append(path)
    for lesson, copies in found.items():
        if len(copies) > 1:
            copies.sort(key=lambda path: _rank(path, lesson, _version(path)), reverse=True)
    return {lesson: found[lesson] for lesson in catalogue.lesson_names() if lesson in found}


def _version(path: Path) -> tuple[int, ...]:
    about = path.stat()
    return about.st_mtime_ns, about.st_size, about.st_ino


def _has_usual_name(path: Path) -> bool:
    return path.stem == path.parent.name


@lru_cache(maxsize=256)
def _lesson_in(path: Path, version: tuple[int, ...]) -> str | None:
    """A scratch notebook is no lesson, though it may open one. A damaged one has only its name."""
    with contextlib.suppress(UsageError):
        notebook = intake.read(path)
        stated = intake.text_at(notebook.metadata, "minidata", "lesson")
        if stated == path.stem:
            return stated
        titled = any(
            cell.source.startswith("# ") and " · " in cell.source for cell in notebook.cells
        )
        if stated or titled or any(cell.flag("grade") for cell in notebook.cells):
            return intake.recognise(notebook)
    return path.stem if _has_usual_name(path) else None


@lru_cache(maxsize=256)
def _rank(path: Path, lesson: str, version: tuple[int, ...]) -> tuple[object, ...]:
    answers = -1
    with contextlib.suppress(UsageError):
        work = rebuilding.work_of(intake.read(path), lesson)
        slots = (slot for slot in work.released.cells if slot.flag("solution"))
        answers = sum(bool(work.answer(slot.id)) for slot in slots)
    return answers, _has_usual_name(path), version

"""Where the course's own notebooks are: in a checkout, a wheel or a student kit."""

import re
from pathlib import Path
from typing import Literal

import minidata
from minidata.errors import UsageError
from minidata.school import catalogue

Kind = Literal["course", "solutions"]

PACKAGE = Path(minidata.__file__).resolve().parent
# A paragraph of a lesson that makes no sense in the book or in feedback.
NOTEBOOK_ONLY = re.compile(r"^<!-- notebook only -->\n(.+\n?)+", re.MULTILINE)


def folder(kind: Kind = "course") -> Path:
    """Return `course/` or `solutions/`. A student kit has no solutions, so it may not exist."""
    inside = PACKAGE / "shipped"
    return (inside if inside.is_dir() else PACKAGE.parent) / kind


def lessons(kind: Kind = "course") -> list[str]:
    """Return the lessons whose notebooks this copy holds, in order."""
    return [n for n in catalogue.lesson_names() if (folder(kind) / n / f"{n}.ipynb").is_file()]


def pages() -> list[Path]:
    """Return the pages beside the lessons: the cheat sheet and the glossary."""
    return sorted(folder().glob("*.md"))


def path(lesson: str, kind: Kind = "course") -> Path:
    """Return the file of a lesson's notebook."""
    file = folder(kind) / lesson / f"{lesson}.ipynb"
    if not file.is_file():
        raise UsageError(f"This copy of minidata does not hold {kind}/{lesson}.")
    return file

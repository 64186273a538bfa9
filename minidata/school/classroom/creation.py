"""`init`: a course folder with its secret, its gradebook, and the course as it is today."""

import importlib.metadata
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

import nbgrader
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue, rewriting, shipped
from minidata.school.classroom.course import CONFIG, SETTINGS, Course, Settings
from minidata.school.files import write_json, write_whole

STOCK_CONFIG = '''\
"""nbgrader's settings for this class. `minidata class` reads them too."""

import os

c = get_config()  # noqa: F821
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = {course_id!a}
c.Execute.skip_cells_with_tag = "demo"
c.Execute.timeout = 180
'''
DISTRIBUTION = "minidata-course"
MUST_BE_NEW = ("frozen", "source", "gradebook.db", "secret.txt", CONFIG)
MADE = (*MUST_BE_NEW, "submitted", ".gitignore")


def create_course(root: Path, course_id: str | None = None) -> Course:
    """Make a course folder. It may exist already, and hold a roster or other files."""
    require_whole_course()
    root = root.resolve()
    if root.is_file():
        raise UsageError(f"{root} is a file. Name a folder.")
    if (root / SETTINGS).exists():
        raise UsageError(f"{root} is a course folder already.")
    if taken := [name for name in MUST_BE_NEW if (root / name).exists()]:
        raise UsageError(f"{root} has a {taken[0]} already. Choose a new folder.")
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", course_id or root.name).strip("-") or "minidata"
    course = Course(root, Settings(__version__, secrets.token_hex(4), exercises_by_lesson()))
    new = [root / name for name in MADE if not (root / name).exists()]
    try:
        _write_course_files(course, name)
    except BaseException:
        for path in new:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        raise
    return course


def require_whole_course() -> None:
    if not shipped.lessons("solutions"):
        raise UsageError("This is a student kit. A class needs the whole course.")


def add_sources(course: Course) -> list[str]:
    """Give a class the source of each lesson that it lacks, and return those lessons."""
    new = [n for n in shipped.lessons("solutions") if not course.notebook("source", n).exists()]
    for lesson in new:
        solution = shipped.path(lesson, "solutions").read_bytes()
        write_whole(course.notebook("source", lesson), solution)
    return new


def exercises_by_lesson() -> dict[str, list[str]]:
    return {lesson: list(catalogue.exercises(lesson)) for lesson in catalogue.lesson_names()}


def _write_course_files(course: Course, name: str) -> None:
    (course.root / "submitted").mkdir(parents=True, exist_ok=True)
    write_whole(course.root / CONFIG, STOCK_CONFIG.format(course_id=name))
    if not (course.root / ".gitignore").exists():
        write_whole(course.root / ".gitignore", "# Grades and the secret are private.\n*\n")
    (course.root / "secret.txt").touch(mode=0o600)
    (course.root / "secret.txt").write_text(secrets.token_hex(32) + "\n", encoding="utf-8")
    add_sources(course)
    freeze(course.frozen)
    _stamp_schema_version(course.db_url)
    with course.gradebook():
        course.save()


def freeze(folder: Path) -> None:
    """Copy all that a kit is made from, so that upgrading minidata changes nobody's marks."""
    rewriting.rewrite(folder / "minidata", {}, leave_out=["fast"])
    for name in ("run.py", "requirements.txt"):
        shutil.copyfile(shipped.folder().parent / name, folder / name)
    for page in shipped.pages():
        write_whole(folder / "pages" / page.name, page.read_bytes())
    write_json(folder / "needs.json", needs())
    licence = importlib.metadata.distribution(DISTRIBUTION).read_text("licenses/LICENSE")
    write_whole(folder / "LICENSE", licence or "")


def needs() -> dict[str, Any]:
    """Return the Python and the packages that this minidata needs."""
    distribution = importlib.metadata.distribution(DISTRIBUTION)
    packages = [need for need in distribution.requires or [] if "extra ==" not in need]
    return {"python": distribution.metadata["Requires-Python"], "packages": packages}


def _stamp_schema_version(db_url: str) -> None:
    """Note the schema's version. nbgrader would run `alembic` for it, which may not be on PATH."""
    engine = create_engine(db_url)
    scripts = ScriptDirectory(str(Path(nbgrader.__file__).with_name("alembic")))
    with engine.begin() as connection:
        MigrationContext.configure(connection).stamp(scripts, "head")
    engine.dispose()

"""Which lessons there are, and what each asks. Read from the modules in `lessons/`."""

import difflib
import importlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType

from minidata.errors import UsageError
from minidata.school import lessons
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Task

KIT_PATH = "tutor/kit.json"  # Within the package. Every class's frozen copy looks for it there.
KIT_FILE = Path(__file__).parents[1] / KIT_PATH


def lesson_names() -> tuple[str, ...]:
    """Return the lessons' names in order. A name itself says nothing of its place."""
    return tuple(name for part in lessons.PARTS.values() for name in part)


def earlier(lesson: str, order: Iterable[str] | None = None) -> list[str]:
    """List the lessons before this one: of the course, or of a class's own `order`."""
    names = list(order or lesson_names())
    return names[: names.index(lesson)]


def later(lesson: str, order: Iterable[str] | None = None) -> list[str]:
    names = list(order or lesson_names())
    return names[names.index(lesson) + 1 :]


def short_name(lesson: str) -> str:
    """Return `07` for `07_shuffle`, and `project1` for `project1_dataset`."""
    return lesson.partition("_")[0]


def is_project(lesson: str) -> bool:
    return lesson.startswith("project")


def label(lesson: str) -> str:
    """Return what stands before a lesson's title: `07`, or `Project 1`."""
    return short_name(lesson).replace("project", "Project ")


def find_lesson(text: str, order: Iterable[str] | None = None) -> str:
    """Return the lesson that a user means by `07_shuffle`, `07`, `7`, `shuffle` or its path."""
    wanted, names = Path(text).name.removesuffix(".ipynb"), list(order or lesson_names())
    for name in names:
        short, _, subject = name.partition("_")
        if wanted in (name, short, short.removeprefix("0"), subject):
            return name
    raise unknown("lesson", text, names)


def checks_module(lesson: str) -> ModuleType:
    """Return a lesson's module. That of `07_shuffle` is `l07_shuffle`."""
    name = f"l{lesson}" if lesson[0].isdigit() else lesson
    return importlib.import_module(f"{lessons.__name__}.{name}")


def title(lesson: str) -> str:
    return str(checks_module(lesson).TITLE)


@cache
def tasks(lesson: str) -> dict[str, Task]:
    """Return a lesson's exercises, contracts and graded questions by name, in order."""
    return {name: task for name, task in declared(lesson).items() if name not in retired(lesson)}


def retired(lesson: str) -> dict[str, Question]:
    """Return the questions that a lesson no longer asks. An older notebook may still have them."""
    return {n: t for n, t in declared(lesson).items() if isinstance(t, Question) and t.retired}


@cache
def declared(lesson: str) -> dict[str, Task]:
    """Return a lesson's tasks, with its retired questions."""
    module = checks_module(lesson)
    values = getattr(module, "TASKS", vars(module).values())  # A package lists its own.
    return {task.name: task for task in values if isinstance(task, Task)}


def exercises(lesson: str) -> dict[str, Checks]:
    return {name: task for name, task in tasks(lesson).items() if isinstance(task, Checks)}


def contracts(lesson: str) -> dict[str, Contract]:
    return {name: task for name, task in tasks(lesson).items() if isinstance(task, Contract)}


def later_exercises(lesson: str) -> dict[str, str]:
    """Map each exercise of every later lesson to that lesson."""
    return {name: other for other in later(lesson) for name in exercises(other)}


def lesson_of(name: str) -> str:
    """Return the lesson that a task belongs to."""
    for lesson in lesson_names():
        if name in declared(lesson):
            return lesson
    raise unknown("exercise", name, [task for lesson in lesson_names() for task in tasks(lesson)])


def library_slot(name: str) -> Answer:
    """Return the library's function for an exercise: it runs whatever is plugged in."""
    return exercises(lesson_of(name))[name].exercise


@cache
def withheld() -> frozenset[str]:
    """Return the exercises whose solutions this copy lacks: none, unless it is a student kit."""
    if not KIT_FILE.exists():
        return frozenset()
    return frozenset(json.loads(KIT_FILE.read_text(encoding="utf-8"))["withheld"])


def unknown(kind: str, given: object, known: Iterable[str]) -> UsageError:
    """Make the error for a name that does not exist, with the nearest one that does."""
    nearest = difflib.get_close_matches(str(given), list(known), n=1, cutoff=0)
    advice = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return UsageError(f"There is no {kind} {given!r}.{advice}")

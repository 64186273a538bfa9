"""Which lessons there are, and what each asks. Read from the modules in `lessons/`."""

import difflib
import importlib
import json
import pkgutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from minidata.errors import UsageError
from minidata.tutor import lessons
from minidata.tutor.checks import Answer, Checks, Question

KIT_FILE = Path(__file__).with_name("kit.json")


@cache
def lesson_names() -> tuple[str, ...]:
    """Return the lessons' names in order. Lesson `07_shuffle` is the module `l07_shuffle`."""
    names = (module.name for module in pkgutil.iter_modules(lessons.__path__))
    return tuple(sorted(name[1:] for name in names if name[1:3].isdigit()))


def find_lesson(text: str) -> str:
    """Return the lesson that a user means by `07_shuffle`, `07`, `7`, `shuffle` or its path."""
    wanted = Path(text).name.removesuffix(".ipynb")
    for name in lesson_names():
        if wanted in (name, name[:2], str(int(name[:2])), name[3:]):
            return name
    raise unknown("lesson", text, lesson_names())


def title(lesson: str) -> str:
    return str(importlib.import_module(f"{lessons.__name__}.l{lesson}").TITLE)


@cache
def tasks(lesson: str) -> dict[str, Checks | Question]:
    """Return a lesson's exercises and graded questions by name, in order."""
    declared = vars(importlib.import_module(f"{lessons.__name__}.l{lesson}")).values()
    return {task.name: task for task in declared if isinstance(task, Checks | Question)}


def exercises(lesson: str) -> dict[str, Checks]:
    return {name: task for name, task in tasks(lesson).items() if isinstance(task, Checks)}


def later_exercises(lesson: str) -> dict[str, str]:
    """Map each exercise of every later lesson to that lesson."""
    return {name: later for later in lesson_names() if later > lesson for name in exercises(later)}


def lesson_of(name: str) -> str:
    """Return the lesson that an exercise or question belongs to."""
    for lesson in lesson_names():
        if name in tasks(lesson):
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

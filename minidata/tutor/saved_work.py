"""What an open lesson's notebook held when it was last saved."""

import contextlib
from functools import cache
from pathlib import Path

from minidata.errors import UsageError
from minidata.school import shipped
from minidata.school.workspace import intake, storage
from minidata.school.workspace.home import Home


@cache
def written_questions(lesson: str) -> list[str]:
    cells = intake.read(shipped.path(lesson)).cells if lesson in shipped.lessons() else ()
    return [cell.id for cell in cells if cell.kind == "markdown" and cell.flag("solution")]


def answer(root: Path | None, lesson: str, name: str) -> str | None:
    """Return the text of an answer, "" if there is none, or None if no notebook can be read."""
    with contextlib.suppress(UsageError):
        if home := _home(root, lesson):
            return home.work(lesson).answer(name)
    return None


def passes(root: Path | None, lesson: str, name: str) -> bool:
    with contextlib.suppress(UsageError):
        if home := _home(root, lesson):
            return any(
                j.verdict.passed for j in home.judge(lesson, home.work(lesson), [name]).values()
            )
    return False


def _home(root: Path | None, lesson: str) -> Home | None:
    notebooks = storage.notebooks_in(root) if root else {}
    return Home(notebooks, root) if lesson in notebooks else None

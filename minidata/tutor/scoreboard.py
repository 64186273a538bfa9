"""A learner's tries at project 4, which a workspace keeps when the kernel restarts."""

import contextlib
import dataclasses
import textwrap
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minidata.errors import UsageError
from minidata.exercise import UnsolvedError
from minidata.school.checks.ownership import borrowed_in
from minidata.school.workspace import storage
from minidata.wording import MAX_LINE_WIDTH

if TYPE_CHECKING:
    from minidata.datasets.challenge import Attempt
    from minidata.datasets.challenge.attempts import Pipeline
    from minidata.viz import Picture

MAX_NAME_LENGTH = 18
RANKS = (None, "bronze", "silver", "gold")


class Scoreboard:
    """Scores pipelines for project 4, and draws each beside the earlier ones."""

    def __init__(self) -> None:
        self._root = storage.around(Path.cwd())
        self._tries: list[tuple[str, Attempt]] = []

    def score(self, pipeline: "Pipeline", name: str = "") -> "Picture | None":
        """Run a pipeline, print what it lacks, and draw the board. `name` labels its row."""
        # Every check imports `tutor`, and none should wait for matplotlib.
        from minidata.datasets.challenge import attempt
        from minidata.viz.scoreboard import MAX_TRIES, scoreboard

        if not callable(pipeline) or hasattr(pipeline, "__iter__"):
            raise UsageError("Pass the function itself, as in `board.score(bronze)`.")
        name = " ".join(str(name or getattr(pipeline, "__name__", "pipeline")).split())
        try:
            made = attempt(pipeline)
        except UnsolvedError:
            raise
        except NotImplementedError:  # Run All goes on, since what follows needs no medal.
            print(f"`{name}` is not written yet.")
            return None
        name = name[:MAX_NAME_LENGTH] + (", ours" if borrowed_in(pipeline.__doc__ or "") else "")
        current = self._keep(name, made)
        for line in _verdict(made):
            print(textwrap.fill(line, MAX_LINE_WIDTH))
        rows = {f"{n} ({label})": each for n, (label, each) in enumerate(self._tries, 1)}
        names = list(rows)
        best = max(names, key=lambda row: _rank(rows[row]))
        wanted = list(dict.fromkeys([names[current], best, *reversed(names)]))[:MAX_TRIES]
        return scoreboard({row: rows[row] for row in names if row in wanted}, names[current])

    def _keep(self, name: str, made: "Attempt") -> int:
        """Add a try, unless Run All has only made it again. Return its place."""
        stored = _restored(storage.recall(self._root, "tries").get("tries"))
        self._tries = stored + [each for each in self._tries if each not in stored]
        if (name, made) not in self._tries:
            self._tries.append((name, made))
        notes = [[label, dataclasses.asdict(each)] for label, each in self._tries]
        storage.remember(self._root, "tries", {"tries": notes})
        return self._tries.index((name, made))


def _restored(notes: Any) -> list[tuple[str, "Attempt"]]:
    """Rebuild the stored tries, and leave out any that is damaged."""
    from minidata.datasets.challenge import Attempt

    tries = []
    for note in notes if isinstance(notes, list) else ():
        with contextlib.suppress(TypeError, ValueError, KeyError, AttributeError):
            name, fields = note
            faults = tuple(map(str, fields.pop("faults")))
            if all(isinstance(value, int | float) for value in fields.values()):
                tries.append((str(name), Attempt(**fields, faults=faults)))
    return tries


def _rank(made: "Attempt") -> tuple[int, int]:
    return RANKS.index(made.medal), made.throughput * (not made.faults)


def _verdict(made: "Attempt") -> list[str]:
    costs = f"The disk served {made.requests:,} requests, and moved {made.moved:,} records."
    if made.faults:
        return [costs, *made.faults]
    following = dict(pairwise(RANKS)).get(made.medal)
    return [f"{costs} Every rule is kept.", *(made.lacks(following) if following else ())]

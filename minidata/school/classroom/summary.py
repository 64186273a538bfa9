"""The numbers on the instructor's page."""

import statistics
from collections import Counter
from dataclasses import dataclass

from minidata.school.classroom.marks import Mark

MAX_BARS = 16
MAX_MISTAKES = 4
SETTLED = ("graded", "needs marking", "missing", "overridden", "excused")


@dataclass(frozen=True)
class Exercise:
    name: str
    optional: bool
    passed: int
    graded: int
    mistakes: list[tuple[str, int]]  # The commonest first.


@dataclass(frozen=True)
class Summary:
    lesson: str
    max_score: float
    statuses: list[tuple[str, int]]
    median: float | None
    spread: list[tuple[str, int]]  # A range of scores, and how many fall in it.
    exercises: list[Exercise]
    to_look_at: list[Mark]
    to_mark: list[Mark]
    missing: list[Mark]


def summarise(marks: list[Mark]) -> Summary:
    """Sum up the marks of one lesson."""
    scores = [mark.score for mark in marks if mark.score is not None]
    verdicts = [mark.result.verdicts for mark in marks if mark.result.verdicts]
    optional = {item.name for mark in marks for item in mark.items if not item.max_score}
    exercises = []
    for name in verdicts[0] if verdicts else ():
        own = [verdict[name] for verdict in verdicts]
        mistakes = Counter(verdict["mistake"] for verdict in own if not verdict["passed"])
        passed = len(own) - mistakes.total()
        commonest = mistakes.most_common(MAX_MISTAKES)
        exercises.append(Exercise(name, name in optional, passed, len(own), commonest))
    return Summary(
        lesson=marks[0].lesson,
        max_score=marks[0].max_score,
        statuses=Counter(mark.status for mark in marks).most_common(),
        median=statistics.median(scores) if scores else None,
        spread=spread(scores, marks[0].max_score),
        exercises=exercises,
        to_look_at=sorted(filter(needs_a_look, marks), key=lambda mark: mark.score is not None),
        to_mark=[mark for mark in marks if mark.status == "needs marking"],
        missing=[mark for mark in marks if mark.status == "missing"],
    )


def needs_a_look(mark: Mark) -> bool:
    return bool(mark.flags) or mark.status not in SETTLED


def spread(scores: list[float], most: float) -> list[tuple[str, int]]:
    """Count scores by whole points, rounded down, in wider steps if there are many.

    >>> spread([0, 2, 2.7], 3)
    [('0', 1), ('1', 0), ('2', 2), ('3', 0)]
    """
    top = int(max([most, *scores]))
    step = top // MAX_BARS + 1
    counts = Counter(int(max(score, 0)) // step * step for score in scores)
    ends = {low: min(low + step - 1, top) for low in range(0, top + 1, step)}
    return [
        (f"{low}–{high}" if high > low else str(low), counts[low]) for low, high in ends.items()
    ]

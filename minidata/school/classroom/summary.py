"""The numbers on the instructor's page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean, median

from minidata.school.classroom.exports import SCORED, Term
from minidata.school.classroom.marks import Mark

MAX_BARS = 16
MAX_MISTAKES = 4
PASS_MARK = 50  # In percent.
RECENT = 2  # Lessons.
SETTLED = (*SCORED, "missing")


@dataclass(frozen=True)
class Standing:
    """One row of the table of students."""

    term: Term
    missing: int  # Lessons that are due.
    flags: int
    trend: float | None  # The recent lessons' mean less the earlier ones', in points of percent.
    concern: str  # "stopped", "failing" or "".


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
    for_all: list[str]  # Flags that every graded submission has.
    to_look_at: list[Mark]
    to_mark: list[Mark]
    missing: list[Mark]


def standings(terms: list[Term]) -> list[Standing]:
    """Sum up each student's term. Those who have stopped or are failing come first."""
    marks = [mark for term in terms for mark in term.marks]
    common = common_flags(marks)
    rows = []
    for term in terms:
        scored = [m for m in term.counted if m.score is not None or m.status == "missing"]
        shares = [100 * (mark.score or 0) / mark.max_score for mark in scored]
        recent = min(RECENT, len(shares) // 2)
        trend = fmean(shares[-recent:]) - fmean(shares[:-recent]) if recent else None
        missing = [mark.status == "missing" for mark in term.counted]
        so_far = term.total if term.total is not None else fmean(shares or [100])
        concern = "failing" if so_far < PASS_MARK else ""
        if len(missing) >= RECENT and all(missing[-RECENT:]):
            concern = "stopped"
        flags = sum(needs_a_look(mark, common) for mark in term.marks)
        rows.append(Standing(term, sum(missing), flags, trend, concern))
    return sorted(rows, key=lambda row: (not row.concern, row.term.total or 0, row.term.student.id))


def common_flags(marks: list[Mark]) -> dict[str, list[str]]:
    """Find for each lesson the flags that fit everyone, and so tell nothing of any one student."""
    graded = defaultdict(list)
    for mark in (mark for mark in marks if mark.result.status == "graded"):
        graded[mark.lesson].append(mark.flags)
    return {
        lesson: [flag for flag in first if others and all(flag in flags for flags in others)]
        for lesson, (first, *others) in graded.items()
    }


def summarise(marks: list[Mark]) -> Summary:
    """Sum up the marks of one lesson."""
    scores = [mark.score for mark in marks if mark.score is not None]
    verdicts = [mark.result.verdicts for mark in marks if mark.result.verdicts]
    optional = {item.name for mark in marks for item in mark.items if not item.max_score}
    common, exercises = common_flags(marks), []
    for name in verdicts[0] if verdicts else ():
        own = [verdict[name] for verdict in verdicts if name in verdict]
        mistakes = Counter(verdict["mistake"] for verdict in own if not verdict["passed"])
        passed = len(own) - mistakes.total()
        commonest = mistakes.most_common(MAX_MISTAKES)
        exercises.append(Exercise(name, name in optional, passed, len(own), commonest))
    return Summary(
        lesson=marks[0].lesson,
        max_score=marks[0].max_score,
        statuses=Counter(mark.status for mark in marks).most_common(),
        median=median(scores) if scores else None,
        spread=spread(scores, marks[0].max_score),
        exercises=exercises,
        for_all=common.get(marks[0].lesson, []),
        to_look_at=sorted(
            (mark for mark in marks if needs_a_look(mark, common)),
            key=lambda mark: mark.score is not None,
        ),
        to_mark=[mark for mark in marks if mark.status == "needs marking"],
        missing=[mark for mark in marks if mark.status == "missing"],
    )


def needs_a_look(mark: Mark, common: dict[str, list[str]]) -> bool:
    return bool({*mark.flags} - {*common.get(mark.lesson, [])}) or mark.status not in SETTLED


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

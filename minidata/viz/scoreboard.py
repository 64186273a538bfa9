"""Project 4's scoreboard: the medals' targets, and a learner's tries below them."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from minidata.datasets.challenge import MEDALS, ROOM, Attempt
from minidata.viz import style
from minidata.viz.guard import check_room
from minidata.viz.picture import Picture

MAX_TRIES = 12
# Each measure's heading, and the value that fills its column.
COLUMNS = {
    "throughput": ("throughput\nexamples/s", 600),
    "mix": ("label mix\nin a batch", 10),
    "accuracy": ("accuracy\n%", 100),
    "held": ("peak memory\nrecords", 2 * ROOM),
    "leaks": ("leaks\ntest examples", 360),
}
LIMITS = {"held": ROOM, "leaks": 0}


def grade(measure: str, value: float) -> str:
    """Name the best target that one measure reaches, or the limit that it passes.

    >>> grade("mix", 9.0), grade("mix", 2.5), grade("held", 200), grade("leaks", 1)
    ('silver', 'too low', '', 'too high')
    """
    if measure in LIMITS:
        return "too high" if value > LIMITS[measure] else ""
    reached = [medal for medal, targets in MEDALS.items() if value >= getattr(targets, measure)]
    return reached[-1] if reached else "too low"


def scoreboard(tries: Mapping[str, Attempt], current: str) -> Picture:
    """Draw a row for each medal and for each named try. The `current` one stands out."""
    check_room(len(tries), MAX_TRIES, "tries")
    title = f"Try {current} {tries[current].result}"
    places = [*range(len(MEDALS)), *(len(MEDALS) + 0.4 + row for row in range(len(tries)))]
    figure, axes = style.panels(
        title, columns=len(COLUMNS), height=0.9 + 0.34 * len(places), sharey=True
    )
    for ax, (measure, (heading, full)) in zip(axes, COLUMNS.items(), strict=True):
        for y, targets in enumerate(MEDALS.values()):
            value = (LIMITS | targets._asdict())[measure]
            sign = "at most" if measure in LIMITS else "at least"
            _cell(ax, y, value / full, f"{sign} {value}" if value else "none", "", style.FAINT)
        for place, (name, attempt) in zip(places[len(MEDALS) :], tries.items(), strict=True):
            word = grade(measure, value := getattr(attempt, measure))
            color = style.BAD if word.startswith("too") else style.DATA
            word = "" if attempt.faults and word in MEDALS else word
            tint = style.tint(color, 0.45 if name == current else 0.2)
            _cell(ax, place, value / full, f"{value:,}", word, tint)
        ax.axhline(len(MEDALS) - 0.3, color=style.MUTED, lw=0.6)
        ax.set(xlim=(0, 1), ylim=(places[-1] + 0.6, -0.6), xticks=[])
        ax.set_title(heading, size=style.SMALL, color=style.INK, loc="left")
        ax.spines["bottom"].set_visible(False)
        ax.tick_params(length=0, labelcolor=style.INK)
    results = [f"{name}\n{attempt.result}" for name, attempt in tries.items()]
    axes[0].set_yticks(places, [*MEDALS, *results], parse_math=False)
    axes[0].get_yticklabels()[len(MEDALS) + list(tries).index(current)].set_fontweight("bold")
    lines = [
        f"Try {name} {a.result}. Throughput {a.throughput:,}, label mix {a.mix}, "
        f"accuracy {a.accuracy}%, peak memory {a.held:,}, leaks {a.leaks}."
        for name, a in tries.items()
    ]
    return Picture(figure, "\n".join(["A scoreboard.", *lines]))


def _cell(ax: Axes, y: float, share: float, value: str, word: str, color: str) -> None:
    ax.barh(y, min(share, 1), height=0.8, color=color)
    style.note(ax, 0.04, y, value)
    style.note(ax, 0.97, y, word, ha="right")

"""Where TensorFlow 1 read its input, and two datasets taking turns."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from minidata.viz import style
from minidata.viz.guard import check_room, guarded
from minidata.viz.picture import Picture

Reads = Sequence[tuple[str, int]]

MAX_READS = 30
ROUTES = {
    "feed_dict": (["read", "shuffle", "batch"], ["model"], "every batch"),
    "queues": (["start\nthreads"], ["file-name\nqueue", "read", "batch\nqueue", "model"], "once"),
    "tf.data": (["initializer"], ["read", "shuffle", "batch", "model"], "once a pass"),
}


def input_routes() -> Picture:
    """Draw what ran in Python and what ran in the session, for three ways to get input."""
    figure, ax = style.canvas("Queues, then tf.data, moved the pipeline into the session", height=3)
    ax.axvspan(0.35, 4.75, color=style.FAINT, lw=0)
    style.note(ax, -2.2, 0.8, "Python", ha="center", size=style.TEXT, weight="bold")
    style.note(ax, 2.55, 0.8, "The session (C++)", ha="center", size=style.TEXT, weight="bold")
    for row, (name, (outside, inside, crossing)) in enumerate(ROUTES.items()):
        style.note(ax, -5.05, -row, name, size=style.TEXT, family=style.MONO)
        for place, text in enumerate(outside, -len(outside)):
            style.box(ax, place - 0.35, -row, text, style.SOURCE)
        for place, text in enumerate(inside, 1):
            style.box(ax, place + 0.05, -row, text, style.DATA if text == "model" else style.SOURCE)
        thickness = 3 if crossing == "every batch" else 1
        style.arrow(ax, (-0.88, -row - 0.1), (0.58, -row - 0.1), style.INK, lw=thickness)
        style.note(ax, -0.25, -row + 0.15, crossing, ha="center")
    ax.set(xlim=(-5.1, 4.8), ylim=(-2.6, 1.15))
    return Picture(
        figure,
        "Three pipelines. With feed_dict, Python reads, shuffles and batches, and every batch "
        "crosses into the session. With queues or tf.data, Python only starts the pipeline.",
    )


def repeats(reads: Reads) -> list[bool]:
    """Tell, for each read, whether it is of a training batch that was read before.

    >>> repeats([("train", 0), ("validation", 0), ("validation", 0), ("train", 0)])
    [False, False, False, True]
    """
    return [read[0] == "train" and read in reads[:place] for place, read in enumerate(reads)]


@guarded
def taking_turns(runs: Mapping[str, Reads]) -> Picture:
    """Draw each run's reads in order. A read is `("train", number)` or `("validation", number)`."""
    rows = {name: [(kind, int(n)) for kind, n in reads] for name, reads in runs.items()}
    longest = max(map(len, rows.values()), default=0)
    check_room(longest, MAX_READS, "reads")
    seen = {name: len({r for r in reads if r[0] == "train"}) for name, reads in rows.items()}
    summary = ", ".join(f"{count} with {name}" for name, count in seen.items())
    title = f"Different training batches read: {summary}"
    figure, ax = style.canvas(title, height=1.3 + 0.75 * len(rows))
    for row, (name, reads) in enumerate(rows.items()):
        style.note(ax, -0.45, 0.75 - 2 * row, name, size=style.TEXT)
        for place, ((kind, number), again) in enumerate(zip(reads, repeats(reads), strict=True)):
            _draw_read(ax, place, -2 * row, kind, number, again)
    bottom, span = 0.3 - 2 * len(rows), max(longest, 15)
    keys = [("train", False, "training"), ("train", True, "training, read before")]
    for place, (kind, again, text) in enumerate([("validation", False, "validation"), *keys]):
        _draw_read(ax, place * span / 4.5, bottom, kind, "n", again)
        style.note(ax, place * span / 4.5 + 0.65, bottom, text)
    style.note(ax, span - 0.55, 0.75, "time →", style.MUTED, ha="right")
    ax.set(xlim=(-0.6, span - 0.4), ylim=(bottom - 0.5, 1.2))
    repeated = ", ".join(f"{sum(repeats(reads))} with {name}" for name, reads in rows.items())
    return Picture(figure, f"Reads in order, a row for each run. {title}. Read again: {repeated}.")


def _draw_read(ax: Axes, x: float, y: float, kind: str, number: object, again: bool) -> None:
    if kind != "train":
        style.box(ax, x, y, f"v{number}", style.OTHER)
    elif again:
        style.box(ax, x, y, f"{number}↺", style.BAD)
    else:
        style.box(ax, x, y, str(number), style.DATA)

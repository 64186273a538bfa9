"""Batches as strips coloured by epoch: what the order of shuffle, batch and repeat does."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from minidata.dataset import Dataset
from minidata.viz import piece, style
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture
from minidata.viz.strips import ORDERS, USUAL_MARKS, Cell, Strip, run_order, strip_of
from minidata.viz.widget import Control, Live, Widget

ROOM = 36.0  # The width of a line, in cells.
GAP = 0.6
LINE = 2.2  # The height of a line of batches with its marks, in cells.
INCHES = 0.235  # Of height, for one cell.
EPOCH_STYLES = ("normal", "bold")  # So that neighbouring epochs differ in more than colour.
DUPLICATE_MARK: dict[str, Any] = {"marker": "_", "ms": 11, "mew": 3, "color": style.BAD}
EARLY_MARK: dict[str, Any] = {"marker": "v", "ms": 4, "color": style.BAD}
LIVE_MARKS = ("short", "frozen", "straddling", "with a duplicate", "early")
DEFINITIONS = {
    "short": "short: fewer elements than the batch size",
    "unmixed": "unmixed: a full batch of neighbours, as stored",
    "frozen": "frozen: another batch has the same members",
    "straddling": "straddling: holds more than one epoch",
    "with a duplicate": "duplicate: twice in one batch",
    "early": "early: ahead of an older epoch, so the two blend",
}


@guarded
def six_orders(
    n: int = 10,
    batch_size: int = 4,
    epochs: int = 3,
    seed: int = 1,
    dataset_class: Any = Dataset,
    marks: Sequence[str] = USUAL_MARKS,
) -> Picture:
    """Draw the batches of all six orders of shuffle, batch and repeat. The buffer is `n`.

    `dataset_class` needs only `range`, `map` and those three. `marks` are keys of `DEFINITIONS`.
    """
    if not DEFINITIONS.keys() >= set(marks):
        raise FigureError(f"No figure: marks must be among {list(DEFINITIONS)}, not {marks!r}.")
    strips = [run_order(o, n, batch_size, epochs, n, False, seed, dataset_class) for o in ORDERS]
    return _picture("Each stage sees only what the stage before it yields", strips, marks)


@guarded
def batches_over_epochs(n: int = 10, batch_size: int = 4, epochs: int = 3) -> Picture:
    """Draw batch before and after repeat, with the short batches kept and dropped."""
    strips = [
        run_order(order, n, batch_size, epochs, drop_remainder=drop)
        for drop in (False, True)
        for order in (("batch", "repeat"), ("repeat", "batch"))
    ]
    title = "After repeat, batch cannot see where an epoch ends"
    return _picture(title, strips, shown=("short", "straddling"))


@guarded
def batch_strips(batches: Iterable[Any]) -> Picture:
    """Draw any batches of ids: a dataset's, or a list from another library.

    The k-th time that an id comes is drawn as its epoch k, and the longest batch is taken as full.

    >>> print(batch_strips([[2, 0], [1, 1], [0, 2]]).alt.splitlines()[1])
    3 batches: 0 short, 0 unmixed, 1 straddling, 1 with a duplicate; 0 epochs blended.
    """
    return _picture("What each batch holds, and from which epoch", [strip_of(batches)])


def order_playground(
    order: Sequence[str] = ("repeat", "shuffle", "batch"),
    n: int = 10,
    batch_size: int = 4,
    epochs: int = 3,
    buffer_size: int = 10,
    drop_remainder: bool = False,
    seed: int = 1,
) -> Widget:
    """Drag shuffle, batch and repeat into any order, choose their sizes, and see the batches."""
    if tuple(order) not in ORDERS:
        raise ValueError(f"order must hold shuffle, batch and repeat, each once; got {order!r}")
    controls = {
        "order": Control(tuple(order), options=ORDERS),
        "n": Control(n, 1, 24),
        "epochs": Control(epochs, 1, 4),
        "batch_size": Control(batch_size, 1, 12),
        "buffer_size": Control(buffer_size, 1, 48),
        "seed": Control(seed, 0, 20),
        "drop_remainder": Control(drop_remainder, options=[False, True]),
    }

    def draw(**settings: Any) -> Picture:
        strip = run_order(**settings)
        strip = replace(strip, code=f"md.Dataset.{strip.code}")
        return _picture("The order of the stages decides what shares a batch", [strip], LIVE_MARKS)

    live = Live("playground", lambda **_: {"global_seed": piece.global_seed()})
    return Widget(draw, controls, live=live)


def _picture(title: str, strips: list[Strip], shown: Sequence[str] = USUAL_MARKS) -> Picture:
    figure, ax = style.canvas(title)
    y = 0.0
    for strip in strips:
        if strip.code:
            style.note(ax, 0, y, strip.code, family=style.MONO, weight="bold", size=9)
            y += 0.8
        style.note(ax, 0, y, strip.summary(shown), style.MUTED)
        y = _draw_strip(ax, strip, y + 1.3, shown) - 0.1
    epochs = {cell.epoch for strip in strips for batch in strip.batches for cell in batch}
    y = _draw_key(ax, y + 0.2, sorted(epochs), shown)
    ax.set(xlim=(-0.2, ROOM + 0.2), ylim=(y, -0.6))
    figure.set_figheight(0.4 + INCHES * (y + 0.6))
    lines = [(f"{s.code} gives " if s.code else "") + s.summary(shown) for s in strips]
    if len(strips) == 1:
        ids = (" ".join(str(cell.id) for cell in batch) for batch in strips[0].batches)
        lines.append(f"The batches are: {' | '.join(ids) or 'none'}")
    return Picture(figure, ".\n".join([title, *lines]) + ".")


def _draw_strip(ax: Axes, strip: Strip, y: float, shown: Sequence[str]) -> float:
    """Draw the batches from left to right, on as many lines as they need. Return the next y."""
    x = 0.0
    for batch in strip.batches:
        text = next((mark for mark in strip.marks(batch) if mark in shown), "")
        width = max(len(batch), 0.34 * len(text))
        if x + width > ROOM:
            x, y = 0.0, y + LINE
        for place, cell in enumerate(batch):
            _draw_cell(ax, x + place + 0.5, y, cell, shown)
        ax.add_patch(Rectangle((x, y - 0.45), len(batch), 0.9, fill=False, ec=style.INK, lw=0.8))
        style.note(ax, x, y + 0.98, text, style.MUTED, size=7.5)
        x += width + GAP
    return y + LINE


def _draw_cell(ax: Axes, x: float, y: float, cell: Cell, shown: Sequence[str]) -> None:
    color = style.SERIES[cell.epoch % len(style.SERIES)]
    ax.add_patch(Rectangle((x - 0.5, y - 0.45), 1, 0.9, fc=color, ec=style.GROUND, lw=0.6))
    face = {"weight": EPOCH_STYLES[cell.epoch % 2], "size": 9.5 - len(str(cell.id))}
    style.note(ax, x, y + 0.04, str(cell.id), style.ink_on(color), ha="center", **face)
    if cell.doubled and "with a duplicate" in shown:
        ax.plot(x, y + 0.62, **DUPLICATE_MARK)
    if cell.early and "early" in shown:
        ax.plot(x, y - 0.68, **EARLY_MARK)


def _draw_key(ax: Axes, y: float, epochs: list[int], shown: Sequence[str]) -> float:
    ax.plot([0, ROOM], [y - 0.7] * 2, color=style.FAINT, lw=1)
    for place, epoch in enumerate(epochs[:8]):
        color = style.SERIES[epoch % len(style.SERIES)]
        style.box(ax, 4.4 * place + 2, y, f"epoch {epoch}", color, width=4)
        ax.texts[-1].set_fontweight(EPOCH_STYLES[epoch % 2])
    for place, name in enumerate(shown):
        column, row = divmod(place, 3)
        line = y + 1 + 0.75 * row
        sign = {"early": EARLY_MARK, "with a duplicate": DUPLICATE_MARK}.get(name)
        style.note(ax, 17.5 * column + (1 if sign else 0), line, DEFINITIONS[name], style.MUTED)
        if sign:
            ax.plot(17.5 * column + 0.4, line, **sign)
    return y + 0.7 + 0.75 * min(3, len(shown))

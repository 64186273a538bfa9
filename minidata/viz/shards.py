"""Who gets which element, how files take turns, and how well that mixes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.analysis.measures import label_mix, shuffle_score
from minidata.ops import interleaving
from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, check_room, guarded
from minidata.viz.picture import Picture

MAX_BOXES = 30


def times_read(shares: Iterable[Iterable[Any]], n: int) -> NDArray[np.int64]:
    """Count how often each worker, a row, reads each of `range(n)`, a column.

    >>> times_read([[0, 2], [2]], 3).tolist()
    [[1, 0, 1], [0, 0, 1]]
    """
    read = [np.array(at_most(share, 10 * n, "a worker"), np.int64) for share in shares]
    return np.array([np.bincount(ids, minlength=n) for ids in read])


@guarded
def worker_shares(shares: Sequence[Iterable[Any]], n: int) -> Picture:
    """Draw which elements of `range(n)` each worker reads, and how often each is read in all."""
    check_room(n, MAX_BOXES, "elements")
    counts = times_read(shares, n)
    totals = counts.sum(axis=0)
    missed, repeated = int(np.sum(totals == 0)), int(np.sum(totals > 1))
    title = f"Each of the {n} elements is read exactly once"
    if missed or repeated:
        title = f"Of {n} elements, {missed} are never read and {repeated} are read more than once"
    figure, ax = style.canvas(title, height=1.1 + 0.35 * len(counts))
    for worker, row in enumerate(counts):
        style.note(ax, -0.8, -worker, f"worker {worker}", ha="right")
        for element, count in enumerate(row):
            color = style.DATA if count else style.tint(style.FAINT, 0.6)
            style.box(ax, element, -worker, str(element) if count else "", color)
    bottom = -len(counts) - 0.4
    style.note(ax, -0.8, bottom, "times read", ha="right")
    for element, total in enumerate(totals):
        color = style.tint(style.GOOD) if total == 1 else style.BAD
        style.box(ax, element, bottom, f"{total}×", color)
    ax.set(xlim=(-0.14 * n - 0.8, len(totals) - 0.4), ylim=(bottom - 0.5, 0.5))
    return Picture(figure, f"A row for each of {len(counts)} workers. {title}.")


def turns(lengths: Sequence[int], cycle_length: int, block_length: int) -> list[tuple[int, int]]:
    """Interleave files of these lengths, and return each output's (file, place in the file).

    >>> turns([2, 1], 2, 1)
    [(0, 0), (1, 0), (0, 1)]
    """
    files = [[(file, place) for place in range(length)] for file, length in enumerate(lengths)]
    return at_most(interleaving.interleave(files, iter, cycle_length, block_length), MAX_BOXES)


@guarded
def file_turns(lengths: Sequence[int], cycle_length: int, block_length: int = 1) -> Picture:
    """Draw when `interleave` reads each record of a few files, named a, b, c and so on."""
    check_room(len(lengths), len(style.SERIES), "files")
    order, letters = turns(lengths, cycle_length, block_length), "abcdef"[: len(lengths)]
    title = f"Files take turns: cycle_length={cycle_length}, block_length={block_length}"
    figure, ax = style.canvas(title, height=1.3 + 0.33 * len(lengths))
    bottom = -len(lengths) - 0.4
    for file, letter in enumerate(letters):
        style.note(ax, -0.8, -file, f"file {letter}", ha="right")
        if steps := [step for step, read in enumerate(order) if read[0] == file]:
            ax.plot([steps[0], steps[-1]], [-file] * 2, color=style.SERIES[file], lw=1, zorder=0)
    names = [f"{letters[file]}{place}" for file, place in order]
    for step, (file, _) in enumerate(order):
        for row in -file, bottom:
            style.box(ax, step, row, names[step], style.SERIES[file])
    width = max(len(order), 12)
    style.note(ax, -0.8, bottom, "output", ha="right", weight="bold")
    style.note(ax, width - 0.55, 0.3, "time →", style.MUTED, ha="right")
    ax.set(xlim=(-0.1 * width - 0.8, width - 0.4), ylim=(bottom - 0.5, 0.6))
    return Picture(figure, f"{title}. The output is {' '.join(names)}.")


def mixing(order: Sequence[int], labels: NDArray[Any], batch_size: int) -> tuple[float, float]:
    """Return an order's score, and the mean number of different labels in its whole batches.

    >>> [round(value, 1) for value in mixing([0, 2, 1, 3], np.array([0, 0, 1, 1]), 2)]
    [0.2, 2.0]
    """
    whole = len(order) - len(order) % batch_size
    batches = labels[list(order[:whole])].reshape(-1, batch_size)
    return shuffle_score(order), float(np.mean(label_mix(batches)))


@guarded
def mixing_compared(
    title: str, orders: Mapping[str, Iterable[Any]], labels: Any, batch_size: int = 32
) -> Picture:
    """Draw input against output position for several orders of the same labelled rows."""
    n, told = len(labels), []
    figure, axes = style.panels(title, 1, len(orders), height=3.2, sharey=True)
    for ax, (name, elements) in zip(axes, orders.items(), strict=True):
        order = [int(position) for position in at_most(elements, n)]
        if sorted(order) != list(range(n)):
            raise FigureError(f"No figure: {name!r} does not give each of the {n:,} rows once.")
        score, mix = mixing(order, np.asarray(labels), batch_size)
        ax.scatter(order, range(n), s=2, color=style.DATA, lw=0)
        measures = f"score {score:z.2f}\n{mix:.1f} labels a batch"
        style.label(ax, "input position", "output position" if ax is axes[0] else "")
        ax.set_title(f"{name}\n{measures}", size=style.SMALL, color=style.INK, loc="left")
        ax.set(xlim=(0, n), ylim=(0, n), aspect="equal")
        told.append(f"{name}: {measures}.".replace("\n", ", "))
    return Picture(figure, f"{title}. {' '.join(told)}")

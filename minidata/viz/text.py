"""Figures for text input: where a record is cut, what defaults do to data, and padded ids."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.viz import style
from minidata.viz.guard import at_most, guarded
from minidata.viz.picture import Picture


@guarded
def field_cuts(record: bytes, split: Callable[[bytes, bytes], Sequence[bytes]]) -> Picture:
    """Draw the fields that `split` finds in a record, under those of a plain `bytes.split`."""
    rows = {'record.split(b",")': record.split(b","), "split_fields": list(split(record, b","))}
    figure, ax = style.canvas("A comma inside quotes is part of its field", height=2.1)
    widest = max(sum(len(field) + 3 for field in fields) for fields in rows.values())
    for y, (name, fields) in zip((1.5, 0), rows.items(), strict=True):
        style.note(ax, 0, y + 0.62, f"{name}: {len(fields)} fields", size=style.TEXT)
        left = 0.0
        for field in fields:
            is_torn = field.count(b'"') % 2 == 1
            colour = style.tint(style.BAD if is_torn else style.DATA)
            edge = {"lw": 1.2, "ls": "--", "edgecolor": style.BAD} if is_torn else {}
            text = field.decode(errors="replace")
            width = len(field) + 2.4
            style.box(ax, left + width / 2, y, text, colour, width, **edge)
            left += width + 0.6
    ax.set(xlim=(-0.2, widest), ylim=(-0.5, 2.4))
    plain, found = map(len, rows.values())
    return Picture(figure, f"Cut at every comma, the record has {plain} fields; yours has {found}.")


def points_by_species(penguins: Iterable[Any]) -> dict[str, NDArray[Any]]:
    """Group `(species, x, y)` elements into an array of points for each species."""
    groups: dict[str, list[tuple[float, float]]] = {}
    for species, x, y in at_most(penguins, 10_000):
        groups.setdefault(species.decode(), []).append((float(x), float(y)))
    return {name: np.array(points) for name, points in sorted(groups.items())}


@guarded
def penguin_scatter(penguins: Iterable[Any]) -> Picture:
    """Plot `(species, bill length, body mass)` elements, and point out any at zero."""
    groups = points_by_species(penguins)
    points = np.concatenate(list(groups.values()))
    zeros = int((points == 0).all(axis=1).sum())
    title = "A default looks like a measurement" if zeros else "Species differ in bill and mass"
    figure, [ax] = style.panels(title, height=3.6)
    for name, colour, marker in zip(groups, style.SERIES, style.MARKERS, strict=False):
        x, y = groups[name].T
        ax.scatter(x, y, s=14, color=colour, marker=marker, lw=0, label=f"{name} ({len(x)})")
    ax.legend(frameon=False, fontsize=style.SMALL, loc="upper left", markerscale=1.5)
    if zeros:
        ax.scatter(0, 0, s=170, facecolor="none", edgecolor=style.BAD, lw=1.5)
        style.note(ax, 1.8, 0, f"{zeros} penguins with no bill and no mass", style.BAD)
    style.label(ax, "bill length (mm)", "body mass (g)")
    counts = ", ".join(f"{len(found)} {name}" for name, found in groups.items())
    return Picture(figure, f"Mass against bill length for {counts}; {zeros} lie at zero.")


@guarded
def token_grid(batch: NDArray[Any], vocabulary: dict[bytes, int]) -> Picture:
    """Draw a padded batch of ids, each with the token that it stands for."""
    words = {number: token.decode(errors="replace") for token, number in vocabulary.items()}
    rows, columns = batch.shape
    title = "Texts of any length become one rectangle of ids"
    figure, ax = style.diagram(title, height=0.9 + 0.55 * rows)
    for (row, column), number in np.ndenumerate(batch):
        special = {0: ("padding", style.HELD), 1: ("unknown", style.BAD)}
        word, colour = special.get(number) or (words.get(number, "?"), style.DATA)
        style.box(ax, column, row, f"{number}\n{word}", style.tint(colour), 0.94)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    ax.set(xticks=range(columns), yticks=range(rows))
    style.label(ax, "place in the text", "text")
    return Picture(
        figure,
        f"A batch of {rows} by {columns} ids, of which {(batch == 0).sum()} are padding and "
        f"{(batch == 1).sum()} unknown.",
    )

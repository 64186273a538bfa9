"""Padded batches, with the padding set apart from the data."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

MAX_ACROSS, MAX_DOWN = 36, 12  # Cells.


def padding_mask(batch: Any, value: Any) -> Any:
    """Mark the run of `value` that ends each row.

    >>> padding_mask(np.array([[0, 5, 0, 0]]), 0).tolist()
    [[False, False, True, True]]
    """
    return np.logical_and.accumulate((batch == value)[:, ::-1], axis=1)[:, ::-1]


@guarded
def padded_batches(batches: Iterable[Any], value: Any = 0) -> Picture:
    """Draw a few padded batches of short rows of numbers, side by side."""
    tables = [np.asarray(batch) for batch in at_most(batches, 12, "the pipeline")]
    if not tables or any(table.ndim != 2 or table.size == 0 for table in tables):
        raise FigureError("No figure: each batch must be a table, with a row for each element.")
    across, down = sum(table.shape[1] + 1 for table in tables), max(map(len, tables))
    if across > MAX_ACROSS or down > MAX_DOWN:
        limits = f"{MAX_ACROSS} cells across and {MAX_DOWN} down"
        raise FigureError(f"No figure: there is room for {limits}.")
    masks = [padding_mask(table, value) for table in tables]
    padding, cells = sum(mask.sum() for mask in masks), sum(mask.size for mask in masks)
    title = f"Padding makes each batch a rectangle: here it takes {padding} of {cells} cells"
    figure, ax = style.canvas(title, height=1.1 + 0.3 * down)
    left = 0
    for table, mask in zip(tables, masks, strict=True):
        style.note(ax, left - 0.45, -0.9, f"shape {table.shape}", style.MUTED)
        for (y, x), number in np.ndenumerate(table):
            style.box(ax, left + x, y, str(number), style.HELD if mask[y, x] else style.DATA)
        left += table.shape[1] + 1
    style.box(ax, 0.5, down + 0.3, "data", style.DATA, width=1.9)
    style.box(ax, 2.5, down + 0.3, "padding", style.HELD, width=1.9)
    ax.set(xlim=(-0.6, max(across, 20) - 1.4), ylim=(down + 0.8, -1.3))
    shapes = ", ".join(str(table.shape) for table in tables)
    return Picture(figure, f"{title}. The batches have the shapes {shapes}.")

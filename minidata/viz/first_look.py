"""The digits themselves, alone and in batches."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

MAX_IN_A_ROW = 16


@guarded
def show_digits(
    images: Any, title: str = "Each image is 8 rows of 8 numbers: darker is larger"
) -> Picture:
    """Draw a few images in a row, each over its place in that row."""
    row = _checked_images(images)
    figure, ax = style.diagram(title, height=1.7)
    _draw_row(ax, row, 0)
    ax.set_xticks(range(len(row)))
    ax.set(xlim=(-0.5, max(len(row), 10) - 0.5), ylim=(0.5, -0.5), yticks=[])
    style.label(ax, x="place in the row")
    ax.xaxis.label.set_x(len(row) / max(len(row), 10) / 2)
    return Picture(figure, f"{len(row)} handwritten digits in a row, each of 8 by 8 pixels.")


@guarded
def show_batches(batches: Iterable[Any]) -> Picture:
    """Draw each batch of images as one row."""
    rows = [_checked_images(batch) for batch in at_most(batches, 8, "the list of batches")]
    sizes = [len(row) for row in rows]
    title = "Batches cut the images into groups; the last holds what is left"
    figure, ax = style.diagram(title, height=0.9 + 0.62 * len(rows))
    for y, row in enumerate(rows):
        _draw_row(ax, row, y)
        style.note(ax, len(row) - 0.4, y, f"{len(row)} images", style.MUTED)
    ax.set_yticks(range(len(rows)), [f"batch {y}" for y in range(len(rows))])
    ax.set(xlim=(-0.5, max([*sizes, 8]) + 1), ylim=(len(rows) - 0.5, -0.5), xticks=[])
    return Picture(figure, f"{len(rows)} rows of digits, one a batch, of sizes {sizes}.")


def _checked_images(images: Any) -> np.ndarray:
    array = np.asarray(images)
    if array.shape[1:] != (8, 8) or not 0 < len(array) <= MAX_IN_A_ROW:
        raise FigureError(
            f"No figure: a row holds 1 to {MAX_IN_A_ROW} images of 8 by 8, "
            f"and this has shape {array.shape}."
        )
    return array


def _draw_row(ax: Axes, images: np.ndarray, y: int) -> None:
    for x, image in enumerate(images):
        extent = (x - 0.43, x + 0.43, y + 0.43, y - 0.43)
        ax.imshow(image, cmap="gray_r", vmin=0, extent=extent, interpolation="nearest")
        frame = Rectangle((x - 0.43, y - 0.43), 0.86, 0.86, fill=False, lw=0.6, ec=style.MUTED)
        ax.add_patch(frame)

"""One element of a dataset, in a few characters or as a small picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from minidata.elements.structure import flatten, outline
from minidata.viz import style


def brief(value: Any) -> str:
    """Write a value briefly: an array by its type and shape, a scalar by its value.

    >>> brief((np.zeros((8, 8), np.uint8), np.int64(3), b"ab", [0.5]))
    "(uint8[8, 8], 3, b'ab', [0.5])"
    """
    if isinstance(value, tuple | dict):
        return outline(value, brief)
    if isinstance(value, np.ndarray) and value.ndim:
        text = f"{value.dtype}{list(value.shape)}"
    elif isinstance(value, np.ndarray | np.generic):
        text = str(value)
    elif isinstance(value, int | float | str | bytes | list | None):
        text = repr(value)
    else:
        text = f"<{type(value).__name__}>"
    return clipped(text, 24)


def clipped(text: str, width: int) -> str:
    """Cut a text that is too long, and end it with an ellipsis."""
    return text if len(text) <= width else text[: width - 1] + "…"


def draw_element(
    ax: Axes, x: float, y: float, element: Any, color: str, strength: float = 1.0
) -> None:
    """Draw an element 0.8 high: its 8 by 8 image if it has one, and otherwise its text.

    The y axis must point down.
    """
    images = [leaf for leaf in flatten(element) if getattr(leaf, "shape", None) == (8, 8)]
    if not images:
        style.box(ax, x, y, brief(element), style.tint(color, strength), 0.8, zorder=2)
        return
    extent = (x - 0.4, x + 0.4, y + 0.4, y - 0.4)
    ax.imshow(images[0], "gray_r", alpha=strength, extent=extent, interpolation="nearest", zorder=2)
    ax.add_patch(Rectangle((x - 0.4, y - 0.4), 0.8, 0.8, fill=False, lw=1.6, ec=color, zorder=3))


def arrow(ax: Axes, start: style.Point, end: style.Point, color: str, dashed: bool = False) -> None:
    """Draw an arrow between two points, which touches both."""
    line = (0, (3, 2)) if dashed else "-"
    style.arrow(ax, start, end, color, "-|>", lw=1.2, ls=line, shrinkA=0, shrinkB=0)

"""One look for every figure: a palette with fixed meanings, sizes, and axes set up alike.

The hues are Okabe and Ito's, which people with the common kinds of colour blindness can tell
apart, made lighter or darker where digits stand on them. Colour is never the only cue: add a label,
a marker or a hatch. A dark theme turns the lightness over, so no text says "dark" or "white".
Nothing here touches pyplot or `rcParams`, so a learner's own plots look as they always did.
"""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

Point = tuple[float, float]

GROUND = "#ffffff"
INK = "#1f2328"  # Text, and what is exact or expected.
MUTED = "#636c76"  # Axes and notes.
FAINT = "#e3e6ea"  # Grids, and what is absent, unread or spent.

DATA = "#0072b2"  # Elements that came out; whatever was measured; training data; a payload.
HELD = "#e69f00"  # What is held or waiting: a buffer, a cache, a cursor, padding.
SOURCE = "#56b4e9"  # Input; a producer; a header.
GOOD = "#009e73"  # Right, verified, the learner's own.
BAD = "#c44f00"  # Wrong, damaged, lost, duplicated.
OTHER = "#cc79a7"  # A second stream: test data, another iterator.

# For things that are merely different, such as epochs or shards. BAD is left free to mark faults.
SERIES = (DATA, HELD, "#62d2b0", OTHER, SOURCE, "#f0e442")
MARKERS = ("o", "s", "^", "D", "v", "P")

ROOT_SCALE = "square-root scale"  # Every map has it, so that small amounts show, and says so.
AMOUNT = LinearSegmentedColormap.from_list("amount", [GROUND, SOURCE, DATA, "#04243b"])
DIFFERENCE = LinearSegmentedColormap.from_list("difference", [DATA, GROUND, BAD])

WIDTH = 7.6  # Inches. At DPI, this fits a notebook on a laptop without being scaled.
DPI = 100
TITLE, TEXT, SMALL = 12.0, 10.0, 8.5  # Points.
MONO = "DejaVu Sans Mono"  # It comes with matplotlib, as the default face does.


def figure(title: str, height: float = 3.2) -> Figure:
    """Return an empty figure. Its title states the one point that it makes."""
    made = Figure(figsize=(WIDTH, height), dpi=DPI, facecolor=GROUND, layout="constrained")
    FigureCanvasAgg(made)
    made.suptitle(title, x=0.012, ha="left", size=TITLE, weight="bold", color=INK, parse_math=False)
    return made


def panels(
    title: str, rows: int = 1, columns: int = 1, *, height: float = 3.2, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its styled axes, row by row. `options` go to `Figure.subplots`."""
    made = figure(title, height)
    return made, [tidy(ax) for ax in made.subplots(rows, columns, squeeze=False, **options).flat]


def diagram(title: str, height: float = 3.2) -> tuple[Figure, Axes]:
    """Return a figure and one panel with no lines at its sides, for boxes and arrows."""
    made, [ax] = panels(title, height=height)
    ax.spines[:].set_visible(False)
    return made, ax


def canvas(title: str, height: float = 3.2) -> tuple[Figure, Axes]:
    """Return a figure and one panel that shows only what is drawn on it: no ticks, no labels."""
    made, [ax] = panels(title, height=height)
    ax.set_axis_off()
    return made, ax


def tidy(ax: Axes) -> Axes:
    """Give axes the course's look."""
    ax.set_facecolor(GROUND)
    ax.set_prop_cycle(color=SERIES)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(colors=MUTED, labelsize=SMALL, length=3)
    return ax


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Name the two axes, and the panel if the figure has several."""
    ax.set_xlabel(x, size=TEXT, color=INK)
    ax.set_ylabel(y, size=TEXT, color=INK)
    ax.set_title(title, size=TEXT, color=INK, loc="left")


def label_bar(bar: Colorbar, name: str) -> None:
    """Name a colour bar, and give it the course's look."""
    bar.set_label(name, size=SMALL, color=INK)
    bar.ax.tick_params(labelsize=SMALL, colors=MUTED)


def warn(made: Figure, *sentences: str) -> str:
    """Write what is missing from a figure below it, and return that for the end of its alt text."""
    said = [sentence for sentence in sentences if sentence]
    if said:
        lines = "\n".join(textwrap.fill(sentence, 115) for sentence in said)
        made.supxlabel(lines, x=0.012, ha="left", size=SMALL, color=BAD, parse_math=False)
    return "".join(f" {sentence}" for sentence in said)


def note(ax: Axes, x: float, y: float, text: str, color: str = INK, **options: Any) -> None:
    """Write a direct label. It is taken as plain text, dollar signs and all."""
    usual: dict[str, Any] = {"size": SMALL, "va": "center", "parse_math": False}
    ax.text(x, y, text, color=color, **usual | options)


def box(
    ax: Axes, x: float, y: float, text: str, color: str, width: float = 0.9, **options: Any
) -> None:
    """Draw one element as a labelled box, 0.8 high, centred on (x, y)."""
    usual: dict[str, Any] = {"facecolor": color, "lw": 0}
    ax.add_patch(Rectangle((x - width / 2, y - 0.4), width, 0.8, **usual | options))
    note(ax, x, y, text, ink_on(color), ha="center")


def arrow(ax: Axes, start: Point, end: Point, color: str, head: str = "->", **look: Any) -> None:
    """Draw an arrow between two points. `look` goes to matplotlib's `FancyArrowPatch`."""
    ax.annotate("", end, start, arrowprops={"arrowstyle": head, "color": color, **look})


def tint(color: str, strength: float = 0.3) -> str:
    """Return a paler, opaque version of a colour.

    >>> tint("#000000", 0.2)
    '#cccccc'
    """
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(color))
    return to_hex((red, green, blue))


def ink_on(color: str) -> str:
    """Return the colour of text that reads best on this one.

    >>> ink_on(DATA) == GROUND, ink_on(HELD)
    (True, '#000000')
    """
    red, green, blue = (part**2.2 for part in to_rgb(color))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 else GROUND

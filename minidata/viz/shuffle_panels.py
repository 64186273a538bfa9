"""The panels from which the shuffle's figures are put together.

Each draws on the axes that it is given, and returns a sentence for the alt text.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from minidata.analysis.law import expected_score, score_spread
from minidata.analysis.orders import displacements
from minidata.analysis.sample import Sample
from minidata.viz import style
from minidata.wording import counted


def scatter(ax: Axes, sample: Sample) -> str:
    """Draw where each input came out in the first run, and the edge that none may cross."""
    order, n, early = sample.orders[0], sample.n, min(sample.buffer_size, sample.n) - 1
    outputs, late = np.arange(len(order)), displacements(order)
    right = late >= -early
    dot = float(np.clip(45 / np.sqrt(n), 1.0, 5))
    ax.plot(order[right], outputs[right], "o", ms=dot, mew=0, c=style.DATA, label="elements")
    ax.plot(order[~right], outputs[~right], "x", ms=dot + 2, c=style.BAD, label="too early")
    edge = np.array([[early, -0.5], [n - 0.5, n - 1 - early]])
    ax.fill(*np.vstack([edge, [n - 0.5, -0.5]]).T, color=style.FAINT, lw=0)
    ax.plot(*edge.T, c=style.INK, lw=0.8, label="edge")
    text = f"out of reach:\nat most {early:,} early"
    style.note(ax, 0.97, 0.03, text, transform=ax.transAxes, ha="right", va="bottom")
    ax.texts[-1].set_visible(early < 0.4 * n and bool(right.all()))
    _position_ticks(ax, n, max(n, len(order)))
    style.label(ax, "input position", "output position")
    wrong = f" Faults: {sample.faults()}." if any(sample.faults()) else ""
    return (
        f"Elements came out up to {max(0, -late.min(initial=0)):,} places early "
        f"(the limit is {early:,}) and up to {late.max(initial=0):,} late.{wrong}"
    )


def maps(axes: Sequence[Axes], sample: Sample, bands: int) -> str:
    """Draw the measured and the exact chances of each move, and their difference."""
    edges, measured, exact = sample.positions(bands)
    top = max(float(exact.max()), min(3 / len(exact), 1))  # A flat map is not to be all dark.
    shades = PowerNorm(0.5, 0, top)  # Or the long, thin tail would not show.
    runs = len(sample.orders)
    layers = [
        (f"measured, {counted(runs, 'run')}", measured, style.AMOUNT, shades),
        ("exact", exact, style.AMOUNT, shades),
        ("measured − exact", measured - exact, style.DIFFERENCE, Normalize(-top / 2, top / 2)),
    ]
    for ax, (name, table, colors, norm) in zip(axes, layers, strict=True):
        ax.pcolormesh(edges - 0.5, edges - 0.5, table.T, cmap=colors, norm=norm)
        _position_ticks(ax, sample.n, sample.n, mark_outputs=ax is axes[0])
        style.label(ax, "input position", "output position" if ax is axes[0] else "", name)
    gap = 100 * np.abs(measured - exact).max()
    return f"Measured and exact chances differ by at most {gap:.0f} in 100."


def histogram(ax: Axes, sample: Sample) -> str:
    """Draw how far the elements moved, under the exact distribution."""
    edges, measured, exact = sample.displacements()
    ax.stairs(measured, edges - 0.5, fill=True, color=style.tint(style.DATA, 0.6), label="measured")
    ax.stairs(exact, edges - 0.5, color=style.INK, lw=1.1, label="exact")
    ax.axvline(0, color=style.MUTED, lw=0.8, ls=":")
    ax.set_ylim(0, 1.35 * max(measured.max(), exact.max()))
    _draw_key(ax, "■", x=1, side="right")
    ax.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.label(ax, "places late (− is early)", "share of elements")
    early = np.mean(np.concatenate([displacements(order) for order in sample.orders]) < 0)
    return f"{early:.0%} of elements came out early."


def curve(ax: Axes, n: int, scores: Mapping[int, float | None]) -> str:
    """Draw measured scores, by buffer size, on the curve of the expected score."""
    sizes = np.unique(np.linspace(1, n, 41).astype(int))
    ax.plot(sizes / n, [expected_score(n, s) for s in sizes], c=style.INK, lw=1.1, label="exact")
    sizes = sizes[:: 2 if len(sizes) == 41 else 1]
    mean, spread = (np.array([law(n, s) for s in sizes]) for law in (expected_score, score_spread))
    low, high = np.maximum(mean - 2 * spread, 0), mean + 2 * spread
    ax.fill_between(sizes / n, low, high, color=style.FAINT, lw=0, zorder=0, label="band")
    known = {size: score for size, score in scores.items() if score is not None}
    shares = [min(size / n, 1) for size in known]
    ax.plot(shares, list(known.values()), "o", c=style.DATA, clip_on=not known, label="measured")
    _draw_key(ax, "●", x=0.04, side="left")
    style.note(ax, 0.04, 0.77, "▒ 19 runs in 20", style.MUTED, transform=ax.transAxes)
    ax.set(xlim=(0, 1), ylim=(min([0, *known.values()]), max([1.05, *high, *known.values()])))
    ax.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    ax.set_yticks([0, 1])
    style.label(ax, "buffer size / data size", "score")
    return " ".join(
        f"Buffer {size:,}: {scored(score)}, {expected(n, size)}." for size, score in scores.items()
    )


def expected(n: int, size: int) -> str:
    """Give the mean score, and two standard deviations: about 19 runs in 20 are that near it."""
    return f"expected {expected_score(n, size):.3f} ± {2 * score_spread(n, size):.3f}"


def scored(score: float | None) -> str:
    """Put a score into words. An order that lost or repeated an element has none."""
    return "no score" if score is None else f"score {score:z.3f}"


def _draw_key(ax: Axes, mark: str, x: float, side: str) -> None:
    """Name the two layers in a top corner."""
    for y, text, color in (0.95, f"{mark} measured", style.DATA), (0.86, "— exact", style.INK):
        style.note(ax, x, y, text, color, transform=ax.transAxes, ha=side)


def _position_ticks(ax: Axes, inputs: int, outputs: int, mark_outputs: bool = True) -> None:
    ax.set_xticks([0, inputs - 1], ["0", f"{inputs - 1:,}"])
    marked = [0, outputs - 1] if mark_outputs else []
    ax.set_yticks(marked, [f"{position:,}" for position in marked])
    ax.set(xlim=(-0.5, inputs - 0.5), ylim=(-0.5, outputs - 0.5))

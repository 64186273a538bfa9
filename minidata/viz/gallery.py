"""A gallery of wrong shuffles, each drawn exactly as the chances that it gives.

No shuffle runs here. A fault is a rule for which orders can come out and how often, so the
chances are sums over all the orders of a few elements.
"""

import functools
from itertools import permutations

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from minidata.viz import style
from minidata.viz.picture import Picture

N, BUFFER = 8, 3
FAULTS = ("block-wise", "off by one", "biased", "never drained")
LETTERS = "ABCD"


@functools.cache
def gallery_chances() -> dict[str, NDArray[np.float64]]:
    """Return, for "right" and for each fault, the chance that input i is output j, at `[i, j]`."""
    orders, places = np.array(list(permutations(range(N)))), np.arange(N)
    earliest = (orders - places).max(axis=1)
    overtakings = np.triu(orders[:, :, None] > orders[:, None, :]).sum(axis=(1, 2))
    weights = {
        "right": earliest < BUFFER,
        "block-wise": (orders // BUFFER == places // BUFFER).all(axis=1),
        "off by one": earliest <= BUFFER,
        "biased": (earliest < BUFFER) * 0.4**overtakings,
    }
    lands = orders[:, None, :] == places[:, None]
    tables = {
        name: np.average(lands[weight > 0], axis=0, weights=weight[weight > 0])
        for name, weight in weights.items()
    }
    return tables | {"never drained": tables["right"] * (places <= N - BUFFER)}


def wrong_shuffles() -> Picture:
    """Draw a right shuffle and four wrong ones, lettered."""
    tables = gallery_chances()
    # Any order but the one in which they are named.
    shown = sorted(FAULTS, key=lambda name: name[3])
    title = f"One right shuffle of {N} elements with a buffer of {BUFFER}, and four wrong ones"
    figure, axes = style.panels(title, 2, 3, height=5.5)
    _draw_chances(axes[0], tables["right"], "right")
    said = [f"Right: {_described(tables['right'])}."]
    for ax, letter, name in zip([*axes[1:3], *axes[4:]], LETTERS, shown, strict=True):
        _draw_chances(ax, tables[name], letter)
        said.append(f"{letter}: {_described(tables[name])}.")
    for ax in axes[0], axes[4]:
        ax.set_ylabel("output position")
    axes[3].set_axis_off()
    key = (
        "Each number is the chance,\nin percent, that the input\nbelow it comes out at the\n"
        "position to its left.\n\nA right shuffle puts nothing\nunder the steps."
    )
    style.note(axes[3], -0.1, 0.55, key, size=style.TEXT, transform=axes[3].transAxes)
    return Picture(figure, f"Five maps of the chance that input i is output j. {' '.join(said)}")


def _draw_chances(ax: Axes, table: NDArray[np.float64], name: str) -> None:
    ax.imshow(table.T, origin="lower", cmap=style.AMOUNT, vmin=0, vmax=0.7, aspect="auto")
    for (i, j), chance in np.ndenumerate(table):
        if chance:
            text = f"{100 * chance:.0f}" if chance >= 0.01 else "<1"
            style.note(ax, i, j, text, style.GROUND if chance > 0.36 else style.INK, ha="center")
    corners = np.arange(BUFFER, N + 1) - 0.5
    ax.step(corners, corners - BUFFER, where="pre", color=style.INK, lw=1.2)
    ax.set(xticks=range(N), yticks=range(N), xlim=(-0.5, N - 0.5))
    style.label(ax, "input position")
    ax.set_title(name, size=style.TITLE, color=style.INK, loc="left")


def _described(table: NDArray[np.float64]) -> str:
    first = ", ".join(f"{chance:.0%}" for chance in table[:, 0] if chance)
    reached = np.flatnonzero(table[0])
    return (
        f"output 0 is one of the first {np.count_nonzero(table[:, 0])} inputs ({first}), "
        f"and input 0 comes out at {reached[0]} to {reached[-1]}"
    )

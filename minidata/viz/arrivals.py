"""Which id came when: the whole output of a pipeline in one picture."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, check_room, guarded
from minidata.viz.picture import Picture

MAX_BATCHES, MAX_IDS, MAX_EPOCHS = 20_000, 50_000, 12


def repeats(ids: NDArray[Any], n: int) -> NDArray[np.bool_]:
    """Tell for each id whether it has come before in its own stretch of `n`.

    >>> repeats(np.array([0, 1, 1, 1, 2]), n=3).tolist()
    [False, False, True, False, False]
    """
    again = np.ones(len(ids), bool)
    for start in range(0, len(ids), n):
        again[start + np.unique(ids[start : start + n], return_index=True)[1]] = False
    return again


@guarded
def arrivals(
    batches: Iterable[Any], n: int, title: str = "A sound epoch is an even cloud, with no id twice"
) -> Picture:
    """Draw each id at its output position, with a border after every `n` of them.

    A batch is its ids, or a tuple that starts with them.
    """
    found = at_most(batches, MAX_BATCHES, "the batches")
    parts = [np.ravel(each[0] if isinstance(each, tuple) else each) for each in found]
    check_room(sum(map(len, parts)), MAX_IDS, "ids")
    ids = np.concatenate(parts)
    if ids.dtype.kind not in "iu" or n < 1:
        raise FigureError("No figure: each batch must start with integer ids, and n be above 0.")
    starts, again = range(0, len(ids), n), repeats(ids, n)
    check_room(len(starts), MAX_EPOCHS, "epochs")

    figure, [ax] = style.panels(title)
    positions, size = np.arange(len(ids)), np.clip(6000 / len(ids), 3, 30)
    ax.scatter(positions[~again], ids[~again], size, style.DATA, lw=0)
    ax.scatter(positions[again], ids[again], 2 * size, style.BAD, marker="x", lw=0.6)
    said = []
    for epoch, start in enumerate(starts):
        marks = again[start : start + n]
        once, twice = int(np.sum(~marks)), int(np.sum(marks))
        said.append(f"Epoch {epoch} has {once:,} different ids, and {twice:,} that came again.")
        ax.axvline(start + n - 0.5, color=style.MUTED, lw=0.8, ls="--")
        text = f"epoch {epoch}" + (f"\n× {twice:,} again" if twice else "")
        above = {"transform": ax.get_xaxis_transform(), "ha": "center", "va": "bottom"}
        style.note(ax, start + n / 2, 1.01, text, style.BAD if twice else style.INK, **above)
    top = max(n - 1, ids.max())
    ax.set(xlim=(-0.5, len(starts) * n), ylim=(-0.03 * top - 0.5, 1.03 * top + 0.5))
    ax.locator_params(integer=True)
    style.label(ax, "output position", "id")
    return Picture(figure, " ".join([f"{title}.", *said]))

"""Which side of a split each element is on, epoch by epoch."""

from collections.abc import Iterable
from typing import Any

from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, check_room, guarded
from minidata.viz.picture import Picture

MAX_IDS, MAX_EPOCHS = 40, 12
SIDES = {  # (in train, in test): its letter, colour and name.
    (True, False): ("", style.DATA, "train"),
    (False, True): ("t", style.OTHER, "test"),
    (True, True): ("×", style.BAD, "both"),
    (False, False): ("–", style.FAINT, "neither"),
}


def sides(train: Iterable[Any], test: Iterable[Any], epochs: int) -> list[dict[int, str]]:
    """For each epoch, say of each id that ever came where it was.

    >>> sides([0, 1], [1, 2], epochs=1)
    [{0: 'train', 1: 'both', 2: 'test'}]
    """
    passes = [
        [[int(x) for x in at_most(part, MAX_IDS, "a part")] for part in (train, test)]
        for _ in range(epochs)
    ]
    ids = sorted({x for parts in passes for part in parts for x in part})
    return [{x: SIDES[x in a, x in b][2] for x in ids} for a, b in passes]


@guarded
def split_by_epoch(train: Iterable[Any], test: Iterable[Any], epochs: int = 4) -> Picture:
    """Draw a row for each pass over two small datasets of ids, and a column for each id."""
    if not 1 <= epochs <= MAX_EPOCHS:
        raise FigureError(f"No figure: epochs must be from 1 to {MAX_EPOCHS}, not {epochs}.")
    rows = sides(train, test, epochs)
    width = len(rows[0])
    check_room(width, MAX_IDS, "ids")
    title = "A split is right only if every column is all train or all test"
    figure, ax = style.diagram(title, height=1.25 + 0.3 * epochs)
    looks = {name: (letter, color) for letter, color, name in SIDES.values()}
    for y, row in enumerate(rows):
        for x, side in enumerate(row.values()):
            style.box(ax, x, y, *looks[side])
    for place, (name, (letter, color)) in enumerate(looks.items()):
        centre = width * (place + 0.5) / 7 - 0.5
        style.box(ax, centre, -1.2, f"{letter}  {name}".strip(), color, width=width / 7.5)
    ax.set(xlim=(-0.6, width - 0.4), ylim=(epochs - 0.4, -1.7))
    ax.set_xticks(range(width), map(str, rows[0]))
    ax.set_yticks(range(epochs), [f"epoch {number}" for number in range(epochs)])
    ax.tick_params(length=0)
    style.label(ax, x="element")
    lines = [
        f"Epoch {number} tests on {[x for x in row if row[x] in ('test', 'both')]}, "
        f"and also trains on {list(row.values()).count('both')} of them."
        for number, row in enumerate(rows)
    ]
    return Picture(figure, "\n".join([f"{title}.", *lines]))

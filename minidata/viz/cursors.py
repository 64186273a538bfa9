"""Two iterators that take turns on one sequence."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from minidata.errors import OutOfRangeError
from minidata.viz import style
from minidata.viz.elements import draw_element
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

MAX_ELEMENTS = 8
MAX_TURNS = 12
COLORS = {"a": style.DATA, "b": style.OTHER}


class Turn(NamedTuple):
    """One call, and what came of it: the element at `place`, or the end."""

    name: str
    call: str
    place: int | None
    outcome: str


def take_turns(elements: list[Any], iterators: dict[str, Any], turns: str) -> list[Turn]:
    """Ask the iterators that the letters of `turns` name, and find each reply in `elements`.

    >>> [turn.place for turn in take_turns([7, 8], {"a": iter([7, 8]), "b": iter([7])}, "abab")]
    [0, 0, 1, None]
    """
    if not 0 < len(turns) <= MAX_TURNS or set(turns) - iterators.keys():
        raise FigureError(f'No figure: give 1 to {MAX_TURNS} turns, each "a" or "b", as in "aab".')
    places = {repr(element): place for place, element in enumerate(elements)}
    if len(places) < len(elements):
        raise FigureError("No figure: two elements are equal, so a reply could be either.")
    found = []
    for name in turns:
        get_next = getattr(iterators[name], "get_next", None)
        call = f"{name}.get_next()" if get_next else f"next({name})"
        try:
            place = places.get(repr(get_next() if get_next else next(iterators[name])))
        except (StopIteration, OutOfRangeError) as error:
            found.append(Turn(name, call, None, type(error).__name__))
        else:
            outcome = "not an element" if place is None else f"element {place}"
            found.append(Turn(name, call, place, outcome))
    return found


@guarded
def two_cursors(title: str, elements: Iterable[Any], a: Any, b: Any, turns: str) -> Picture:
    """Draw one row for each call. It shows which element came, and so where that iterator is."""
    listed = at_most(elements, MAX_ELEMENTS)
    found = take_turns(listed, {"a": a, "b": b}, turns)
    figure, ax = style.diagram(title, height=0.9 + 0.46 * len(found))
    trails: dict[str, list[tuple[float, int]]] = {"a": [], "b": []}
    step = 1.8
    for y, turn in enumerate(found):
        color = COLORS[turn.name]
        for x, element in enumerate(listed):
            if x == turn.place:
                draw_element(ax, x * step, y, element, color)
                style.note(ax, x * step + 0.5, y - 0.22, turn.name, color, weight="bold")
                trails[turn.name].append((x * step, y))
            else:
                draw_element(ax, x * step, y, element, style.FAINT, 0.2)
        style.note(ax, -1, y, turn.call, color, ha="right", family=style.MONO, size=style.TEXT)
        weight = "bold" if turn.place is None else "normal"
        style.note(ax, len(listed) * step - 0.6, y, turn.outcome, color, weight=weight)
    for name, trail in trails.items():
        xs, ys = [x for x, _ in trail], [y for _, y in trail]
        ax.plot(xs, ys, "-" if name == "a" else "--", color=COLORS[name], zorder=1)
    ax.set_xticks([x * step for x in range(len(listed))], [str(x) for x in range(len(listed))])
    ax.set(xlim=(-4, len(listed) * step + 2.6), ylim=(len(found) - 0.5, -0.5), yticks=[])
    ax.set_aspect("equal")
    style.label(ax, x="position in the data", y="← time")
    told = "; ".join(f"{turn.name}: {turn.outcome}" for turn in found)
    return Picture(figure, f"Two iterators take turns. {told}.")

"""A shuffle step by step: its input, its buffer and its output, as a still and as a widget."""

import textwrap
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from minidata.analysis.orders import order_of
from minidata.analysis.runs import Shuffle
from minidata.analysis.trace import ShuffleStep, trace_order
from minidata.viz import style
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture
from minidata.viz.recording import is_yours, recorded_steps
from minidata.viz.widget import Control, Live, Widget

MAX_ELEMENTS = 24  # Elements whose boxes fit in a row.
TITLE_WIDTH = 70


@guarded
def shuffle_steps(
    data: int | Iterable[Any] = 10,
    buffer_size: int | None = None,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Draw every step of a shuffle, one to a row.

    If `data` is a number, `range(data)` goes through `shuffle`, by default the plugged-in one,
    with a buffer of 4 unless told. Otherwise `data` is already shuffled: see `order_of`.
    """
    steps, n, size = _trace(data, buffer_size, seed, shuffle)
    faults = [step.fault for step in steps if step.fault]
    title = f"One element leaves the buffer of {size}, and the next input takes its slot"
    if any(_has_room(step, n) for step in steps):
        title = f"This shuffle picks while its buffer of {size} has room, and input is waiting"
    if faults:
        title = textwrap.fill(f"This is not a buffer shuffle of {size}: {faults[0]}", TITLE_WIDTH)
    figure, ax = style.canvas(title, height=0.9 + 0.27 * len(steps))
    unread = max(n - steps[0].read, 3)
    left = max(len(steps) - 1, 3) + 1.5  # The buffer's first slot.
    right = left + max(3, *(len(step.slots) for step in steps)) + 1.5  # The next input.
    for row, step in enumerate(steps):
        style.note(ax, -0.9, row, "end" if step.pick is None else str(row + 1), ha="right")
        _draw_output(ax, step, row)
        _draw_buffer(ax, step, size, left, row)
        for place, element in enumerate(range(step.read, n)):
            style.box(ax, right + place, row, str(element), style.tint(style.SOURCE, 0.5))
    for x, name in (-2, "step"), (0, "output"), (left, "← buffer"), (right, "← not read yet"):
        style.note(ax, x - 0.45, -1, name, size=style.TEXT)
    if _reads_ahead(steps[0], size):
        below = sum(_reads_ahead(step, size) for step in steps)
        style.note(ax, left + size - 0.4, below, "↑ waiting", style.MUTED)
    ax.set(xlim=(-2.5, right + unread), ylim=(len(steps) - 0.4, -1.5))
    verdict = f"Fault: {faults[0]}." if faults else f"At first it holds {_held(steps[0], size)}."
    alt = f"{n} elements pass through a buffer of {size}, one step to a row. {verdict}"
    return Picture(figure, f"{alt} The output is {_listed(steps[-1].before)}.")


def step_through(
    data: int | Iterable[Any] = 16,
    buffer_size: int | None = None,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Widget:
    """Play a shuffle, or move through it step by step. The arguments are `shuffle_steps`'s."""
    steps, n, size = guarded(_trace)(data, buffer_size, seed, shuffle)
    is_order = isinstance(data, Iterable)
    recording = {
        "n": n,
        "size": min(size, n),
        "origin": "a given order" if is_order else "a right shuffle",
        "steps": [
            {
                "read": step.read,
                "slots": step.slots,
                "pick": step.pick,
                "caption": _caption(steps, index, n),
                "is_wrong": bool(step.fault),
                "reads_ahead": _reads_ahead(step, size),
            }
            for index, step in enumerate(steps)
        ],
    }
    watched = "" if is_order or shuffle else "shuffle"
    live = Live(
        "steps", lambda step: recording, not is_order and is_yours(shuffle), watched, is_fixed=True
    )
    controls = {"step": Control(1, 1, len(steps))}
    return Widget(lambda step: draw_step(steps, step - 1, n, size), controls, live=live)


def draw_step(steps: list[ShuffleStep], index: int, n: int, size: int) -> Picture:
    """Draw one step: the input on top, the buffer below it, and the output below that."""
    step = steps[index]
    title = _caption(steps, index, n)
    figure = style.figure(textwrap.fill(title, TITLE_WIDTH), height=2.7)
    figure.set_layout_engine("none")
    ax = figure.add_axes((0.0, 0.0, 1.0, 0.88))
    width = max(n, len(steps) - 1, 12)
    left = (width - max(len(each.slots) for each in steps)) / 2
    for element in range(n):
        if element < step.read:
            style.note(ax, element, 0, str(element), style.MUTED, ha="center")
        else:
            style.box(ax, element, 0, str(element), style.tint(style.SOURCE, 0.5))
    _draw_buffer(ax, step, size, left, 2)
    _draw_output(ax, step, 4)
    for element in _newly_read(steps, index):
        if element in step.slots:
            x = left + step.slots.index(element)
            style.arrow(ax, (element, 0.35), (x, 1.55), style.MUTED, "-|>", lw=1.1)
    if step.pick is not None and step.pick in step.slots:
        x = left + step.slots.index(step.pick)
        style.arrow(ax, (x, 2.45), (index, 3.55), style.INK, "-|>", lw=1.1)
    if _reads_ahead(step, size):
        style.note(ax, left + size + 0.6, 2, "waiting for a slot", style.MUTED)
    for y, name in (0, "input"), (2, "buffer"), (4, "output"):
        style.note(ax, -0.5 - 0.12 * width, y, name, size=style.TEXT)
    ax.set(xlim=(-0.5 - 0.135 * width, width - 0.2), ylim=(4.8, -0.7))
    ax.set_axis_off()
    output = _listed([*step.before, step.pick])
    state = f"Read: {step.read} of {n}. Buffer: {_held(step, size)}. Output: {output}."
    return Picture(figure, f"{title}. {state}")


def _trace(
    data: int | Iterable[Any], buffer_size: int | None, seed: int, shuffle: Shuffle | None
) -> tuple[list[ShuffleStep], int, int]:
    """Return the steps, the number of inputs and the size of the buffer."""
    if isinstance(data, Iterable):
        order = order_of(data)
        n = _checked_count(int(order.max(initial=-1)) + 1)
        _checked_count(len(order))
        steps = trace_order(order, buffer_size)
        return steps, n, buffer_size or len(steps[0].slots)
    size = 4 if buffer_size is None else buffer_size
    return recorded_steps(_checked_count(data), size, seed, shuffle), data, size


def _checked_count(n: int) -> int:
    if not 1 <= n <= MAX_ELEMENTS:
        raise FigureError(
            f"No figure: steps are drawn for 1 to {MAX_ELEMENTS} elements, not {n:,}. "
            "For more, use `position_scatter` or `shuffle_explorer`."
        )
    return n


def _has_room(step: ShuffleStep, n: int) -> bool:
    """Tell whether a slot is empty too soon. That is odd, but a right shuffle may read late."""
    return step.pick is not None and None in step.slots and step.read < n


def _newly_read(steps: list[ShuffleStep], index: int) -> range:
    return range(steps[index - 1].read if index else 0, steps[index].read)


def _caption(steps: list[ShuffleStep], index: int, n: int) -> str:
    step, newly_read = steps[index], _newly_read(steps, index)
    if step.is_cut_short:
        return f"Step {index + 1} fails: {step.fault}"
    if step.pick is None:
        return f"The end: {step.fault or 'the buffer is empty, and every element has come out'}"
    reads = f"read {newly_read[0]}" if newly_read else "read nothing"
    if len(newly_read) > 1:
        reads += f" to {newly_read[-1]}"
    remark = step.fault or ("the buffer is not full" if _has_room(step, n) else "")
    return f"Step {index + 1}: {reads}, yield {step.pick}{remark and ', but '}{remark}"


def _draw_buffer(ax: Axes, step: ShuffleStep, size: int, left: float, y: float) -> None:
    """Draw the slots. One extra element is a read ahead; more than that is an overflow."""
    overflows = len(step.slots) > size + 1
    for slot, element in enumerate(step.slots):
        look: dict[str, Any] = {"edgecolor": style.INK, "lw": 2} if element == step.pick else {}
        if element is None:
            style.box(ax, left + slot, y, "", style.FAINT)
        elif step.pick is None or (slot >= size and (overflows or element == step.pick)):
            style.box(ax, left + slot, y, f"{element}!", style.BAD, **look)
        else:
            color = style.HELD if slot < size else style.tint(style.SOURCE, 0.5)
            style.box(ax, left + slot, y, str(element), color, **look)


def _draw_output(ax: Axes, step: ShuffleStep, y: float) -> None:
    for place, element in enumerate([*step.before, step.pick]):
        again = element in step.before[:place]
        text, color = (f"{element}!", style.BAD) if again else (str(element), style.DATA)
        if place < len(step.before):
            style.box(ax, place, y, text, style.tint(color))
        elif element is not None:
            style.box(ax, place, y, text, color, edgecolor=style.INK, lw=2)


def _held(step: ShuffleStep, size: int) -> str:
    if _reads_ahead(step, size):
        return f"{_listed(step.slots[:size])}, with {step.slots[-1]} waiting"
    return _listed(step.slots)


def _reads_ahead(step: ShuffleStep, size: int) -> bool:
    return len(step.slots) == size + 1 and step.pick not in (None, step.slots[-1])


def _listed(elements: Iterable[int | None]) -> str:
    return " ".join(str(element) for element in elements if element is not None) or "empty"

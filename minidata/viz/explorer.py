"""Everything about one shuffle on one page, as a still and as a widget."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minidata.analysis.law import checked_sizes
from minidata.analysis.runs import Shuffle, first_rng, run_shuffle
from minidata.viz import piece, shuffle_panels, style
from minidata.viz.guard import guarded
from minidata.viz.picture import Picture
from minidata.viz.recording import at_each_size, is_yours
from minidata.viz.shuffle_law import sample_of, sizes_of
from minidata.viz.widget import Control, Live, Widget

MAX_LIVE = 100_000  # Elements. With more, the explorer is only its still.
RECORDED_ELEMENTS = 100_000  # About so many are kept in the notebook, over all buffer sizes.
RUNGS = (1, 1.5, 2, 3, 4, 5, 7)

# Placed by hand, as left, bottom, width, height, to leave room for the keys below.
_TOP = [(0.085 + 0.328 * column, 0.585, 0.225, 0.295) for column in range(3)]
_BOTTOM = [(0.085 + 0.328 * column, 0.135, 0.225, 0.295) for column in range(3)]


@guarded
def shuffle_report(
    data: int | Iterable[Any],
    buffer_size: int | None = None,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Draw a shuffle's positions, displacements, score and chances, each beside the exact ones.

    If `data` is a number, `range(data)` goes through `shuffle`, by default the plugged-in one.
    Otherwise `data` is already shuffled: a dataset, a list of indices or a list of such lists.
    """
    sample = sample_of(data, buffer_size, 300, seed, shuffle, budget=20_000)
    score, expected = sample.score(), shuffle_panels.expected(sample.n, sample.buffer_size)
    verdict = str(sample.faults()) or f"{shuffle_panels.scored(score)}, {expected}"
    figure = style.figure(f"{sizes_of(sample)}: {verdict}", height=5.5)
    figure.set_layout_engine("none")
    axes = [style.tidy(figure.add_axes(place)) for place in _TOP + _BOTTOM]
    said = [
        shuffle_panels.scatter(axes[0], sample),
        shuffle_panels.histogram(axes[1], sample),
        shuffle_panels.curve(axes[2], sample.n, {sample.buffer_size: score}),
        shuffle_panels.maps(axes[3:], sample, bands=20),
    ]
    keys = "Stronger is likelier,", f"on a {style.ROOT_SCALE}.", "Orange: too common. Blue: rare."
    for ax, key in zip(axes[3:], keys, strict=True):
        style.note(ax, 0.45, -0.35, key, style.MUTED, transform=ax.transAxes, ha="center")
    names = ["one run", "how far elements move", "how shuffled"]
    names += [ax.get_title("left") for ax in axes[3:]]
    for ax, name in zip(axes, names, strict=True):  # Fixed places spare measuring each label.
        ax.set_title(name, size=style.TEXT, color=style.INK, loc="left", y=1)
        ax.xaxis.set_label_coords(0.5, -0.15)
        ax.yaxis.set_label_coords(-0.24, 0.5)
    return Picture(figure, f"Six views of a shuffle of {sizes_of(sample)}. {' '.join(said)}")


def shuffle_explorer(
    n: int = 1000, buffer_size: int = 100, seed: int = 0, shuffle: Shuffle | None = None
) -> Widget:
    """Drag a shuffle's buffer size, and watch what it does.

    `shuffle(elements, buffer_size, rng)` is the plugged-in one unless you pass another. Your own
    is recorded at a range of buffer sizes. For other settings the browser runs a right shuffle.
    """
    guarded(checked_sizes)(n, buffer_size)
    controls = {
        "data": Control(n, 1, 10_000),
        "buffer_size": Control(buffer_size, 1, 10_000),
        "seed": Control(seed, 0, 50),
    }

    def record(data: int, buffer_size: int, seed: int) -> dict[str, Any]:
        orders = recorded_orders(data, buffer_size, seed, shuffle) if is_yours(shuffle) else {}
        return {"recorded": orders, "global_seed": piece.global_seed()}

    live = Live("explorer", record, is_yours(shuffle), "" if shuffle else "shuffle")
    return Widget(
        lambda **values: shuffle_report(**values, shuffle=shuffle),
        controls,
        live=live if n <= MAX_LIVE else None,
    )


def recorded_orders(
    n: int, buffer_size: int, seed: int, shuffle: Shuffle | None
) -> dict[int, list[int] | str | None]:
    """Map buffer sizes to the shuffle's order, its error, or `None` if that is TensorFlow's."""
    ladder = sorted({int(rung * 10**power) for rung in RUNGS for power in range(6)})
    sizes = [size for size in ladder if size < n]
    stride = 1 + len(sizes) * n // RECORDED_ELEMENTS

    def order_at(size: int) -> list[int] | None:
        order = run_shuffle(n, size, seed, shuffle)
        return None if _is_seeded_order(order, n, size, seed) else order.tolist()

    orders, problems = at_each_size({*sizes[::-stride], 1, buffer_size, n, 2 * n}, order_at)
    return dict(sorted({**orders, **problems}.items()))


def _is_seeded_order(order: Any, n: int, size: int, seed: int) -> bool:
    """Tell whether the browser can make this order by itself."""
    rng, due = first_rng(seed), list(range(n))
    for step in range(n):
        pick = step + rng.integers(min(size, n - step))
        due[step], due[pick] = due[pick], due[step]
    return np.array_equal(order, due)

"""Everything about one shuffle on one page, and sliders that change the shuffle."""

from collections.abc import Iterable
from typing import Any

from minidata.analysis.law import checked_sizes, expected_score
from minidata.analysis.runs import Shuffle
from minidata.viz import shuffle_panels, style
from minidata.viz.guard import guarded
from minidata.viz.picture import Picture
from minidata.viz.shuffle_law import sample_of, sizes_of
from minidata.viz.widget import Widget, slider, stops

DATA_SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
BUFFER_SIZES = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000)

# Placed by hand, as left, bottom, width, height: working a layout out would double a redraw.
_TOP = [(0.085 + 0.328 * column, 0.585, 0.225, 0.295) for column in range(3)]
_BOTTOM = [(0.085 + 0.328 * column, 0.135, 0.225, 0.295) for column in range(3)]


@guarded
def shuffle_report(
    data: int | Iterable[Any],
    buffer_size: int | None = None,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Draw a shuffle's positions, displacements, score and probabilities, each beside the law.

    If `data` is a number, `range(data)` goes through `shuffle`, by default the plugged-in one.
    Otherwise `data` is already shuffled: a dataset, a list of indices or a list of such lists.
    """
    sample = sample_of(data, buffer_size, 300, seed, shuffle, budget=20_000)
    score, expected = sample.score(), expected_score(sample.n, sample.buffer_size)
    verdict = str(sample.faults()) or f"{shuffle_panels.scored(score)}, expected {expected:.3f}"
    figure = style.figure(f"{sizes_of(sample)}: {verdict}", height=5.5)
    figure.set_layout_engine("none")
    axes = [style.tidy(figure.add_axes(place)) for place in _TOP + _BOTTOM]
    said = [
        shuffle_panels.scatter(axes[0], sample),
        shuffle_panels.histogram(axes[1], sample),
        shuffle_panels.curve(axes[2], sample.n, {sample.buffer_size: score}),
        shuffle_panels.maps(axes[3:], sample, bands=20),
    ]
    keys = "Darker is likelier.", "", "Red: too common. Blue: too rare."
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
    """Put sliders for the data's size, the buffer's size and the seed on `shuffle_report`.

    `shuffle(elements, buffer_size, rng)` is the plugged-in one unless you pass another.
    """
    guarded(checked_sizes)(n, buffer_size)
    controls = {
        "data": stops("elements", n, DATA_SIZES),
        "buffer_size": stops("buffer", buffer_size, BUFFER_SIZES),
        "seed": slider("seed", seed, min(seed, 0), max(seed, 50)),
    }
    return Widget(lambda **values: shuffle_report(**values, shuffle=shuffle), controls)

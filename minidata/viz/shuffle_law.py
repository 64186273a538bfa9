"""Still figures that set what a shuffle did beside what the law says.

Where `data` is a number, `range(data)` goes through `shuffle`, by default the plugged-in one.
Otherwise `data` is already shuffled: a dataset or a list of indices, as `order_of` reads them.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, PercentFormatter

from minidata.analysis.law import expected_score, position_law
from minidata.analysis.runs import Shuffle
from minidata.analysis.sample import Sample
from minidata.viz import shuffle_panels, style
from minidata.viz.guard import FigureError, check_room, check_work, guarded
from minidata.viz.picture import Picture
from minidata.viz.recording import at_each_size, left_out

MAX_BARS = 10_000


@guarded
def position_scatter(
    data: int | Iterable[Any],
    buffer_size: int | None = None,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Draw output position against input position, and beside it how far elements moved."""
    sample = sample_of(data, buffer_size, 1, seed, shuffle)
    early = min(sample.buffer_size, sample.n) - 1
    title = f"An element can be at most {early:,} places early, but any number late"
    if any(sample.faults()):
        title = f"This is not a buffer shuffle of {sample.buffer_size:,}: {sample.faults()}"
    figure, [left, right] = style.panels(title, 1, 2, height=3.7)
    said = shuffle_panels.scatter(left, sample), shuffle_panels.histogram(right, sample)
    _more_ticks(left.xaxis, left.yaxis, right.xaxis)
    return Picture(figure, f"Output against input position, {sizes_of(sample)}. {' '.join(said)}")


@guarded
def probability_map(
    data: int | Iterable[Any],
    buffer_size: int | None = None,
    runs: int = 2000,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Draw the chance that input i is output j: measured, exact, and the difference.

    A dataset is read `runs` times, so it should reshuffle. A list of orders is read once.
    Fewer runs are made if they would come to over 200,000 elements.
    """
    sample = sample_of(data, buffer_size, runs, seed, shuffle)
    title = f"Where each input comes out: {sizes_of(sample)}"
    figure, axes = style.panels(title, 1, 3, height=3.5, gridspec_kw={"wspace": 0.08})
    said = shuffle_panels.maps(axes, sample, bands=30)
    _more_ticks(axes[0].yaxis, *(ax.xaxis for ax in axes))
    for group, name in (
        (axes[:2], f"chance ({style.ROOT_SCALE})"),
        (axes[2:], "too rare ← → too common"),
    ):
        bar = figure.colorbar(
            group[0].collections[0],
            ax=group,
            location="bottom",
            aspect=22 * len(group),
            format=PercentFormatter(1, decimals=0),
            ticks=MaxNLocator(4, steps=[1, 2, 5, 10]),
        )
        style.label_bar(bar, name)
    opening = f"Maps of where each input comes out in {len(sample.orders):,} runs"
    return Picture(figure, f"{opening}, {sizes_of(sample)}. {said}")


@guarded
def landing_chances(
    n: int, buffer_size: int, i: int, runs: int = 4000, shuffle: Shuffle | None = None
) -> Picture:
    """Draw where input `i` came out in many runs, under what `position_law` predicts."""
    if not 0 <= i < n:
        raise FigureError(f"No figure: i must be from 0 to {n - 1}, not {i}.")
    check_room(n, MAX_BARS, "positions")
    sample = sample_of(n, buffer_size, runs, 0, shuffle)
    measured, exact = sample.position_of(i), np.array(position_law(n, buffer_size, i), float)
    if exact.shape != (n,):
        raise FigureError(f"No figure: `position_law` did not return a list of {n} numbers.")
    figure, [ax] = style.panels(f"Where input {i} comes out: {sizes_of(sample)}", height=2.8)
    name = f"measured, {len(sample.orders):,} runs"
    ax.bar(range(n), measured, color=style.tint(style.DATA, 0.6), label=name)
    ax.plot(exact, "o", c=style.INK, ms=4, clip_on=False, label="position_law")
    ax.legend(fontsize=style.SMALL, frameon=False)
    ax.set_xlim(-0.6, n - 0.4)
    _more_ticks(ax.xaxis)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.label(ax, "output position", "chance")
    return Picture(
        figure,
        f"Bars of where input {i} came out, {sizes_of(sample)}. The dots give {exact.max():.0%} "
        f"to position {exact.argmax()}. Bars and dots differ by at most "
        f"{100 * np.abs(measured - exact).max():.0f} in 100.",
    )


@guarded
def score_curve(
    n: int, buffer_sizes: Sequence[int], seed: int = 0, shuffle: Shuffle | None = None
) -> Picture:
    """Draw the score of one run for each buffer size, on the curve of the expected score."""
    check_work(n * len(buffer_sizes))
    samples, problems = at_each_size(
        buffer_sizes, lambda size: sample_of(n, size, 1, seed, shuffle)
    )
    scores = {size: sample.score() for size, sample in samples.items()}
    unscored = {size: str(samples[size].faults()) for size in scores if scores[size] is None}
    tenth = expected_score(n, max(n // 10, 1))
    figure, [ax] = style.panels(f"A buffer of a tenth of the data scores only {tenth:.2f}")
    said = shuffle_panels.curve(ax, n, scores)
    ax.set_xticks(np.linspace(0, 1, 11), [f"{percent}%" for percent in range(0, 101, 10)])
    ax.set_yticks([0, 0.5, 1], ["not shuffled  0", "0.5", "fully shuffled  1"])
    for size, score in scores.items():
        if score is not None:
            style.note(ax, min(size / n, 1), score + 0.07, f"{score:z.2f}", style.DATA, ha="center")
    ax.set(xlim=(-0.025, 1.025), ylim=(ax.get_ylim()[0], ax.get_ylim()[1] + 0.1))
    missing = style.warn(figure, left_out(problems), left_out(unscored, "No score"))
    return Picture(figure, f"Score against buffer size for {n:,} elements. {said}{missing}")


def sample_of(
    data: int | Iterable[Any],
    buffer_size: int | None,
    runs: int,
    seed: int,
    shuffle: Shuffle | None,
    budget: int = 200_000,
) -> Sample:
    """Gather up to `runs` orders: fewer if they would hold more than `budget` elements."""
    if runs < 1:
        raise FigureError(f"No figure: runs must be at least 1, not {runs}.")
    if not isinstance(data, Iterable):
        if buffer_size is None:
            raise FigureError(f"No figure: give a buffer size with which to shuffle {data!r}.")
        check_work(data)
        return Sample.run(data, buffer_size, _runs_within(runs, data, budget), seed, shuffle)
    if hasattr(data, "cardinality"):
        check_work(int(data.cardinality()))
    if _lists_orders(data):
        return Sample.of(data, buffer_size)
    first = Sample.of([data], buffer_size)
    if isinstance(data, Iterator | Sequence | np.ndarray):  # Another pass would tell no more.
        return first
    more = [data] * (_runs_within(runs, first.n, budget) - 1)
    return Sample.of([*first.orders, *more], buffer_size)


def sizes_of(sample: Sample) -> str:
    """Say how large a sample's data and buffer are."""
    return f"{sample.n:,} elements, buffer of {sample.buffer_size:,}"


def _more_ticks(*scales: Axis) -> None:
    """The panels have few ticks, so that six fit on a page. Larger ones have room for more."""
    for scale in scales:
        scale.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        scale.set_major_formatter("{x:,.0f}")


def _runs_within(runs: int, n: int, budget: int) -> int:
    return min(runs, max(1, budget // max(n, 1)))


def _lists_orders(data: Iterable[Any]) -> bool:
    """Tell several orders from the batches of one: in orders, the same positions come again."""
    if not isinstance(data, Sequence | np.ndarray) or len(data) < 2:
        return False
    if not all(isinstance(each, list | np.ndarray) and np.ndim(each) == 1 for each in data):
        return False
    return bool(2 * np.isin(data[0], data[1]).sum() > len(data[0]))

"""What a buffer's size does to the labels in a batch, and to a model that learns from them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import NDArray

from minidata.analysis.measures import label_mix
from minidata.analysis.runs import Shuffle, run_shuffle
from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, check_work, guarded
from minidata.viz.picture import Picture
from minidata.viz.recording import at_each_size, left_out


@guarded
def batch_labels(batches: Iterable[Any], title: str = "The labels in each batch") -> Picture:
    """Draw which labels each batch holds. A batch is its labels, or a tuple that ends with them."""
    found = at_most(batches, 5000, "the batches")
    columns = [np.ravel(each[-1] if isinstance(each, tuple) else each) for each in found]
    if not any(map(len, columns)):
        raise FigureError("No figure: there are no labels.")
    names = np.unique(np.concatenate(columns))
    shares = label_shares(columns, names)
    figure, [ax] = style.panels(title, height=2.7)
    _draw_shares(ax, shares, names)
    style.label(ax, "batch", "label")
    bar = figure.colorbar(ax.images[0], format=PercentFormatter(1), ticks=[0, 0.1, 0.5, 1])
    style.label_bar(bar, f"share of the batch\n({style.ROOT_SCALE})")
    commonest = shares.max(axis=0).mean()
    return Picture(
        figure,
        f"A map of {len(names)} labels over {len(columns)} batches. On average, a batch's "
        f"commonest label makes up {commonest:.0%} of it.",
    )


@guarded
def label_mix_by_buffer(
    labels: Sequence[Any] | NDArray[Any],
    buffer_sizes: Sequence[int],
    batch_size: int = 32,
    seed: int = 0,
    shuffle: Shuffle | None = None,
) -> Picture:
    """Shuffle and batch `labels` with each buffer size. Draw the batches, and their `label_mix`."""
    if batch_size < 1 or len(buffer_sizes) == 0:
        raise FigureError("No figure: give at least one buffer size, and a batch_size above 0.")
    stored, names = np.asarray(labels), np.unique(labels)
    check_work(len(stored) * len(buffer_sizes))

    def batches_at(size: int) -> list[NDArray[Any]]:
        shuffled = stored[run_shuffle(len(stored), size, seed, shuffle)]
        if not len(shuffled):
            raise FigureError("No figure: no element came out of the shuffle.")
        return [shuffled[at : at + batch_size] for at in range(0, len(shuffled), batch_size)]

    found, problems = at_each_size(buffer_sizes, batches_at)
    title = "A batch can only mix the labels that are in the buffer together"
    figure, axes = style.panels(
        title, 2, len(found), height=4.0, sharex=True, sharey="row", height_ratios=[3, 2]
    )
    said = []
    for (size, batches), top, bottom in zip(found.items(), axes, axes[len(found) :], strict=False):
        mix = np.array(label_mix(batches), float)
        if mix.shape != (len(batches),):
            raise FigureError("No figure: `label_mix` did not return one number for each batch.")
        _draw_shares(top, label_shares(batches, names), names)
        bottom.bar(range(len(mix)), mix, width=1, color=style.tint(style.DATA, 0.6))
        bottom.set(ylim=(0, max(len(names), mix.max())), yticks=[0, len(names) // 2, len(names)])
        top_name, bottom_name = ("label", "different labels") if top is axes[0] else ("", "")
        style.label(top, y=top_name, title=f"buffer of {size:,}")
        style.label(bottom, "batch", bottom_name, f"{mix.mean():.1f} on average")
        said.append(f"{mix.mean():.1f} with a buffer of {size:,}")
    alt = f"Different labels in a batch of {batch_size}: {', '.join(said)}."
    return Picture(figure, alt + style.warn(figure, left_out(problems)))


@guarded
def accuracy_by_buffer(
    train_and_test: Callable[[int, int], float], buffer_sizes: Sequence[int], seeds: int = 3
) -> Picture:
    """Draw `train_and_test(buffer_size, seed)`, an accuracy from 0 to 1, for each size and seed."""
    if seeds < 1 or len(buffer_sizes) == 0:
        raise FigureError("No figure: give at least one buffer size and one seed.")
    found, problems = at_each_size(
        buffer_sizes, lambda size: [train_and_test(size, seed) for seed in range(seeds)]
    )
    buffer_sizes, runs = list(found), np.array(list(found.values()))
    means = runs.mean(axis=1)
    title = f"The buffer alone takes test accuracy from {means[0]:.0%} to {means[-1]:.0%}"
    figure, [ax] = style.panels(title)
    ax.plot(buffer_sizes, means, "-o", c=style.DATA, label=f"mean of {seeds} seeds")
    sizes = np.repeat(buffer_sizes, seeds)
    ax.plot(sizes, runs.ravel(), "_", c=style.MUTED, ms=9, zorder=1, label="one seed")
    for size, mean, best in zip(buffer_sizes, means, runs.max(axis=1), strict=True):
        style.note(ax, size, best + 0.06, f"{mean:.0%}", style.DATA, ha="center")
    ax.set(xscale="log", ylim=(0, 1.08))
    ax.set_xticks(buffer_sizes, [f"{size:,}" for size in buffer_sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(fontsize=style.SMALL, frameon=False, loc="lower right")
    style.label(ax, "buffer size (log scale)", "test accuracy")
    said = [f"{mean:.0%} with {size:,}" for size, mean in zip(buffer_sizes, means, strict=True)]
    missing = style.warn(figure, left_out(problems))
    return Picture(figure, f"Test accuracy by buffer size: {', '.join(said)}.{missing}")


def label_shares(batches: Sequence[NDArray[Any]], names: NDArray[Any]) -> NDArray[np.float64]:
    """Return each label's share of each batch: a row for a label, a column for a batch.

    >>> label_shares([np.array([0, 0]), np.array([0, 1])], np.array([0, 1]))
    array([[1. , 0.5],
           [0. , 0.5]])
    """
    counts = [np.bincount(np.searchsorted(names, batch), minlength=len(names)) for batch in batches]
    return np.asarray(np.transpose(counts) / [max(len(batch), 1) for batch in batches])


def _draw_shares(ax: Axes, shares: NDArray[np.float64], names: NDArray[Any]) -> None:
    shades = PowerNorm(0.5, 0, 1)  # So that one element in a batch still shows.
    ax.imshow(shares, style.AMOUNT, shades, aspect="auto", origin="lower", interpolation="nearest")
    rows = range(0, len(names), len(names) // 13 + 1)
    texts = [n.decode(errors="replace") if isinstance(n, bytes) else str(n) for n in names[rows]]
    ax.set_yticks(rows, texts, parse_math=False)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))

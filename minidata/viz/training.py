"""Loss curves: of a model that was trained by hand, and of a run that was stopped and resumed."""

import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from minidata.estimator import Estimator, EstimatorSpec, RunConfig, calls
from minidata.viz import style
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture


def epoch_means(losses: Sequence[float], epochs: int) -> NDArray[np.float64]:
    """Return the mean loss of each epoch.

    >>> epoch_means([4, 2, 1, 1], epochs=2)
    array([3., 1.])
    """
    if not 0 < epochs <= len(losses):
        raise FigureError(f"No figure: there are {len(losses)} losses for {epochs} epochs.")
    return np.array([part.mean() for part in np.array_split(np.array(losses), epochs)])


@guarded
def training_curves(losses: Sequence[float], accuracies: Sequence[float]) -> Picture:
    """Draw the loss of each training batch beside the test accuracy after each epoch."""
    epochs = len(accuracies)
    means, ends = epoch_means(losses, epochs), np.arange(1, epochs + 1)
    title = f"Training moved the loss from {losses[0]:.1f} to {means[-1]:.2f}"
    title += f"; test accuracy ends at {accuracies[-1]:.0%}"
    figure, [left, right] = style.panels(title, 1, 2)
    left.plot(np.linspace(0, epochs, len(losses)), losses, color=style.DATA, lw=0.8)
    left.set_ylim(bottom=0)
    style.label(left, "epochs trained", "loss", "each training batch")
    right.plot(ends, accuracies, color=style.OTHER, marker="s")
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    style.label(right, "epochs trained", "accuracy", "the test set, after each epoch")
    for ax in left, right:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return Picture(
        figure,
        f"Two curves over {epochs} epochs. The loss goes from {losses[0]:.1f} to {means[-1]:.2f}, "
        f"and the test accuracy from {accuracies[0]:.0%} to {accuracies[-1]:.0%}.",
    )


def run_losses(
    model_fn: Callable[..., EstimatorSpec], input_fn: Any, folder: str, steps: int, params: Any
) -> list[float]:
    """Train a new Estimator on `folder`, and return the loss of each step."""
    names, losses = calls.model_arguments(model_fn, params is not None), []

    def recording_model_fn(
        features: Any, labels: Any, mode: str, params: Any, config: Any, variables: Any
    ) -> EstimatorSpec:
        offered = {"features": features, "labels": labels, "mode": mode, "params": params}
        spec = calls.call_model_fn(model_fn, names, **offered, config=config, variables=variables)
        losses.append(spec.loss)
        return spec

    Estimator(recording_model_fn, folder, params, RunConfig(log_step_count_steps=0)).train(
        input_fn, steps
    )
    return losses


@guarded
def resumed_run(
    model_fn: Callable[..., EstimatorSpec], input_fn: Any, steps: int, params: Any = None
) -> Picture:
    """Train for `steps`, then again with a new Estimator: on that folder, and on another."""
    with tempfile.TemporaryDirectory() as same, tempfile.TemporaryDirectory() as other:
        before, resumed, afresh = (
            run_losses(model_fn, input_fn, folder, steps, params) for folder in (same, same, other)
        )
    if not (before and resumed and afresh):
        raise FigureError("No figure: a run took no step. Does the check of your loop pass?")
    verdict = "goes on from the checkpoint" if resumed[0] < afresh[0] else "starts over"
    figure, [ax] = style.panels(f"On the same model_dir, a new Estimator {verdict}")
    stop, top = len(before), max(*before, *resumed, *afresh)
    ax.plot(np.arange(stop) + 1, before, color=style.DATA)
    ax.plot(np.arange(len(afresh)) + stop + 1, afresh, color=style.BAD, ls="--")
    ax.plot(np.arange(len(resumed)) + stop + 1, resumed, color=style.GOOD)
    ax.axvline(stop + 0.5, color=style.MUTED, lw=1, ls=":")
    style.note(ax, 0.98 * stop, 0.95 * top, "the first run ends, and saves", ha="right")
    style.note(ax, 1.14 * stop, 0.8 * top, "another model_dir", style.BAD, weight="bold")
    style.note(ax, 1.03 * stop, -0.06 * top, "the same model_dir", style.GOOD, weight="bold")
    ax.set_ylim(-0.13 * top, 1.05 * top)
    style.label(ax, "steps taken by both runs", "loss of the batch")
    return Picture(
        figure,
        f"Loss by step. The first run goes from {before[0]:.1f} to {before[-1]:.1f} in {stop} "
        f"steps. A second starts at {resumed[0]:.1f} on the same folder, and at {afresh[0]:.1f} "
        "on another.",
    )

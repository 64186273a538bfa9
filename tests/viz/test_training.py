import numpy as np
import pytest

import minidata as md
from minidata import exercise, viz
from minidata.viz.guard import FigureError


def halving(features, mode, variables):
    loss = variables.setdefault("loss", 8.0)
    return md.estimator.EstimatorSpec(
        mode, loss=loss, train_op=lambda: variables.update(loss=loss / 2)
    )


def ones():
    return md.Dataset.from_tensors([1.0]).repeat()


def curves(ax):
    return [(list(line.get_xdata()), list(line.get_ydata())) for line in ax.lines]


def test_the_curves_are_the_losses_and_the_accuracies():
    picture = viz.training_curves([4, 3, 2, 1, 0], [0.5, 0.75])
    left, right = picture.figure.axes
    assert curves(left) == [([0, 0.5, 1, 1.5, 2], [4, 3, 2, 1, 0])]
    assert curves(right) == [([1, 2], [0.5, 0.75])]
    assert "from 4.0 to 0.50, and the test accuracy from 50% to 75%" in picture.alt


@pytest.mark.parametrize(("losses", "accuracies"), [([], [0.5]), ([1.0], [])])
def test_no_training_gives_one_line(losses, accuracies):
    with pytest.raises(FigureError, match="No figure: there are"):
        viz.training_curves(losses, accuracies)


def test_a_resumed_run_goes_on_and_a_fresh_one_starts_over():
    picture = viz.resumed_run(halving, ones, steps=2)
    assert curves(picture.figure.axes[0])[:3] == [
        ([1, 2], [8, 4]),
        ([3, 4], [8, 4]),
        ([3, 4], [2, 1]),
    ]
    assert "goes on" in picture.figure.get_suptitle()


def test_a_loop_that_never_saves_looks_wrong():
    def never_saves(input_fn, train_step, checkpoints, steps, max_steps):
        variables = checkpoints.restore()
        for _ in range(steps):
            train_step(variables, np.ones(1))

    exercise.plug("resume_training", never_saves)
    assert "starts over" in viz.resumed_run(halving, ones, steps=2).figure.get_suptitle()

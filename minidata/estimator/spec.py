"""What a `model_fn` is told, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np

from minidata.estimator.metrics import Metric


class ModeKeys:
    """The values of `mode`: what the Estimator wants of the model now."""

    TRAIN: Final = "train"
    EVAL: Final = "eval"
    PREDICT: Final = "infer"


class NanLossDuringTrainingError(RuntimeError):
    """The loss of a training step was not a number."""


_NEEDS = {
    ModeKeys.TRAIN: ("train_op", "loss"),
    ModeKeys.EVAL: ("loss",),
    ModeKeys.PREDICT: ("predictions",),
}


@dataclass(frozen=True, eq=False)
class EstimatorSpec:
    """A model's answer for one batch.

    Training needs `loss` and `train_op`, a function of no arguments that updates the variables.
    Evaluation needs `loss`, and takes `eval_metric_ops`, a dict of `metrics`. Prediction needs
    `predictions`: an array with a row for each example, or a dict of such arrays.

    >>> EstimatorSpec(ModeKeys.TRAIN, loss=0.5)
    Traceback (most recent call last):
    ValueError: In mode 'train' the EstimatorSpec needs train_op.
    """

    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Callable[[], object] | None = None
    eval_metric_ops: Mapping[str, Metric] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.mode not in _NEEDS:
            raise ValueError(f"mode must be one of {list(_NEEDS)}, but got {self.mode!r}.")
        for name in _NEEDS[self.mode]:
            if getattr(self, name) is None:
                raise ValueError(f"In mode {self.mode!r} the EstimatorSpec needs {name}.")
        if self.train_op is not None and not callable(self.train_op):
            raise TypeError(
                f"train_op must be a function, but got {self.train_op!r:.60}. The Estimator "
                "calls it to take the step: write train_op=lambda: ... around the update."
            )
        if self.loss is not None:
            if np.size(self.loss) != 1:
                raise ValueError(f"loss must be one number, but has shape {np.shape(self.loss)}.")
            object.__setattr__(self, "loss", float(np.ravel(self.loss)[0]))
        object.__setattr__(self, "eval_metric_ops", _checked(self.eval_metric_ops))


def _checked(metrics: object) -> dict[str, Metric]:
    if not isinstance(metrics, Mapping | None):
        raise TypeError(f"eval_metric_ops must be a dict, but got {metrics!r:.60}.")
    for name, metric in (metrics or {}).items():
        if name in ("loss", "global_step"):
            raise ValueError(f"A metric cannot be named {name!r}: evaluate reports that itself.")
        if not isinstance(metric, Metric):
            raise TypeError(
                f"eval_metric_ops[{name!r}] is {metric!r:.60}, which cannot be added up over "
                "batches. Use md.estimator.metrics.mean(values) or .accuracy(labels, predictions)."
            )
    return dict(metrics or {})

"""TensorFlow 1's Estimator: you give a `model_fn` and an `input_fn`, and it runs the loops.

There is no graph, so `model_fn` is called for every batch, with NumPy arrays. It keeps what it
learns in its `variables` argument, a dict of arrays that checkpoints save and restore.

>>> import tempfile
>>> import minidata as md
>>> def model_fn(features, mode, variables):
...     error = variables.setdefault("guess", 0.0) - features
...     def train_op():
...         variables["guess"] -= 0.5 * error.mean()
...     return EstimatorSpec(mode, loss=(error**2).mean(), train_op=train_op)
>>> def input_fn():
...     return md.Dataset.from_tensors([7.0, 9.0]).repeat()
>>> with tempfile.TemporaryDirectory() as folder:
...     print(Estimator(model_fn, folder).train(input_fn, steps=2).get_variable_value("guess"))
...     print(Estimator(model_fn, folder).train(input_fn, steps=1).get_variable_value("guess"))
6.0
7.0
"""

from minidata.estimator import metrics
from minidata.estimator.config import RunConfig
from minidata.estimator.estimator import Estimator
from minidata.estimator.spec import EstimatorSpec, ModeKeys, NanLossDuringTrainingError

__all__ = [
    "Estimator",
    "EstimatorSpec",
    "ModeKeys",
    "NanLossDuringTrainingError",
    "RunConfig",
    "metrics",
]

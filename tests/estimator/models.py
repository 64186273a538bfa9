"""Models and inputs that the Estimator's tests share, with each other and with child processes."""

from pathlib import Path

import numpy as np

import minidata as md
from minidata.datasets import Network, training_digits


def summing(metrics=None, predictions=None, shape=(), name="total"):
    def model_fn(features, labels, mode, params, variables):
        total = variables.setdefault(name, np.zeros(shape, np.float32))
        return md.estimator.EstimatorSpec(
            mode,
            predictions=predictions(features) if predictions else features + total,
            loss=features.mean(),
            train_op=lambda: variables.update({name: total + features.sum()}),
            eval_metric_ops=(metrics or mean_feature)(features, labels),
        )

    return model_fn


def mean_feature(features, labels):
    return {"mean": md.estimator.metrics.mean(features)}


def saved_steps(folder):
    return sorted(int(path.stem.split("-")[1]) for path in Path(folder).glob("*.npz"))


def ones():
    return md.Dataset.from_tensors([1.0]).repeat()


def slow_ones(monkeypatch, seconds):
    """Return an `input_fn` like `ones`, each of whose batches takes this long on a false clock."""
    clock = [0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])

    def batches():
        for batch in ones():
            clock[0] += seconds
            yield batch

    return batches


def small_network(features, labels, mode, variables):
    network = Network(variables, hidden=(3, 3))
    return md.estimator.EstimatorSpec(
        mode,
        loss=network.loss(features, labels),
        train_op=lambda: network.train_step(features, labels),
    )


def digits():
    """One batch again and again, so that it does not matter where the input starts."""
    images, labels = training_digits()
    return md.Dataset.from_tensors((images[:20], labels[:20])).repeat()

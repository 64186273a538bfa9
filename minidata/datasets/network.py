"""A given neural network in NumPy: two hidden layers, an L2 penalty, and Adam."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minidata.datasets.trainer import CLASSES, PIXELS, Array, Classifier, as_rows, cross_entropy


def adam_step(variables: dict[str, Array], gradients: dict[str, Array], rate: float) -> None:
    """Move variables against their gradients. Adam's own memory is kept in `variables` too.

    Adam divides a running mean of each gradient by its running size, so the first step is `rate`:

    >>> variables = {"w": np.array([1.0])}
    >>> adam_step(variables, {"w": np.array([50.0])}, rate=0.1)
    >>> variables["w"].round(3), sorted(variables)
    (array([0.9]), ['adam/mean/w', 'adam/square/w', 'adam/steps', 'w'])
    """
    steps = int(variables.get("adam/steps", 0)) + 1
    variables["adam/steps"] = np.array(steps)
    for name, gradient in gradients.items():
        mean = 0.9 * variables.get(f"adam/mean/{name}", 0) + 0.1 * gradient
        square = 0.999 * variables.get(f"adam/square/{name}", 0) + 0.001 * gradient**2
        variables[f"adam/mean/{name}"], variables[f"adam/square/{name}"] = mean, square
        size = np.sqrt(square / (1 - 0.999**steps)) + 1e-8
        variables[name] = variables[name] - rate * mean / (1 - 0.9**steps) / size


class Network(Classifier):
    """Layers of `hidden` ReLU units between the pixels and the ten scores.

    All that it learns lies in the dict `variables`. Given one that is filled already, such as an
    Estimator's, it goes on from there. `l2` pulls each weight towards zero by that share of it.
    """

    def __init__(
        self,
        variables: dict[str, Array] | None = None,
        *,
        hidden: Sequence[int] = (128, 64),
        rate: float = 0.003,
        l2: float = 0.0001,
        pixels: int = PIXELS,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.variables = {} if variables is None else variables
        self.rate, self.l2, self.pixels = rate, l2, pixels
        self.layers = [f"layer{number}" for number in range(1, len(hidden) + 2)]
        rng = np.random.default_rng(seed)
        for layer, shape in zip(self.layers, pairwise([pixels, *hidden, CLASSES]), strict=True):
            weights = (2 * rng.random(shape, np.float32) - 1) * (6 / shape[0]) ** 0.5
            self.variables.setdefault(f"{layer}/weights", weights)
            self.variables.setdefault(f"{layer}/biases", np.zeros(shape[1], np.float32))

    def _activations(self, images: ArrayLike) -> list[Array]:
        """Return what goes into each layer, and then the scores."""
        values = [as_rows(images, self.pixels)]
        for layer in self.layers:
            weights, biases = self.variables[f"{layer}/weights"], self.variables[f"{layer}/biases"]
            sums = values[-1] @ weights + biases
            values.append(sums if layer == self.layers[-1] else np.maximum(sums, 0))
        return values

    def scores(self, images: ArrayLike) -> Array:
        return self._activations(images)[-1]

    def gradients(self, images: ArrayLike, labels: ArrayLike) -> tuple[float, dict[str, Array]]:
        """Return a batch's loss, and the gradient of loss + l2 / 2 * (sum of squared weights)."""
        *inputs, scores = self._activations(images)
        loss, slopes = cross_entropy(scores, labels)
        gradients = {}
        for layer, given in zip(self.layers[::-1], inputs[::-1], strict=True):
            weights = self.variables[f"{layer}/weights"]
            gradients[f"{layer}/weights"] = given.T @ slopes + self.l2 * weights
            gradients[f"{layer}/biases"] = slopes.sum(axis=0)
            slopes = (slopes @ weights.T) * (given > 0)
        return loss, gradients

    def _learn(self, images: ArrayLike, labels: ArrayLike) -> float:
        loss, gradients = self.gradients(images, labels)
        adam_step(self.variables, gradients, self.rate)
        return loss


def train_network(batches: Iterable[Any], steps: int | None = None, **settings: Any) -> Network:
    """Return a new `Network`, trained on `(images, labels)` batches with pixels from 0 to 1.

    >>> from minidata.datasets import held_out_digits, training_digits
    >>> model = train_network([training_digits()] * 40)
    >>> model.accuracy(*held_out_digits()) > 0.9
    True
    """
    return Network(**settings).fit(batches, steps)

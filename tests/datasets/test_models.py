import itertools

import numpy as np
import pytest

import minidata as md
from minidata.datasets import (
    Network,
    held_out_digits,
    train_network,
    train_softmax,
    training_digits,
)
from minidata.datasets.network import adam_step
from minidata.ops.shuffling import shuffle

IMAGES, LABELS = training_digits(by_label=True)


def batches(buffer_size, seed, epochs):
    rng = np.random.default_rng(seed)
    for _ in range(epochs):
        order = list(shuffle(range(len(LABELS)), buffer_size, rng))
        for start in range(0, len(order), 32):
            yield IMAGES[order[start : start + 32]], LABELS[order[start : start + 32]]


@pytest.mark.parametrize(("buffer_size", "percent"), [(1, 31), (100, 52), (300, 76), (1437, 93)])
def test_softmax_accuracy_follows_the_buffer_size(buffer_size, percent):
    models = [train_softmax(batches(buffer_size, seed, epochs=3)) for seed in range(10)]
    accuracy = np.mean([model.accuracy(*held_out_digits()) for model in models])
    assert 100 * accuracy == pytest.approx(percent, abs=2)


def test_the_network_passes_95_percent():
    assert train_network(batches(1437, 0, epochs=10)).accuracy(*held_out_digits()) > 0.95


def test_the_networks_gradients_are_the_slopes_of_its_penalised_loss():
    network = Network(hidden=(5, 4), l2=0.1)
    network.variables = {name: v.astype(np.float64) + 0.01 for name, v in network.variables.items()}
    batch = IMAGES[::100], LABELS[::100]

    def penalised():
        squares = sum((v**2).sum() for name, v in network.variables.items() if "weights" in name)
        return network.loss(*batch) + 0.1 / 2 * squares

    for name, gradient in network.gradients(*batch)[1].items():
        for index in np.ndindex(gradient.shape):
            before = penalised()
            network.variables[name][index] += 1e-7
            assert (penalised() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)


def test_adam_moves_by_its_rate_while_the_gradient_is_steady():
    variables = {"w": np.zeros(2)}
    for _ in range(5):
        adam_step(variables, {"w": np.array([300.0, -0.02])}, rate=0.1)
    assert variables["w"] == pytest.approx([-0.5, 0.5], abs=1e-5)


def test_a_network_goes_on_from_the_variables_it_is_given():
    data = list(batches(1437, 0, epochs=1))
    resumed = Network(train_network(data[:5]).variables).fit(data[5:])
    assert resumed.losses == train_network(data).losses[5:]


@pytest.mark.parametrize("train", [train_softmax, train_network])
@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ((IMAGES[0], LABELS[0]), "Was the dataset batched"),
        ((IMAGES[:4], LABELS[:3]), "Expected 4 labels"),
        ((IMAGES[:2], [0, -1]), "integers from 0 to 9"),
        ((IMAGES[:2], [0.0, 1.0]), "integers from 0 to 9"),
        (IMAGES[:2], "must be a pair"),
    ],
)
def test_a_bad_batch_is_named(train, batch, message):
    with pytest.raises(ValueError, match=message):
        train([batch])


def test_endless_batches_need_steps():
    batch = IMAGES[:2], LABELS[:2]
    assert len(train_softmax(itertools.repeat(batch), steps=3).losses) == 3
    with pytest.raises(ValueError, match="endless"):
        train_softmax(md.Dataset.from_tensors(batch).repeat())

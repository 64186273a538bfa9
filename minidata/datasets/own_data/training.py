"""The small model for a learner's own data, and the batches that it takes."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from minidata.datasets.network import Network
from minidata.datasets.own_data.shards import Shards
from minidata.datasets.trainer import Array
from minidata.errors import UsageError


def train(shards: Shards, batches: Iterable[Any], steps: int = 500) -> Network:
    """Return a network with one hidden layer, trained on the first `steps` parsed batches."""
    model = Network(hidden=(32,), pixels=shards.examples.inputs.shape[1])
    for ids, inputs, labels in columns(islice(batches, steps)):
        if (leaked := shards.examples.is_test[ids]).any():
            caption = shards.examples.captions[ids[leaked][0]]
            raise UsageError(f"A test example came in training ({caption}). Read `shards.train`.")
        model.train_step(inputs, labels)
    if not model.losses:
        raise UsageError("No batch came, so there is nothing to train on.")
    return model


def columns(batches: Iterable[Any]) -> Iterator[tuple[Array, Array, Array]]:
    """Yield the ids, inputs and labels of each batch, or say what a batch must be."""
    for batch in batches:
        is_parsed = isinstance(batch, dict) and batch.keys() >= {"id", "inputs", "label"}
        if not is_parsed or np.ndim(batch["id"]) != 1:
            raise UsageError(
                "A batch must be the dict that `parse_example(records, shards.spec)` gives for "
                f"a batch of records, and this is {batch!r:.60}"
            )
        yield batch["id"], batch["inputs"], batch["label"]

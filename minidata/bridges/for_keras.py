"""`to_keras`: a dataset as the kind of input that Keras can read to its end, again and again."""

import importlib.util
from typing import Any

from minidata.bridges.for_torch import to_torch
from minidata.dataset import Dataset
from minidata.elements.specs import TensorSpec, describe, spec_of
from minidata.elements.structure import flatten, map_structure, pack
from minidata.elements.tensors import string
from minidata.errors import FailedPreconditionError
from minidata.pipeline import arguments as check
from minidata.pipeline.cardinality import UNKNOWN
from minidata.runtime.iteration import Runner
from minidata.runtime.journal import Journal, apart


def to_keras(dataset: Dataset) -> Any:
    """Return what `fit`, `evaluate` and `predict` accept. Each epoch is a new pass.

    The elements are batches: `inputs`, `(inputs, targets)` or `(inputs, targets, weights)`. Keras's
    own `PyDataset` must know its length, so this is a `tf.data.Dataset` or a `DataLoader`.
    """
    check.dataset(dataset, "to_keras takes minidata's")
    import keras

    if keras.backend.backend() != "torch" and importlib.util.find_spec("tensorflow"):
        return _for_tensorflow(dataset)
    if not importlib.util.find_spec("torch"):
        raise FailedPreconditionError("to_keras needs TensorFlow or PyTorch beside Keras")
    import torch

    return torch.utils.data.DataLoader(to_torch(dataset), batch_size=None)


def _for_tensorflow(dataset: Dataset) -> Any:
    import tensorflow as tf

    def converted(spec: TensorSpec) -> Any:
        return tf.TensorSpec(spec.shape, tf.string if spec.dtype == string else spec.dtype)

    signature = map_structure(converted, batch_spec(dataset))
    batches = tf.data.Dataset.from_generator(dataset.__iter__, output_signature=signature)
    if dataset.cardinality() == UNKNOWN:
        return batches
    return batches.apply(tf.data.experimental.assert_cardinality(dataset.cardinality()))


def batch_spec(dataset: Dataset) -> Any:
    """Return the elements' spec with every rank known, as Keras needs it."""
    spec = dataset.element_spec
    leaves = flatten(spec)
    if any(getattr(leaf, "shape", ()) is None for leaf in leaves):
        for first in Runner(dataset.stage, journal=Journal(take=apart())):
            found = flatten(map_structure(spec_of, first))
            leaves = [
                TensorSpec([None] * len(seen.shape), seen.dtype) if leaf.shape is None else leaf
                for leaf, seen in zip(leaves, found, strict=True)
            ]
            break
    if not all(type(leaf) is TensorSpec and leaf.shape for leaf in leaves):
        raise ValueError(
            f"to_keras takes batches of dense tensors, got {describe(spec)}. Is a batch() missing?"
        )
    return pack(spec, leaves)

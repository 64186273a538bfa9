"""`to_torch`: a dataset that the workers of a PyTorch `DataLoader` share out among themselves."""

import os
from collections.abc import Iterator
from typing import Any

from minidata.bridges import sharing
from minidata.dataset import Dataset
from minidata.pipeline import arguments as check
from minidata.pipeline import seeds
from minidata.pipeline.stage import Stage
from minidata.runtime.iteration import Pass

MAX_EPOCHS = 65_536  # Later ones have new orders too, but those follow PyTorch's seed.


def to_torch(dataset: Dataset) -> Any:
    """Return an `IterableDataset`, whose workers give each element once and reshuffle together.

    If the dataset is batched already, write `DataLoader(to_torch(dataset), batch_size=None)`.
    """
    check.dataset(dataset, "to_torch takes minidata's")
    import torch

    key = os.urandom(8).hex() if seeds.series is None else str(seeds.series.seed)
    return _bridge(dataset, key, torch.zeros(MAX_EPOCHS, dtype=torch.int64))


class _Bridge:
    """All of the `IterableDataset` but its base class. `tokens` is memory that workers share."""

    def __init__(self, dataset: Dataset, key: str, tokens: Any) -> None:
        self.dataset, self._key, self._tokens = dataset, key, tokens
        self._share: Stage | None = None
        self._passes = 0

    def __iter__(self) -> Iterator[Any]:
        import torch

        worker = torch.utils.data.get_worker_info()
        if worker is None:
            return iter(self.dataset)
        if self._share is None:
            seeds.set_seed(None)  # Workers would draw on its series at different rates.
            stage = self.dataset.stage
            self._share = sharing.share_of(stage, worker.num_workers, worker.id, self._key)
        self._passes += 1  # Persistent workers keep their seed.
        epoch = epoch_number(self._tokens.numpy(), worker.seed - worker.id + self._passes)
        return Pass(sharing.epoch_of(self._share, self._key, epoch))

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # A spawned worker needs the pipeline's lambdas.

        return _unpickled, (cloudpickle.dumps(self.dataset), self._key, self._tokens)


def epoch_number(tokens: Any, seed: int) -> int:
    """Number the epochs 0, 1, 2, ... by a seed that is new in each, and that its workers share.

    Nothing tells a dataset that an epoch has begun, and workers do not outlive one. So the first to
    come writes the seed into the first free place. Two that come at once write the same there.

    >>> import numpy as np
    >>> tokens = np.zeros(9, np.int64)
    >>> [epoch_number(tokens, seed) for seed in (71, 71, 5, 5, 30)]
    [0, 0, 1, 1, 2]
    """
    token = 1 + seed % 2**62
    for epoch, written in enumerate(tokens):
        if written in (0, token):
            tokens[epoch] = token
            return epoch
    return len(tokens) + token % 2**19


def _bridge(dataset: Dataset, key: str, tokens: Any) -> _Bridge:
    import torch

    # Trainers take a `__len__` as a promise, so it is there only if the length is known.
    sized = {"__len__": lambda self: len(self.dataset)} if dataset.cardinality() >= 0 else {}
    kind: type[_Bridge] = type("TorchDataset", (_Bridge, torch.utils.data.IterableDataset), sized)
    return kind(dataset, key, tokens.share_memory_())


def _unpickled(dataset: bytes, key: str, tokens: Any) -> _Bridge:
    import cloudpickle

    return _bridge(cloudpickle.loads(dataset), key, tokens)

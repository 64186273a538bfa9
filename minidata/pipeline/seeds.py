"""Seeds: which random numbers each shuffle gets in each epoch, by TensorFlow's rules.

Two things here count: a shuffle's `Epochs`, and the `Series` of `set_seed`. Each is a dealer, whose
`take` gives the next number. All else follows from those numbers.
"""

import itertools
import operator
import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from minidata.pipeline.philox import Philox, philox_words
from minidata.tf1.feed_context import per_initialisation

ERA = 2**32  # Numbers that lie this far apart never meet in one run.
_MODULUS = 2**31 - 1
_DEFAULT_GLOBAL_SEED = 87654321

serial_numbers = itertools.count()
_counting = threading.Lock()


class Dealer:
    """Hands out 0, 1, 2, ... to all who ask. `count` have been handed out."""

    count = 0

    def take(self) -> int:
        with _counting:
            self.count += 1
            return self.count - 1


class Series(Dealer):
    """The seeds that `set_seed` has in store for shuffles that are given none."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._rng, self._next = random.Random(seed), 0

    def nth(self, number: int) -> int:
        with _counting:
            era = number // ERA
            if not era * ERA < self._next <= number:
                self._rng.seed(f"{self.seed}/{era}" if era else self.seed)
                self._next = era * ERA
            drawn = [self._rng.randint(0, _MODULUS) for _ in range(self._next, number + 1)]
            self._next = number + 1
            return drawn[-1]


series: Series | None = None
# While a pass calls a function that builds a dataset, the pass takes the series' numbers for it.
series_taker: ContextVar[Callable[[Dealer], int]] = ContextVar("taker", default=Dealer.take)
# While a spec is searched for, seeds come from here, and the series is left alone.
shuffle_seeds: ContextVar[random.Random | None] = ContextVar("shuffle_seeds", default=None)


def set_seed(seed: int | None) -> None:
    """Make every shuffle that is built from now on repeatable. `None` undoes that."""
    global series
    series = None if seed is None else Series(operator.index(seed))


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Apply `set_seed(seed)` inside a `with` block only. `None` changes nothing."""
    global series
    if seed is None:
        yield
        return
    previous = series
    set_seed(seed)
    try:
        yield
    finally:
        series = previous


def chosen_seed(seed: int | None) -> int | None:
    """Return a new shuffle's seed: its own or, after `set_seed`, the next of a fixed series."""
    if seed is not None or series is None:
        return seed
    if (spare := shuffle_seeds.get()) is not None:
        return spare.randint(0, _MODULUS)
    return series.nth(series_taker.get()(series))


class Epochs(Dealer):
    """Deals one shuffle its random numbers, an epoch at a time."""

    def __init__(self, seed: int | None) -> None:
        self.pair = _random_pair() if seed is None else _seeded_pair(seed)
        self.is_seeded = seed is not None
        self.is_used = False
        self.serial = next(serial_numbers)  # Tells whether it is older than a pass.
        self.process = os.getpid()

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, serial=-1)

    def take(self) -> int:
        is_inherited = self.process != os.getpid()
        return super().take() + (ERA * _loader_era(self.is_seeded) if is_inherited else 0)

    def next_rng(
        self, seed: int | None, reshuffle: bool, take: Callable[[], int] | None = None
    ) -> Philox:
        """Begin an epoch of the shuffle that has these arguments. `take` may choose which."""
        self.is_used = True
        if reshuffle:
            block, half = divmod((take or self.take)(), 2)
            words = philox_words(*self.pair, block, 1).tolist()
            return Philox(words[2 * half], words[2 * half + 1])
        if seed is None:
            return Philox(*per_initialisation(self.pair, _random_pair))
        return Philox(*self.pair)


def _loader_era(is_seeded: bool) -> int:
    """Return a number that the workers of a PyTorch `DataLoader` share, or else 0.

    They start each epoch with a new copy of a dataset, whose count says that it is the first. The
    loader's own seed is new each time. The ranks of a distributed run may not share that, so there
    a seeded shuffle, which they count on to agree, is left as it is.
    """
    torch = sys.modules.get("torch")
    worker = torch and torch.utils.data.get_worker_info()
    if not torch or not worker:
        return 0
    has_ranks = torch.distributed.is_available() and torch.distributed.is_initialized()
    if is_seeded and (has_ranks or "WORLD_SIZE" in os.environ):
        return 0
    return int(worker.seed - worker.id) % 2**20


def _seeded_pair(seed: int) -> tuple[int, int]:
    first = _DEFAULT_GLOBAL_SEED if series is None else series.seed
    pair = (first % _MODULUS, seed % _MODULUS)
    return (0, _MODULUS) if pair == (0, 0) else pair


def _random_pair() -> tuple[int, int]:
    return int.from_bytes(os.urandom(4)), int.from_bytes(os.urandom(4))

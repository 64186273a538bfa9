"""Seeds: which random numbers each shuffle gets in each epoch, by TensorFlow's rules."""

import operator
import os
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from minidata.pipeline.philox import Philox, philox_words
from minidata.tf1.feed_context import per_initialisation

_MODULUS = 2**31 - 1
_DEFAULT_GLOBAL_SEED = 87654321

_global_seed: int | None = None
_shuffle_seeds = random.Random()
shuffle_seeds = ContextVar("shuffle_seeds", default=_shuffle_seeds)  # For those given no seed.
_counting = threading.Lock()


def set_seed(seed: int | None) -> None:
    """Make every shuffle that is built from now on repeatable. `None` undoes that."""
    global _global_seed
    _global_seed = None if seed is None else operator.index(seed)
    _shuffle_seeds.seed(_global_seed)


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Apply `set_seed(seed)` inside a `with` block only. `None` changes nothing."""
    if seed is None:
        yield
        return
    previous, state = _global_seed, _shuffle_seeds.getstate()
    set_seed(seed)
    try:
        yield
    finally:
        set_seed(previous)
        _shuffle_seeds.setstate(state)


def chosen_seed(seed: int | None) -> int | None:
    """Return a new shuffle's seed: its own or, after `set_seed`, the next of a fixed series."""
    if seed is None and _global_seed is not None:
        return shuffle_seeds.get().randint(0, _MODULUS)
    return seed


class Epochs:
    """Deals one shuffle its random numbers, an epoch at a time. `count` have been dealt."""

    def __init__(self, seed: int | None) -> None:
        self.pair = _random_pair() if seed is None else _seeded_pair(seed)
        self.count = 0

    def next_rng(self, seed: int | None, reshuffle: bool) -> Philox:
        """Begin an epoch of the shuffle that has these arguments."""
        if reshuffle:
            with _counting:
                block, half = divmod(self.count, 2)
                self.count += 1
            words = philox_words(*self.pair, block, 1).tolist()
            return Philox(words[2 * half], words[2 * half + 1])
        if seed is None:
            return Philox(*per_initialisation(self.pair, _random_pair))
        return Philox(*self.pair)


def _seeded_pair(seed: int) -> tuple[int, int]:
    first = _DEFAULT_GLOBAL_SEED if _global_seed is None else _global_seed
    pair = (first % _MODULUS, seed % _MODULUS)
    return (0, _MODULUS) if pair == (0, 0) else pair


def _random_pair() -> tuple[int, int]:
    return int.from_bytes(os.urandom(4)), int.from_bytes(os.urandom(4))

"""Seeds: which random numbers each shuffle gets in each epoch, by TensorFlow's rules."""

import itertools
import operator
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager

from minidata.feeds import per_initialisation
from minidata.philox import Philox, philox_words
from minidata.probing import is_probing

_MODULUS = 2**31 - 1
_DEFAULT_GLOBAL_SEED = 87654321

_global_seed: int | None = None
_shuffle_seeds = random.Random()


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


class Epochs:
    """Deals one shuffle its random numbers, an epoch at a time."""

    def __init__(self, seed: int | None, reshuffle: bool) -> None:
        if seed is None and _global_seed is not None and not is_probing():
            seed = _shuffle_seeds.randint(0, _MODULUS)
        self.seed = seed
        self.reshuffle = reshuffle
        self.pair = _random_pair() if seed is None else _seeded_pair(seed)
        self._numbers = itertools.count()

    def next_rng(self) -> Philox:
        """Begin an epoch."""
        if self.reshuffle:
            block, half = divmod(next(self._numbers), 2)
            words = philox_words(*self.pair, block, 1).tolist()
            return Philox(words[2 * half], words[2 * half + 1])
        if self.seed is None:
            return Philox(*per_initialisation(self.pair, _random_pair))
        return Philox(*self.pair)


def _seeded_pair(seed: int) -> tuple[int, int]:
    first = _DEFAULT_GLOBAL_SEED if _global_seed is None else _global_seed
    pair = (first % _MODULUS, seed % _MODULUS)
    return (0, _MODULUS) if pair == (0, 0) else pair


def _random_pair() -> tuple[int, int]:
    return int.from_bytes(os.urandom(4)), int.from_bytes(os.urandom(4))

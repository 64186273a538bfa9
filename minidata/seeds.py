"""TensorFlow's random numbers, so that a seeded shuffle gives its exact order."""

import itertools
import operator
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.placeholders import per_initialisation
from minidata.probing import is_probing

_MODULUS = 2**31 - 1
_DEFAULT_GLOBAL_SEED = 87654321
_WORD = 2**32 - 1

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


def philox_words(a: int, b: int, first_block: int, blocks: int) -> NDArray[np.uint64]:
    """Compute blocks of the Philox4x32-10 stream, four 32-bit words to a block.

    >>> [hex(word) for word in philox_words(0, 0, 0, 1)]
    ['0x6627e8d5', '0xe169c58d', '0xbc57ac4c', '0x9b00dbd8']
    """
    counter: Any = np.arange(first_block, first_block + blocks, dtype=np.uint64)
    c0, c1 = counter & _WORD, counter >> 32
    c2, c3 = np.full_like(counter, b), np.zeros_like(counter)
    k0, k1 = a, 0
    for _ in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q & _WORD, (p >> 32) ^ c3 ^ k1, p & _WORD
        k0, k1 = (k0 + 0x9E3779B9) & _WORD, (k1 + 0xBB67AE85) & _WORD
    return np.stack([c0, c1, c2, c3], axis=1).ravel()


class Philox:
    """The random numbers of one pair of seeds.

    >>> rng = Philox(87654321, 42)
    >>> rng.integers(10), rng.integers(1000)
    (2, 644)
    """

    def __init__(self, a: int, b: int) -> None:
        self.pair = (a, b)
        self.words = itertools.chain.from_iterable(_growing_runs(a, b))

    def integers(self, n: int) -> int:
        """Return one of 0, 1, ..., n - 1."""
        if n < 1:
            raise ValueError(f"rng.integers(n) needs n >= 1, got {n}")
        return next(self.words) % int(n)


def _growing_runs(a: int, b: int) -> Iterator[list[int]]:
    done = 0
    while True:
        blocks = min(max(done, 64), 4096)
        yield philox_words(a, b, done, blocks).tolist()
        done += blocks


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

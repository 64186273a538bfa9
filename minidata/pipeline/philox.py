"""Philox, the generator of TensorFlow's random numbers: two seeds in, a stream of words out."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORD = 2**32 - 1


def philox_words(a: int, b: int, first_block: int, blocks: int) -> NDArray[np.uint64]:
    """Compute blocks of the Philox4x32-10 stream, four 32-bit words to a block.

    >>> [hex(word) for word in philox_words(0, 0, 0, 1)]
    ['0x6627e8d5', '0xe169c58d', '0xbc57ac4c', '0x9b00dbd8']
    """
    counter: Any = np.arange(first_block, first_block + blocks, dtype=np.uint64)
    words = counter & _WORD, counter >> 32, np.full_like(counter, b), np.zeros_like(counter)
    return np.stack(philox_rounds(words, (a, 0)), axis=1).ravel()


def philox_rounds(counter: tuple[Any, ...], key: tuple[Any, Any]) -> tuple[Any, ...]:
    """Scramble four words by two. A word is 32 bits in a uint64, or an array of them."""
    (c0, c1, c2, c3), (k0, k1) = counter, key
    for _ in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q & _WORD, (p >> 32) ^ c3 ^ k1, p & _WORD
        k0, k1 = (k0 + 0x9E3779B9) & _WORD, (k1 + 0xBB67AE85) & _WORD
    return c0, c1, c2, c3


class Philox:
    """The random numbers of one pair of seeds.

    >>> rng = Philox(87654321, 42)
    >>> rng.integers(10), rng.integers(1000)
    (2, 644)
    """

    def __init__(self, a: int, b: int) -> None:
        self.seeds = a, b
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

"""Looking up many names at once. A name is spelt in 64-bit words, and found by their hash."""

import random
from functools import lru_cache

import numpy as np

from minidata.fast.lockstep import MAX_WORDS, Buffer, Integers, Spans, all_of
from minidata.runtime.fast_path import UnusualError

_MAX_IN_TABLE = 256  # A table grows as the square of the count. More hashes are searched.
_TRIES = 50


class Names:
    """Some names, and a hash under which no two of them collide.

    >>> buffer = Buffer([b"label", b"labels", b"image"])
    >>> Names(("image", "label")).look_up(buffer, buffer.records)
    array([1, 2, 0])
    """

    def __init__(self, names: tuple[str, ...]) -> None:
        if not all(name.isprintable() for name in names):
            raise UnusualError  # It may stand for bytes that are not UTF-8.
        encoded = [name.encode() for name in names]
        self._count, self._words = len(names), max(map(len, encoded)) // 8 + 1
        if self._words > MAX_WORDS:
            raise UnusualError
        buffer = Buffer(encoded)
        self._spelling = self._spell(buffer, buffer.records)
        self._has_table = self._count <= _MAX_IN_TABLE
        self._bits = (self._count**2).bit_length() if self._has_table else 63
        rng = random.Random(0)
        for _ in range(_TRIES):  # Over half of all tries succeed.
            self._factors = np.frombuffer(rng.randbytes(8 * self._words), np.uint64)
            if len(set((hashes := self._hash(self._spelling)).tolist())) == self._count:
                break
        else:
            raise UnusualError
        self._places, self._sorted = hashes.argsort(), np.sort(hashes)
        if self._has_table:
            self._places = np.zeros(1 << self._bits, np.int64)
            self._places[hashes] = np.arange(self._count)

    def look_up(self, buffer: Buffer, keys: Spans) -> Integers:
        """Return each key's place among the names, or their count if it is none of them."""
        spelling = self._spell(buffer, keys)
        hashes = self._hash(spelling)
        slots = hashes if self._has_table else self._sorted.searchsorted(hashes)
        guesses = self._places.take(slots, mode="clip")
        if not all_of(is_right := self._spelling.take(guesses, axis=0) == spelling):
            guesses[(~is_right).ravel().nonzero()[0] // self._words] = self._count
        return guesses

    def _spell(self, buffer: Buffer, keys: Spans) -> Integers:
        """Return a row for each key: its bytes, zeros, and in the last byte its size, up to 255."""
        sizes = np.minimum(keys.ends - keys.starts, 0xFF)
        spelling = buffer.padded(keys.starts, sizes, self._words)
        spelling.view(np.uint8)[:, -1] = sizes
        return spelling

    def _hash(self, spelling: Integers) -> Integers:
        hashes: Integers = spelling @ self._factors >> 64 - self._bits
        return hashes.view(np.int64)


names_of = lru_cache(maxsize=32)(Names)

"""What training batches promise, and what test batches do, as properties of any case."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project3_clinic import reading

TRUE = "gives examples as the store holds them"
ONCE_AN_EPOCH = "gives every example once in each epoch"
ONCE = "gives every example once"
SIZES = "gives batches of the size that is asked for"
MIXED = "gives mixed batches, and new ones in each epoch"
MEMORY = "stays within the memory"
MIXED_BATCH, MIN_LABELS = 20, 7  # A full shuffle gives 8.8 different labels in such a batch.


@dataclass(frozen=True)
class Training:
    """How to call a mend that gives training batches."""

    call: str  # With the fields `batch_size`, `epochs` and `steps`.
    by_label: bool = False
    all_full: bool = False  # Only the very last batch may be short.
    in_memory: bool = False
    holds_out: bool = False  # An epoch is four fifths of the store.

    def promise(self, contract: Contract) -> None:
        """Give a contract these properties."""
        contract.add(TRUE)(self.is_true)
        contract.add(ONCE_AN_EPOCH)(self.has_whole_epochs)
        contract.add(SIZES)(self.has_full_batches)
        contract.add(MIXED)(self.is_mixed)
        if not self.in_memory:
            contract.add(MEMORY)(self.fits_in_memory)

    def is_true(self, bench: Bench, rng: Rng) -> None:
        for n in 20, 120:  # The second is more than any buffer holds.
            self._read(bench, rng, n, 8, epochs=2)
            reading.true_examples(bench)

    def has_whole_epochs(self, bench: Bench, rng: Rng) -> None:
        for n, size, epochs in (20, 8, 3), (*_uneven(rng), int(rng.choice([1, 2, 4]))):
            self._read(bench, rng, n, size, epochs)
            ids = bench.names["ids"]
            if len(ids) == n and epochs > 1:
                cause = "Only as many examples came as one epoch holds."
                reading.count(bench, "len(ids)", n * epochs, cause)
            for start in range(0, n * epochs, n) if len(ids) >= n * epochs else ():
                if len(set(ids[start : start + n])) < n:
                    cause = f"Epoch {start // n} holds some examples again, and others not at all."
                    reading.count(bench, f"len(set(ids[{start}:{start + n}]))", n, cause)
            reading.total(bench, n * epochs)

    def has_full_batches(self, bench: Bench, rng: Rng) -> None:
        n, size = _uneven(rng)
        self._read(bench, rng, n, size, epochs=2)
        if self.all_full:
            reading.full_batches(bench, size, 2 * n, "Here only the very last may be.")
        else:
            reading.full_batches(bench, size, n, "Only the last of an epoch may be.")

    def is_mixed(self, bench: Bench, rng: Rng) -> None:
        batches = self._read(bench, rng, self._large, MIXED_BATCH, epochs=2)
        if np.mean([len(set(batch[2])) for batch in batches]) < MIN_LABELS:
            got = bench.value("np.mean([len(set(batch[2])) for batch in batches])")
            cause = "On average, a batch holds too few different labels."
            fail(cause, expected=Words(f"at least {MIN_LABELS}"), got=round(float(got), 2))
        line = "len(batches) - len({frozenset(batch[0]) for batch in batches})"
        reading.count(
            bench, line, 0, "{} of the batches had exactly the same ids as an earlier one."
        )

    def fits_in_memory(self, bench: Bench, rng: Rng) -> None:
        reading.within_memory(bench, *self._begin(bench, rng, self._large, MIXED_BATCH, 2))

    @property
    def _large(self) -> int:
        """An epoch that does not fit in memory. If it is sorted, no buffer that fits can mix it."""
        return 600 if self.by_label else 200

    def _read(self, bench: Bench, rng: Rng, n: int, size: int, epochs: int) -> list[Any]:
        return reading.read(bench, *self._begin(bench, rng, n, size, epochs))

    def _begin(self, bench: Bench, rng: Rng, n: int, size: int, epochs: int) -> tuple[str, int]:
        """Make a store for epochs of `n`. Return the call, and how many batches it may give."""
        reading.begin_with_store(bench, rng, n * 5 // 4 if self.holds_out else n, self.by_label)
        steps = epochs * math.ceil(n / size)
        return self.call.format(batch_size=size, epochs=epochs, steps=steps), steps


@dataclass(frozen=True)
class Testing:
    """How to call a mend that gives test batches."""

    call: str  # With the field `batch_size`.

    def promise(self, contract: Contract) -> None:
        """Give a contract these properties."""
        contract.add(TRUE)(self.is_true)
        contract.add(ONCE)(self.is_whole)
        contract.add(SIZES)(self.has_full_batches)
        contract.add(MEMORY)(self.fits_in_memory)

    def is_true(self, bench: Bench, rng: Rng) -> None:
        reading.read(bench, *self._begin(bench, rng, 30, 10))
        reading.true_examples(bench)

    def is_whole(self, bench: Bench, rng: Rng) -> None:
        for n, size in (10, 4), (3, 4), _uneven(rng):
            reading.read(bench, *self._begin(bench, rng, n, size))
            each_once(bench, n)

    def has_full_batches(self, bench: Bench, rng: Rng) -> None:
        n, size = _uneven(rng)
        reading.read(bench, *self._begin(bench, rng, n, size))
        reading.full_batches(bench, size, n)

    def fits_in_memory(self, bench: Bench, rng: Rng) -> None:
        reading.within_memory(bench, *self._begin(bench, rng, 150, 10))

    def _begin(self, bench: Bench, rng: Rng, n: int, size: int) -> tuple[str, int]:
        reading.begin_with_store(bench, rng, n)
        return self.call.format(batch_size=size), math.ceil(n / size)


def each_once(bench: Bench, n: int) -> None:
    """Fail unless `ids` holds `n` different ones."""
    reading.total(bench, n)
    if len(set(bench.names["ids"])) < n:
        reading.count(bench, "len(set(ids))", n, "Some examples came twice, and others not at all.")


def _uneven(rng: Rng) -> tuple[int, int]:
    """Draw a number of examples, which 4 divides, and a batch size that leaves a remainder."""
    size = int(rng.choice([7, 9, 11]))
    return int(rng.choice([n for n in range(24, 64, 4) if n % size])), size

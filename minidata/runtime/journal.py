"""What a pass notes as it runs, so that it can be made again: its random numbers and its files.

Nothing here runs Python for each element, but while a cache fills. `minidata.resume` reads it.
"""

import itertools
import operator
import os
import random
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple

from minidata.pipeline import seeds
from minidata.pipeline.philox import Philox
from minidata.pipeline.seeds import Dealer, Epochs
from minidata.runtime.marks import Marks

MAX_FILES = 1000  # Whose names come to light only as the pass runs.

Dealt = dict[Dealer, list[range]]  # The numbers that each dealer gave, in their order.


class Origin(NamedTuple):
    """All the chance in the pass that filled a cache."""

    key: str
    path: str
    dealt: Dealt


class Journal:
    """The chance in one pass, which is all that its pipeline does not settle.

    A shuffle that is older than the pass counts its epochs across passes, so the journal notes
    which it got. One that a function builds during the pass starts from 0, and if it has no seed it
    gets one from `key` and its place. Given `dealt`, the journal deals those numbers again first.
    """

    def __init__(
        self,
        key: str | None = None,
        dealt: Dealt | None = None,
        take: Callable[[Dealer], int] = operator.methodcaller("take"),
    ) -> None:
        self.key = key or os.urandom(8).hex()
        self.dealt: Dealt = {dealer: list(runs) for dealer, runs in (dealt or {}).items()}
        self.counts: dict[object, int] = {}  # Of each dealer's deals, and each cache's fills.
        self.marks: dict[str, Marks] = {}  # By the path of the stage.
        self.files: dict[Any, None] = {}
        self.lock = threading.RLock()
        self._again = {dealer: itertools.chain(*runs) for dealer, runs in self.dealt.items()}
        self._take = take
        self._serial = next(seeds.serial_numbers)
        self._root: Journal | None = None

    def deal(self, dealer: Dealer) -> int:
        """Return a dealer's next number for this pass."""
        with self.lock:
            self.counts[dealer] = self.counts.get(dealer, 0) + 1
            number = next(self._again.get(dealer, iter(())), None)
            if number is None:
                number, runs = self._take(dealer), self.dealt.setdefault(dealer, [])
                first = runs.pop().start if runs and runs[-1].stop == number else number
                runs.append(range(first, number + 1))
            return number

    def watch(self, epochs: Epochs, path: str) -> "Epochs | _Noted":
        """Return what the step at `path` is to draw its random numbers from."""
        if epochs.serial < self._serial:
            with self.lock:
                self.dealt.setdefault(epochs, [])
            return _Noted(epochs, self)
        if not epochs.is_seeded and not epochs.is_used:
            epochs.pair = divmod(random.Random(self.key + path).getrandbits(64), 2**32)
        return epochs

    def build(self, function: Callable[..., Any], *values: Any) -> Any:
        """Call a function that builds a dataset, and note the seeds that `set_seed` gives it."""
        if seeds.series is None:
            return function(*values)
        context = copy_context()
        context.run(seeds.series_taker.set, self.deal)
        return context.run(function, *values)

    def noting(self, names: Iterable[Any]) -> Iterator[Any]:
        """Start a pass over the names of files, and note them as they are read."""
        return map(self.note_file, names)

    def note_file(self, name: Any) -> Any:
        files = (self._root or self).files
        if len(files) < MAX_FILES and isinstance(name, str | bytes):
            files[name] = None
        return name

    def fill(
        self, memory: Any, path: str, start: Callable[["Journal", str], Iterator[Any]]
    ) -> Iterator[Any]:
        """Start the input of an empty cache, with a journal of its own, which `memory` keeps.

        If a saved state has put an origin there, that pass is made again.
        """
        if origin := memory.origin:
            own, path = Journal(origin.key, origin.dealt, apart()), origin.path
        else:
            own = Journal(self.key, take=self.deal)
        own._serial, own._root = self._serial, self._root or self
        return own._root._filling(start(own, path), memory, Origin(own.key, path, own.dealt))

    def _filling(self, elements: Iterator[Any], memory: Any, origin: Origin) -> Iterator[Any]:
        if memory.origin is None:
            self.counts[id(memory)] = self.counts.get(id(memory), 0) + 1
        for count, element in enumerate(elements, start=1):
            if count == memory.length:
                memory.origin = origin
            yield element
        memory.origin = origin


class _Noted(NamedTuple):
    """Stands in for a shuffle's `Epochs`, and has a journal choose the epoch."""

    epochs: Epochs
    journal: Journal

    def next_rng(self, seed: int | None, reshuffle: bool) -> Philox:
        return self.epochs.next_rng(seed, reshuffle, partial(self.journal.deal, self.epochs))


def apart(era: int = 0) -> Callable[[Dealer], int]:
    """Return a way to take numbers that moves no dealer. Each `era` has numbers of its own."""
    taken: dict[Dealer, Iterator[int]] = defaultdict(itertools.count)
    return lambda dealer: era * seeds.ERA + dealer.count + next(taken[dealer])

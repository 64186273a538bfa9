"""Run a shuffle, right or wrong, over `range(n)`."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata.analysis.law import checked_sizes
from minidata.analysis.orders import Order
from minidata.ops import shuffling
from minidata.pipeline.seeds import Epochs

Shuffle = Callable[[Iterable[Any], int, Any], Iterable[Any]]  # As the exercise `shuffle` is.


def run_shuffle(n: int, buffer_size: int, seed: int = 0, shuffle: Shuffle | None = None) -> Order:
    """Return the order in which `shuffle`, by default the plugged-in one, yields `range(n)`.

    It is the order of a first pass over `Dataset.range(n).shuffle(buffer_size, seed)`.

    >>> run_shuffle(10, 3, seed=42)
    array([0, 3, 4, 2, 1, 5, 8, 6, 7, 9])
    """
    return next(shuffle_runs(n, buffer_size, seed, shuffle))


def shuffle_runs(n: int, buffer_size: int, seed: int, shuffle: Shuffle | None) -> Iterator[Order]:
    """Yield the orders of one run after another, all from one stream of random numbers."""
    checked_sizes(n, buffer_size)
    rng = first_rng(seed)
    while True:
        yield np.fromiter(checked_outputs(range(n), n, buffer_size, rng, shuffle), np.int64)


def checked_outputs(
    source: Iterable[int], n: int, buffer_size: int, rng: Any, shuffle: Shuffle | None
) -> Iterator[int]:
    """Yield what the shuffle yields, as long as that makes sense."""
    outputs = (shuffle or shuffling.shuffle)(source, buffer_size, rng)
    if not isinstance(outputs, Iterable):
        raise TypeError(f"The shuffle returned {reprlib.repr(outputs)}. Does it `yield`?")
    for count, output in enumerate(outputs):
        if not (isinstance(output, (int, np.integer)) and 0 <= output < n):
            raise ValueError(f"The shuffle yielded {reprlib.repr(output)}, which is not an input.")
        if count > 2 * n:
            raise ValueError(f"The shuffle yielded over twice its {n:,} inputs. Does it ever end?")
        yield int(output)


def first_rng(seed: int) -> Any:
    """Return the random numbers of a shuffle's first pass."""
    return Epochs(seed).next_rng(seed, reshuffle=True)

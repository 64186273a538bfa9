"""Pipelines of elements, read one pass at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import islice
from random import Random
from typing import Any

import numpy as np


def call(function: Callable[..., Any], element: Any) -> Any:
    """Call a function on an element. A tuple is unpacked into arguments."""
    return function(*element) if isinstance(element, tuple) else function(element)


def map_structure(function: Callable[..., Any], *nests: Any) -> Any:
    """Apply `function` at each leaf of nests that share one structure of tuples and dicts."""
    first = nests[0]
    if isinstance(first, dict):
        return {key: map_structure(function, *(nest[key] for nest in nests)) for key in first}
    if isinstance(first, tuple):
        return tuple(map_structure(function, *parts) for parts in zip(*nests, strict=True))
    return function(*nests)


def leaves(nest: Any) -> list[Any]:
    """List all that is in a nest, but for its tuples and dicts."""
    found: list[Any] = []
    map_structure(found.append, nest)
    return found


def row(arrays: Any, index: int) -> Any:
    """Copy one row from each array of a nest. A view would let a reader change the data."""
    return map_structure(lambda array: copy(array[index]), arrays)


def stack(*values: Any) -> Any:
    """Join the values of one leaf along a new first axis."""
    if isinstance(values[0], bytes):
        return np.array(values, dtype=object)  # NumPy's own strings would lose their last zeros.
    return np.stack(values)


def batched(elements: Iterable[Any], size: int, drop_remainder: bool) -> Iterator[Any]:
    """Yield each `size` consecutive elements as one nest of arrays."""
    source = iter(elements)
    while group := list(islice(source, size)):
        if len(group) == size or not drop_remainder:
            yield map_structure(stack, *group)


def repeated(elements: Iterable[Any], count: int | None) -> Iterator[Any]:
    """Yield the elements of `count` passes, or of endless ones until a pass is empty."""
    for _ in itertools.count() if count is None else range(count):
        is_empty = True
        for element in elements:
            is_empty = False
            yield element
        if is_empty and count is None:
            return


def shuffled(elements: Iterable[Any], buffer_size: int, rng: Random) -> Iterator[Any]:
    """Yield every element once, each picked at random from a buffer that is kept full."""
    source = iter(elements)
    buffer = list(islice(source, buffer_size))
    while buffer:
        index = rng.randrange(len(buffer))
        buffer[index], buffer[-1] = buffer[-1], buffer[index]  # A list pops fast only at its end.
        yield buffer.pop()
        buffer.extend(islice(source, 1))


class OutOfRangeError(Exception):
    """An iterator has no element left."""


class OneShotIterator:
    """One pass over a dataset, read one element at a time."""

    def __init__(self, elements: Iterable[Any]) -> None:
        self._elements = iter(elements)

    def get_next(self) -> Any:
        """Return the next element. After the last one, always raise `OutOfRangeError`."""
        try:
            return next(self._elements)
        except StopIteration:
            raise OutOfRangeError("The pass has ended.") from None


class Dataset:
    """A recipe for a stream of elements. Each loop over it is a new pass."""

    def __init__(self, start: Callable[[], Iterator[Any]]) -> None:
        """Keep `start`, a function that begins a pass and returns its iterator."""
        self._start = start

    def __iter__(self) -> Iterator[Any]:
        return self._start()

    @staticmethod
    def range(stop: int) -> "Dataset":
        """Count from 0 up to `stop`, which is left out."""
        return Dataset(lambda: iter(range(stop)))

    @staticmethod
    def from_tensor_slices(data: Any) -> "Dataset":
        """Cut an array, or a nest of arrays, into one element for each row."""
        lengths = {len(array) for array in leaves(data)}
        if len(lengths) != 1:
            raise ValueError(f"The arrays must have one length, not {sorted(lengths)}.")
        [length] = lengths
        return Dataset(lambda: (row(data, index) for index in range(length)))

    def map(self, function: Callable[..., Any]) -> "Dataset":
        """Replace each element by what `function` returns for it."""
        return Dataset(lambda: (call(function, element) for element in self))

    def filter(self, predicate: Callable[..., Any]) -> "Dataset":
        """Keep the elements for which `predicate` is true."""
        return Dataset(lambda: (element for element in self if call(predicate, element)))

    def take(self, count: int) -> "Dataset":
        """Keep at most the first `count` elements, and read no further."""
        return Dataset(lambda: islice(self, count))

    def skip(self, count: int) -> "Dataset":
        """Leave out the first `count` elements."""
        return Dataset(lambda: islice(self, count, None))

    def batch(self, size: int, drop_remainder: bool = False) -> "Dataset":
        """Stack consecutive elements. The last batch may be short, unless it is dropped."""
        if size < 1:
            raise ValueError(f"The batch size must be at least 1, not {size}.")
        return Dataset(lambda: batched(self, size, drop_remainder))

    def repeat(self, count: int | None = None) -> "Dataset":
        """Go through the dataset `count` times, or without end."""
        return Dataset(lambda: repeated(self, count))

    def shuffle(
        self, buffer_size: int, seed: int | None = None, reshuffle_each_iteration: bool = True
    ) -> "Dataset":
        """Mix the elements through a buffer. A seed fixes the order of every pass."""
        if buffer_size < 1:
            raise ValueError(f"The buffer size must be at least 1, not {buffer_size}.")
        seeds = Random(seed)  # Gives each pass its own seed, so that passes share nothing.
        fixed_seed = seeds.random()

        def start() -> Iterator[Any]:
            pass_seed = seeds.random() if reshuffle_each_iteration else fixed_seed
            return shuffled(self, buffer_size, Random(pass_seed))

        return Dataset(start)

    def make_one_shot_iterator(self) -> OneShotIterator:
        """Begin a pass that is read with `get_next`."""
        return OneShotIterator(self)

"""NumPy's integers, read-only rows and NumPy's generator, in a class that inherits from itself."""

import functools
import types
from itertools import islice

import numpy as np


class OutOfRangeError(Exception):
    pass


def lazy(generator):
    """Turn a generator function into one that returns a dataset."""

    @functools.wraps(generator)
    def method(*args, **kwargs):
        return Dataset(functools.partial(generator, *args, **kwargs))

    return method


def zipped(function, first, *others):
    if isinstance(first, dict):
        return {k: zipped(function, v, *(o[k] for o in others)) for k, v in first.items()}
    if isinstance(first, tuple):
        return tuple(zipped(function, *parts) for parts in zip(first, *others, strict=True))
    return function(first, *others)


def frozen(array):
    array = np.array(array)
    array.flags.writeable = False
    return array


class Dataset:
    def __init__(self, generator):
        self.generator = generator

    def __iter__(self):
        yield from self.generator()

    @staticmethod
    @lazy
    def range(stop):
        yield from np.arange(stop)

    @staticmethod
    def from_tensor_slices(data):
        data, lengths = zipped(frozen, data), set()
        zipped(lambda array: lengths.add(len(array)), data)
        if len(lengths) > 1:
            raise ValueError("The lengths differ.")
        return Dataset.range(*lengths).map(lambda i: zipped(lambda array: array[i], data))

    @lazy
    def map(self, f):
        for x in self:
            yield f(*x) if isinstance(x, tuple) else f(x)

    @lazy
    def filter(self, p):
        for x in self:
            if p(*x) if isinstance(x, tuple) else p(x):
                yield x


class Dataset(Dataset):
    @lazy
    def take(self, n):
        yield from islice(self, n)

    @lazy
    def skip(self, n):
        yield from islice(self, n, None)

    @lazy
    def batch(self, size, drop_remainder=False):
        source = iter(self)
        for first in source:
            rest = list(islice(source, size - 1))
            if len(rest) == size - 1 or not drop_remainder:
                yield zipped(lambda *values: np.asarray(values), first, *rest)

    @lazy
    def repeat(self, count=None):
        left = float("inf") if count is None else count
        while left > 0:
            x = nothing = object()
            for x in self:
                yield x
            left = 0 if x is nothing else left - 1

    def make_one_shot_iterator(self):
        source = iter(self)

        def get_next():
            try:
                return next(source)
            except StopIteration as end:
                raise OutOfRangeError from end

        return types.SimpleNamespace(get_next=get_next)


def shuffle(self, buffer_size, seed=None, reshuffle_each_iteration=True):
    root = np.random.SeedSequence(seed)

    def generator():
        rng = np.random.default_rng(root.spawn(1)[0] if reshuffle_each_iteration else root)
        source = iter(self)
        buffer = list(islice(source, buffer_size))
        while buffer:
            yield buffer.pop(rng.integers(len(buffer)))
            buffer += islice(source, 1)

    return Dataset(generator)


Dataset.shuffle = shuffle

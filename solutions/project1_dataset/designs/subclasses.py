"""A subclass for each method, as TensorFlow has."""

import random

import numpy as np


class OutOfRangeError(IndexError):
    pass


class Dataset:
    @classmethod
    def range(cls, stop):
        return Range(stop)

    @classmethod
    def from_tensor_slices(cls, data):
        return Slices(data)

    def map(self, f):
        return Map(self, f)

    def filter(self, p):
        return Filter(self, p)

    def take(self, n):
        return Take(self, n)

    def skip(self, n):
        return Skip(self, n)

    def batch(self, size, drop_remainder=False):
        return Batch(self, size, drop_remainder)

    def repeat(self, count=None):
        return Repeat(self, count)

    def shuffle(self, buffer_size, seed=None, reshuffle_each_iteration=True):
        return Shuffle(self, buffer_size, seed, reshuffle_each_iteration)

    def make_one_shot_iterator(self):
        return OneShot(iter(self))


class OneShot:
    def __init__(self, iterator):
        self.iterator = iterator

    def get_next(self):
        for element in self.iterator:
            return element
        raise OutOfRangeError


class Range(Dataset):
    def __init__(self, stop):
        self.stop = stop

    def __iter__(self):
        return Counter(self.stop)


class Counter:
    def __init__(self, stop):
        self.position, self.stop = 0, stop

    def __iter__(self):
        return self

    def __next__(self):
        if self.position >= self.stop:
            raise StopIteration
        self.position += 1
        return self.position - 1


class Slices(Dataset):
    def __init__(self, data):
        self.data, self.length = data, self.measure(data)

    def measure(self, data):
        if isinstance(data, np.ndarray):
            return len(data)
        lengths = [self.measure(x) for x in (data.values() if isinstance(data, dict) else data)]
        if min(lengths) != max(lengths):
            raise ValueError("unequal lengths")
        return lengths[0]

    def cut(self, data, i):
        if isinstance(data, dict):
            return {key: self.cut(value, i) for key, value in data.items()}
        if isinstance(data, tuple):
            return tuple(self.cut(value, i) for value in data)
        return np.array(data[i])

    def __iter__(self):
        for i in range(self.length):
            yield self.cut(self.data, i)


class Child(Dataset):
    def __init__(self, parent, argument):
        self.parent, self.argument = parent, argument

    def apply(self, x):
        return self.argument(*x) if type(x) is tuple else self.argument(x)


class Map(Child):
    def __iter__(self):
        return map(self.apply, self.parent)


class Filter(Child):
    def __iter__(self):
        return filter(self.apply, self.parent)


class Take(Child):
    def __iter__(self):
        for _, x in zip(range(self.argument), self.parent, strict=False):
            yield x


class Skip(Child):
    def __iter__(self):
        for i, x in enumerate(self.parent):
            if i >= self.argument:
                yield x


class Batch(Child):
    def __init__(self, parent, size, drop):
        super().__init__(parent, size)
        self.drop = drop

    def join(self, xs):
        if isinstance(xs[0], dict):
            return {key: self.join([x[key] for x in xs]) for key in xs[0]}
        if isinstance(xs[0], tuple):
            return tuple(self.join(column) for column in zip(*xs, strict=True))
        return np.array(xs)

    def __iter__(self):
        xs = []
        for x in self.parent:
            xs.append(x)
            if len(xs) == self.argument:
                yield self.join(xs)
                xs = []
        if xs and not self.drop:
            yield self.join(xs)


class Repeat(Child):
    def __iter__(self):
        epoch = 0
        while epoch != self.argument:
            n = 0
            for x in self.parent:
                n += 1
                yield x
            if n == 0:
                break
            epoch += 1


class Shuffle(Child):
    """The newcomer takes the picked slot, and a pass's seed is the seed plus its number."""

    def __init__(self, parent, size, seed, reshuffle):
        super().__init__(parent, size)
        self.seed = random.randrange(10**9) if seed is None else seed
        self.step, self.epoch = int(reshuffle), 0

    def __iter__(self):
        rng = random.Random(self.seed + self.epoch)
        self.epoch += self.step
        buffer = []
        for x in self.parent:
            if len(buffer) < self.argument:
                buffer.append(x)
            else:
                i = rng.randint(0, len(buffer) - 1)
                yield buffer[i]
                buffer[i] = x
        rng.shuffle(buffer)
        yield from buffer

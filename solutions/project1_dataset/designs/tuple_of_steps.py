"""A frozen tuple of named steps, which one function reads from its end."""

import dataclasses
import functools
import itertools
import os
import random

import numpy as np


class OutOfRangeError(StopIteration):
    pass


@dataclasses.dataclass(frozen=True, eq=False)
class Dataset:
    steps: tuple

    def then(self, *step):
        return Dataset((*self.steps, step))

    range = staticmethod(lambda stop: Dataset((("range", stop),)))
    map = functools.partialmethod(then, "map")
    filter = functools.partialmethod(then, "filter")
    take = functools.partialmethod(then, "take")
    skip = functools.partialmethod(then, "skip")

    @staticmethod
    def from_tensor_slices(data):
        lengths = []
        walk(lambda arrays: lengths.append(len(arrays[0])), [data])
        if len(set(lengths)) > 1:
            raise ValueError(lengths)
        return Dataset((("slices", data, lengths[0]),))

    def batch(self, size, drop_remainder=False):
        return self.then("batch", size, drop_remainder)

    def repeat(self, count=None):
        return self.then("repeat", count)

    def shuffle(self, buffer_size, seed=None, reshuffle_each_iteration=True):
        epochs = itertools.count() if reshuffle_each_iteration else itertools.repeat(0)
        return self.then("shuffle", buffer_size, os.urandom(8) if seed is None else seed, epochs)

    def __iter__(self):
        return run(self.steps)

    def make_one_shot_iterator(self):
        return Cursor(run(self.steps))


@dataclasses.dataclass
class Cursor:
    elements: object

    def get_next(self):
        if (element := next(self.elements, self)) is self:
            raise OutOfRangeError
        return element


def walk(function, nests):
    match nests[0]:
        case dict(first):
            return {key: walk(function, [nest[key] for nest in nests]) for key in sorted(first)}
        case tuple(first):
            return tuple(walk(function, [nest[i] for nest in nests]) for i in range(len(first)))
    return function(nests)


def arguments(element):
    return element if isinstance(element, tuple) else (element,)


def run(steps):
    before = steps[:-1]
    match steps[-1]:
        case "range", stop:
            yield from range(stop)
        case "slices", data, length:
            for i in range(length):
                yield walk(lambda arrays, i=i: arrays[0][i].copy(), [data])
        case "map", function:
            yield from (function(*arguments(x)) for x in run(before))
        case "filter", predicate:
            yield from (x for x in run(before) if predicate(*arguments(x)))
        case "take", count:
            yield from itertools.islice(run(before), count)
        case "skip", count:
            yield from itertools.islice(run(before), count, None)
        case "batch", size, drop:
            source = run(before)
            while len(group := list(itertools.islice(source, size))) >= (size if drop else 1):
                yield walk(np.stack, group)
        case "repeat", None:
            while first := list(itertools.islice(source := run(before), 1)):
                yield from itertools.chain(first, source)
        case "repeat", count:
            for _ in range(count):
                yield from run(before)
        case "shuffle", size, seed, epochs:
            rng, buffer = random.Random(f"{seed}/{next(epochs)}"), []
            for x in run(before):
                buffer.append(x)
                if len(buffer) == size:
                    yield buffer.pop(int(rng.random() * size))
            yield from rng.sample(buffer, len(buffer))

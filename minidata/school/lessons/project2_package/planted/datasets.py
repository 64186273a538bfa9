"""A `Dataset` with chosen traits. Its objects have no attributes for a test to look at."""

import itertools
import random
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import numpy as np

MAX_ELEMENTS = 400_000  # Each stage of a chain counts those that it gives.
Start = Callable[[], Iterable[Any]]


class OutsideContract(Exception):
    """A test has used what no contract promises."""


class TooLong(BaseException):
    """A test has read too much. Not an `Exception`, so that the test does not swallow it."""


def names(traits: Collection[str]) -> tuple[dict[str, Any], Callable[[Start], Any]]:
    """Return the public names, and the function that makes a dataset of any source."""
    starts: dict[object, Start] = {}
    pulls, fresh_seeds = itertools.count(), itertools.count(10**6)

    class OutOfRangeError(Exception):
        pass

    def made(start: Start) -> Any:
        dataset = object.__new__(Dataset)
        shared = _later(start)
        starts[dataset] = (lambda: _later(lambda: shared)) if "one pass" in traits else start
        return dataset

    def of_function(start: Start) -> Any:
        return made(list(start()).copy if "eager" in traits else start)

    class Dataset:
        __slots__ = ()

        def __init__(self, *arguments: Any, **named: Any) -> None:
            raise OutsideContract("calls the constructor of `Dataset`")

        def __iter__(self) -> Iterator[Any]:
            for element in starts[self]():
                if next(pulls) > MAX_ELEMENTS:
                    raise TooLong
                yield element

        @staticmethod
        def range(stop: int) -> Any:
            return made(lambda: map(np.int64 if "other" in traits else int, range(stop)))

        @staticmethod
        def from_tensor_slices(data: Any) -> Any:
            lengths: list[int] = []
            _across([data], lambda arrays: lengths.append(len(arrays[0])))
            if min(lengths) < max(lengths) and "any lengths" not in traits:
                raise ValueError(lengths)

            def cut(index: int) -> Any:
                rows = slice(index, index + 1) if "views" in traits else [index]
                return _across([data], lambda arrays: np.asarray(arrays[0])[rows][0])

            return made(lambda: map(cut, range(min(lengths))))

        def map(self, function: Callable[..., Any]) -> Any:
            return of_function(lambda: itertools.starmap(function, map(_arguments, self)))

        def filter(self, predicate: Callable[..., Any]) -> Any:
            return of_function(lambda: filter(lambda x: predicate(*_arguments(x)), self))

        def take(self, count: int) -> Any:
            if "reads ahead" in traits:
                return made(lambda: (x for x, _ in zip(self, range(count), strict=False)))
            return made(lambda: (x for _, x in zip(range(count), self, strict=False)))

        def skip(self, count: int) -> Any:
            return made(lambda: (x for place, x in enumerate(self) if place >= count))

        def batch(self, size: int, drop_remainder: bool = False) -> Any:
            least = size if drop_remainder or "no short batch" in traits else 1
            return made(
                lambda: (_across(g, _joined) for g in _groups(self, size) if g[least - 1 :])
            )

        def repeat(self, count: int | None = None) -> Any:
            if count is None:
                return made(lambda: _for_ever(self))
            passes = max(count, 1) if "repeats once" in traits else count
            return made(lambda: itertools.chain.from_iterable(itertools.repeat(self, passes)))

        def shuffle(
            self, buffer_size: int, seed: int | None = None, reshuffle_each_iteration: bool = True
        ) -> Any:
            if seed is None or (seed == 0 and "0 is no seed" in traits):
                seed = next(fresh_seeds)
            moves_on = reshuffle_each_iteration and "one order" not in traits
            keys = (f"{seed} {n} {'other' in traits}" for n in itertools.count(0, int(moves_on)))
            return made(lambda: _mixed(self, buffer_size, random.Random(next(keys)), traits))

        def make_one_shot_iterator(self) -> Any:
            source, ends = iter(self), itertools.count()

            class OneShot:
                __slots__ = ()

                def get_next(self) -> Any:
                    if found := list(itertools.islice(source, 1)):
                        return found[0]
                    if next(ends) and "ends once" in traits:
                        return None
                    raise OutOfRangeError("No more." if "other" in traits else "End of sequence")

            return OneShot()

    return {"Dataset": Dataset, "OutOfRangeError": OutOfRangeError}, made


def _later(start: Start) -> Iterator[Any]:
    """Start at the first `next`. Unlike `yield from`, this leaves its source open when dropped."""
    return itertools.chain.from_iterable(begin() for begin in [start])


def _arguments(element: Any) -> tuple[Any, ...]:
    return element if isinstance(element, tuple) else (element,)


def _across(nests: list[Any], join: Callable[[list[Any]], Any]) -> Any:
    if not isinstance(nests[0], dict | tuple):
        return join(nests)
    keys = list(nests[0] if isinstance(nests[0], dict) else range(len(nests[0])))
    parts = {key: _across([nest[key] for nest in nests], join) for key in keys}
    return parts if isinstance(nests[0], dict) else tuple(parts.values())


def _joined(values: list[Any]) -> Any:
    return np.array(values, object if isinstance(values[0], bytes) else None)


def _groups(elements: Iterable[Any], size: int) -> Iterator[list[Any]]:
    source = iter(elements)
    return iter(lambda: list(itertools.islice(source, size)), [])


def _for_ever(elements: Iterable[Any]) -> Iterator[Any]:
    count = 1
    while count:
        count = 0
        for count, element in enumerate(elements, 1):  # noqa: B007
            yield element


def _mixed(
    elements: Iterable[Any], size: int, rng: random.Random, traits: Collection[str]
) -> Iterator[Any]:
    """Keep the buffer in a random order, so that its last element is a fair pick."""
    held: list[Any] = []
    for element in elements:
        leaving = [held.pop()] if len(held) == size else []  # The other design reads first.
        held.insert(rng.randint(0, len(held)), element)
        if len(held) == size and "other" not in traits:
            leaving.append(held.pop())
        yield from leaving
    yield from held[1:] if "loses one" in traits else held

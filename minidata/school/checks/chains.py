"""Random chains of a `Dataset`'s methods, what each must give, and the shortest one that fails."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from minidata.school.checks.tasks import Rng

Chain = tuple[str, ...]  # A source, then calls, as in ("range(3)", "take(2)").
MAX_ELEMENTS = 24
SOURCES = (
    "range({n})",
    "from_tensor_slices(np.arange({n}) * 3)",
    "from_tensor_slices(np.arange({even}).reshape(-1, 2))",
    "from_tensor_slices((np.arange({n}), np.arange({n}) + 10))",
    'from_tensor_slices({{"x": np.arange({n})}})',
)
ANY_ORDER = (  # The elements that these give do not depend on the order of those that they get.
    "map(lambda x: x + 1)",
    "map(lambda x: (x, x * 10))",
    'map(lambda x: {{"x": x}})',
    "map(lambda x, y: x + y)",
    'map(lambda d: d["x"])',
    "filter(lambda x: np.sum(x) % 2 == 0)",
    "filter(lambda x, y: np.sum(x) % 3 != 0)",
    "repeat({k})",
)
BY_POSITION = (
    "take({k})",
    "skip({k})",
    "batch({size})",
    "batch({size}, drop_remainder=True)",
    "repeat().take({n})",
)
SHUFFLES = (
    "shuffle({n}, seed={k})",
    "shuffle({size}, seed={k}, reshuffle_each_iteration=False)",
)


class Listed(list[Any]):
    """The elements that a chain must give, all worked out at once, in the unshuffled order.

    The library cannot say: in a student kit, its own methods may be unsolved exercises.
    """

    @staticmethod
    def range(stop: int) -> "Listed":
        return Listed(range(stop))

    @staticmethod
    def from_tensor_slices(data: Any) -> "Listed":
        if isinstance(data, dict):
            return Listed({"x": row} for row in data["x"])
        return Listed(zip(*data, strict=True) if isinstance(data, tuple) else data)

    def map(self, function: Callable[..., Any]) -> "Listed":
        return Listed(function(*(x if type(x) is tuple else [x])) for x in self)

    def filter(self, predicate: Callable[..., Any]) -> "Listed":
        return Listed(itertools.compress(self, self.map(predicate)))

    def take(self, count: int) -> "Listed":
        return Listed(self[:count])

    def skip(self, count: int) -> "Listed":
        return Listed(self[count:])

    def repeat(self, count: int = MAX_ELEMENTS) -> "Listed":
        return Listed(self * count)

    def batch(self, size: int, drop_remainder: bool = False) -> "Listed":
        groups = [self[start : start + size] for start in range(0, len(self), size)]
        return Listed(_joined(g) for g in groups if len(g) == size or not drop_remainder)

    def shuffle(self, size: int, seed: int, reshuffle_each_iteration: bool = True) -> "Listed":
        if size < 1:
            raise ValueError(size)
        return self


def _joined(group: list[Any]) -> Any:
    if isinstance(group[0], dict):
        return {"x": _joined([element["x"] for element in group])}
    if isinstance(group[0], tuple):
        return tuple(_joined(list(column)) for column in zip(*group, strict=True))
    return np.array(group)


def text(chain: Chain) -> str:
    return ".".join(["Dataset", *chain])


def due(chain: Chain) -> list[Any] | None:
    """Return a chain's elements, or None if a call does not fit the elements that it gets.

    >>> due(("range(5)", "skip(1)", "take(2)")), due(("range(5)", 'map(lambda d: d["x"])'))
    ([1, 2], None)
    """
    try:
        return list(eval(text(chain), {"Dataset": Listed, "np": np}))
    except (TypeError, ValueError, IndexError):
        return None


def values(element: Any) -> str:
    """Write an element without its types, as a key to sort by."""
    if isinstance(element, dict | tuple):
        return str([*map(values, element.values() if isinstance(element, dict) else element)])
    return str(element.tolist() if isinstance(element, np.ndarray | np.generic) else element)


def random_chain(rng: Rng, shuffled: bool = False) -> Chain:
    """Make a chain of up to five calls. After a shuffle, no call depends on the order."""

    def filled(templates: tuple[str, ...]) -> str:
        n, k, size = rng.integers([2, 0, 1], [9, 4, 4])
        return templates[rng.integers(len(templates))].format(n=n, even=2 * n, k=k, size=size)

    chain: Chain = (filled(SOURCES),)
    length = rng.integers(2, 6)
    shuffle_at = rng.integers(1, length + 1) if shuffled else length + 1
    while len(chain) <= length:
        if len(chain) == shuffle_at:
            call = filled(SHUFFLES)
        else:
            call = filled(ANY_ORDER + (BY_POSITION * 2 if len(chain) < shuffle_at else SHUFFLES))
        elements = due((*chain, call))
        if elements is not None and len(elements) <= MAX_ELEMENTS:
            if not elements:  # More calls would show nothing.
                return (*chain, call)
            chain = (*chain, call)
    return chain


def shortest(chain: Chain, fails: Callable[[Chain], bool]) -> Chain:
    """Shrink a failing chain: to the fewest of its calls, the plainest source, the least numbers.

    >>> shortest(("range(7)", "skip(2)", "batch(3)"), lambda chain: "batch" in text(chain))
    ('range(1)', 'batch(1)')
    """
    while True:
        simpler = (other for other in _simpler(chain) if due(other) is not None and fails(other))
        if (found := next(simpler, None)) is None:
            return chain
        chain = found


def _simpler(chain: Chain) -> Iterator[Chain]:
    source, *calls = chain
    for count in range(len(calls)):
        yield from ((source, *some) for some in itertools.combinations(calls, count))
    if not source.startswith("range"):
        yield (f"range({len(due((source,)) or ())})", *calls)
    for index, call in enumerate(chain):
        yield from ((*chain[:index], other, *chain[index + 1 :]) for other in _plainer(call))


def _plainer(call: str) -> Iterator[str]:
    if (plain := re.sub(r", \w+=(True|False)", "", call)) != call:
        yield plain
    for number in re.findall(r"(?<=\()\d+", call):
        yield from (call.replace(f"({number}", f"({smaller}") for smaller in range(1, int(number)))

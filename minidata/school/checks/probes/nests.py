"""Random nests whose leaves are known, for checks that may not flatten or pack."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from minidata.school.checks.showing import show


class Pair(NamedTuple):
    left: Any
    right: Any

    def __repr__(self) -> str:
        return f"tutor.Pair({show(self.left)}, {show(self.right)})"


def numbered_nest(seed: int, leaf: Callable[[int], Any]) -> Any:
    """Grow a nest whose i-th leaf, in flat order, is `leaf(i)`. The seed fixes its structure."""
    rng, numbers = np.random.default_rng(seed), count()

    def grow(depth: int) -> Any:
        if depth == 3 or (depth and rng.random() < 0.4):
            return leaf(next(numbers))
        kind = rng.integers(3)
        children = [grow(depth + 1) for _ in range(2 if kind == 0 else rng.integers(1, 4))]
        if kind == 0:
            return Pair(*children)
        if kind == 1:
            return tuple(children)
        return {"abc"[i]: children[i] for i in rng.permutation(len(children))}

    return grow(0)


def seeds(rng: np.random.Generator, how_many: int = 4) -> list[int]:
    """Draw seeds for `numbered_nest`."""
    return [int(seed) for seed in rng.integers(2**32, size=how_many)]

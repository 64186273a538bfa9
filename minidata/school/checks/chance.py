"""Judge a random answer: exactly where its draws can be listed, and by a bounded test elsewhere."""

import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import NoReturn, TypeVar

from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Rng

T = TypeVar("T", bound=Hashable)

FALSE_ALARM = 1e-8  # The most that one call of `surprise` risks of accusing a right answer.
MAX_RUNS = 2_000
MAX_DRAWS = 40


class Dice:
    """A source of random numbers that offers NumPy's `integers` and nothing else."""

    def __init__(self, draw: Callable[[int], int]) -> None:
        self._draw = draw

    def integers(
        self, low: int, high: int | None = None, size: None = None, *, endpoint: bool = False
    ) -> int:
        if size is not None:
            fail("Here `rng.integers` gives one number at a time, so leave out `size`.")
        start, stop = map(operator.index, (0, low) if high is None else (low, high))
        if (n := stop + endpoint - start) < 1:
            fail(
                "There is nothing to choose from. Is the buffer empty, or the count off by one?",
                expected=Words("rng.integers(n) with n >= 1"),
                got=Words(f"rng.integers({show(n)})"),
            )
        return start + self._draw(n)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        fail(f"`rng.{name}` cannot be used here. Pick only with `rng.integers(n)`.")

    def __repr__(self) -> str:
        return "np.random.default_rng(0)"


def fair_dice(seed: Rng | int) -> Dice:
    """Return uniform dice. The same whole number as a seed gives the same throws."""
    return Dice(random.Random(seed if isinstance(seed, int) else seed.bytes(16)).randrange)


class _TooManyDraws(BaseException):
    pass


def exact_law(run: Callable[[Dice], T]) -> dict[T, Fraction] | None:
    """Return each result's probability, by running every sequence of draws that `run` can make.

    Return None if there are too many, as when an answer draws until it likes the result.

    >>> exact_law(lambda rng: rng.integers(2) and rng.integers(2))
    {0: Fraction(3, 4), 1: Fraction(1, 4)}
    """
    law: dict[T, Fraction] = {}
    script: list[int] = []
    sides: list[int] = []

    def draw(n: int) -> int:
        sides.append(n)
        if len(sides) > MAX_DRAWS or math.prod(sides) > MAX_RUNS:
            raise _TooManyDraws
        if len(script) < len(sides):
            script.append(0)
        return script[len(sides) - 1]

    for _ in range(MAX_RUNS):
        sides.clear()
        try:
            result = run(Dice(draw))
        except _TooManyDraws:
            return None
        law[result] = law.get(result, Fraction(0)) + Fraction(1, math.prod(sides))
        # Turn the script like an odometer.
        del script[len(sides) :]
        while script and script[-1] >= sides[len(script) - 1] - 1:
            script.pop()
        if not script:
            return law
        script[-1] += 1
    return None


def surprise(counts: Counter[T], law: Mapping[T, float]) -> T | None:
    """Return the result whose count is least believable under `law`, if it is unbelievable.

    By Chernoff's bound a count is this far from its mean with a chance below
    2 exp(-trials * KL), so independent trials that follow `law` return anything but None with a
    chance below `FALSE_ALARM`.

    >>> surprise(Counter(a=530, b=470), {"a": 0.5, "b": 0.5})
    >>> surprise(Counter(a=600, b=200, c=200), {"a": 0.4, "b": 0.3, "c": 0.3})
    'a'
    """
    trials = counts.total()

    def divergence(result: T) -> float:
        share, chance = counts[result] / trials, law[result]
        pairs = (share, chance), (1 - share, 1 - chance)
        return sum(a * math.log(a / b) for a, b in pairs if a > 0)

    worst = max(law, key=divergence)
    return worst if trials * divergence(worst) > math.log(2 * len(law) / FALSE_ALARM) else None

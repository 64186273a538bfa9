"""What a lesson's module declares: the checks of each exercise, and its graded questions."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

Answer: TypeAlias = Callable[..., Any]
Rng: TypeAlias = np.random.Generator
Property: TypeAlias = Callable[[Answer, Rng], None]


@dataclass
class Checks:
    """The named properties that a right answer to one exercise has, simplest first."""

    exercise: Callable[..., Any]
    hints: tuple[str, str, str]  # A nudge, the idea, the outline.
    stretch: bool = False
    may_return_none: bool = False
    properties: dict[str, Property] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return self.exercise.__name__

    @property
    def points(self) -> int:
        return 0 if self.stretch else 2

    def add(self, title: str) -> Callable[[Property], Property]:
        """Register a property. `title` completes the sentence "A right answer ..."."""

        def register(test: Property) -> Property:
            if title in self.properties:
                raise ValueError(f"{self.name} already has a property {title!r}")
            self.properties[title] = test
            return test

        return register


@dataclass(frozen=True)
class Question:
    """A prediction that is graded. Only a digest of the right value is stored."""

    name: str
    digest: str
    form: str  # Completes "Answer with ...", as in "a whole number".
    hints: tuple[str, ...]
    mistakes: Mapping[str, str] = field(default_factory=dict)  # repr of a wrong value: its cause.
    stretch = False
    points = 1

    def is_right(self, value: object) -> bool:
        return digest(self.name, value) == self.digest


def digest(name: str, value: object) -> str:
    """Return what a `Question` stores for its right value."""
    return hashlib.sha256(f"{name}={plain(value)!r}".encode()).hexdigest()[:16]


def plain(value: object) -> object:
    """Give the spellings of one value one form, so that neither tuples nor NumPy cost a point.

    >>> plain((np.int64(3), 2.0, " A ", {"b": 1, "a": np.array([0.5])}))
    [3, 2, 'a', {'a': [0.5], 'b': 1}]
    """
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=repr)
    if isinstance(value, dict):
        return dict(sorted(((plain(k), plain(v)) for k, v in value.items()), key=repr))
    if isinstance(value, float):
        return int(value) if value.is_integer() else round(value, 6)
    return value.strip().lower() if isinstance(value, str) else value

"""What a lesson's module declares: its exercises, contracts and graded questions."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from minidata.school.checks.bench import Bench

Answer: TypeAlias = Callable[..., Any]
Rng: TypeAlias = np.random.Generator
T = TypeVar("T")


@dataclass
class _Properties(Generic[T]):
    properties: dict[str, Callable[[T, Rng], None]] = field(default_factory=dict, init=False)

    def add(self, title: str) -> Callable[[Callable[[T, Rng], None]], Callable[[T, Rng], None]]:
        """Register a property. `title` completes the sentence "A right answer ..."."""

        def register(test: Callable[[T, Rng], None]) -> Callable[[T, Rng], None]:
            if title in self.properties:
                raise ValueError(f"There is already a property {title!r}")
            self.properties[title] = test
            return test

        return register


@dataclass
class Checks(_Properties[Answer]):
    """The named properties that a right answer to one exercise has, simplest first."""

    exercise: Callable[..., Any]
    hints: tuple[str, str, str]  # A nudge, the idea, the outline.
    stretch: bool = False
    may_return_none: bool = False
    seconds = None

    @property
    def name(self) -> str:
        return self.exercise.__name__

    @property
    def points(self) -> int:
        return 0 if self.stretch else 2


@dataclass
class Contract(_Properties[Bench]):
    """What code of the learner's own design must do. It fills no slot of the library."""

    name: str
    subjects: tuple[str, ...]  # What is judged: names, or patterns such as "test_*".
    asks: str  # The comment at the top of the answer's cell.
    hints: tuple[str, str, str]  # The design question, the idea, the outline.
    adds: tuple[str, ...] = ()  # As "Dataset.map". With none of these, it is not answered yet.
    covers: tuple[str, ...] = ()  # Other contracts. If one of them is borrowed, so is this.
    may_import: tuple[str, ...] = ("numpy",)  # Beside the standard library.
    points: int = 4
    seconds: float | None = None  # Of processor time, if the usual limit is too tight.
    stretch = False

    def subjects_in(self, names: Iterable[str]) -> list[str]:
        """Pick the subjects from a notebook's names."""
        return [name for name in names if any(fnmatchcase(name, s) for s in self.subjects)]

    def lacks(self, found: Mapping[str, Any]) -> list[str]:
        """List the subjects that are not among those `found`, or all `adds` if none is there."""
        if missing := [s for s in self.subjects if not any(fnmatchcase(n, s) for n in found)]:
            return missing
        parts = [part.split(".") for part in self.adds]
        return [] if any(hasattr(found[name], part) for name, part in parts) else list(self.adds)


@dataclass(frozen=True)
class Question:
    """A prediction that is graded. Only a digest of the right value is stored."""

    name: str
    digest: str
    form: str  # Completes "Answer with ...", as in "a whole number".
    hints: tuple[str, ...]
    mistakes: Mapping[str, str] = field(default_factory=dict)  # repr of a wrong value: its cause.
    choices: tuple[str, ...] = ()  # If every text in the value must be one of these.
    retired: bool = False  # It has left the lesson, and stays only for those who answered it.
    stretch = False
    points = 1

    def is_right(self, value: object) -> bool:
        return digest(self.name, value) == self.digest


Task: TypeAlias = Checks | Contract | Question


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

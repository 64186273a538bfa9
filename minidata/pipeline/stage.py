"""One stage of a pipeline, as plain data: a function, its arguments and its inputs."""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from minidata.pipeline import spec_rules, stage_text
from minidata.pipeline.cardinality import UNKNOWN
from minidata.tf1.placeholder_search import find_placeholders

T = TypeVar("T")
Function = Callable[..., Any]
Elements = Iterator[Any]  # What a step returns: one pass.

_specs: WeakKeyDictionary["Stage", Any] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """What one call of a `Dataset` method made. `step(*inputs, **arguments, **extras)` runs it.

    `arguments` are the user's, and are shown. `extras` are whatever else the step needs, such as
    a shuffle's count of epochs. `derive_spec` makes this stage's spec from its inputs' specs, and
    is `None` where only the user's function can tell. No field holds a closure of ours.
    """

    name: str
    step: Callable[..., Elements]
    arguments: dict[str, Any]
    inputs: tuple["Stage", ...] = ()
    cardinality: int = UNKNOWN
    derive_spec: Function | None = spec_rules.unchanged
    extras: dict[str, Any] = field(default_factory=dict)
    has_threads: bool = False
    depth: int = 1  # Worked out: how many stages a pass nests. Nested `concatenate`s count as one.

    def __post_init__(self) -> None:
        if self.inputs:
            depths = [s.depth - (s.name == self.name == "concatenate") for s in self.inputs]
            object.__setattr__(self, "depth", 1 + max(depths))

    def fold(self, rule: Callable[..., T], results: MutableMapping["Stage", T]) -> T:
        """Store `rule(stage, *its inputs' results)` for each stage that `results` lacks.

        Inputs come first, and this stage's result is returned. It is a loop, so that a pipeline
        may be deeper than Python's stack.
        """
        pending = [self]
        while pending:
            stage = pending.pop()
            if stage in results:
                continue
            if waiting := [source for source in stage.inputs if source not in results]:
                pending += [stage, *reversed(waiting)]
            else:
                results[stage] = rule(stage, *(results[source] for source in stage.inputs))
        return results[self]

    def walk(self) -> list["Stage"]:
        """List this stage and all that feed it, each once and after its inputs."""
        seen: dict[Stage, None] = {}
        self.fold(lambda *_: None, seen)
        return list(seen)

    def needs_feed(self) -> bool:
        """Tell whether this stage, or one that feeds it, uses a placeholder."""
        return bool(find_placeholders([stage.arguments for stage in self.walk()]))

    @property
    def spec(self) -> Any:
        """The spec of the elements, or `None` if it cannot be known without reading."""
        return self.fold(_derived_spec, _specs)

    def call(self) -> str:
        """Write this stage as a call, without its inputs or the arguments left at their default."""
        return stage_text.call(self.name, self.arguments)

    def __repr__(self) -> str:
        return stage_text.chain(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Be pickled and copied as a flat list, in which a stage names its inputs by number."""
        numbers = {stage: number for number, stage in enumerate(self.walk())}
        rows = [vars(stage) | {"inputs": [numbers[s] for s in stage.inputs]} for stage in numbers]
        return _from_rows, (rows,)


def _derived_spec(stage: Stage, *specs: Any) -> Any:
    if stage.derive_spec is None or any(spec is None for spec in specs):
        return None
    return stage.derive_spec(*specs)


def _from_rows(rows: list[dict[str, Any]]) -> Stage:
    stages: list[Stage] = []
    for row in rows:
        row["inputs"] = tuple(stages[number] for number in row["inputs"])
        stages.append(Stage(**row))
    return stages[-1]

"""One step of a pipeline: what it is called, what feeds it, and how to start it."""

import reprlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from minidata.cardinality import UNKNOWN
from minidata.specs import describe, spec_of
from minidata.structure import outline

_DEFAULTS = {
    "drop_remainder": False,
    "reshuffle_each_iteration": True,
    "start": 0,
    "step": 1,
    "stride": 1,
    "block_length": 1,
}


@dataclass(eq=False, repr=False)
class Stage:
    """A step of a pipeline. Iterating over it starts a new pass.

    `open` as a rule starts its inputs' passes at once: that is when a shuffle takes its epoch.
    `derive_spec` makes this stage's spec from its inputs' specs. A stage that runs the user's
    function has `probe_spec` in its place, which takes the same arguments and reads an element.
    """

    name: str
    arguments: dict[str, Any]
    open: Callable[[], Iterator[Any]]
    derive_spec: Callable[..., Any] = lambda spec: spec
    inputs: tuple["Stage", ...] = ()
    cardinality: int = UNKNOWN
    probe_spec: Callable[..., Any] | None = None
    open_on: Callable[["Stage"], Iterator[Any]] | None = None  # `open`, on any one input.
    cuts: dict[int, set[str]] = field(default_factory=dict)  # Kept by `splits`.
    _probed: Any = None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.open())

    @cached_property
    def spec(self) -> Any:
        """The spec of the elements, or `None` if it cannot be known without reading."""
        specs = [stage.spec for stage in self.inputs]
        if self.probe_spec or any(spec is None for spec in specs):
            return None
        return self.derive_spec(*specs)

    def read_spec(self) -> Any:
        """Return the spec, reading a first element if need be; `None` if there is none."""
        if self.spec is not None:
            return self.spec
        if self._probed is None:
            specs = [stage.read_spec() for stage in self.inputs]
            if all(spec is not None for spec in specs):
                self._probed = (self.probe_spec or self.derive_spec)(*specs)
        return self._probed

    def walk(self) -> list["Stage"]:
        """List this stage and all that feed it, each once and after its inputs."""
        done: dict[Stage, None] = {}
        pending = [self]
        while pending:
            if waiting := [stage for stage in pending[-1].inputs if stage not in done]:
                pending.append(waiting[0])
            else:
                done[pending.pop()] = None
        return list(done)

    def call(self) -> str:
        """Write this stage as a call, without its inputs or the arguments left at their default."""
        parts = []
        for position, (name, value) in enumerate(self.arguments.items()):
            if value is None or (isinstance(value, int) and _DEFAULTS.get(name) == value):
                continue
            bare = position == 0 or self.name in ("range", "shard")
            parts.append(_show(value) if bare else f"{name}={_show(value)}")
        if self.name == "range" and len(parts) == 2 and self.arguments["step"] != 1:
            parts.insert(0, "0")
        return f"{self.name}({', '.join(parts)})"

    def __repr__(self) -> str:
        calls, stage = [], self
        while stage.inputs and stage.name != "zip":
            others = ", ".join(map(repr, stage.inputs[1:]))
            calls.append(f"{stage.name}({others})" if others else stage.call())
            stage = stage.inputs[0]
        calls.append(f"zip({', '.join(map(repr, stage.inputs))})" if stage.inputs else stage.call())
        return ".".join(reversed(calls))


def _show(value: Any) -> str:
    if isinstance(value, tuple | dict):
        return outline(value, _show)
    if isinstance(value, np.ndarray):
        return describe(spec_of(value))
    if isinstance(value, np.generic):
        return str(value)
    if callable(value):
        return str(getattr(value, "__name__", type(value).__name__))
    return reprlib.repr(value) if isinstance(value, list) else f"{value!r:.100}"

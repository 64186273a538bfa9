"""A piece of advice, and its two lines of code: as the pipeline has it, and mended."""

import ast
import linecache
from dataclasses import dataclass, replace
from types import CodeType
from typing import Any

from minidata.analysis.law import expected_score
from minidata.analysis.routes import Route, is_built_in
from minidata.stage import Stage

LEAST_SCORE = 0.5  # Under this, the output still looks more like the input than like a shuffle.


@dataclass(frozen=True)
class Finding:
    """A fault at one stage. `inputs` says which stage each name in the two lines stands for."""

    kind: str
    stage: Stage
    problem: str
    written: str
    mended: str
    inputs: dict[str, Stage]

    def __str__(self) -> str:
        return f"{self.problem} In place of `{self.written}` write `{self.mended}`."


def finding(kind: str, stage: Stage, problem: str, route: Route, mended: Route) -> Finding:
    """Advise that the stages of `route` be replaced by those of `mended`."""
    source = route[0].inputs[0]
    lines = as_written("dataset", route), chain("dataset", source, mended)
    return Finding(kind, stage, problem, *lines, {"dataset": source})


def chain(name: str, source: Stage, stages: Route) -> str:
    """Write stages as calls on `source`, which goes by `name`."""
    if source.name == "list_files":  # Its user has no name for the unshuffled list.
        name = f"md.Dataset.{call(changed(source, shuffle=False))}"
    return ".".join([name, *map(call, stages)])


def as_written(name: str, route: Route) -> str:
    """Write a route as its user did."""
    source = route[0].inputs[0]
    if is_built_in(route[0]):
        listing = changed(source, seed=route[0].arguments["seed"])
        return ".".join(["md.Dataset", *map(call, [listing, *route[1:]])])
    return chain(name, source, route)


def changed(stage: Stage, **arguments: Any) -> Stage:
    """Return a copy of a stage with other arguments. It is for writing down, not for running."""
    return replace(stage, arguments=stage.arguments | arguments)


def draft(name: str, **arguments: Any) -> Stage:
    """Return a new stage, for writing down."""
    return Stage(name, arguments, lambda: iter(()))


def is_too_small(size: object, n: int) -> bool:
    """Tell whether a buffer is known to leave `n` elements close to their order."""
    return isinstance(size, int) and 0 < size < n and expected_score(n, size) < LEAST_SCORE


def fitted(shuffle: Stage, n: int, scale: int = 1) -> Stage:
    """Copy a shuffle for `n` elements, `scale` of which weigh as much as one of its own."""
    size = shuffle.arguments["buffer_size"]
    if not isinstance(size, int) or size < 0:
        return shuffle
    size *= scale
    return changed(shuffle, buffer_size=n if 0 < n < size or is_too_small(size, n) else size)


def call(stage: Stage) -> str:
    """Write one stage as a call. A lambda is written out, or is `...` if its text is lost."""
    lambdas = {
        name: _Text(_lambda_text(value.__code__))
        for name, value in stage.arguments.items()
        if getattr(value, "__name__", "") == "<lambda>" and hasattr(value, "__code__")
    }
    return changed(stage, **lambdas).call()


class _Text:
    """Stands in for a function, which `Stage.call` writes by its name."""

    def __init__(self, text: str) -> None:
        self.__name__ = text

    def __call__(self) -> None: ...


def _lambda_text(code: CodeType) -> str:
    """Find, in the file or cell that made it, the lambda whose body has these instructions."""
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return "..."
    places = [(line, at) for line, _, at, end in code.co_positions() if line and at and end]
    for node in reversed(list(ast.walk(tree))):  # Inner lambdas first.
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            start = node.body.lineno, node.body.col_offset
            end = node.body.end_lineno or 0, node.body.end_col_offset or 0
            if places and all(start <= place < end for place in places):
                return ast.unparse(node)
    return "..."

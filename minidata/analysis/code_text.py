"""Stages written back as the Python that would build them."""

import ast
import linecache
from dataclasses import replace
from types import CodeType
from typing import Any

from minidata.analysis.routes import Route, is_built_in
from minidata.pipeline.stage import Stage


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
    return Stage(name, iter, arguments)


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

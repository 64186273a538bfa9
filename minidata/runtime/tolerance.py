"""`ignore_errors`: a pipeline rewritten so that each error becomes a `Failure` and it goes on.

A generator ends with its first error, so an error cannot be caught further down, as TensorFlow
catches it. Here each stage that can fail catches its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from types import SimpleNamespace
from typing import Any

from minidata.ops import mapping
from minidata.ops.failures import Failure, attempt, has_failed, surviving
from minidata.pipeline import arguments as check
from minidata.pipeline.stage import Elements, Function, Stage
from minidata.runtime.iteration import Runner

_PAIRING = {"zip", "enumerate"}
_GROUPING = {"batch", "padded_batch", "unbatch"}
_PASSING = _PAIRING | _GROUPING | {"map", "prefetch", "repeat", "with_options"}
# Where elements are paired, a failure must keep its place, or all later pairs would be wrong.
_PLACING = {"take", "skip", "shard", "shuffle", "concatenate", "assert_cardinality"}


def ignoring_errors(source: Runner, log_warning: bool) -> Elements:
    """The step of `ignore_errors`."""
    is_paired = any(stage.name in _PAIRING for stage in source.stage.walk())
    return _dropping(source.on(source.stage.fold(partial(_tolerant, log_warning, is_paired), {})))


def without_errors(stage: Stage, log_warning: bool = False) -> Stage:
    return Stage("ignore_errors", ignoring_errors, {"log_warning": log_warning}, (stage,))


def _tolerant(log: bool, is_paired: bool, stage: Stage, *inputs: Stage) -> Stage:
    if stage.step is ignoring_errors:
        return stage
    if is_paired and stage.name == "cache":
        return inputs[0]  # Other datasets share the cache, so it can hold no failure.
    if stage.name not in _PASSING and not (is_paired and stage.name in _PLACING):
        inputs = tuple(Stage("ignore_errors", _dropping, {}, (source,)) for source in inputs)
    return replace(stage, inputs=inputs, **_changes(log, stage))


def _changes(log: bool, stage: Stage) -> dict[str, Any]:
    """Return the fields with which a stage catches its own errors."""
    arguments, extras = stage.arguments, stage.extras
    if stage.name == "map":
        function = partial(attempt, log, Failure(), mapping.giving_element(arguments["map_func"]))
        return {"arguments": arguments | {"map_func": function}}
    if stage.name == "filter":
        function = partial(attempt, log, False, mapping.giving_bool(arguments["predicate"]))
        return {"arguments": arguments | {"predicate": function}}
    if stage.name in ("flat_map", "interleave"):
        return {"arguments": arguments | {"map_func": partial(_inner, log, arguments["map_func"])}}
    if stage.name in _GROUPING:
        return {"step": _group_by_group, "extras": {"step": stage.step, "log": log}}
    if "read_file" in extras:
        return {"extras": extras | {"read_file": partial(_going_on, log, extras["read_file"])}}
    if stage.name == "from_generator":
        return {"step": _generating, "extras": extras | {"step": stage.step, "log": log}}
    return {}


def _dropping(source: Runner) -> Elements:
    return filterfalse(has_failed, iter(source))


def _inner(log: bool, map_func: Function, *values: Any) -> Any:
    dataset = attempt(log, failed := Failure(), map_func, *values)
    if dataset is failed:
        return SimpleNamespace(stage=Stage("ignore_errors", _nothing, {}))
    stage = check.dataset(dataset, "map_func must return")
    return SimpleNamespace(stage=without_errors(stage, log))


def _nothing() -> Elements:
    return iter(())


def _going_on(log: bool, start: Function, *arguments: Any, **options: Any) -> Elements:
    return surviving(log, start(*arguments, **options))


def _generating(step: Function, log: bool, **arguments: Any) -> Elements:
    return surviving(log, step(**arguments))


def _group_by_group(source: Runner, step: Function, log: bool, **arguments: Any) -> Elements:
    # TensorFlow fuses `map` with `batch`. A failure then costs a whole batch, and else its start.
    size, is_fused = arguments.get("batch_size", 1), source.stage.name == "map"
    return (
        element
        for group in _groups(iter(source), size, is_fused)
        for element in (
            [Failure()] if any(map(has_failed, group)) else surviving(log, step(group, **arguments))
        )
    )


def _groups(elements: Elements, size: int, is_fused: bool) -> Iterator[list[Any]]:
    group = []
    for element in elements:
        group.append(element)
        if len(group) == size or (has_failed(element) and not is_fused):
            yield group
            group = []
    yield group

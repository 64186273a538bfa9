"""All the stages that a pass may run, and what they keep from one pass to the next."""

from collections.abc import Iterable
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from minidata.elements.structure import flatten
from minidata.elements.tensors import is_dataset
from minidata.introspection import enclosed_values, global_names, nested_codes, package_of
from minidata.ops.caching import Memory
from minidata.pipeline import seeds
from minidata.pipeline.stage import Stage

_GIVE_NO_DATASET = ("map", "filter", "from_generator")


def stages_of(last: Stage) -> list[Stage]:
    """List a pipeline's stages, and then those of the datasets that its functions refer to."""
    stages = last.walk()
    known = set(stages)
    for stage in stages:  # It grows on the way.
        for other in _referred_to(_functions(stage) + _held(stage)):
            stages += [each for each in other.walk() if each not in known]
            known.update(stages)
    return stages


def extras_of(stages: Iterable[Stage], kind: type) -> list[Any]:
    """List the `Epochs` or the `Memory` of some stages, each once."""
    found = (value for stage in stages for value in stage.extras.values())
    return list({id(value): value for value in found if isinstance(value, kind)}.values())


def kept_upstream(stage: Stage) -> set[object]:
    """Return the journal's names for the shuffles and caches of a stage and all that feed it."""
    return _kept(stages_of(stage))


def kept_by(stage: Stage) -> set[object]:
    """Return the same for a stage alone, with the datasets that its function may give."""
    held = [each for source in stage.walk() for each in _held(source)] if _functions(stage) else []
    others = _referred_to(_functions(stage) + held)
    return _kept([stage, *(each for other in others for each in stages_of(other))])


def _kept(stages: list[Stage]) -> set[object]:
    kept = {*extras_of(stages, seeds.Epochs), *map(id, extras_of(stages, Memory))}
    if seeds.series is not None and any(map(_functions, stages)):
        kept.add(seeds.series)
    return kept


def _functions(stage: Stage) -> list[Any]:
    """List the user's functions in a stage that may give it a dataset."""
    return (
        [] if stage.name in _GIVE_NO_DATASET else list(filter(callable, stage.arguments.values()))
    )


def _held(stage: Stage) -> list[Any]:
    """List the datasets that are a source's elements."""
    held: list[Any] = []
    for leaf in flatten(stage.arguments.get("tensors", ())):
        held += filter(is_dataset, leaf if isinstance(leaf, list) else [leaf])
    return held


def _referred_to(functions: list[Any]) -> list[Stage]:
    """Find datasets through variables, containers, and the attributes that the code names."""
    seen: dict[int, Any] = {}
    names: set[str] = set()
    pending, found = list(functions), []
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, int | float | str | bytes | ModuleType):
            continue
        seen[id(item)] = item
        if isinstance(stage := getattr(item, "__dict__", {}).get("stage"), Stage):
            found.append(stage)
        else:
            pending += _parts(item, names)
    return found


def _parts(item: Any, names: set[str]) -> list[Any]:
    if isinstance(item, list | tuple | dict):
        items = item.values() if isinstance(item, dict) else item
        is_data = len(items) > 1000 and not is_dataset(next(iter(items)))  # Such as a vocabulary.
        return [] if is_data else list(items)
    if isinstance(item, partial):
        return [item.args, item.keywords, item.func]
    if isinstance(item, MethodType):
        return [item.__self__, item.__func__]
    if isinstance(item, FunctionType):
        names.update(_names(item.__code__))
        values = [item.__defaults__, item.__kwdefaults__]
        if package_of(item) not in ("minidata", "numpy"):
            values += map(item.__globals__.get, global_names(item.__code__))
        return values + enclosed_values(item)
    if isinstance(item, type):
        return []
    if isinstance(call := vars(type(item)).get("__call__"), FunctionType):
        names.update(_names(call.__code__))
    fields = {**vars(type(item)), **getattr(item, "__dict__", {})}
    return [call, *(fields[name] for name in sorted(names & fields.keys()))]


def _names(code: CodeType) -> list[str]:
    return [name for each in nested_codes(code) for name in each.co_names]

"""Finding the spec after `map` or `flat_map`, by running the function on a first element.

A probe disturbs nothing: shuffles and empty caches pass their input straight through, no thread
starts, and no seed is drawn. A placeholder that has no feed stands for ones.
"""

import random
from contextvars import ContextVar, copy_context
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from minidata.elements.specs import UNKNOWN_SPEC, TensorSpec, spec_of
from minidata.elements.structure import flatten, map_structure
from minidata.errors import OpError
from minidata.ops.mapping import call_with, giving_element
from minidata.pipeline.seeds import shuffle_seeds
from minidata.pipeline.stage import Stage
from minidata.runtime import steps
from minidata.runtime.iteration import Runner, substitute
from minidata.tf1.placeholders import feed_ones

_found: WeakKeyDictionary[Stage, Any] = WeakKeyDictionary()
# During a probe: the tensors that went through `ensure_shape`, with their declared shapes.
_declared: ContextVar[list[tuple[Any, Any]] | None] = ContextVar("declared", default=None)


def read_spec(stage: Stage) -> Any:
    """Return a stage's spec, reading a first element if need be; `None` if there is none."""
    if stage.spec is not None:
        return stage.spec
    return _found[stage] if stage in _found else stage.fold(_spec, {})


def declare_shape(tensor: Any, shape: Any) -> None:
    """Tell a running probe which of a tensor's sizes may vary."""
    if (declared := _declared.get()) is not None and shape is not None:
        declared.append((tensor, shape))


def _spec(stage: Stage, *specs: Any) -> Any:
    if stage in _found or any(spec is None for spec in specs):
        return _found.get(stage)
    if stage.derive_spec is not None:
        spec = stage.derive_spec(*specs)
    else:
        try:
            spec = copy_context().run(_probe, stage, *specs)
        except (OpError, ValueError, LookupError):
            if stage.needs_feed():
                return None  # Unfed placeholders were replaced by 1s and the function failed.
            raise
    if spec is not None:
        _found[stage] = spec
    return spec


def _probe(stage: Stage, input_spec: Any) -> Any:
    """Run a stage's function on its first input. Call this in a context of its own."""
    substitute.set(_harmless)
    shuffle_seeds.set(random.Random())
    feed_ones()
    _declared.set([])
    source, function = Runner(stage.inputs[0]), stage.arguments["map_func"]
    for element in source:
        if stage.step is steps.mapped:
            varying = _open_sizes(element, input_spec)
            result = call_with(giving_element(function), element)
            return map_structure(lambda leaf: _leaf_spec(leaf, varying), result)  # noqa: B023
        spec = read_spec(call_with(steps.giving_runner(function, source), element).stage)
        return None if spec == UNKNOWN_SPEC else spec
    return None


def _harmless(stage: Stage) -> Stage:
    """Return a stage with the same kind of elements that takes no epoch, thread or memory."""
    while stage.step in (steps.shuffled, steps.prefetched) or _is_empty_cache(stage):
        stage = stage.inputs[0]
    serial = {name: None for name in stage.arguments if name.startswith("num_parallel_")}
    return replace(stage, arguments=stage.arguments | serial) if serial else stage


def _is_empty_cache(stage: Stage) -> bool:
    return stage.step is steps.cached and stage.extras["memory"].elements is None


def _open_sizes(element: Any, spec: Any) -> set[tuple[int, int]]:
    """Find each (axis, size) that the element has where its spec has `None`."""
    return {
        (axis, size)
        for tensor, leaf in zip(flatten(element), flatten(spec), strict=False)
        for axis, size in enumerate(getattr(tensor, "shape", ()))
        if isinstance(leaf, TensorSpec) and _size_may_vary(leaf, axis)
    }


def _size_may_vary(spec: TensorSpec, axis: int) -> bool:
    return not spec.shape or (axis < len(spec.shape) and spec.shape[axis] is None)


def _leaf_spec(leaf: Any, varying: set[tuple[int, int]]) -> Any:
    """Keep a size open, such as a batch's, if the result has the same size on the same axis."""
    spec = spec_of(leaf)
    if not getattr(spec, "shape", None):
        return spec
    for tensor, shape in reversed(_declared.get() or []):
        if tensor is leaf:
            return replace(spec, shape=shape)
    shape = [None if (axis, size) in varying else size for axis, size in enumerate(spec.shape)]
    return replace(spec, shape=shape)

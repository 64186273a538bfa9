"""Finding the spec after `map`, `flat_map` or `scan`, by running the function on a few elements.

A probe disturbs nothing: shuffles and empty caches pass their input straight through, no thread
starts, and no seed is drawn. A placeholder that has no feed stands for ones. What a generator
yields may never come again, so made-up elements take its place if the function accepts them.
"""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from minidata.elements import specs
from minidata.elements.specs import UNKNOWN_SPEC, SparseTensorSpec, TensorSpec, spec_of
from minidata.elements.structure import flatten, map_structure
from minidata.errors import OpError
from minidata.ops.failures import Failure, attempt
from minidata.ops.mapping import call_with, giving_element
from minidata.pipeline import arguments as check
from minidata.pipeline.cardinality import INFINITE
from minidata.pipeline.seeds import Epochs, shuffle_seeds
from minidata.pipeline.stage import Stage
from minidata.runtime import more_steps, steps, tolerance
from minidata.runtime.iteration import Runner, substitute
from minidata.runtime.stand_ins import stand_ins
from minidata.tf1.placeholders import feed_ones

MAX_ELEMENTS = 8  # Read to see whether a size varies.

_found: WeakKeyDictionary[Stage, Any] = WeakKeyDictionary()
# During a probe: the tensors that went through `ensure_shape`, with their declared shapes.
_declared: ContextVar[list[tuple[Any, Any]] | None] = ContextVar("declared", default=None)


def element_spec(stage: Stage) -> Any:
    """Return a stage's spec as a user sees it: `UNKNOWN_SPEC` if no element tells it."""
    spec = _read_spec(stage)
    return UNKNOWN_SPEC if spec is None else spec


def _read_spec(stage: Stage) -> Any:
    """Return a stage's spec, reading the first elements if need be; `None` if there are none."""
    if stage.spec is not None:
        return stage.spec
    if stage in _found:
        return _found[stage]
    ignoring = [each for each in stage.walk() if each.step is tolerance.ignoring_errors]
    may_fail = {source for each in ignoring for source in each.walk()}
    return stage.fold(partial(_spec, may_fail), {})


def declare_shape(tensor: Any, shape: Any) -> None:
    """Tell a running probe which of a tensor's sizes may vary."""
    if (declared := _declared.get()) is not None and shape is not None:
        declared.append((tensor, shape))


def _spec(may_fail: set[Stage], stage: Stage, *inputs: Any) -> Any:
    if stage in _found or any(spec is None for spec in inputs):
        return _found.get(stage)
    if stage.derive_spec is not None:
        is_guessed = "padded_shapes" in stage.arguments and stage.inputs[0].spec is None
        spec = stage.derive_spec(*(map(_worth_padding, inputs) if is_guessed else inputs))
    else:
        try:
            spec = copy_context().run(_probe, stage, stage in may_fail, *inputs)
        except (OpError, ValueError, LookupError):
            if stage.needs_feed():
                return None  # Unfed placeholders were replaced by 1s and the function failed.
            raise
    if spec is not None:
        _found[stage] = spec
    return spec


def _worth_padding(spec: Any) -> Any:
    """Open all sizes if none was seen to vary: some size must, or nobody would pad."""
    if any(None in (getattr(leaf, "shape", None) or ()) for leaf in flatten(spec)):
        return spec
    return specs.reshaped(spec, lambda shape: [None] * len(shape))


def _probe(stage: Stage, may_fail: bool, input_spec: Any) -> Any:
    """Run a stage's function on its first inputs. Call this in a context of its own."""
    substitute.set(_harmless)
    shuffle_seeds.set(random.Random())
    feed_ones()
    _declared.set([])
    source, upstream = stage.inputs[0], stage.inputs[0].walk()
    is_generated = any(each.name == "from_generator" for each in upstream)
    if is_generated:
        with suppress(Exception), np.errstate(all="ignore"):
            first, second = _results(stage, stand_ins(input_spec), input_spec, False)
            if specs.describe_types(first) == specs.describe_types(second):
                return specs.relaxed(first, second)
    # A filter may never pass another element of an endless dataset.
    may_hang = any(s.name == "filter" and s.inputs[0].cardinality == INFINITE for s in upstream)
    elements = Runner(tolerance.without_errors(source) if may_fail else source)
    found = _results(stage, elements, input_spec, may_fail)
    return _covering(islice(found, 1 if is_generated or may_hang else MAX_ELEMENTS))


def _covering(found: Iterator[Any]) -> Any:
    """Return the first spec, with each size open in which a later one differs."""
    spec = next(found, None)
    with suppress(Exception):  # A later error is for the real pass to raise.
        while any(set(getattr(leaf, "shape", None) or ()) - {None} for leaf in flatten(spec)):
            spec = specs.relaxed(spec, next(found))
    return spec


def _results(stage: Stage, elements: Iterable[Any], spec: Any, may_fail: bool) -> Iterator[Any]:
    """Yield the spec of what a stage's function makes of each element."""
    if stage.step is more_steps.scanned:
        outputs = stage.step(elements, **stage.arguments)
        yield from (map_structure(partial(_leaf_spec, varying=set()), each) for each in outputs)
        return
    for element in elements:
        result = partial(_result_spec, stage, spec)
        found = attempt(False, Failure(), result, element) if may_fail else result(element)
        if not isinstance(found, Failure):
            yield found


def _result_spec(stage: Stage, input_spec: Any, element: Any) -> Any:
    function = stage.arguments["map_func"]
    if stage.step is not steps.mapped:
        spec = _read_spec(check.dataset(call_with(function, element), "map_func must return"))
        return None if spec == UNKNOWN_SPEC else spec
    leaf_spec = partial(_leaf_spec, varying=_open_sizes(element, input_spec))
    return map_structure(leaf_spec, call_with(giving_element(function), element))


def _harmless(stage: Stage) -> Stage:
    """Return a stage with the same kind of elements that takes no epoch, thread or memory."""
    passing = steps.shuffled, steps.prefetched, more_steps.cached_in_file
    while stage.step in passing or _is_empty_cache(stage):
        stage = stage.inputs[0]
    if "epochs" in stage.extras:
        stage = replace(stage, extras=stage.extras | {"epochs": Epochs(0)})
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
    if isinstance(spec, SparseTensorSpec):
        return replace(spec, shape=[None] * len(spec.shape))
    shape = [None if (axis, size) in varying else size for axis, size in enumerate(spec.shape)]
    return replace(spec, shape=shape)

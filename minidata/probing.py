"""Finding the spec after `map` or `flat_map`, by running the function on a first element.

While a probe runs, shuffles and caches pass their input straight through, so that nothing
is disturbed, and a placeholder that has no feed stands for ones.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from minidata.specs import TensorSpec, spec_of
from minidata.structure import flatten, map_structure

# During a probe: the tensors that went through `ensure_shape`, with their declared shapes.
_declared: ContextVar[list[tuple[Any, Any]] | None] = ContextVar("declared", default=None)


def is_probing() -> bool:
    return _declared.get() is not None


def declare_shape(tensor: Any, shape: Any) -> None:
    """Tell a running probe which of a tensor's sizes may vary."""
    if (declared := _declared.get()) is not None and shape is not None:
        declared.append((tensor, shape))


def probe(elements: Iterable[Any], spec: Any, run: Callable[[Any], Any]) -> Any:
    """Return the spec of `run(first element)`, or `None` if there is no element.

    `spec` describes `elements`. A size that it leaves open, such as a batch's, stays open if the
    result has the same size on the same axis.
    """
    declared: list[tuple[Any, Any]] = []
    token = _declared.set(declared)
    try:
        for element in elements:
            varying = _open_sizes(element, spec)
            return _result_spec(run(element), varying, declared)
        return None
    finally:
        _declared.reset(token)


def _open_sizes(element: Any, spec: Any) -> set[tuple[int, int]]:
    """Find each (axis, size) that the element has where its spec has `None`."""
    return {
        (axis, size)
        for tensor, leaf in zip(flatten(element), flatten(spec), strict=False)
        for axis, size in enumerate(getattr(tensor, "shape", ()))
        if isinstance(leaf, TensorSpec) and (not leaf.shape or leaf.shape[axis:][:1] == (None,))
    }


def _result_spec(result: Any, varying: set[tuple[int, int]], declared: list[Any]) -> Any:
    def leaf_spec(leaf: Any) -> Any:
        spec = spec_of(leaf)
        if not getattr(spec, "shape", None):
            return spec
        seen = [None if pair in varying else pair[1] for pair in enumerate(spec.shape)]
        return replace(spec, shape=next((s for t, s in declared[::-1] if t is leaf), seen))

    return map_structure(leaf_spec, result)

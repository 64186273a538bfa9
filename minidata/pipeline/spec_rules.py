"""How a stage's spec follows from its inputs' specs, which are each rule's last arguments."""

from collections.abc import Callable
from functools import partial
from typing import Any

from minidata.elements.specs import DatasetSpec, TensorSpec, reshaped
from minidata.elements.structure import map_structure, pack
from minidata.elements.tensors import int64


def unchanged(spec: Any, *others: Any) -> Any:
    return spec


def known(spec: Any) -> Callable[..., Any]:
    """Return the rule that gives this spec, whatever the inputs' are."""
    return partial(unchanged, spec)


def batched(rows: int | None, spec: Any) -> Any:
    return reshaped(spec, lambda shape: (rows, *shape))


def windowed(spec: Any) -> Any:
    return map_structure(DatasetSpec, spec)


def enumerated(spec: Any) -> Any:
    return TensorSpec((), int64), spec


def zipped(nest: Any, *specs: Any) -> Any:
    return pack(nest, specs)


def grouped(spec: Any) -> Any:
    return TensorSpec((), int64), DatasetSpec(spec)

"""Made-up elements that fit a spec, for finding the next spec without reading any data."""

from typing import Any

import numpy as np

from minidata.elements.specs import TensorSpec
from minidata.elements.structure import map_structure
from minidata.elements.tensors import string

_TEXTS = {1: b"1", 2: b"2 2,2;2\t2/2.2"}  # Cut at any usual mark, they give two lengths.


def stand_ins(spec: Any) -> list[Any]:
    """Return two elements that differ in every value, and in every size that the spec leaves open.

    >>> stand_ins(TensorSpec([None], "int32"))
    [array([1, 1], dtype=int32), array([2, 2, 2], dtype=int32)]
    """
    return [map_structure(lambda leaf: _tensor(leaf, n), spec) for n in _TEXTS]  # noqa: B023


def _tensor(spec: Any, n: int) -> Any:
    if type(spec) is not TensorSpec or spec.dtype is None:
        raise TypeError(f"only a dense tensor can be made up, not {spec}")
    sizes = [None] * (n - 1) if spec.shape is None else spec.shape
    shape = [n + 1 if size is None else size for size in sizes]
    return np.full(shape, _TEXTS[n] if spec.dtype == string else n, spec.dtype)[()]

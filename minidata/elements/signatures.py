"""The types and shapes that an iterator declares, and the check that a dataset fits them."""

from typing import Any

from minidata.elements.specs import (
    UNKNOWN_SPEC,
    DatasetSpec,
    TensorSpec,
    describe,
    describe_types,
    shapes_agree,
)
from minidata.elements.structure import flatten, flatten_like, outline, pack


def signature(types: Any, shapes: Any = None) -> Any:
    """Join a nest of types and a matching nest of shapes into a nest of specs.

    >>> describe(signature(("float32", "int64"), ([None, 2], [])))
    '(float32[?, 2], int64[])'
    """
    types = tuple(types) if isinstance(types, list) else types
    dtypes = flatten(types)
    sizes = [None] * len(dtypes) if shapes is None else flatten_like(types, shapes)
    pairs = zip(sizes, dtypes, strict=True)
    return pack(types, [t if isinstance(t, DatasetSpec) else TensorSpec(s, t) for s, t in pairs])


def check_fits(wanted: Any, actual: Any) -> None:
    """Raise `ValueError` for another structure, and `TypeError` for another type or shape."""
    if UNKNOWN_SPEC in (wanted, actual):
        return
    problem = f"expected elements of {describe(wanted)}, got {describe(actual)}"
    if outline(wanted) != outline(actual):
        raise ValueError(f"the structures differ: {problem}")
    if describe_types(wanted) != describe_types(actual):
        raise TypeError(f"the types differ: {problem}. md.cast converts a tensor.")
    for a, b in zip(flatten(wanted), flatten(actual), strict=True):
        if not shapes_agree(getattr(a, "shape", None), getattr(b, "shape", None)):
            raise TypeError(f"the shapes differ: {problem}. Declare None for a size that varies.")

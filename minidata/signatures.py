"""Declared types and shapes, and the checks that data fits them."""

from collections.abc import Iterable, Iterator
from typing import Any

from minidata.conversion import to_tensor
from minidata.errors import InvalidArgumentError
from minidata.specs import (
    UNKNOWN_SPEC,
    DatasetSpec,
    TensorSpec,
    describe,
    describe_types,
    relaxed,
    shapes_agree,
    spec_of,
)
from minidata.structure import flatten, flatten_like, map_structure, outline, pack, paths
from minidata.tensors import copy_tensor, is_sparse, shape_of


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


def conform(value: Any, spec: Any) -> Any:
    """Cast what a generator yielded to its declared spec, as a copy."""
    try:
        parts = zip(flatten_like(spec, value), flatten(spec), strict=True)
        tensors = [v if is_sparse(v) else to_tensor(v, leaf.dtype) for v, leaf in parts]
    except ValueError as error:
        raise InvalidArgumentError(
            f"the generator yielded {value!r:.80}, which is no {describe(spec)}: {error}"
        ) from None
    for place, (tensor, leaf) in enumerate(zip(tensors, flatten(spec), strict=True)):
        if not is_sparse(tensor) and not shapes_agree(leaf.shape, shape_of(tensor)):
            raise InvalidArgumentError(
                f"the generator yielded {paths(spec)[place]} with shape {shape_of(tensor)}, but "
                f"{leaf.shape} was declared. Declare None for a size that varies."
            )
    return pack(spec, map(copy_tensor, tensors))


def check_joinable(first: Any, second: Any) -> None:
    """Raise `TypeError` unless two specs have the same structure and types."""
    if describe_types(first) != describe_types(second):
        raise TypeError(
            f"cannot concatenate elements of {describe_types(first)} "
            f"with elements of {describe_types(second)}"
        )


def joined(first: Any, second: Any) -> Any:
    """Return the spec of two datasets that are concatenated."""
    check_joinable(first, second)
    return relaxed(first, second)


def checked_on_arrival(elements: Iterable[Any], specs: list[Any]) -> Iterator[Any]:
    """Yield `elements`, checking that the first can be joined to those that `specs` has seen."""
    source = iter(elements)
    for element in source:
        specs.append(map_structure(spec_of, element))
        check_joinable(specs[0], specs[-1])
        yield element
        break
    yield from source


def declared(output_signature: Any, output_types: Any, output_shapes: Any) -> Any:
    """Return the spec that `from_generator` was given, in either of its two spellings."""
    if output_signature is None and output_types is not None:
        return signature(output_types, output_shapes)
    if output_signature is None or output_types is not None or output_shapes is not None:
        raise TypeError("pass either output_signature, or output_types and perhaps output_shapes")
    if not all(isinstance(leaf, TensorSpec) for leaf in flatten(output_signature)):
        raise TypeError(
            "output_signature must be a TensorSpec, or a tuple or dict of them; "
            f"got {output_signature!r:.80}"
        )
    return output_signature

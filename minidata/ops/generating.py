"""`from_generator`: calling the user's function, and holding what it yields to a declared spec."""

import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from minidata.conversion import to_tensor
from minidata.crews import check_stopped
from minidata.errors import InvalidArgumentError
from minidata.placeholders import resolve
from minidata.signatures import signature
from minidata.specs import TensorSpec, describe, shapes_agree
from minidata.structure import flatten, flatten_like, pack, paths
from minidata.tensors import copy_element, copy_tensor, is_sparse, shape_of


class GeneratorSource:
    """Calls the user's function for each pass, and casts what it yields."""

    def __init__(self, function: Callable[..., Iterable[Any]], args: Any, spec: Any) -> None:
        self.function = function
        self.args = args
        self.spec = spec
        self._previous: Callable[[], object] = lambda: None

    def elements(self) -> Iterator[Any]:
        values = iter(self.function(*copy_element(resolve(self.args))))
        if values is self._previous():
            warnings.warn(
                "from_generator was given the same generator object again, and what an earlier "
                "pass read from it is spent. Pass a function that makes a new one at each call.",
                stacklevel=2,
            )
        try:
            self._previous = weakref.ref(values)  # So that a dropped generator closes its files.
        except TypeError:
            self._previous = lambda: values
        for value in values:
            yield conform(value, self.spec)
            check_stopped()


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


def declared_spec(output_signature: Any, output_types: Any, output_shapes: Any) -> Any:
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

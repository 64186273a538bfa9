"""`from_generator`: calling the user's function, and holding what it yields to a declared spec."""

import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from minidata.elements.conversion import to_tensor
from minidata.elements.signatures import signature
from minidata.elements.specs import TensorSpec, describe, shapes_agree
from minidata.elements.structure import flatten, flatten_like, pack, paths
from minidata.elements.tensors import copy_element, copy_tensor, is_sparse, shape_of
from minidata.errors import InvalidArgumentError


class LastIterator:
    """Remembers what the user's function returned for the last pass. A copy remembers nothing."""

    def __init__(self) -> None:
        self._get: Callable[[], object] = lambda: None

    def is_again(self, values: Iterator[Any]) -> bool:
        """Tell whether this is the last iterator once more, and remember it."""
        again = values is self._get()
        try:
            self._get = weakref.ref(values)  # So that a dropped generator closes its files.
        except TypeError:
            self._get = lambda: values
        return again

    def __reduce__(self) -> tuple[Any, ...]:
        return LastIterator, ()


def generated(
    generator: Callable[..., Iterable[Any]], args: Any, spec: Any, last: LastIterator
) -> Iterator[Any]:
    """Call the user's function, and cast what it yields. After a misfit, it can go on."""
    return map(partial(conform, spec=spec), _yielded(generator, args, last))


def _yielded(generator: Callable[..., Iterable[Any]], args: Any, last: LastIterator) -> Any:
    values = iter(generator(*copy_element(args or ())))
    if last.is_again(values):
        warnings.warn(
            "from_generator was given the same generator object again, and what an earlier "
            "pass read from it is spent. Pass a function that makes a new one at each call.",
            stacklevel=2,
        )
    for value in values:  # noqa: UP028 (`yield from` would close a generator that is the user's)
        yield value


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

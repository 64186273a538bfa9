"""What `concatenate` demands of two datasets: one structure, and the same types."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any

from minidata.elements.specs import describe_types, relaxed, spec_of
from minidata.elements.structure import map_structure
from minidata.ops.failures import has_failed


def _check_joinable(first: Any, second: Any) -> None:
    """Raise `TypeError` unless two specs have the same structure and types."""
    if describe_types(first) != describe_types(second):
        raise TypeError(
            f"cannot concatenate elements of {describe_types(first)} "
            f"with elements of {describe_types(second)}"
        )


def joined_spec(*specs: Any) -> Any:
    """Return the spec of datasets whose elements come in one stream."""
    for spec in specs:
        _check_joinable(specs[0], spec)
    return reduce(relaxed, specs)


def chosen_spec(*specs: Any) -> Any:
    """The same, where the last input only chooses between the others."""
    return joined_spec(*specs[:-1])


def checked_on_arrival(elements: Iterable[Any], specs: list[Any]) -> Iterator[Any]:
    """Yield `elements`, checking that the first can be joined to those that `specs` has seen."""
    source = iter(elements)
    for element in source:
        if not has_failed(element):
            specs.append(map_structure(spec_of, element))
            _check_joinable(specs[0], specs[-1])
        yield element
        break
    yield from source

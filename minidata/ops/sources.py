"""Where elements come from: numbers, data in memory, the user's generators, and folders."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata.conversion import to_element, to_tensor
from minidata.crews import check_stopped
from minidata.errors import InvalidArgumentError
from minidata.ops.basics import count_up
from minidata.placeholders import Computed, Deferred, resolve
from minidata.signatures import conform
from minidata.specs import spec_of
from minidata.structure import flatten, map_structure
from minidata.tensors import copy_element, string


def numbers(start: int, stop: int, step: int, dtype: Any) -> Iterator[Any]:
    """Yield Python's `range` as tensors of one type."""
    if step > 0:
        return map(dtype.type, count_up(start, stop, step))
    return (dtype.type(-number) for number in count_up(-start, -stop, -step))


def snapshot(data: Any) -> Any:
    """Convert a nest to tensors that nobody else holds. Placeholders stay as they are."""
    return map_structure(_snapshot_leaf, data)


def _snapshot_leaf(leaf: Any) -> Any:
    if isinstance(leaf, Deferred):
        return leaf
    if isinstance(leaf, list) and any(isinstance(item, Deferred) for item in leaf):
        return Computed(lambda *items: to_tensor(items), *leaf)
    return copy_element(to_element(leaf))


def is_deferred(data: Any) -> bool:
    """Tell whether a nest holds a placeholder."""
    return any(isinstance(leaf, Deferred) for leaf in flatten(data))


def snapshot_spec(data: Any) -> Any:
    """Return the spec of a nest of tensors and placeholders."""
    return map_structure(
        lambda leaf: leaf.spec if isinstance(leaf, Deferred) else spec_of(leaf), data
    )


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


def matching_files(patterns: Any) -> list[bytes]:
    """List the paths that match one glob pattern or several, sorted."""
    from minidata.io.paths import glob  # Or every pipeline would load all of `minidata.io`.

    texts = [os.fsdecode(p) for p in np.array(to_tensor(resolve(patterns), string), object).flat]
    paths = [path for text in texts for path in glob(text)]
    if not paths:
        raise InvalidArgumentError(f"no file matches {', '.join(texts) or 'an empty list'}")
    return sorted(map(os.fsencode, paths))

"""Where elements come from: data in memory, and folders."""

import os
from typing import Any

import numpy as np

from minidata.elements.conversion import to_element, to_tensor
from minidata.elements.specs import spec_of
from minidata.elements.structure import flatten, map_structure
from minidata.elements.tensors import copy_element, string
from minidata.errors import InvalidArgumentError
from minidata.tf1.placeholders import Computed, Deferred


def snapshot(data: Any) -> Any:
    """Convert a nest to tensors that nobody else holds. Placeholders stay as they are."""
    return map_structure(_snapshot_leaf, data)


def _snapshot_leaf(leaf: Any) -> Any:
    if isinstance(leaf, Deferred):
        return leaf
    if isinstance(leaf, list) and any(isinstance(item, Deferred) for item in leaf):
        return Computed(_joined, *leaf)
    return copy_element(to_element(leaf))


def _joined(*items: Any) -> Any:
    return to_tensor(items)


def is_deferred(data: Any) -> bool:
    """Tell whether a nest holds a placeholder."""
    return any(isinstance(leaf, Deferred) for leaf in flatten(data))


def snapshot_spec(data: Any) -> Any:
    """Return the spec of a nest of tensors and placeholders."""
    return map_structure(
        lambda leaf: leaf.spec if isinstance(leaf, Deferred) else spec_of(leaf), data
    )


def matching_files(patterns: Any) -> list[bytes]:
    """List the paths that match one glob pattern or several, sorted."""
    from minidata.io.matching import match_filenames_once  # Here, or every pipeline loads `io`.

    texts = [os.fsdecode(p) for p in np.array(to_tensor(patterns, string), object).flat]
    paths = list(match_filenames_once(texts))
    if not paths:
        listed = ", ".join(texts) or "an empty list"
        hint = ". `**` is one folder deep: list a pattern for each depth" if "**" in listed else ""
        raise InvalidArgumentError(f"no file matches {listed}{hint}")
    return paths

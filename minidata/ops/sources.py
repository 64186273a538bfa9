"""Where elements come from: data in memory, and folders."""

import mmap
import os
from typing import Any

import numpy as np

from minidata.elements.conversion import convert_leaves, to_element, to_tensor
from minidata.elements.specs import UNKNOWN_SPEC, DatasetSpec, spec_of
from minidata.elements.structure import flatten, map_structure
from minidata.elements.tensors import copy_element, is_dataset, string
from minidata.errors import InvalidArgumentError
from minidata.ops.joining import joined_spec
from minidata.tf1.placeholders import Computed, Deferred


def snapshot(data: Any) -> Any:
    """Convert a nest to tensors that nobody else can change. Placeholders stay as they are."""
    return convert_leaves(_snapshot_leaf, data)


def _snapshot_leaf(leaf: Any) -> Any:
    if isinstance(leaf, Deferred):
        return leaf
    if isinstance(leaf, list) and any(isinstance(item, Deferred) for item in leaf):
        return Computed(_joined, *leaf)
    if isinstance(leaf, list) and leaf and all(map(is_dataset, leaf)):
        return list(leaf)
    tensor = to_element(leaf)
    return tensor if _is_read_only_map(tensor) else copy_element(tensor)


def _is_read_only_map(tensor: Any) -> bool:
    """Tell whether an array is a view of a file that was mapped for reading only."""
    while isinstance(tensor, np.ndarray | memoryview):
        tensor = tensor.base if isinstance(tensor, np.ndarray) else tensor.obj
    return isinstance(tensor, mmap.mmap) and memoryview(tensor).readonly


def _joined(*items: Any) -> Any:
    return to_tensor(items)


def is_deferred(data: Any) -> bool:
    """Tell whether a nest holds a placeholder."""
    return any(isinstance(leaf, Deferred) for leaf in flatten(data))


def snapshot_spec(data: Any) -> Any:
    """Return the spec of a nest of tensors and placeholders."""
    return map_structure(_leaf_spec, data)


def common_spec(elements: list[Any]) -> Any:
    """Return the spec that covers elements of one structure and the same types."""
    return joined_spec(*map(snapshot_spec, elements))


def _leaf_spec(leaf: Any) -> Any:
    if isinstance(leaf, list):
        specs = [dataset.stage.spec for dataset in leaf]
        return DatasetSpec(UNKNOWN_SPEC if None in specs else joined_spec(*specs))
    return leaf.spec if isinstance(leaf, Deferred) else spec_of(leaf)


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

"""What all readers share: one name, a list, a placeholder or a dataset of names, read in turn."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.io.paths import path_text
from minidata.placeholders import Deferred, resolve
from minidata.specs import TensorSpec
from minidata.stage import Stage
from minidata.tensors import string


def reader_stage(
    name: str,
    arguments: dict[str, Any],
    read_file: Callable[[str], Iterator[Any]],
    spec: Any = None,
) -> Stage:
    """Make the stage of a reader. `arguments` has "filenames", and perhaps "num_parallel_reads".

    With `num_parallel_reads`, that many files are read at once and take turns, as in TensorFlow.
    """
    element_spec = TensorSpec((), string) if spec is None else spec
    filenames = arguments["filenames"]
    inputs: tuple[Stage, ...]
    if isinstance(filenames, Dataset):
        names, inputs, shown = filenames, (filenames.stage,), None
    else:
        listed = _flat_names(filenames)
        names, inputs = _dataset(lambda: iter(_flat_names(resolve(listed)))), ()
        shown = listed[0] if len(listed) == 1 else listed

    def in_turn() -> Iterator[Any]:
        return _chain(iter(names), read_file)

    def one_file(path: Any) -> Dataset:
        return _dataset(lambda: read_file(path_text(path)), element_spec)

    at_once = arguments.get("num_parallel_reads")
    start: Callable[[], Iterator[Any]] = in_turn
    if at_once is not None:
        start = names.interleave(one_file, at_once, num_parallel_calls=at_once).stage.open
    return Stage(name, arguments | {"filenames": shown}, start, lambda *_: element_spec, inputs)


def _chain(names: Iterable[Any], read_file: Callable[[str], Iterator[Any]]) -> Iterator[Any]:
    for name in names:
        yield from read_file(path_text(name))


def _dataset(start: Callable[[], Iterator[Any]], spec: Any = None) -> Dataset:
    return Dataset(Stage("files", {}, start, lambda: spec or TensorSpec((), string)))


def _flat_names(filenames: Any) -> list[Any]:
    """List the names in a nest of lists or an array, leaving placeholders as they are."""
    if isinstance(filenames, np.ndarray):
        filenames = filenames.ravel().tolist()
    if isinstance(filenames, list | tuple):
        return [name for part in filenames for name in _flat_names(part)]
    return [filenames if isinstance(filenames, Deferred) else path_text(filenames)]

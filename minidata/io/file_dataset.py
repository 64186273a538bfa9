"""What all readers share: one name, a list, a placeholder or a dataset of names, read in turn."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata import arguments as check
from minidata.arguments import Integer
from minidata.dataset import Dataset
from minidata.io.paths import path_text
from minidata.placeholders import Deferred, resolve
from minidata.specs import TensorSpec
from minidata.stage import Stage
from minidata.tensors import string

_STRING = TensorSpec((), string)


def reader_stage(
    name: str,
    read_file: Callable[[str], Iterator[Any]],
    filenames: Any,
    compression: str,
    num_parallel_reads: Integer | None = None,
    spec: Any = _STRING,
    **other_arguments: Any,
) -> Stage:
    """Make the stage of a reader, whose `read_file` yields the elements of one file.

    With `num_parallel_reads`, that many files are read at once and take turns, as in TensorFlow.
    """
    inputs: tuple[Stage, ...]
    if isinstance(filenames, Dataset):
        names, inputs, shown = filenames, (filenames.stage,), None
    else:
        listed = _flat_names(filenames)
        names, inputs = _dataset(lambda: iter(_flat_names(resolve(listed)))), ()
        shown = listed[0] if len(listed) == 1 else listed

    def one_file(path: Any) -> Dataset:
        return _dataset(lambda: read_file(path_text(path)), spec)

    at_once = check.tunable("num_parallel_reads", num_parallel_reads)
    if at_once is None:
        elements = _dataset(lambda: _chain(iter(names), read_file), spec)
    else:
        elements = names.interleave(one_file, at_once, num_parallel_calls=at_once)
    arguments = {
        "filenames": shown,
        "compression_type": compression or None,
        "num_parallel_reads": num_parallel_reads,
        **other_arguments,
    }
    return Stage(name, arguments, elements.stage.open, lambda *_: spec, inputs)


def _chain(names: Iterable[Any], read_file: Callable[[str], Iterator[Any]]) -> Iterator[Any]:
    for name in names:
        yield from read_file(path_text(name))


def _dataset(start: Callable[[], Iterator[Any]], spec: Any = _STRING) -> Dataset:
    return Dataset(Stage("files", {}, start, lambda: spec))


def _flat_names(filenames: Any) -> list[Any]:
    """List the names in a nest of lists or an array, leaving placeholders as they are."""
    if isinstance(filenames, np.ndarray):
        filenames = filenames.ravel().tolist()
    if isinstance(filenames, list | tuple):
        return [name for part in filenames for name in _flat_names(part)]
    return [filenames if isinstance(filenames, Deferred) else path_text(filenames)]

"""What all readers share: one name, a list, a placeholder or a dataset of names, read in turn."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.elements.specs import TensorSpec
from minidata.elements.tensors import string
from minidata.io.compression import compression_name
from minidata.io.paths import path_text
from minidata.pipeline import arguments as check
from minidata.pipeline import spec_rules
from minidata.pipeline.arguments import Integer
from minidata.pipeline.stage import Stage
from minidata.runtime import steps
from minidata.runtime.iteration import Runner
from minidata.tf1.placeholders import Deferred

_STRING = TensorSpec((), string)


def reader_stage(
    name: str,
    read_file: Callable[..., Iterator[Any]],
    filenames: Any,
    compression_type: str | None,
    num_parallel_reads: Integer | None = None,
    spec: Any = _STRING,
    **sizes: Any,
) -> Stage:
    """Make a reader's stage. `read_file(path, compression, **sizes)` yields one file's elements.

    With `num_parallel_reads`, that many files are read at once and take turns, as in TensorFlow.
    """
    compression = compression_name(compression_type)
    inputs = (filenames.stage,) if isinstance(filenames, Dataset) else ()
    listed = None if inputs else _flat_names(filenames)
    arguments = {
        "filenames": listed[0] if listed and len(listed) == 1 else listed,
        "compression_type": compression or None,
        "num_parallel_reads": check.tunable("num_parallel_reads", num_parallel_reads),
        **sizes,
    }
    return Stage(
        name,
        read_files,
        arguments,
        inputs,
        derive_spec=partial(spec_rules.unchanged, spec),
        extras={"read_file": read_file},
        has_threads=num_parallel_reads is not None,
    )


def read_files(
    source: Runner | None = None,
    *,
    filenames: Any,
    compression_type: str | None,
    num_parallel_reads: int | None,
    read_file: Callable[..., Iterator[Any]],
    **sizes: int | None,
) -> Iterator[Any]:
    """The step of every reader. The names come from `source` if there is one."""
    names = _flat_names(filenames) if source is None else source.journal.noting(source)
    given = {name: size or 0 for name, size in sizes.items()}
    files = (read_file(path_text(name), compression_type or "", **given) for name in names)
    if num_parallel_reads is None:
        return _chained(files)
    return steps.interleaved_in_threads(files, num_parallel_reads, 1, num_parallel_reads)


def _chained(files: Iterable[Iterator[Any]]) -> Iterator[Any]:
    for elements in files:
        yield from elements


def _flat_names(filenames: Any) -> list[Any]:
    """List the names in a nest of lists or an array, leaving placeholders as they are."""
    if isinstance(filenames, np.ndarray):
        filenames = filenames.ravel().tolist()
    if isinstance(filenames, list | tuple):
        return [name for part in filenames for name in _flat_names(part)]
    return [filenames if isinstance(filenames, Deferred) else path_text(filenames)]

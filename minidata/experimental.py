"""The names of `tf.data.experimental`. Each is also in `minidata` itself.

Most are the older spelling of a method, for `apply`: `dataset.apply(md.unique())`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import le, methodcaller
from typing import Any

from minidata.dataset import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from minidata.io import record_writer
from minidata.io.parsing import Spec, parse_example
from minidata.io.paths import PathLike
from minidata.io.ready_made import make_batched_features_dataset, make_csv_dataset
from minidata.io.text_datasets import CsvDataset
from minidata.ops import sources
from minidata.pipeline import arguments as check
from minidata.pipeline import spec_rules
from minidata.pipeline.options import AutoShardPolicy
from minidata.pipeline.stage import Stage
from minidata.runtime import more_steps

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "AutoShardPolicy",
    "Counter",
    "CsvDataset",
    "RandomDataset",
    "TFRecordWriter",
    "assert_cardinality",
    "bucket_by_sequence_length",
    "cardinality",
    "choose_from_datasets",
    "enumerate_dataset",
    "from_list",
    "get_single_element",
    "group_by_window",
    "ignore_errors",
    "load",
    "make_batched_features_dataset",
    "make_csv_dataset",
    "parse_example_dataset",
    "rejection_resample",
    "sample_from_datasets",
    "save",
    "scan",
    "take_while",
    "unbatch",
    "unique",
]

Transformation = Callable[[Dataset], Dataset]

Counter = Dataset.counter
RandomDataset = Dataset.random
cardinality = Dataset.cardinality
choose_from_datasets = Dataset.choose_from_datasets
get_single_element = Dataset.get_single_element
load = Dataset.load
sample_from_datasets = Dataset.sample_from_datasets
save = Dataset.save

bucket_by_sequence_length = partial(methodcaller, "bucket_by_sequence_length")
enumerate_dataset = partial(methodcaller, "enumerate")
group_by_window = partial(methodcaller, "group_by_window")
ignore_errors = partial(methodcaller, "ignore_errors")
rejection_resample = partial(methodcaller, "rejection_resample")
scan = partial(methodcaller, "scan")
take_while = partial(methodcaller, "take_while")
unbatch = partial(methodcaller, "unbatch")
unique = partial(methodcaller, "unique")


def assert_cardinality(expected_cardinality: int) -> Transformation:
    """Give a dataset a length. A pass that finds another raises `FailedPreconditionError`.

    >>> len(Dataset.range(5).filter(bool).apply(assert_cardinality(4)))
    4
    """
    rule, holds = "at least 0, or INFINITE_CARDINALITY", partial(le, INFINITE_CARDINALITY)
    count = check.integer("expected_cardinality", expected_cardinality, rule, holds)
    arguments = {"expected_cardinality": count}
    return methodcaller("_then", "assert_cardinality", more_steps.asserted, arguments, count)


def parse_example_dataset(
    features: Spec, num_parallel_calls: int = 1, deterministic: bool | None = None
) -> Transformation:
    """Parse each batch of serialized Examples."""
    return methodcaller("map", partial(parse_example, features=features))


def from_list(elements: Iterable[Any], name: str | None = None) -> Dataset:
    """Make a dataset of these elements, which have one structure and may differ in shape.

    >>> from_list([[1], [2, 3]])
    <Dataset from_list(2): int32[?]>
    """
    held = list(map(sources.snapshot, elements))
    if not held:
        raise ValueError("from_list needs at least one element")
    rule = spec_rules.known(sources.common_spec(held))
    size = len(held)
    return Dataset(
        Stage("from_list", more_steps.held, {"size": size}, (), size, rule, {"elements": held})
    )


@dataclass(frozen=True)
class TFRecordWriter:
    """Writes a whole dataset of strings as a file. `md.io.TFRecordWriter` writes one at a time."""

    filename: PathLike
    compression_type: str | None = None

    def write(self, dataset: Dataset) -> None:
        """Replace the file by one pass over `dataset`."""
        check.dataset(dataset, "md.io.TFRecordWriter writes records. md.TFRecordWriter writes")
        with record_writer.TFRecordWriter(self.filename, self.compression_type) as writer:
            for record in dataset:
                writer.write(record)

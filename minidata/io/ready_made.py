"""Whole pipelines in one call: from files to shuffled batches of features and labels."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from minidata.dataset import AUTOTUNE, Dataset
from minidata.io.compression import compression_name
from minidata.io.csv_columns import CsvFiles, positions
from minidata.io.csv_layout import csv_layout
from minidata.io.matching import match_filenames_once
from minidata.io.parsing import Spec, parse_example
from minidata.io.record_dataset import TFRecordDataset
from minidata.io.text_datasets import CsvDataset


def make_csv_dataset(
    file_pattern: Any,
    batch_size: int,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Iterable[str | int] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int | None = None,
    num_parallel_reads: int | None = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """Read CSV files as batches: a dict of columns or, with `label_name`, that and the labels.

    Names come from the header, and types from the first rows. An empty field is 0 or `b""`.
    It repeats for ever unless `num_epochs` is given. `encoding` is that of the names alone.

    >>> from minidata.datasets import penguins_csv
    >>> batches = make_csv_dataset(
    ...     penguins_csv(), 2, label_name="year", select_columns=["island", "year"], shuffle=False
    ... )
    >>> features, years = next(iter(batches))
    >>> features, years.tolist()
    ({'island': array([b'Torgersen', b'Torgersen'], dtype=object)}, [2007, 2007])
    """
    paths = match_filenames_once(file_pattern)
    if not paths.size:
        raise ValueError(f"No file matches {file_pattern!r}.")
    text: dict[str, Any] = {
        "field_delim": field_delim,
        "use_quote_delim": use_quote_delim,
        "na_value": na_value,
    }
    compression = compression_name(compression_type)
    files = CsvFiles(list(map(os.fsdecode, paths)), compression, csv_layout([""], **text), header)
    names = files.column_names(encoding) if column_names is None else list(column_names)
    columns = positions(
        names if select_columns is None else select_columns, names, "select_columns"
    )
    kept = [names[column] for column in columns]
    if label_name is not None:
        label_name = kept[positions([label_name], kept, "label_name")[0]]
    if column_defaults is None:
        column_defaults = files.defaults(names, columns, num_rows_for_inference, ignore_errors)
    if len(column_defaults) != len(columns):
        raise ValueError(f"There are {len(columns)} columns, but {len(column_defaults)} defaults.")
    reader = partial(
        CsvDataset,
        record_defaults=list(column_defaults),
        compression_type=compression,
        header=header,
        select_cols=None if select_columns is None else columns,
        **text,
    )
    dataset = Dataset.from_tensor_slices(paths)
    if shuffle:
        dataset = dataset.shuffle(len(paths), shuffle_seed)
    dataset = _read(dataset, reader, num_parallel_reads)
    if ignore_errors:
        dataset = dataset.ignore_errors()
    dataset = _epochs(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    dataset = dataset.batch(batch_size, drop_remainder=num_epochs is None)
    dataset = dataset.map(partial(_named, kept, label_name))
    return dataset.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: int,
    features: Spec,
    reader: Callable[..., Dataset] | None = None,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int | None = None,
    reader_num_threads: int | None = None,
    parser_num_threads: int | None = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Read TFRecord files of Examples as parsed batches, in the manner of `make_csv_dataset`."""
    if label_key is not None and label_key not in features:
        raise ValueError(f"label_key must be one of {list(features)}, not {label_key!r}.")
    dataset = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    opening = partial(_opened, reader or TFRecordDataset, reader_args or ())
    dataset = _read(dataset, opening, reader_num_threads)
    dataset = _epochs(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    dataset = dataset.batch(batch_size, drop_final_batch or num_epochs is None)
    dataset = dataset.map(partial(_parsed, features, label_key))
    return dataset.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)


def _opened(reader: Callable[..., Dataset], arguments: Sequence[Any], path: bytes) -> Dataset:
    return reader(path, *arguments)


def _read(paths: Dataset, reader: Callable[..., Dataset], at_once: int | None) -> Dataset:
    if at_once in (None, 1):
        return paths.flat_map(reader)
    return paths.interleave(reader, at_once, num_parallel_calls=at_once)


def _epochs(rows: Dataset, count: int | None, shuffle: bool, size: int, seed: Any) -> Dataset:
    rows = rows.shuffle(size, seed) if shuffle else rows
    return rows if count == 1 else rows.repeat(count)


def _named(names: list[str], label: str | None, *columns: Any) -> Any:
    return _labelled(dict(zip(names, columns, strict=True)), label)


def _parsed(features: Spec, label: str | None, records: Any) -> Any:
    return _labelled(parse_example(records, features), label)


def _labelled(features: dict[str, Any], label: str | None) -> Any:
    return features if label is None else (features, features.pop(label))

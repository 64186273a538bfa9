"""TensorFlow's `tf.data`, rebuilt on NumPy. Use it as `import minidata as md`."""

import importlib
from typing import TYPE_CHECKING

from minidata import _moved, errors, left_out  # First: `_moved` sees to how other modules load.
from minidata.dataset import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from minidata.elements import sparse
from minidata.elements.sparse import SparseTensor
from minidata.elements.specs import DatasetSpec, SparseTensorSpec, TensorSpec
from minidata.elements.specs import as_shape as TensorShape
from minidata.elements.tensors import (
    bool,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from minidata.functions import cast, ensure_shape, numpy_function, py_func, py_function
from minidata.pipeline.options import Options
from minidata.pipeline.seeds import set_seed
from minidata.tf1.iterators import Iterator
from minidata.tf1.placeholders import placeholder

__version__ = "0.2.0"
__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "AutoShardPolicy",
    "Counter",
    "CsvDataset",
    "Dataset",
    "DatasetSpec",
    "FixedLengthRecordDataset",
    "Iterator",
    "Options",
    "RandomDataset",
    "SparseTensor",
    "SparseTensorSpec",
    "TFRecordDataset",
    "TFRecordWriter",
    "TensorShape",
    "TensorSpec",
    "TextLineDataset",
    "assert_cardinality",
    "bool",
    "bridges",
    "bucket_by_sequence_length",
    "cast",
    "choose_from_datasets",
    "complex64",
    "complex128",
    "ensure_shape",
    "enumerate_dataset",
    "errors",
    "estimator",
    "experimental",
    "explain",
    "float16",
    "float32",
    "float64",
    "from_list",
    "get_single_element",
    "group_by_window",
    "ignore_errors",
    "image",
    "int8",
    "int16",
    "int32",
    "int64",
    "io",
    "load",
    "make_batched_features_dataset",
    "make_csv_dataset",
    "numpy_function",
    "parse_example_dataset",
    "placeholder",
    "profile",
    "py_func",
    "py_function",
    "rejection_resample",
    "sample_from_datasets",
    "save",
    "scan",
    "set_seed",
    "sparse",
    "string",
    "strings",
    "take_while",
    "train",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "unbatch",
    "unique",
]

# What a pipeline in memory does not need is loaded on first use, so that programs start quickly.
_SUBPACKAGES = ("bridges", "estimator", "experimental", "image", "io", "strings", "train")
_HOMES = {
    "CsvDataset": "io.text_datasets",
    "FixedLengthRecordDataset": "io.fixed_length_dataset",
    "TextLineDataset": "io.text_datasets",
    "TFRecordDataset": "io.record_dataset",
    "explain": "analysis.explanation",
    "profile": "analysis.profiling",
}

if TYPE_CHECKING:
    from minidata import bridges, estimator, experimental, image, io, strings, train
    from minidata.analysis.explanation import explain
    from minidata.analysis.profiling import profile
    from minidata.experimental import (
        AutoShardPolicy,
        Counter,
        RandomDataset,
        TFRecordWriter,
        assert_cardinality,
        bucket_by_sequence_length,
        choose_from_datasets,
        enumerate_dataset,
        from_list,
        get_single_element,
        group_by_window,
        ignore_errors,
        load,
        make_batched_features_dataset,
        make_csv_dataset,
        parse_example_dataset,
        rejection_resample,
        sample_from_datasets,
        save,
        scan,
        take_while,
        unbatch,
        unique,
    )
    from minidata.io.fixed_length_dataset import FixedLengthRecordDataset
    from minidata.io.record_dataset import TFRecordDataset
    from minidata.io.text_datasets import CsvDataset, TextLineDataset
else:

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return importlib.import_module(f"minidata.{name}")
        if name in __all__:
            home = _HOMES.get(name, "experimental")
            return getattr(importlib.import_module(f"minidata.{home}"), name)
        left_out.refuse(__name__, name)
        return _moved.old_submodule(__name__, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

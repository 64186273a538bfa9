"""TensorFlow's `tf.data`, rebuilt on NumPy. Use it as `import minidata as md`."""

import importlib
from typing import TYPE_CHECKING

from minidata import errors
from minidata.dataset import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from minidata.functions import cast, ensure_shape, py_func
from minidata.iterators import Iterator
from minidata.placeholders import placeholder
from minidata.seeds import set_seed
from minidata.specs import TensorSpec
from minidata.tensors import bool, float32, float64, int32, int64, string, uint8

__version__ = "0.1.0"
__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "CsvDataset",
    "Dataset",
    "FixedLengthRecordDataset",
    "Iterator",
    "TFRecordDataset",
    "TensorSpec",
    "TextLineDataset",
    "bool",
    "cast",
    "ensure_shape",
    "errors",
    "estimator",
    "explain",
    "float32",
    "float64",
    "image",
    "int32",
    "int64",
    "io",
    "placeholder",
    "py_func",
    "set_seed",
    "string",
    "train",
    "uint8",
]

# What a pipeline in memory does not need is loaded on first use, so that programs start quickly.
_SUBPACKAGES = ("estimator", "image", "io", "train")
_HOMES = {
    "CsvDataset": "io.text_datasets",
    "FixedLengthRecordDataset": "io.fixed_length_dataset",
    "TextLineDataset": "io.text_datasets",
    "TFRecordDataset": "io.record_dataset",
    "explain": "analysis.explanation",
}

if TYPE_CHECKING:
    from minidata import estimator, image, io, train
    from minidata.analysis.explanation import explain
    from minidata.io.fixed_length_dataset import FixedLengthRecordDataset
    from minidata.io.record_dataset import TFRecordDataset
    from minidata.io.text_datasets import CsvDataset, TextLineDataset
else:

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return importlib.import_module(f"minidata.{name}")
        if name in _HOMES:
            return getattr(importlib.import_module(f"minidata.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'minidata' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

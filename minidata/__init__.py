"""TensorFlow's `tf.data`, rebuilt on NumPy. Use it as `import minidata as md`."""

import importlib
from typing import TYPE_CHECKING

from minidata import errors, image, io, train
from minidata.dataset import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from minidata.functions import cast, ensure_shape, py_func
from minidata.io.record_dataset import TFRecordDataset
from minidata.io.text_datasets import CsvDataset, FixedLengthRecordDataset, TextLineDataset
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

if TYPE_CHECKING:
    from minidata import estimator
    from minidata.analysis.explanation import explain
else:

    def __getattr__(name: str) -> object:
        """Load the two parts that no pipeline needs when they are first used."""
        if name == "estimator":
            return importlib.import_module("minidata.estimator")
        if name == "explain":
            return importlib.import_module("minidata.analysis.explanation").explain
        raise AttributeError(f"module 'minidata' has no attribute {name!r}")

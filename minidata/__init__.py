"""TensorFlow's `tf.data`, rebuilt on NumPy. Use it as `import minidata as md`."""

import importlib
from typing import TYPE_CHECKING

from minidata import _moved, errors  # First, since `_moved` sees to how other modules load.
from minidata.dataset import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from minidata.elements.specs import TensorSpec
from minidata.elements.tensors import bool, float32, float64, int32, int64, string, uint8
from minidata.functions import cast, ensure_shape, py_func
from minidata.pipeline.seeds import set_seed
from minidata.tf1.iterators import Iterator
from minidata.tf1.placeholders import placeholder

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
        return _moved.old_submodule(__name__, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

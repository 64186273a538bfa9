"""TensorFlow's `tf.data`, rebuilt on NumPy. Use it as `import minidata as md`."""

import importlib
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "dataset": "Dataset AUTOTUNE UNKNOWN_CARDINALITY INFINITE_CARDINALITY",
    "tensors": "float32 float64 int32 int64 uint8 bool string",
    "specs": "TensorSpec",
    "seeds": "set_seed",
    "iterators": "Iterator",
    "placeholders": "placeholder",
    "functions": "py_func cast ensure_shape",
    "io.record_dataset": "TFRecordDataset",
    "io.text_datasets": "TextLineDataset CsvDataset FixedLengthRecordDataset",
    "analysis.explanation": "explain",
}


def __getattr__(name: str) -> Any:
    if name in ("errors", "io", "train", "image", "estimator"):
        return importlib.import_module(f"minidata.{name}")
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"minidata.{home}"), name)
    raise AttributeError(f"module 'minidata' has no attribute {name!r}")

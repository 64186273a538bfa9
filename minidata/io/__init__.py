"""Reading, writing and parsing: TensorFlow's `tf.io`."""

import importlib
from typing import Any

_HOMES = {
    "record_writer": "TFRecordWriter TFRecordOptions",
    "features": "FixedLenFeature VarLenFeature FixedLenSequenceFeature SparseTensor",
    "parsing": "parse_single_example parse_example parse_single_sequence_example",
    "csv": "decode_csv",
    "raw": "decode_raw",
    "images": "decode_image",
    "matching": "match_filenames_once",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"minidata.io.{home}"), name)
    raise AttributeError(f"module 'minidata.io' has no attribute {name!r}")

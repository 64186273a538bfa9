"""Reading, writing and parsing: TensorFlow's `tf.io`."""

from minidata.elements.sparse import SparseTensor
from minidata.io.csv import decode_csv
from minidata.io.features import FixedLenFeature, FixedLenSequenceFeature, VarLenFeature
from minidata.io.images import decode_image
from minidata.io.matching import match_filenames_once
from minidata.io.parsing import parse_example, parse_single_example, parse_single_sequence_example
from minidata.io.raw import decode_raw
from minidata.io.record_writer import TFRecordOptions, TFRecordWriter
from minidata.io.serializing import serialize_examples

__all__ = [
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "SparseTensor",
    "TFRecordOptions",
    "TFRecordWriter",
    "VarLenFeature",
    "decode_csv",
    "decode_image",
    "decode_raw",
    "match_filenames_once",
    "parse_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "serialize_examples",
]

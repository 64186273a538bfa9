"""Reading, writing and parsing: TensorFlow's `tf.io`."""

from typing import TYPE_CHECKING

from minidata import left_out
from minidata.elements.sparse import SparseTensor
from minidata.io import gfile
from minidata.io.csv import decode_csv
from minidata.io.features import FixedLenFeature, FixedLenSequenceFeature, VarLenFeature
from minidata.io.gfile import read_file, write_file
from minidata.io.image_formats import (
    decode_and_crop_jpeg,
    decode_bmp,
    decode_gif,
    decode_jpeg,
    decode_png,
    decode_webp,
    encode_jpeg,
    encode_png,
    extract_jpeg_shape,
    is_jpeg,
)
from minidata.io.images import decode_image
from minidata.io.matching import match_filenames_once
from minidata.io.parsing import (
    parse_example,
    parse_sequence_example,
    parse_single_example,
    parse_single_sequence_example,
)
from minidata.io.raw import decode_raw
from minidata.io.record_writer import TFRecordOptions, TFRecordWriter
from minidata.io.serializing import serialize_examples
from minidata.io.tensor_proto import parse_tensor, serialize_tensor

matching_files = match_filenames_once

__all__ = [
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "SparseTensor",
    "TFRecordOptions",
    "TFRecordWriter",
    "VarLenFeature",
    "decode_and_crop_jpeg",
    "decode_bmp",
    "decode_csv",
    "decode_gif",
    "decode_image",
    "decode_jpeg",
    "decode_png",
    "decode_raw",
    "decode_webp",
    "encode_jpeg",
    "encode_png",
    "extract_jpeg_shape",
    "gfile",
    "is_jpeg",
    "match_filenames_once",
    "matching_files",
    "parse_example",
    "parse_sequence_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "parse_tensor",
    "read_file",
    "serialize_examples",
    "serialize_tensor",
    "write_file",
]

if not TYPE_CHECKING:
    __getattr__ = left_out.module_getattr(__name__)

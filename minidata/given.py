"""The helpers that lessons give to answers, under names that stay when their modules move."""

# ruff: noqa: F401
from minidata.dataset import Dataset
from minidata.elements.conversion import to_element, to_tensor
from minidata.elements.signatures import check_fits
from minidata.elements.specs import TensorSpec, shapes_agree
from minidata.elements.structure import flatten, map_structure, pack, rebuild
from minidata.elements.tensors import (
    copy_element,
    copy_tensor,
    float32,
    int32,
    int64,
    shape_of,
    string,
)
from minidata.errors import DataLossError, InvalidArgumentError, OutOfRangeError
from minidata.functions import py_func
from minidata.image import resize
from minidata.io import FixedLenFeature, decode_csv, decode_raw, match_filenames_once
from minidata.io.checksum import masked_crc
from minidata.io.example import KINDS, stored_features
from minidata.io.fields import parse_number, unquote
from minidata.io.parsing import parse_example, parse_single_example
from minidata.io.record_dataset import TFRecordDataset
from minidata.io.wire import (
    SIZED,
    decode_floats,
    decode_int64s,
    decode_varint,
    encode_field,
    encode_varint,
    to_int64,
)
from minidata.ops.batching import columns, stack_columns
from minidata.ops.mapping import call_with
from minidata.recipes.clicks import CLICK_SPEC, NUMBER_NAMES
from minidata.recipes.images import example_to_image, folders_to_records
from minidata.recipes.shard_writing import deal_records
from minidata.recipes.text import tokenize
from minidata.runtime.iteration import Cursor, Pass
from minidata.runtime.thread_scope import Belt, Pool
from minidata.tf1.iterators import OneShotIterator, checked_feed, find_iterator, start_pass
from minidata.tf1.placeholder_search import find_placeholders
from minidata.train import BytesList, Example, Feature, Features, Int64List

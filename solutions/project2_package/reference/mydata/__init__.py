"""A small tf.data, in NumPy."""

from .dataset import Dataset, OutOfRangeError
from .example import parse_example, serialize_example
from .records import DataLossError, TFRecordDataset, TFRecordWriter, masked_crc
from .training import train

__all__ = [
    "DataLossError",
    "Dataset",
    "OutOfRangeError",
    "TFRecordDataset",
    "TFRecordWriter",
    "masked_crc",
    "parse_example",
    "serialize_example",
    "train",
]

"""Small files and Examples that the tests of records share."""

import gzip
import zlib

import minidata as md
from minidata.io.tfrecord import frame_record

RECORDS = [b"aaaa", b"bbbb", b"cccc"]
ABC = b"".join(map(frame_record, RECORDS))
COMPRESS = {"": bytes, "GZIP": lambda data: gzip.compress(data, mtime=0), "ZLIB": zlib.compress}


def until_error(elements):
    """Return the elements that come, and the message of the DataLossError that ends them."""
    found = []
    try:
        for element in elements:
            found.append(element)
    except md.errors.DataLossError as error:
        return found, str(error)
    return found, None


def feature(values):
    if values is None:
        return {}
    kind = {int: "int64_list", float: "float_list", bytes: "bytes_list"}[type(values[0])]
    return {kind: {"value": values}}


def example(**lists):
    features = {name: feature(values) for name, values in lists.items()}
    return md.train.Example(features={"feature": features}).SerializeToString()


def write(path, records, compression=""):
    with md.io.TFRecordWriter(path, compression) as writer:
        for record in records:
            writer.write(record)
    return path

"""The answers of lessons 09 to 11 with helpers around them, on a class for each method."""

import gzip
import struct
import unittest
import zlib
from pathlib import Path

import numpy as np

from solutions.project1_dataset.designs.subclasses import Dataset, OutOfRangeError

table = []


def masked_crc(data):
    if not table:
        for n in range(256):
            for _ in range(8):
                n = (n // 2) ^ 0x82F63B78 if n % 2 == 1 else n // 2
            table.append(n)
    crc = 2**32 - 1
    for i in range(len(data)):
        crc = crc ^ data[i]
        low = crc % 256
        high = crc // 256
        crc = table[low] ^ high
    crc = 2**32 - 1 - crc
    return (crc // 2**15 + crc % 2**15 * 2**17 + 0xA282EAD8) % 2**32


class DataLossError(OSError):
    pass


def read_records(stream):
    while True:
        header = stream.read(12)
        if header == b"":
            return
        if len(header) != 12 or struct.unpack("<QI", header)[1] != masked_crc(header[:8]):
            raise DataLossError("bad header")
        size = struct.unpack("<QI", header)[0]
        body = stream.read(size + 4)
        if len(body) != size + 4 or struct.unpack("<I", body[-4:])[0] != masked_crc(body[:-4]):
            raise DataLossError("bad data")
        yield body[:-4]


def open_file(name, mode, compression_type):
    if compression_type == "GZIP":
        return gzip.open(name, mode)
    if not compression_type:
        return open(name, mode)
    raise ValueError(compression_type)


class TFRecordDataset(Dataset):
    def __init__(self, filenames, compression_type=None):
        self.names = filenames if type(filenames) is list else [filenames]
        self.compression_type = compression_type

    def __iter__(self):
        for name in self.names:
            with open_file(name, "rb", self.compression_type) as file:
                try:
                    yield from read_records(file)
                except (OSError, EOFError, zlib.error) as error:
                    raise DataLossError(f"{error} in {Path(name).name}") from error


def decode_varint(data, position):
    value = shift = 0
    while position < len(data) and shift < 70:
        value += data[position] % 128 << shift
        position, shift = position + 1, shift + 7
        if data[position - 1] < 128:
            return value, position
    raise ValueError("bad varint")


def to_int64(unsigned):
    return (unsigned + 2**63) % 2**64 - 2**63


def read_fields(data):
    position = 0
    while position < len(data):
        tag, position = decode_varint(data, position)
        if tag & 7 == 0:
            value, position = decode_varint(data, position)
        else:
            size = {1: 8, 5: 4}.get(tag & 7)
            if tag & 7 == 2:
                size, position = decode_varint(data, position)
            if size is None or position + size > len(data):
                raise ValueError("bad field")
            value, position = data[position : position + size], position + size
        yield tag >> 3, tag & 7, value


def decode_feature(data):
    dtype, values = None, []
    for kind, wire_type, payload in read_fields(data):
        if kind in (1, 2, 3) and wire_type == 2:
            dtype = [object, np.float32, np.int64][kind - 1]
            for number, inner, value in read_fields(payload):
                match kind, number, inner:
                    case 1, 1, 2:
                        values.append(value)
                    case 2, 1, 2 | 5:
                        values += np.frombuffer(value, "<f4").tolist()
                    case 3, 1, 0:
                        values.append(to_int64(value))
                    case 3, 1, 2:
                        position = 0
                        while position < len(value):
                            unsigned, position = decode_varint(value, position)
                            values.append(to_int64(unsigned))
    return dtype, values


def parse_example(record):
    result = {}
    for number, wire_type, features in read_fields(record):
        for n, w, entry in read_fields(features) if (number, wire_type) == (1, 2) else ():
            if (n, w) == (1, 2):
                parts = {(n, w): value for n, w, value in read_fields(entry)}
                dtype, values = decode_feature(parts.get((2, 2), b""))
                if dtype is not None:
                    result[str(parts[1, 2], "utf-8")] = np.array(values, dtype)
    return result


def encode_varint(value):
    value, out = value & (2**64 - 1), []
    while value >= 128:
        out.append(value % 128 + 128)
        value //= 128
    return bytes([*out, value])


def encode_field(number, payload):
    return bytes([number << 3 | 2]) + encode_varint(len(payload)) + payload


def serialize_example(features):
    entries = b""
    for name, value in features.items():
        kind, values = np.array(value).dtype.kind, list(np.array(value, dtype=object).flat)
        if kind in "iu":
            feature = encode_field(3, b"".join(b"\x08" + encode_varint(int(v)) for v in values))
        elif kind == "f":
            feature = encode_field(2, b"".join(struct.pack("<Bf", 0x0D, v) for v in values))
        else:
            feature = encode_field(1, b"".join(encode_field(1, v) for v in values))
        entries += encode_field(1, encode_field(2, feature) + encode_field(1, name.encode()))
    return encode_field(1, entries)


class TFRecordWriter:
    def __init__(self, path, compression_type=None):
        self.file = open_file(path, "wb", compression_type)

    def write(self, record):
        for part in struct.pack("<Q", len(record)), record:
            self.file.write(part)
            self.file.write(struct.pack("<I", masked_crc(part)))

    def close(self):
        self.file.close()

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        self.close()
        return False


def train(path):
    """Answer with the label of the nearest digit."""
    [everything] = TFRecordDataset(path, "GZIP").map(parse_example).batch(10_000)
    known, labels = everything["pixels"].astype(float), everything["label"][:, 0]

    def predict(pixels):
        return labels[((known**2).sum(axis=1) - 2 * pixels @ known.T).argmin(axis=1)]

    return predict


expect = unittest.TestCase()
test_dataset_size = 30


def test_dataset_passes():
    numbers = Dataset.range(test_dataset_size)
    for _ in range(2):
        expect.assertEqual(sum(numbers), 435)


def test_dataset_laziness():
    seen = []
    dataset = Dataset.range(10**9).filter(lambda x: seen.append(x) or True)
    expect.assertEqual(list(dataset.take(0)), seen)


def test_dataset_slices():
    with expect.assertRaises(ValueError):
        Dataset.from_tensor_slices({"a": np.arange(3), "b": np.arange(4)})
    dataset = Dataset.from_tensor_slices({"a": np.ones((3, 2))})
    for element in dataset:
        element["a"] *= 2
    np.testing.assert_array_equal(next(iter(dataset.batch(4)))["a"], np.ones((3, 2)))


def test_dataset_ends():
    iterator = Dataset.range(3).repeat(0).make_one_shot_iterator()
    for _ in range(3):
        expect.assertRaises(OutOfRangeError, iterator.get_next)


def test_dataset_shuffle():
    a, b = (list(Dataset.range(30).shuffle(30, seed=0).repeat(2).batch(30)) for _ in range(2))
    np.testing.assert_array_equal(a, b)
    expect.assertEqual(sorted(a[0]), list(range(30)))
    expect.assertNotEqual(list(a[0]), list(a[1]))


def test_dataset_helper_of_my_own():
    expect.assertEqual(to_int64(2**64 - 1), -1)


def test_record_files():
    for name in "ab":
        with TFRecordWriter(name, "GZIP") as writer:
            writer.write(b"")
    expect.assertEqual(list(TFRecordDataset(["a", "b"], "GZIP")), [b"", b""])
    with gzip.open("a") as file:
        expect.assertEqual(file.read().hex(), "000000000000000029039807d8ea82a2")


def test_record_damage(tmp_path):
    path = tmp_path / "x"
    with TFRecordWriter(path) as writer:
        writer.write(b"hello")
    good = path.read_bytes()
    for bad in good[:5], good.replace(b"hello", b"jello"), good[:8] + b"1234" + good[12:]:
        path.write_bytes(bad)
        expect.assertRaises(DataLossError, list, TFRecordDataset(path))


def test_record_examples():
    parsed = parse_example(serialize_example({"a": -5, "b": b"\0"}))
    expect.assertEqual((parsed["a"][0], parsed["b"][0]), (-5, b"\0"))
    entry = encode_field(1, b"n") + encode_field(2, encode_field(3, b"\x08\x07"))
    expect.assertEqual(list(parse_example(encode_field(1, encode_field(1, entry)))["n"]), [7])

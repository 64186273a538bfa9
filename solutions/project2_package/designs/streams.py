"""Functions in place of classes, streams in place of positions, on a tuple of steps."""

import contextlib
import functools
import gzip
import io
import os
import zlib

import numpy as np

from solutions.project1_dataset.designs.tuple_of_steps import Dataset, OutOfRangeError

OPEN = {None: open, "": open, "GZIP": gzip.GzipFile}
NIBBLES = [
    functools.reduce(lambda r, _: r >> 1 ^ 0x82F63B78 * (r & 1), range(4), n) for n in range(16)
]


class DataLossError(ValueError):
    pass


def stir(register, byte):
    register ^= byte
    register = register >> 4 ^ NIBBLES[register & 15]
    return register >> 4 ^ NIBBLES[register & 15]


def masked_crc(data):
    crc = ~functools.reduce(stir, data, 0xFFFFFFFF) & 0xFFFFFFFF
    return np.uint32(((crc << 32 | crc) >> 15) + 0xA282EAD8 & 0xFFFFFFFF)


def sealed(data):
    return data + np.array(masked_crc(data), "<u4").tobytes()


def opener(compression_type):
    if compression_type not in OPEN:
        raise ValueError(compression_type)
    return OPEN[compression_type]


def TFRecordDataset(filenames, compression_type=None):
    def records():
        for name in np.atleast_1d(np.array(filenames, object)):
            with (
                opener(compression_type)(name, "rb") as file,
                contextlib.suppress(EOFError, gzip.BadGzipFile, zlib.error),
            ):
                while (header := file.read(12)) == sealed(header[:8]):
                    size = int.from_bytes(header[:8], "little")
                    if (body := file.read(size + 4)) != sealed(body[:size]):
                        break
                    yield body[:size]
                if not header:
                    continue
            raise DataLossError(os.fspath(name))

    return Dataset((("source", records),))


def exactly(stream, size):
    if len(data := stream.read(size)) < size:
        raise ValueError("too short")
    return data


def varint(stream):
    value = 0
    for shift in range(0, 70, 7):
        [byte] = exactly(stream, 1)
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError("too long")


def until_the_end(data, read):
    stream = io.BytesIO(data)
    return [read(stream) for _ in iter(lambda: stream.tell() < len(data), False)]


def field(stream):
    tag = varint(stream)
    if tag % 8 not in (0, 1, 2, 5):
        raise ValueError(tag)
    size = {1: 8, 5: 4}.get(tag % 8) or varint(stream)
    return tag, exactly(stream, size) if tag % 8 else size


def tagged(data, *tags):
    return [value for tag, value in until_the_end(data, field) if tag in tags]


def parse_example(record):
    found = {}
    for entry in [entry for features in tagged(record, 10) for entry in tagged(features, 10)]:
        name = tagged(entry, 10)[-1].decode()
        for tag, values in until_the_end(tagged(entry, 18)[-1], field):
            if tag == 10:
                found[name] = np.fromiter(tagged(values, 10), object)
            elif tag == 18:
                found[name] = np.frombuffer(b"".join(tagged(values, 10, 13)), "<f4")
            elif tag == 26:
                runs = tagged(values, 8, 10)
                runs = [until_the_end(r, varint) if type(r) is bytes else [r] for r in runs]
                found[name] = np.array([n for run in runs for n in run], "u8").astype("i8")
    return found


def spelt(number):
    shifts = range(0, max(number.bit_length(), 1), 7)
    return bytes(number >> s & 127 | 128 * (s != shifts[-1]) for s in shifts)


def sized(tag, *parts):
    return bytes([tag]) + spelt(sum(map(len, parts))) + b"".join(parts)


def feature(value):
    match np.ravel(value).dtype.kind:
        case "i" | "u":
            return sized(26, sized(10, *map(spelt, np.ravel(value).astype("u8").tolist())))
        case "f":
            return sized(18, sized(10, np.asarray(value, "<f4").tobytes()))
    return sized(10, *(sized(10, each) for each in np.array(value, object).flat))


def serialize_example(features):
    pairs = ((sized(10, n.encode()), sized(18, feature(features[n]))) for n in sorted(features))
    return sized(10, *(sized(10, *pair) for pair in pairs)) if features else b""


def TFRecordWriter(path, compression_type=None):
    stack = contextlib.ExitStack()
    file = stack.enter_context(opener(compression_type)(path, "wb"))
    stack.write = lambda data: file.write(sealed(len(data).to_bytes(8, "little")) + sealed(data))
    return stack


def train(path):
    """Fit by least squares, from sums that no order of the batches changes."""
    squares, products = np.eye(64), np.zeros((64, 10))
    for batch in TFRecordDataset(path, "GZIP").map(parse_example).batch(100):
        squares += batch["pixels"].T @ batch["pixels"]
        products += batch["pixels"].T @ (batch["label"] == np.arange(10))
    weights = np.linalg.solve(squares, products)
    return lambda pixels: np.argmax(pixels @ weights, axis=1)


def outcome(action):
    try:
        return action()
    except (OutOfRangeError, DataLossError, ValueError) as error:
        return type(error)


def test_dataset_everything():
    read, rows = [], Dataset.from_tensor_slices(np.zeros((5, 2)))
    spied = rows.map(read.append).take(1)
    next(iter(rows)).fill(1)
    iterator = spied.make_one_shot_iterator()
    mixed = [Dataset.range(40).shuffle(9, 0), Dataset.range(40).shuffle(9, 0)]
    orders = [list(each) for each in mixed * 2]
    for got, due in [
        (len(read), 0),
        ([outcome(iterator.get_next) for _ in "abc"], [None, OutOfRangeError, OutOfRangeError]),
        (len(read), 1),
        ([batch.tolist() for batch in rows.batch(6)], [[[0, 0]] * 5]),
        (outcome(lambda: Dataset.from_tensor_slices((np.ones(1), np.ones(2)))), ValueError),
        (list(mixed[0].repeat(0)), []),
        ([order == orders[0] for order in orders], [True, True, False, False]),
        (sorted(orders[0]), list(range(40))),
    ]:
        if got != due:
            raise RuntimeError(got)


def test_record_everything(tmp_path):
    def read(data):
        (tmp_path / "in").write_bytes(data)
        return outcome(lambda: list(TFRecordDataset([tmp_path / "in"] * 2)))

    writer = TFRecordWriter(tmp_path / "out", "GZIP")
    writer.write(b"")
    writer.write(b"hi")
    writer.close()
    data = gzip.decompress((tmp_path / "out").read_bytes())
    assert data.hex().endswith("020000000000000078270b34686913d60856")
    assert read(data) == [b"", b"hi"] * 2
    assert {read(bad) for bad in (data[:3], data[:9] + b"?" + data[10:])} == {DataLossError}
    assert read(data.replace(b"hi", b"ho")) is DataLossError
    for value in -1, b"\0":
        assert parse_example(serialize_example({"x": value}))["x"].item() == value
    assert len(parse_example(bytes.fromhex("0a0e0a0c0a016e12071a05080108ac02"))["n"]) == 2

"""Any input gives a right result or a documented error. MINIDATA_FUZZ sets how many are tried."""

import io
import random
from contextlib import suppress
from itertools import accumulate

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.io import wire
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import decompress
from minidata.io.features import DTYPES
from minidata.io.inspection import FileSummary
from minidata.io.spec_text import parse_spec
from minidata.io.tfrecord import frame_record, read_records
from tests.fuzzing import fuzzing
from tests.io.records import COMPRESS, until_error

fuzz = fuzzing(100)

int64s = st.integers(-(2**63), 2**63 - 1)
NAMES, KINDS = ["a", "b", "é", ""], sorted(DTYPES)

# Each draw costs Hypothesis more than a parse costs us. So sound data grows from one drawn seed,
# and the damage to it is one drawn run of bytes.
seeds = st.integers(0, 2**64).map(random.Random)
edits = st.binary(max_size=9)


def some_records(rng):
    return [rng.randbytes(rng.randrange(20)) for _ in range(rng.randrange(5))]


def some_feature(rng):
    makers = {
        "bytes_list": lambda: rng.randbytes(rng.randrange(5)),
        "float_list": lambda: rng.choice([0.0, -0.0, 1e60, rng.gauss()]),
        "int64_list": lambda: rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
    }
    kind = rng.choice([*KINDS, None])
    return {kind: {"value": [makers[kind]() for _ in range(rng.randrange(4))]}} if kind else {}


def some_steps(rng):
    return {"feature": [some_feature(rng) for _ in range(rng.randrange(3))]}


def some_map(rng, make):
    return {name: make(rng) for name in rng.sample(NAMES, rng.randrange(4))}


def edited(data, changes):
    """Take three bytes at a time as a place, a way (insert, replace, delete, flip) and a byte."""
    for place, way, byte in zip(changes[::3], changes[1::3], changes[2::3], strict=False):
        start = place % (len(data) + 1)
        old = data[start : start + 1]
        ways = bytes([byte]) + old, bytes([byte]), b"", bytes(b ^ 1 << byte % 8 for b in old)
        data = data[:start] + ways[way % 4] + data[start + 1 :]
    return data


@fuzz
@given(seeds, edits)
def test_framing(rng, changes):
    records = some_records(rng)
    frames = list(map(frame_record, records))
    data = edited(b"".join(frames), changes)
    found, error = until_error(read_records(io.BytesIO(data)))
    whole = b"".join(map(frame_record, found))
    assert data.startswith(whole)
    assert (error is None) == (whole == data)
    assert len(found) >= sum(map(data.startswith, accumulate(frames)))


@fuzz
@given(seeds, edits)
def test_compressed_framing(rng, changes):
    records, compression, size = some_records(rng), rng.choice(["GZIP", "ZLIB"]), rng.randint(1, 80)
    sound = COMPRESS[compression](b"".join(map(frame_record, records)))
    data = edited(sound, changes)
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    found, error = until_error(read_records(ChunkStream(decompress(chunks, compression))))
    assert found == records[: len(found)] or (error and set(found) <= set(records))
    assert error or found == records
    assert data != sound or not error


@fuzz
@given(int64s, st.binary(max_size=12))
def test_varints(value, data):
    encoded = wire.encode_varint(value)
    assert wire.decode_varint(data + encoded + data, len(data)) == (
        value % 2**64,
        len(data + encoded),
    )
    assert wire.decode_int64s(encoded * 2) == [value, value]
    size = next((i + 1 for i, byte in enumerate(data[:10]) if byte < 128), None)
    try:
        assert wire.decode_varint(data, 0)[1] == size
    except ValueError:
        assert size is None


@fuzz
@given(seeds, edits)
def test_fields(rng, changes):
    fields = [(rng.choice([1, 2, 16, 2**29 - 1]), value) for value in some_records(rng)]
    sound = b"".join(wire.encode_field(*field) for field in fields)
    assert list(wire.read_fields(sound)) == [(number, 2, value) for number, value in fields]
    data = edited(sound, changes)
    try:
        found = list(wire.read_fields(data))
    except ValueError:
        return
    # Had the walk ended anywhere but at the end, one more field would not be found in its place.
    assert list(wire.read_fields(data + b"\x08\x07")) == [*found, (1, 0, 7)]


def lists_of(feature):
    kind = feature.WhichOneof("kind")
    return kind, np.array(list(getattr(feature, kind).value), DTYPES[kind]) if kind else None


def same(got, due):
    return np.array_equal(got, due, equal_nan=due.dtype.kind == "f") and got.dtype == due.dtype


@fuzz
@given(seeds, edits)
def test_examples(rng, changes):
    stored = some_map(rng, some_feature)
    name, kind, size = rng.choice([*stored, "a"]), rng.choice(KINDS), rng.randrange(4)
    message = md.train.Example(features={"feature": stored})
    data = edited(message.SerializeToString(), changes)
    try:
        decoded = md.train.Example.FromString(data)
    except md.train.DecodeError:
        assert len(changes) >= 3
        decoded = None
    assert len(changes) >= 3 or decoded == message
    dtype = DTYPES[kind]
    for feature in md.io.FixedLenFeature([size], dtype), md.io.VarLenFeature(dtype):
        parsed = None
        with suppress(md.errors.InvalidArgumentError):
            parsed = md.io.parse_single_example(data, {name: feature})[name]
        if decoded is not None:
            found, values = lists_of(decoded.features.feature[name])
            if isinstance(feature, md.io.VarLenFeature):
                assert (parsed is not None) == (found in (kind, None))
                assert found != kind or same(parsed.values, values)
            else:
                assert (parsed is not None) == (found == kind and len(values) == size)
                assert parsed is None or same(parsed, values)


@fuzz
@given(seeds, edits)
def test_sequence_examples_and_their_inspection(rng, changes):
    context, steps = some_map(rng, some_feature), some_map(rng, some_steps)
    message = md.train.SequenceExample(
        context={"feature": context}, feature_lists={"feature_list": steps}
    )
    data = edited(message.SerializeToString(), changes)
    with suppress(md.train.DecodeError):
        decoded = md.train.SequenceExample.FromString(data)
        assert len(changes) >= 3 or decoded == message
    with suppress(md.errors.InvalidArgumentError):
        md.io.parse_single_sequence_example(data, None, {"a": md.io.VarLenFeature(md.int64)})
    summary = FileSummary("unread", "")
    summary.add(data)
    assert len(changes) >= 3 or summary.kind != "other"
    if spec := parse_spec(summary):
        scope = {}
        exec(spec.partition("records = ")[0], scope)
        if summary.kind == "example":
            md.io.parse_single_example(data, scope["features"])
        else:
            md.io.parse_single_sequence_example(
                data, scope["context_features"], scope["sequence_features"]
            )

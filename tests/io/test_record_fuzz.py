"""Any input gives a right result or a documented error. MINIDATA_FUZZ sets how many are tried."""

import io
import os
from contextlib import suppress
from itertools import accumulate

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import minidata as md
from minidata.io import wire
from minidata.io.compression import decompress
from minidata.io.features import DTYPES
from minidata.io.files import ChunkStream
from minidata.io.inspection import FileSummary, parse_spec
from minidata.io.tfrecord import frame_record, read_records
from tests.io.records import COMPRESS, until_error

fuzz = settings(
    max_examples=int(os.environ.get("MINIDATA_FUZZ", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

int64s = st.integers(-(2**63), 2**63 - 1)
record_lists = st.lists(st.binary(max_size=20), max_size=4)
edits = st.lists(
    st.tuples(st.integers(0, 255), st.integers(0, 2), st.binary(max_size=2)), max_size=3
)
features = st.one_of(
    st.just({}),
    *(
        st.lists(values, max_size=3).map(lambda value, kind=kind: {kind: {"value": value}})
        for kind, values in {
            "bytes_list": st.binary(max_size=4),
            "float_list": st.floats(width=32, allow_nan=False),
            "int64_list": int64s,
        }.items()
    ),
)
names = st.sampled_from(["a", "b", "é", ""])
feature_maps = st.dictionaries(names, features, max_size=3)
list_maps = st.dictionaries(names, st.lists(features, max_size=2), max_size=2)


def edited(data, changes):
    """Replace a few short runs of bytes by others."""
    for place, size, new in changes:
        start = place % (len(data) + 1)
        data = data[:start] + new + data[start + size :]
    return data


@fuzz
@given(record_lists, edits)
def test_framing(records, changes):
    frames = list(map(frame_record, records))
    data = edited(b"".join(frames), changes)
    found, error = until_error(read_records(io.BytesIO(data)))
    whole = b"".join(map(frame_record, found))
    assert data.startswith(whole)
    assert (error is None) == (whole == data)
    assert len(found) >= sum(map(data.startswith, accumulate(frames)))


@fuzz
@given(record_lists, edits, st.sampled_from(["GZIP", "ZLIB"]), st.integers(1, 80))
def test_compressed_framing(records, changes, compression, size):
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
@given(st.lists(st.tuples(st.integers(1, 2**29 - 1), st.binary(max_size=9)), max_size=3), edits)
def test_fields(fields, changes):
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
@given(feature_maps, edits, names, st.sampled_from(sorted(DTYPES)), st.integers(0, 3))
def test_examples(stored, changes, name, kind, size):
    message = md.train.Example(features={"feature": stored})
    data = edited(message.SerializeToString(), changes)
    try:
        decoded = md.train.Example.FromString(data)
    except md.train.DecodeError:
        assert changes
        decoded = None
    assert changes or decoded == message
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
@given(feature_maps, list_maps, edits)
def test_sequence_examples_and_their_inspection(context, lists, changes):
    steps = {name: {"feature": value} for name, value in lists.items()}
    message = md.train.SequenceExample(
        context={"feature": context}, feature_lists={"feature_list": steps}
    )
    data = edited(message.SerializeToString(), changes)
    with suppress(md.train.DecodeError):
        decoded = md.train.SequenceExample.FromString(data)
        assert changes or decoded == message
    with suppress(md.errors.InvalidArgumentError):
        md.io.parse_single_sequence_example(data, None, {"a": md.io.VarLenFeature(md.int64)})
    summary = FileSummary("unread", "")
    summary.add(data)
    assert changes or summary.kind != "other"
    if spec := parse_spec(summary):
        scope = {}
        exec(spec.partition("records = ")[0], scope)
        if summary.kind == "example":
            md.io.parse_single_example(data, scope["features"])
        else:
            md.io.parse_single_sequence_example(
                data, scope["context_features"], scope["sequence_features"]
            )

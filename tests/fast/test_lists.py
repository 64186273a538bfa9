"""Lists in `md.train` messages are written and read as by the plain code."""

import struct
from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minidata import train
from minidata.fast import lists
from minidata.io.example import encode_feature
from minidata.io.wire import encode_field
from tests.fast.comparing import assert_alike, edited, edits, exactly, fuzz, int64s

numbers = st.tuples(st.just("int64_list"), st.lists(int64s, min_size=1)) | st.tuples(
    st.just("float_list"), st.lists(st.floats(width=32), min_size=1)
)
# The plain code passes a number through a Python float, which makes any NaN a quiet one.
SIGNALLING_NAN = struct.pack("<I", 0x7F800001)


@pytest.fixture(autouse=True)
def fast_path_for_any_list(monkeypatch):
    monkeypatch.setattr(lists, "MIN_LENGTH", 1)


def assert_read_alike(data):
    def read():
        feature = train.Feature.FromString(data)
        values = [*feature.int64_list.value, *feature.float_list.value, *feature.bytes_list.value]
        return feature.WhichOneof("kind"), values, feature.SerializeToString()

    return assert_alike(read)


@fuzz
@given(numbers)
def test_ordinary_lists_are_taken_by_the_fast_paths_themselves(drawn):
    kind, values = drawn
    held = array("q" if kind == "int64_list" else "f", values)
    data = lists.encode_list(kind, held)
    assert data == encode_feature(kind, list(held))
    found_kind, found = lists.decode_list(data)
    assert (found_kind, found.tobytes()) == (kind, held.tobytes())


@fuzz
@given(numbers, edits)
def test_damaged_lists(drawn, changes):
    assert_read_alike(edited(encode_feature(*drawn), changes))


pieces = st.sampled_from([b"\x00", b"\x7f", b"\x80", b"\xff", b"\x81" * 4, SIGNALLING_NAN])


@fuzz
@given(st.sampled_from([2, 3]), st.lists(pieces).map(b"".join) | st.binary())
def test_any_payload(number, payload):
    assert_read_alike(encode_field(number, encode_field(1, payload)))


@pytest.mark.parametrize("last", [b"\x00", b"\x01", b"\x7f"])
@pytest.mark.parametrize("length", range(1, 15))
def test_a_varint_of_every_length_first_and_last(length, last):
    varint = bytes(range(0xF0, 0xF0 + length - 1)) + last
    for payload in varint, varint + b"\x85\x06", b"\x85\x06" + varint:
        [(kind, _)] = assert_read_alike(encode_field(3, encode_field(1, payload)))
        assert (kind is train.DecodeError) == (length > 10)


def test_a_signalling_nan_is_read_and_written_alike():
    assert_read_alike(encode_field(2, encode_field(1, SIGNALLING_NAN)))
    assert_alike(train.FloatList(value=array("f", SIGNALLING_NAN)).SerializeToString)


@pytest.mark.parametrize(("held", "kind"), [(train.Int64List, int), (train.FloatList, float)])
def test_numbers_look_like_a_list_of_python_numbers(held, kind):
    values = held(value=range(4)).value
    values[1:3] = [7]
    values.insert(0, True)
    values.extend(values)
    expected = list(map(kind, [1, 0, 7, 3] * 2))
    assert exactly([values[:], values[::-3], values[2]]) == exactly(
        [expected, expected[::-3], expected[2]]
    )
    assert values == expected and repr(values) == repr(expected)
    for dtype in None, np.float32, np.uint8:
        assert exactly(np.array(values, dtype)) == exactly(np.array(expected, dtype))


def test_a_number_that_does_not_fit_is_named():
    with pytest.raises(ValueError, match=f"^{2**63} does not fit in an int64"):
        train.Int64List(value=[-(2**63), 2**63])

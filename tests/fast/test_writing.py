"""The writer of columns agrees with the plain code."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import minidata as md
from tests.fast.comparing import assert_alike, exactly, fuzz
from tests.fast.test_parsing import NAMES, VALUES
from tests.io.records import example


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 4))
    shapes = st.sampled_from([(rows,), (rows, 1), (rows, 2, 2), (rows, 40), (rows, 0)])
    numbers = st.sampled_from(["i8", "i1", "u8", "?", "f4", "f8", "f2", ">i4"]).map(np.dtype)
    columns = arrays(numbers, shapes) | arrays(object, shapes, elements=VALUES["bytes_list"])
    return draw(st.dictionaries(st.sampled_from(NAMES), columns, min_size=1, max_size=3))


@fuzz
@given(tables())
def test_columns_are_serialized_alike(columns):
    assert_alike(lambda: md.io.serialize_examples(columns))


def test_columns_give_the_bytes_of_examples(monkeypatch):
    monkeypatch.setattr("minidata.fast.writing._VALUES_AT_ONCE", 4)
    columns = {"x": [0.5, 1e3, -2], "n": [[1, -1], [2**40, 0], [128, 127]], "s": ["é", "", "a\0"]}
    expected = [
        example(x=[float(x)], n=n, s=[s.encode()])
        for x, n, s in zip(*columns.values(), strict=True)
    ]
    assert assert_alike(lambda: md.io.serialize_examples(columns)) == [exactly(expected)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "one or more columns"),
        ({"a": [1, 2], "b": [1]}, "{'a': 2, 'b': 1}"),
        ({"a": b"text"}, "'a' is one value"),
        ({"a": [[1], [1, 2]]}, "'a': the rows"),
        ({"a": np.array([2**63], np.uint64)}, "'a' has uint64"),
        ({"a": np.array([1j])}, "'a' has complex128"),
        ([{"a": 1}], "must be a dict"),
        ({1: [1]}, "must be a dict"),
    ],
)
def test_bad_columns_are_refused_by_name(columns, message):
    with pytest.raises((TypeError, ValueError), match=message):
        md.io.serialize_examples(columns)

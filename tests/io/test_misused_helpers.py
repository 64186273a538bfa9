"""Helpers that answers may call refuse a wrong argument, and do not give a plausible result."""

import numpy as np
import pytest

import minidata as md
from minidata.io.checksum import masked_crc
from minidata.io.fields import parse_number


def test_a_length_is_not_taken_for_that_many_zero_bytes():
    with pytest.raises(TypeError):
        masked_crc(4)
    assert masked_crc(bytearray(b"ab")) == masked_crc(memoryview(b"ab")) == masked_crc(b"ab")


def test_text_is_not_taken_for_a_number():
    with pytest.raises(TypeError, match="number columns"):
        parse_number(b"007", np.dtype(object))


def test_a_field_without_its_name_is_shown_with_it():
    with pytest.raises(TypeError, match=r"Write Int64List\(value=\.\.\.\)"):
        md.train.Int64List([7])

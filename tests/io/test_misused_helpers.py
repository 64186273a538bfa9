"""Helpers that answers may call refuse a wrong argument, and do not give a plausible result."""

import numpy as np
import pytest

from minidata.io.checksum import masked_crc
from minidata.io.fields import parse_number


def test_a_length_is_not_taken_for_that_many_zero_bytes():
    with pytest.raises(TypeError):
        masked_crc(4)
    assert masked_crc(bytearray(b"ab")) == masked_crc(memoryview(b"ab")) == masked_crc(b"ab")


def test_text_is_not_taken_for_a_number():
    with pytest.raises(TypeError, match="number columns"):
        parse_number(b"007", np.dtype(object))

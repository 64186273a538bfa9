"""What TensorFlow's guides use of `tf.strings`. A string is `bytes`, whose methods do more."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from minidata import left_out
from minidata.elements.tensors import as_dtype, float32
from minidata.errors import InvalidArgumentError
from minidata.io.fields import parse_number, shown
from minidata.io.raw import as_strings, one_string

__all__ = ["split", "substr", "to_number"]


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> NDArray[Any]:
    """Cut one string at each `sep`, or without one at white space.

    >>> split("photos/roses/1.jpg", "/")[-2]
    b'roses'
    """
    if (strings := as_strings(input, "input")).ndim:
        raise InvalidArgumentError(
            "Splitting several strings gives a ragged tensor, which is left out of minidata. "
            "Split each before batching, and then use padded_batch."
        )
    mark = None if sep is None else one_string(sep, "sep") or None
    return np.array(strings.item().split(mark, maxsplit), object)


def substr(input: Any, pos: int, len: int, name: str | None = None) -> Any:
    """Take up to `len` bytes of each string from `pos`, which counts from the end if negative.

    >>> substr(["0,male", "1,female"], 0, 1).tolist()
    [b'0', b'1']
    """

    def part(text: bytes) -> bytes:
        if pos and not text[abs(pos) - 1 :]:
            raise InvalidArgumentError(f"pos {pos} is outside {shown(text)}.")
        return text[pos:] if len < 0 else text[pos:][:len]

    strings = as_strings(input, "input")
    return np.array(list(map(part, strings.flat)), object).reshape(strings.shape)[()]


def to_number(input: Any, out_type: Any = float32, name: str | None = None) -> Any:
    """Read the number that each string spells.

    >>> to_number(["1.5", "2"])
    array([1.5, 2. ], dtype=float32)
    """
    strings, dtype = as_strings(input, "input"), as_dtype(out_type)
    numbers = [parse_number(text, dtype) for text in strings.flat]
    return np.array(numbers, dtype).reshape(strings.shape)[()]


if not TYPE_CHECKING:
    __getattr__ = left_out.module_getattr(__name__)

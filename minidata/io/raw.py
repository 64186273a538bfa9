"""Bytes as the numbers that they spell."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import as_dtype, string
from minidata.errors import InvalidArgumentError


def as_strings(value: Any, name: str) -> NDArray[Any]:
    """Return a string, or any number of them, as an array of `bytes`."""
    try:
        return np.asarray(to_tensor(value, string), object)
    except ValueError as error:
        raise TypeError(f"{name}: {error}") from None


def one_string(value: Any, function: str) -> bytes:
    """Return the one string that a function was given."""
    strings = as_strings(value, function)
    if strings.ndim:
        raise InvalidArgumentError(f"{function} takes one string, not shape {strings.shape}.")
    return bytes(strings[()])


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: int | None = None,
    name: str | None = None,
) -> NDArray[Any]:
    r"""Read a string, or an array of equally long ones, as numbers along a new last axis.

    With `fixed_length`, each string is first cut, or padded with zeros, to that many bytes.

    >>> decode_raw(b"\x01\x00\x00\x01", np.int16)
    array([  1, 256], dtype=int16)
    >>> decode_raw([b"a", b"bcd"], np.uint8, fixed_length=2).tolist()
    [[97, 0], [98, 99]]
    """
    strings, dtype = as_strings(input_bytes, "input_bytes"), as_dtype(out_type)
    if dtype == string:
        raise InvalidArgumentError("out_type must be a type of number, not string.")
    rows = strings.ravel().tolist()
    if fixed_length is not None:
        if operator.index(fixed_length) < 1:
            raise InvalidArgumentError(f"fixed_length must be at least 1, not {fixed_length}.")
        rows = [row[:fixed_length].ljust(fixed_length, b"\0") for row in rows]
    length, *others = sorted(set(map(len, rows))) or [fixed_length or 0]
    if others:
        raise InvalidArgumentError(
            f"The strings have different lengths, from {length:,} to {others[-1]:,} bytes. "
            "Decode them before batching, or pass fixed_length."
        )
    if length % dtype.itemsize:
        raise InvalidArgumentError(
            f"{length:,} bytes are not a whole number of {dtype} values, of {dtype.itemsize} each."
        )
    stored = np.uint8 if dtype.kind == "b" else dtype.newbyteorder("<" if little_endian else ">")
    numbers = np.frombuffer(bytearray().join(rows), stored).astype(dtype, copy=False)
    return numbers.reshape(*strings.shape, length // dtype.itemsize)

"""A tensor as the bytes of TensorFlow's TensorProto, and back."""

import math
from typing import Any

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import as_dtype, dtype_name, dtype_of, string
from minidata.errors import InvalidArgumentError
from minidata.io.raw import one_string
from minidata.io.wire import encode_field, encode_varint, read_fields, sized_fields

_DTYPE, _SHAPE, _CONTENT, _STRINGS = 1, 2, 4, 8  # The numbers of the fields.
_CODES = {
    **{"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "int16": 5, "int8": 6, "string": 7},
    **{"complex64": 8, "int64": 9, "bool": 10, "uint16": 17, "complex128": 18, "float16": 19},
    **{"uint32": 22, "uint64": 23},
}


def serialize_tensor(tensor: Any, name: str | None = None) -> bytes:
    """Return a tensor's type, shape and values as one string, which a bytes feature can hold.

    >>> parse_tensor(serialize_tensor([[1, 2]]), "int32")
    array([[1, 2]], dtype=int32)
    """
    tensor = to_tensor(tensor)
    array = np.asarray(tensor, dtype_of(tensor))
    sizes = b"".join(encode_field(2, _number(1, size)) for size in array.shape)
    start = _number(_DTYPE, _CODES[dtype_name(array.dtype)]) + encode_field(_SHAPE, sizes)
    if array.dtype == string:
        return start + b"".join(encode_field(_STRINGS, value) for value in array.flat)
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return start + encode_field(_CONTENT, content) if content else start


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Any:
    """Return the tensor that `serialize_tensor` was given. Its type must be `out_type`."""
    tensor, wanted = stored_tensor(one_string(serialized, "parse_tensor")), as_dtype(out_type)
    if dtype_of(tensor) != wanted:
        raise InvalidArgumentError(
            f"The tensor is {dtype_name(dtype_of(tensor))}, but out_type is {dtype_name(wanted)}."
        )
    return tensor


def stored_tensor(data: bytes) -> Any:
    """Return a serialized tensor, whatever its type."""
    try:
        fields = {number: value for number, _, value in read_fields(data)}
        [dtype] = [as_dtype(name) for name, code in _CODES.items() if code == fields.get(_DTYPE)]
        axes = sized_fields(fields.get(_SHAPE, b""), 2)
        shape = [{n: size for n, _, size in read_fields(axis)}.get(1, 0) for axis in axes]
        if dtype == string:
            values = np.array(sized_fields(data, _STRINGS), object)
        else:
            values = np.frombuffer(fields.get(_CONTENT, b""), dtype.newbyteorder("<")).astype(dtype)
        if values.size != math.prod(shape):
            raise ValueError
        return values.reshape(shape)[()]
    except (ValueError, TypeError):
        raise InvalidArgumentError(
            f"These bytes are not from serialize_tensor: they start with {data[:24]!r}. "
            "For bare numbers, use decode_raw."
        ) from None


def _number(field: int, value: int) -> bytes:
    return encode_varint(field << 3) + encode_varint(value) if value else b""

"""Packed int64 numbers, to bytes and back, with no loop over the numbers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.runtime.fast_path import UnusualError


def encode(numbers: NDArray[Any]) -> tuple[bytes, NDArray[Any]]:
    """Return the numbers as varints, and for each number a row with a True for each of its bytes.

    >>> packed, is_used = encode(np.array([1, 300]))
    >>> packed.hex(" "), is_used.sum(axis=1)
    ('01 ac 02', array([1, 2]))
    """
    bits = numbers.astype(np.uint64).ravel()
    widest = max(1, math.ceil(int(bits.max()).bit_length() / 7))
    octets = np.empty((len(bits), widest), np.uint8)
    is_used = np.ones(octets.shape, bool)
    for place in range(widest):
        goes_on = bits > 0x7F
        octets[:, place] = bits.astype(np.uint8) & 0x7F | goes_on.view(np.uint8) << 7
        is_used[:, place + 1 : place + 2] = goes_on[:, np.newaxis]
        bits >>= 7
    return octets[is_used].tobytes(), is_used


def decode(octets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the numbers in an array of bytes that ends where one does, and where each starts.

    >>> decode(np.frombuffer(bytes.fromhex("ac 02 01"), np.uint8))
    (array([300,   1]), array([0, 2]))
    """
    if octets.tobytes().isascii():
        return octets.astype(np.int64), np.arange(len(octets))
    goes_on = octets >> 7
    is_first = np.ones(len(octets), bool)
    np.less(octets[:-1], 0x80, out=is_first[1:])
    firsts = is_first.nonzero()[0]
    # Read a varint at every byte, as if one began there: its first two bytes, then its first four.
    # Such small types are quick, and few numbers need more.
    groups = octets & 0x7F
    for width, dtype in (1, np.uint16), (2, np.uint32):
        groups = groups.astype(dtype)
        groups[:-width] |= groups[width:] * goes_on[:-width] << 7 * width
        goes_on[:-width] &= goes_on[width:]
        if 1 not in goes_on.tobytes():
            return groups.take(firsts).astype(np.int64), firsts
    numbers = groups.take(firsts).astype(np.int64)
    longer = goes_on.view(bool).take(firsts).nonzero()[0]
    for width in 4, 8:
        places = firsts.take(longer) + width
        numbers[longer] |= groups.take(places).astype(np.int64) << 7 * width
        longer = longer[goes_on.view(bool).take(places)]
    if (octets.take(places) & octets.take(places + 1, mode="clip") >= 0x80).any():
        raise UnusualError  # A varint runs past ten bytes.
    return numbers, firsts

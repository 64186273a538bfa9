"""CRC-32C as it is defined: the remainder of a division of polynomials, with a bit for each term.

Lessons and checks use it where google-crc32c has no wheel. It shares no code with an exercise.
"""

from functools import cache

DIVISOR = 0x1_1EDC_6F41
ONES = 0xFFFFFFFF


def crc32c_by_division(data: bytes) -> int:
    """Return the CRC-32C of `data`.

    >>> hex(crc32c_by_division(b"123456789"))
    '0xe3069283'
    """
    remainder = ONES
    for byte in data:
        remainder = (remainder << 8 & ONES) ^ _remainder(remainder >> 24 ^ _mirrored(byte))
    return int(f"{remainder ^ ONES:032b}"[::-1], 2)


@cache
def _mirrored(byte: int) -> int:
    return int(f"{byte:08b}"[::-1], 2)


@cache
def _remainder(byte: int) -> int:
    rest = byte << 32
    while rest > ONES:
        rest ^= DIVISOR << (rest.bit_length() - DIVISOR.bit_length())
    return rest

"""The checksum that guards each part of a TFRecord: CRC-32C, masked."""

from collections.abc import Callable
from contextlib import suppress

from minidata.exercise import exercise, is_provided
from minidata.io.division import crc32c_by_division

compiled_crc32c: Callable[[bytes], int] | None = None
with suppress(ImportError):
    import google_crc32c

    compiled_crc32c = google_crc32c.value


def known_crc32c(data: bytes) -> int:
    """Return the CRC-32C of `data`, whether or not the exercise `crc32c` is answered.

    >>> hex(known_crc32c(b"123456789"))
    '0xe3069283'
    """
    return (compiled_crc32c or crc32c_by_division)(data)


@exercise
def crc32c(data: bytes) -> int:
    """Return the CRC-32C of `data`, an `int` from 0 to 2**32 - 1.

    Start with a register that holds 0xFFFFFFFF. For each byte, XOR the byte into the register,
    then do this eight times: shift the register right by one bit and, if the bit that was dropped
    was 1, XOR it with 0x82F63B78. The result is the register XOR 0xFFFFFFFF.

    >>> hex(crc32c(b"123456789"))
    '0xe3069283'
    """
    register = 0xFFFFFFFF
    for byte in data:
        register ^= byte
        for _ in range(8):
            register = (register >> 1) ^ 0x82F63B78 if register & 1 else register >> 1
    return register ^ 0xFFFFFFFF


@exercise
def mask_crc(crc: int) -> int:
    """Return the masked `crc`: rotate its 32 bits right by 15 places, and add 0xA282EAD8.

    The 15 bits that leave at the low end come back in at the top. Keep only the lowest 32 bits
    of the sum.

    >>> hex(mask_crc(0)), hex(mask_crc(1))
    ('0xa282ead8', '0xa284ead8')
    """
    rotated = crc >> 15 | crc << 17
    return (rotated + 0xA282EAD8) & 0xFFFFFFFF


def masked_crc(data: bytes) -> int:
    """Return the checksum that a TFRecord stores for `data`: its CRC-32C, masked.

    >>> hex(masked_crc(b""))
    '0xa282ead8'
    """
    if compiled_crc32c and is_provided("crc32c"):
        return mask_crc(compiled_crc32c(b"" + data))  # Not bytes(data), which takes an int.
    return mask_crc(crc32c(data))

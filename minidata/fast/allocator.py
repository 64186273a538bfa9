"""Keeping the memory of temporary arrays, which would otherwise be paged in anew each time.

glibc hands free memory back to the system once there is twice as much as the largest block under
32 MiB that it has seen freed. Freeing one large block, never touched, raises that mark.
"""

from functools import cache

import numpy as np


def make_room(input_bytes: int) -> None:
    """Have the allocator keep what the work on an input of this size needs."""
    _free_a_block(min(16 << input_bytes.bit_length(), 31 << 20))


@cache
def _free_a_block(size: int) -> None:
    np.empty(size, np.uint8)

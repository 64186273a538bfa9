"""How many elements each operation gives, worked out without reading any.

In each function `n` is the input's cardinality. An argument that is not an `int` is a
placeholder, whose value is not known yet.
"""

from collections.abc import Iterable

INFINITE = -1
UNKNOWN = -2


def ranged(start: object, stop: object, step: object) -> int:
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        return max(0, -((start - stop) // step))
    return UNKNOWN


def taken(n: int, count: object) -> int:
    if n == UNKNOWN or not isinstance(count, int):
        return UNKNOWN
    if count < 0:
        return n
    return count if n == INFINITE else min(n, count)


def skipped(n: int, count: object) -> int:
    if not isinstance(count, int):
        return UNKNOWN
    if n < 0:
        return n
    return 0 if count < 0 else max(0, n - count)


def repeated(n: int, count: object) -> int:
    if not isinstance(count, int):
        return UNKNOWN
    if n == 0 or count == 0:
        return 0
    if count < 0:
        return INFINITE
    return n if n < 0 else n * count


def sharded(n: int, num_shards: object, index: object) -> int:
    return n if n < 0 else ranged(index, n, num_shards)


def windowed(n: int, size: object, shift: object, stride: object, drop_remainder: bool) -> int:
    if n < 0:
        return n
    if not (isinstance(size, int) and isinstance(stride, int)):
        return UNKNOWN
    return ranged(0, n - (size - 1) * stride if drop_remainder else n, shift)


def batched(n: int, size: object, drop_remainder: bool) -> int:
    return windowed(n, size, size, 1, drop_remainder)


def unbatched(n: int, size: int | None) -> int:
    if n < 0:
        return n
    return n * size if size else UNKNOWN


def concatenated(n: int, m: int) -> int:
    if INFINITE in (n, m):
        return INFINITE
    return UNKNOWN if UNKNOWN in (n, m) else n + m


def zipped(counts: Iterable[int]) -> int:
    return min((n for n in counts if n != INFINITE), default=INFINITE)


def mixed(counts: Iterable[int], stop_on_empty: bool) -> int:
    endless = [n == INFINITE for n in counts]
    return INFINITE if all(endless) or (any(endless) and not stop_on_empty) else UNKNOWN

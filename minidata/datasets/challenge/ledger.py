"""What a pipeline costs, counted from what it asks of the disk and what it hands out.

Memory is not measured but deduced. A record that is handed out or written must have been kept
somewhere since it was last read. So no copy, cache or file can hide it, and no machine differs.
"""

from collections.abc import Iterable

import numpy as np


class Ledger:
    """Counts requests, and knows for how long each record was held.

    >>> ledger = Ledger()
    >>> ledger.read([0, 1, 2]), ledger.read([3, 4]), ledger.use([0, 1, 3])
    (None, None, None)
    >>> ledger.peak()  # Record 2 was never used, so it was not kept.
    (4, 2)
    """

    def __init__(self) -> None:
        self.requests = self.moved = 0
        self.unread: list[int] = []  # Rows that were used before any read of them.
        self._stays: list[list[int]] = []  # The first and last request that a record was held for.
        self._latest: dict[int, list[int]] = {}

    def read(self, rows: list[int]) -> None:
        self._count(rows)
        for row in rows:
            self._latest[row] = [self.requests, self.requests]
            self._stays.append(self._latest[row])

    def write(self, rows: list[int]) -> None:
        self._count(rows)
        self.use(rows)

    def use(self, rows: Iterable[int]) -> None:
        for row in rows:
            if row in self._latest:
                self._latest[row][1] = self.requests
            else:
                self.unread.append(row)

    def peak(self) -> tuple[int, int]:
        """Return the most records that were held at once, and the first request with so many."""
        first, last = np.array(self._stays, int).reshape(-1, 2).T
        size = self.requests + 2
        held = np.cumsum(np.bincount(first, minlength=size) - np.bincount(last + 1, minlength=size))
        return int(held.max()), int(held.argmax())

    def _count(self, rows: list[int]) -> None:
        self.requests += 1
        self.moved += len(rows)

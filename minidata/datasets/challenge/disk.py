"""A slow disk, on a simulated clock."""

import threading
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from minidata.datasets.challenge.ledger import Ledger
from minidata.datasets.challenge.records import stock
from minidata.errors import UsageError

REQUEST_MS, RECORD_MS = 20, 1
SHARD_LENGTH = 60
MAX_REQUESTS, MAX_MOVED = 50_000, 1_000_000


class Refused(BaseException):
    """Ends a pipeline that asks without end. `except Exception` and `ignore_errors` let it by."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Disk:
    """Thirty shards, which are numbered from 0. Any higher number is an empty, spare shard.

    >>> disk = Disk()
    >>> len(disk.read(29, start=50, count=20)), disk.lengths[29], disk.clock
    (7, 57, 27)
    """

    def __init__(self, seed: int = 0) -> None:
        self._stock, self._ledger = stock(seed), Ledger()
        self._rows = {record: row for row, record in enumerate(self._stock.records)}
        rows = list(self._rows.values())
        cuts = range(0, len(rows), SHARD_LENGTH)
        self._shards = dict(enumerate(rows[cut : cut + SHARD_LENGTH] for cut in cuts))
        self._given = len(self._shards)
        self._thread: int | None = None  # In an attempt, the only one that may ask.
        self._had_other_thread = False
        self.lengths = tuple(map(len, self._shards.values()))
        self.test_ids = frozenset(self._stock.ids[self._stock.is_test].tolist())

    @property
    def clock(self) -> int:
        """The milliseconds that all requests so far have taken."""
        return self._ledger.requests * REQUEST_MS + self._ledger.moved * RECORD_MS

    def read(self, shard: int, start: int = 0, count: int | None = None) -> list[bytes]:
        """Return `count` records from `start` on, or fewer if the shard ends. `None` reads all."""
        self._admit(shard=shard, start=start, count=0 if count is None else count)
        rows = self._shards.get(shard, [])[start:][:count]
        self._ledger.read(rows)
        return [self._stock.records[row] for row in rows]

    def write(self, shard: int, records: Iterable[bytes]) -> None:
        """Add records, just as `read` gave them, to the end of a spare shard."""
        self._admit(shard=shard)
        if shard < self._given:
            raise UsageError(f"Shard {shard} cannot be changed. Write to {self._given} or higher.")
        if isinstance(records, bytes):
            raise UsageError("`write` takes a list of records. For one record, pass `[record]`.")
        rows = []
        for record in records:
            if not isinstance(record, bytes) or record not in self._rows:
                raise UsageError(
                    f"`write` takes only records as `read` gave them, and got {record!r:.40}..."
                )
            rows.append(self._rows[record])
        self._ledger.write(rows)
        self._shards.setdefault(shard, []).extend(rows)

    def __repr__(self) -> str:
        ledger = self._ledger
        return f"<disk: requests {ledger.requests:,}, records {ledger.moved:,}, {self.clock:,} ms>"

    def _admit(self, **numbers: Any) -> None:
        for name, number in numbers.items():
            if not isinstance(number, Integral) or int(number) < 0:
                raise UsageError(f"`{name}` must be a whole number from 0 up, not {number!r:.40}.")
        if self._thread not in (None, threading.get_ident()):
            self._had_other_thread = True
        if self._ledger.requests >= MAX_REQUESTS or self._ledger.moved >= MAX_MOVED:
            raise Refused(f"The pipeline was stopped at {self!r}. Does every loop end?")

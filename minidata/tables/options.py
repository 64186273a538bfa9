"""How a table is written, as far as the user has said."""

import codecs
import io
from dataclasses import dataclass

from minidata.errors import UsageError


@dataclass(frozen=True)
class Options:
    """What is left at `None` is worked out from each file."""

    delimiter: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] | None = None
    skip_rows: int | None = None
    quotes: bool = True
    na: tuple[str, ...] = ()
    decimal: str | None = None
    thousands: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise UsageError(f"--delimiter must be one character, or tab, not {self.delimiter!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise UsageError(f"--skip-rows cannot be negative, as {self.skip_rows} is.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.thousands not in (None, ".", ",", " ", "'"):
            raise UsageError("--thousands must be a point, a comma, a space or an apostrophe.")
        if self.thousands and self.thousands == self.decimal:
            raise UsageError("--thousands and --decimal must differ.")
        try:
            io.TextIOWrapper(io.BytesIO(), codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise UsageError(f"Unknown encoding {self.encoding!r}. Try cp1252 or utf-16.") from None

"""Phrases that many messages need, each spelt in one way."""

import re
import sys
import traceback
from collections.abc import Iterable, Sequence

MAX_LINE_WIDTH = 96  # Of text that is folded for a notebook.


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun.

    >>> counted(1, "row"), counted(2000, "row"), counted(0, "batch", "batches")
    ('1 row', '2,000 rows', '0 batches')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def backticked(names: Iterable[str]) -> str:
    """List names as code.

    >>> backticked(["take", "skip"])
    '`take`, `skip`'
    """
    return ", ".join(f"`{name}`" for name in names)


def error_text(error: BaseException) -> str:
    """Write an error as its class and message. The class of another library has its module.

    >>> import struct
    >>> error_text(KeyError("a")), error_text(struct.error("bad")), error_text(ValueError())
    ("KeyError: 'a'", 'struct.error: bad', 'ValueError')
    """
    kind = type(error)
    is_familiar = kind.__module__.partition(".")[0] in ("builtins", "__main__", "minidata")
    name = kind.__name__ if is_familiar else f"{kind.__module__}.{kind.__name__}"
    message = str(traceback.TracebackException(kind, error, None))  # Even if `__str__` fails.
    return f"{name}: {message}" if message else name


def printable(text: str) -> str:
    r"""Spell out control characters, which a terminal would obey.

    >>> print(printable("é\x1b[2J"))
    é\x1b[2J
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def aligned(rows: Sequence[Sequence[str]], max_width: int = sys.maxsize) -> list[str]:
    """Write a line for each row of a table, with two spaces between its columns.

    A cell that is longer than `max_width` pushes only its own row to the right.
    """
    widths = [min(max_width, max(map(len, column))) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def backticks_as_code(escaped: str) -> str:
    """Set what stands in backticks as code, in text that is escaped for HTML already."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped)

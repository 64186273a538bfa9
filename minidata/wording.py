"""Phrases that many messages need, each spelt in one way."""

import traceback


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun.

    >>> counted(1, "row"), counted(2000, "row"), counted(0, "batch", "batches")
    ('1 row', '2,000 rows', '0 batches')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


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

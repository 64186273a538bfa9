"""Printing where the encoding lacks some of our signs, as in a pipe or a file on Windows."""

import codecs
import io
import sys

PLAIN = {"✓": "+", "✗": "x", "●": "*", "○": "o", "→": "->", "←": "<-", "×": "x", "−": "-"}


def allow_any_text() -> None:
    """Make the standard streams write a plain sign, or else an escape, for one that they lack."""
    codecs.register_error("minidata", _plain)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="minidata")


def _plain(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    signs = error.object[error.start : error.end]
    return "".join(PLAIN.get(sign) or ascii(sign)[1:-1] for sign in signs), error.end

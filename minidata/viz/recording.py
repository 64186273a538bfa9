"""Record a shuffle that may be wrong, for as long as it works and at each size where it does."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import FrameType
from typing import Any, TypeVar

from minidata import exercise
from minidata.analysis.runs import Shuffle
from minidata.analysis.trace import ShuffleStep, trace_shuffle
from minidata.viz.guard import FigureError, reason

T = TypeVar("T")

MAX_LINES = 100_000  # Of Python, between two yields of a shuffle of a few elements.


class _Endless(BaseException):
    """Stops a loop, and passes through `except Exception`."""


def is_yours(shuffle: Shuffle | None) -> bool:
    """Tell whether this shuffle, or by default the plugged-in one, is the reader's own."""
    return shuffle is not None or exercise.latest("shuffle") is not None


def recorded_steps(n: int, size: int, seed: int, shuffle: Shuffle | None) -> list[ShuffleStep]:
    """Trace a shuffle up to its end, or to where it raises or loops: the last step says so."""
    code = shuffle or exercise.latest("shuffle")
    if code is None:
        return trace_shuffle(n, size, seed)

    def limited(*arguments: Any) -> Any:
        outputs = _within_limit(lambda: code(*arguments))
        return _each_within_limit(iter(outputs)) if isinstance(outputs, Iterable) else outputs

    return trace_shuffle(n, size, seed, limited, on_error=reason)


def at_each_size(
    sizes: Iterable[int], job: Callable[[int], T]
) -> tuple[dict[int, T], dict[int, str]]:
    """Return the results by size, and why there is none at the others. One size must work."""
    results: dict[int, T] = {}
    errors: dict[int, Exception] = {}
    for size in sizes:
        try:
            results[size] = job(size)
        except exercise.UnsolvedError:
            raise
        except Exception as error:
            errors[size] = error
    if errors and not results:
        raise next(iter(errors.values()))
    return results, {size: reason(error) for size, error in errors.items()}


def left_out(problems: dict[int, str], what: str = "Nothing") -> str:
    """Name the sizes that a figure lacks, with the first one's reason.

    >>> left_out({1000: "it broke"}), left_out({})
    ('Nothing for a buffer of 1,000: it broke.', '')
    """
    sizes = " or ".join(f"{size:,}" for size in problems)
    return f"{what} for a buffer of {sizes}: {next(iter(problems.values()))}." if problems else ""


def _each_within_limit(outputs: Iterator[T]) -> Iterator[T]:
    while found := _within_limit(lambda: list(islice(outputs, 1))):
        yield found[0]


def _within_limit(job: Callable[[], T]) -> T:
    lines = 0

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        lines += 1
        if lines > MAX_LINES:
            raise _Endless
        return count

    usual = sys.gettrace()
    sys.settrace(count)
    try:
        return job()
    except _Endless:
        raise FigureError("No figure: it runs on, and neither yields nor ends.") from None
    finally:
        sys.settrace(usual)

"""Figures run code that may raise, print, block or loop. The guard makes that one line."""

import builtins
import contextlib
import functools
import io
import itertools
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import NoReturn, ParamSpec, TypeVar

from minidata.errors import UsageError
from minidata.exercise import UnsolvedError
from minidata.runtime import watchdog
from minidata.wording import error_text

P = ParamSpec("P")
T = TypeVar("T")

MAX_CPU_SECONDS = 15.0  # Processor time, so that a busy machine does not stop a right answer.
MAX_WALL_SECONDS = 90.0  # For code that waits for ever, and so uses no processor.
MAX_MEMORY_BYTES = 1_000_000_000
MAX_SHUFFLED = 3_000_000  # Elements, in all the runs of one figure.


class FigureError(UsageError):
    """A figure could not be drawn. A notebook shows the message alone."""


class _Worker(threading.Thread):
    """The thread in which a guarded function runs."""


class _Silence(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def guarded(draw: Callable[P, T]) -> Callable[P, T]:
    """Make whatever goes wrong in `draw` a `FigureError` of one line, and mute its prints.

    `UnsolvedError` passes through: it is one line already.

    >>> guarded(lambda: [][0])()
    Traceback (most recent call last):
    minidata.viz.guard.FigureError: No figure: IndexError: list index out of range.
    """

    @functools.wraps(draw)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if isinstance(threading.current_thread(), _Worker):
            return draw(*args, **kwargs)
        with _no_console():
            outcome = _watch(lambda: draw(*args, **kwargs))
        error = outcome.exception()
        if error is None or isinstance(error, UnsolvedError | FigureError):
            return outcome.result()
        raise FigureError(f"No figure: {reason(error)}.") from error

    return run


def at_most(elements: Iterable[T], limit: int, what: str = "the dataset") -> list[T]:
    """Return the elements as a list, or stop the figure if there are more than `limit`.

    >>> at_most("ab", 2)
    ['a', 'b']
    """
    found = list(itertools.islice(elements, limit + 1))
    if len(found) > limit:
        raise FigureError(f"No figure: {what} gave more than {limit:,} elements. Does it ever end?")
    return found


def check_room(count: int, limit: int, things: str) -> None:
    """Stop the figure unless there are from 1 to `limit` things to draw."""
    if not 0 < count <= limit:
        raise FigureError(f"No figure: there is room for 1 to {limit:,} {things}, not {count:,}.")


def check_work(elements: int) -> None:
    """Refuse at once to shuffle more elements than there is time for."""
    if elements > MAX_SHUFFLED:
        raise FigureError(
            f"No figure: it would shuffle {elements:,} elements, and the limit is "
            f"{MAX_SHUFFLED:,}. `analysis.expected_score` takes any size."
        )


@contextlib.contextmanager
def _no_console() -> Iterator[None]:
    def refuse(prompt: object = "", /) -> NoReturn:
        raise FigureError("No figure: the code calls `input()`, and a figure cannot answer.")

    usual, builtins.input = builtins.input, refuse
    try:
        with contextlib.redirect_stdout(_Silence()):
            yield
    finally:
        builtins.input = usual


def _watch(job: Callable[[], T]) -> Future[T]:
    """Run `job` in a thread until it ends or passes a limit."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:  # An answer may call exit().
            outcome.set_exception(error)

    budget = watchdog.Budget(MAX_CPU_SECONDS, MAX_WALL_SECONDS, MAX_MEMORY_BYTES)
    worker = _Worker(target=work, daemon=True)
    worker.start()
    try:
        while not wait([outcome], timeout=0.05).done:
            if exceeded := budget.exceeded():
                fault = "kept taking memory" if exceeded == "memory" else "did not finish"
                raise FigureError(f"No figure: the code {fault}. Does every loop end?")
    finally:
        if not outcome.done():  # Past a limit, or the kernel was interrupted.
            _stop(worker)
    return outcome


def _stop(worker: threading.Thread) -> None:
    """End a thread, and again if a bare `except:` keeps it going."""
    for patience in 0.3, *[0.01] * 50:
        if worker.is_alive():
            watchdog.end_thread(worker)
            worker.join(patience)


def reason(error: BaseException) -> str:
    """Name the error, and the last line outside any library on the way to it."""
    if isinstance(error, FigureError):
        return str(error).removeprefix("No figure: ").removesuffix(".")
    text = " ".join(error_text(error).split())[:300].rstrip(":. ")
    places = [
        f" (in `{frame.f_code.co_name}`, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    return text + (places[-1] if places else "")

"""Run an exercise's properties on an answer, in this process, and say what went wrong."""

import contextlib
import hashlib
import inspect
import io
import os
import re
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any, NoReturn

import numpy as np

import minidata
from minidata.exercise import UnsolvedError
from minidata.school.checks.expectations import Endless, Failure, fail
from minidata.school.checks.showing import Words, show, show_call
from minidata.school.checks.tasks import Answer, Checks
from minidata.school.judge.report import Outcome
from minidata.wording import error_text

UNANSWERED = "A `raise NotImplementedError()` is still in place. Replace it with your code."
MAX_KEPT_CHARACTERS = 4_000
MAX_WRITES = 500_000
MAX_CHARACTERS = 200_000_000
NOT_THE_LEARNERS = (
    "<frozen",
    "<string>",
    os.path.join(minidata.__path__[0], ""),
    *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")),
)


class Terminal(io.TextIOBase):
    """Stands in for the standard streams: keeps the start of what is printed, and reads nothing."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.kept, self.writes, self.characters = "", 0, 0

    def write(self, text: str) -> int:
        self.kept += text[: MAX_KEPT_CHARACTERS - len(self.kept)]
        self.writes += 1
        self.characters += len(text)
        if self.writes > MAX_WRITES or self.characters > MAX_CHARACTERS:
            raise Endless(
                "Your code prints without end. What is meant to stop the loop around `print`?"
            )
        return len(text)

    def read(self, size: int | None = -1, /) -> NoReturn:
        raise Endless(
            "Your code waits for someone to type. Remove `input()`: all it needs is passed in."
        )

    readline = read


class Watched:
    """The answer as a property sees it: each call is noted, to be shown if it is the last."""

    def __init__(self, checks: Checks, answer: Answer, on_call: Callable[[str], None]) -> None:
        self.checks, self.answer, self.on_call = checks, answer, on_call
        self.terminal = Terminal()
        self.call = ""
        self.result: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.call = show_call(self.checks.name, args, kwargs)
        self.on_call(self.call)
        self.terminal.clear()
        # Keywords only make the report readable: an answer may rename its parameters.
        if kwargs:
            bound = inspect.signature(self.checks.exercise).bind(*args, **kwargs)
            args, kwargs = bound.args, bound.kwargs
        self.result = self.answer(*args, **kwargs)
        if self.result is None and not self.checks.may_return_none:
            due = inspect.signature(self.checks.exercise).return_annotation
            word = "yield" if "Iterator" in str(due) else "return"
            fail(f"Your function gave nothing back. Is a `{word}` missing?", got=None)
        return self.result


def run_properties(
    checks: Checks,
    answer: Answer,
    seed: int | str = 0,
    on_call: Callable[[str], None] = lambda call: None,
    only: str | None = None,
) -> Iterator[Outcome]:
    """Yield the outcome of each property in turn. Nothing here stops an endless loop."""
    for title, test in checks.properties.items():
        if only not in (None, title):
            continue
        watched = Watched(checks, answer, on_call)
        entropy = hashlib.sha256(f"{seed}/{checks.name}/{title}".encode()).digest()
        try:
            _require_signature(checks, answer)
            with _attached(watched.terminal), warnings.catch_warnings(action="ignore"):
                test(watched, np.random.default_rng(list(entropy)))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            yield _diagnose(title, error, watched)
        else:
            yield Outcome(title, call=watched.call, printed=watched.terminal.kept)


def learners_place(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    """Return the innermost of these frames, outermost first, that the learner wrote."""
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    return next((p for p in reversed(places) if not p[0].startswith(NOT_THE_LEARNERS)), None)


@contextlib.contextmanager
def _attached(terminal: Terminal) -> Iterator[None]:
    streams = sys.stdin, sys.stdout, sys.stderr
    sys.stdin = sys.stdout = sys.stderr = terminal
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams


def _require_signature(checks: Checks, answer: Answer) -> None:
    parameters = inspect.signature(checks.exercise).parameters.values()
    positional = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    due = Words(f"def {checks.name}({', '.join(p.name for p in parameters)})")
    if not callable(answer):
        cause = f"`{checks.name}` is not a function. Did a later cell give the name another value?"
        fail(cause, expected=due, got=answer)
    try:
        signature = inspect.signature(answer)
    except ValueError:  # Some built-in functions do not tell.
        return
    try:
        signature.bind(*positional, **{p.name: p for p in parameters if p.kind is p.KEYWORD_ONLY})
    except TypeError:
        got = Words(f"def {checks.name}({', '.join(signature.parameters)})")
        fail("Keep the parameters of the `def` line as they were given.", expected=due, got=got)


def _diagnose(title: str, error: BaseException, watched: Watched) -> Outcome:
    place = learners_place(_frames(error))
    if isinstance(error, Failure):
        cause, expected, got = error.cause, error.expected, error.got
        if place is None and error.__context__:  # The property has put a cause to their error.
            place = learners_place(_frames(error.__context__))
    else:
        cause, expected = _cause(error, watched.checks.name, theirs=place is not None), ""
        got = show(Words(error_text(error).split("\n")[0]))
        if isinstance(error, NotImplementedError):
            got = ""
        elif place is None:
            got = f"{show(watched.result)}, which led to {got}"
    unsafe = isinstance(error, Endless | SystemExit | MemoryError)
    return Outcome(
        title, cause, watched.call, expected, got, place, "", watched.terminal.kept, unsafe
    )


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """List an error's frames. A generator's `StopIteration` has them under its `RuntimeError`."""
    hidden = error.__cause__ if isinstance(error.__cause__, StopIteration) else None
    inner = traceback.walk_tb(hidden.__traceback__) if hidden else ()
    return [*traceback.walk_tb(error.__traceback__), *inner]


def _cause(error: BaseException, name: str, theirs: bool) -> str:
    match error:
        case UnsolvedError() if error.name == name:
            return f"This calls minidata's own `{name}`, which is the thing you are building."
        case UnsolvedError():
            return str(error)
        case NotImplementedError():
            return UNANSWERED
        case SystemExit():
            return "Your code ends the whole program. To leave a function, use `return`."
        case RecursionError():
            return (
                "Your function calls itself without end. Which case should stop it? And does each "
                "call get a smaller piece, not the same one again?"
            )
        case MemoryError():
            return "Your code ran out of memory. Does a list grow without end?"
        case RuntimeError(__cause__=StopIteration()):
            return "`next` found the input empty. Catch its `StopIteration`, or use a `for` loop."
        case NameError():
            return "Check the spelling, and that the cell which defines this name has been run."
        case StopIteration() if not theirs:
            return "Your iterator ended too soon: another element was due."
        case IndexError() if theirs and re.search("out of (range|bounds)|from empty", str(error)):
            return (
                "An index is past the end. Can that sequence be empty, or shorter than you think?"
            )
        case TypeError() if theirs and re.search(r"\bstr\b", str(error)) and "bytes" in str(error):
            return 'Text and bytes do not mix. Write `b"..."`, or convert with `text.encode()`.'
        case TypeError() if theirs and "object is not callable" in str(error):
            return "That is no function. To pass a function on, give its name without brackets."
        case _ if theirs:
            return "Your code raised an error on this input. Start from the line shown."
        case _:
            return (
                "The check cannot use this result. Compare its type and shape with the docstring."
            )

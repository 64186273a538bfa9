"""Run a task's properties on an answer, in this process, and say what went wrong."""

import contextlib
import hashlib
import inspect
import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from minidata.exercise import UnsolvedError
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import Endless, Failure, fail
from minidata.school.checks.ownership import learners_place
from minidata.school.checks.showing import Words, show, show_call
from minidata.school.checks.tasks import Answer, Checks, Contract
from minidata.school.judge.report import Outcome
from minidata.wording import error_text

UNANSWERED = "A `raise NotImplementedError()` is still in place. Replace it with your code."
MAX_KEPT_CHARACTERS = 4_000
MAX_WRITES = 500_000
MAX_CHARACTERS = 200_000_000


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
        self.call = ""
        self.result: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.call = show_call(self.checks.name, args, kwargs)
        self.on_call(self.call)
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
    checks: Checks | Contract,
    answer: Any,
    seed: int | str = 0,
    on_call: Callable[[str], None] = lambda call: None,
    only: str | None = None,
) -> Iterator[Outcome]:
    """Yield the outcome of each property in turn. Nothing here stops an endless loop.

    The answer to a contract is a dict of its subjects.
    """
    terminal = Terminal()

    def called(call: str) -> None:
        on_call(call)
        if isinstance(checks, Checks) or "\n" not in call:  # A report shows only the last example.
            terminal.clear()

    for title, test in checks.properties.items():
        if only not in (None, title):
            continue
        terminal.clear()
        if isinstance(checks, Checks):
            watched: Any = Watched(checks, answer, called)
        else:
            watched = Bench(answer, called, may_call_ours="minidata" in checks.may_import)
        entropy = hashlib.sha256(f"{seed}/{checks.name}/{title}".encode()).digest()
        try:
            if isinstance(checks, Checks):
                _require_signature(checks, answer)
            with _attached(terminal), warnings.catch_warnings(action="ignore"):
                test(watched, np.random.default_rng(list(entropy)))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            yield _diagnose(checks.name, title, error, watched, terminal.kept)
        else:
            yield Outcome(title, call=watched.call, printed=terminal.kept)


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


def _diagnose(
    name: str, title: str, error: BaseException, watched: Watched | Bench, printed: str
) -> Outcome:
    place = learners_place(_frames(error))
    if isinstance(error, Failure):
        cause, expected, got = error.cause, error.expected, error.got
        if place is None and error.__context__:  # The property has put a cause to their error.
            place = learners_place(_frames(error.__context__))
    else:
        cause, expected = _cause(error, name, theirs=place is not None), ""
        got = show(Words(error_text(error).split("\n")[0]))
        if isinstance(error, NotImplementedError):
            got = ""
        elif place is None and isinstance(watched, Bench):
            cause = cause.replace("the docstring", "what the task asks")
        elif place is None:
            got = f"{show(watched.result)}, which led to {got}"
    unsafe = isinstance(error, Endless | SystemExit | MemoryError)
    return Outcome(title, cause, watched.call, expected, got, place, "", printed, unsafe)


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

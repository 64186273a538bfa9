"""Run a task's properties on an answer, in this process, and say what went wrong."""

import contextlib
import hashlib
import inspect
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import NO_RETURN, Endless, Failure, fail
from minidata.school.checks.ownership import learners_place
from minidata.school.checks.showing import Words, show, show_call
from minidata.school.checks.tasks import Answer, Checks, Contract
from minidata.school.judge.diagnosis import cause_of, frames_of, values_at
from minidata.school.judge.report import Outcome
from minidata.wording import error_text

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
            raise Endless("Your code prints without end. What should stop the loop around `print`?")
        return len(text)

    def read(self, size: int | None = -1, /) -> NoReturn:
        raise Endless(
            "Your code waits for someone to type. Remove `input()`, and use the arguments."
        )

    readline = read


class Watched:
    """The answer as a property sees it: each call is noted, to be shown if it is the last."""

    def __init__(self, checks: Checks, answer: Answer, on_call: Callable[[str], None]) -> None:
        self.checks, self.answer, self.on_call = checks, answer, on_call
        self.call = ""
        self.script = ""  # The lines of a bench, if the property has one. They include the call.
        self.result: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.call = self.script or show_call(self.checks.name, args, kwargs)
        self.on_call(self.call)
        # Keywords only make the report readable: an answer may rename its parameters.
        if kwargs:
            bound = inspect.signature(self.checks.exercise).bind(*args, **kwargs)
            args, kwargs = bound.args, bound.kwargs
        self.result = self.answer(*args, **kwargs)
        if self.result is None and not self.checks.may_return_none:
            due = inspect.signature(self.checks.exercise).return_annotation
            question = "Is a `yield` missing?" if "Iterator" in str(due) else NO_RETURN
            fail(f"Your function gave nothing back. {question}", got=None)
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
    theirs = error
    if isinstance(error, Failure):
        cause, expected, got = error.cause, error.expected, error.got
        if error.__context__ and not learners_place(frames_of(error)):
            theirs = error.__context__  # The property has put a cause to their error.
    else:
        cause, expected = cause_of(error, name), ""
        got = show(Words(error_text(error).split("\n")[0]))
        if isinstance(error, NotImplementedError):
            got = ""
        elif isinstance(watched, Watched) and not learners_place(frames_of(error)):
            got = f"{show(watched.result)}, which led to {got}"
    place, values = learners_place(frames_of(theirs)), values_at(theirs)
    unsafe = isinstance(error, Endless | SystemExit | MemoryError)
    return Outcome(title, cause, watched.call, expected, got, place, "", printed, unsafe, values)

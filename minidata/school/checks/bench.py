"""Where a contract's property runs lines of Python on the learner's code.

The lines since the last `begin` are what a failure shows, so the learner can paste them in a cell.
"""

import contextlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import Endless, Slip, as_rule, drain, fail
from minidata.school.checks.ownership import NOT_THE_LEARNERS, OURS, learners_place
from minidata.school.checks.showing import Words, show
from minidata.wording import error_text

MAX_STEPS = 200_000
SCHOOL = os.path.join(OURS, "school", "")


class Bench:
    """Runs lines in a namespace that holds the learner's subjects, `np` and `islice`."""

    def __init__(
        self,
        subjects: dict[str, Any],
        on_call: Callable[[str], None] = lambda call: None,
        may_call_ours: bool = False,
    ) -> None:
        self.subjects = subjects
        self.max_steps: int | None = MAX_STEPS  # Lines of theirs that one line of ours may run.
        self.result: Any = None
        self._on_call, self._may_call_ours = on_call, may_call_ours
        self.begin()

    @property
    def call(self) -> str:
        return "\n".join(self._lines)

    def begin(self, *lines: str, **imported: Any) -> None:
        """Forget the lines so far and the names that they made, and run these.

        `imported` holds further names, which the lesson's notebook has too.
        """
        self.names = {"np": np, "islice": islice, "list": _whole_list, **self.subjects, **imported}
        self._lines: list[str] = []
        self.run(*lines)

    def note(self, line: str) -> None:
        """Show a line without running it: a comment, or what the property does by itself."""
        self._lines.append(line)
        self._on_call(self.call)

    def run(self, *lines: str) -> None:
        for line in lines:
            with self._running(line):
                exec(line, self.names)

    def value(self, line: str) -> Any:
        with self._running(line):
            self.result = eval(line, self.names)
        return self.result

    def expect(self, line: str, due: Any, *slips: Slip, promise: str = "") -> None:
        """Fail unless `line` gives `due`. A cause is named only if the result is that of a slip.

        `promise` follows the description of any other result.
        """
        got = self.value(line)
        if description := difference(got, due):
            causes = [cause for wrong, cause in slips if not difference(got, wrong)]
            cause = causes[0] if causes else f"{description} {as_rule(promise)}".strip()
            fail(cause, expected=due, got=got)

    def raises(self, line: str, name: str, cause: str, *instead: tuple[str, str]) -> BaseException:
        """Fail unless `line` raises an error whose class, or a base of it, has this name.

        `cause` explains no error at all. Another error is shown with the learner's line.
        `instead` pairs the start of another error's text with the cause of that.
        """
        with self._running(line):
            try:
                result = eval(line, self.names)
            except Exception as error:
                if name in (kind.__name__ for kind in type(error).__mro__):
                    return error
                if isinstance(error, NotImplementedError | NameError | AttributeError):
                    raise
                other = f"Your code raised `{type(error).__name__}` where `{name}` is expected."
                text = error_text(error)
                known = (why for start, why in instead if text.startswith(start))
                fail(next(known, other), expected=Words(name), got=Words(text))
        fail(cause, expected=Words(name), got=Words(f"no error, but {show(result)}"))

    @contextlib.contextmanager
    def reading_a_pipeline(self) -> Iterator[None]:
        """Explain an error with no line of theirs: a stage may raise after their function ends."""
        try:
            yield
        except Exception as error:
            if _is_theirs(error) or isinstance(error, NotImplementedError):
                raise
            lines = "line" if len(self._lines) == 1 else "lines"
            advice = f"Paste the {lines} to see its stage."
            cause = f"This error came while your pipeline was read. {advice}"
            fail(cause, got=Words(error_text(error)))

    @contextlib.contextmanager
    def _running(self, line: str) -> Iterator[None]:
        self.note(line)
        try:
            with _traced(self.max_steps, self._may_call_ours):
                yield
        except (AttributeError, TypeError) as error:
            if cause := _protocol_cause(error):
                fail(cause, got=Words(error_text(error)))
            raise


def _is_theirs(error: Exception) -> bool:
    return learners_place(traceback.walk_tb(error.__traceback__)) is not None


def _whole_list(elements: Iterable[Any] = ()) -> list[Any]:
    return drain(iter(elements))


@contextlib.contextmanager
def _traced(max_steps: int | None, may_call_ours: bool) -> Iterator[None]:
    """Stop a loop of the learner's that takes too many steps, and a forbidden call of ours."""
    if max_steps is None:
        yield
        return
    steps = 0

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal steps
        if (steps := steps + 1) > max_steps:
            raise Endless(
                f"Your code was still running after {max_steps:,} steps, so it was stopped. "
                "What is meant to end the loop around this line?"
            )
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        file = frame.f_code.co_filename
        if not file.startswith(NOT_THE_LEARNERS):
            return on_line
        if not may_call_ours and file.startswith(OURS) and not file.startswith(SCHOOL):
            caller = frame.f_back
            if caller and not caller.f_code.co_filename.startswith(NOT_THE_LEARNERS):
                fail("This calls minidata. Here all the code must be your own.")
        return None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


def _protocol_cause(error: Exception) -> str:
    """Explain an error that Python raises when an object lacks what a chain or a loop needs."""
    text = str(error)
    if found := re.match(r"iter\(\) returned non-iterator of type '(\w+)'", text):
        if found[1] == "NoneType":
            return "`__iter__` gave nothing back. Is a `return` or a `yield` missing?"
        return (
            f"`__iter__` must give an iterator, and it gave a value of type `{found[1]}`. A "
            "function with `yield` gives an iterator, and so does `iter(...)` of a list or a range."
        )
    if _is_theirs(error):
        return ""
    if text.startswith("'NoneType' object"):
        return "A call in the last line gave nothing back. Is a `return` missing?"
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        if owner.__module__ in ("builtins", "itertools", "numpy"):
            return (
                f"The call before `.{error.name}` gave a `{owner.__name__}`, which has no "
                f"`{error.name}`. It must give an object of your own class."
            )
        return f"Your `{owner.__name__}` has no `{error.name}`, which this check needs."
    if found := re.match(r"'(\w+)' object is not iterable", text):
        return f"A loop needs an `__iter__` method, and this `{found[1]}` has none."
    if found := re.match(r"'(\w+)' object is not an iterator", text):
        return f"`next` needs a `__next__` method, and this `{found[1]}` has none."
    if found := re.match(r"([\w.]+)\(\) (missing|takes|got an unexpected|got multiple)", text):
        return _signature_cause(found[1], text.split()[1:])
    return ""


def _signature_cause(function: str, words: Sequence[str]) -> str:
    general = f"The parameters of your `{function}` do not fit this call."
    if "." not in function or words[0] == "got":
        return f"{general} Give them the names and defaults that the task shows."
    return (
        f"{general} A method that is called on an object takes `self` first. One that is called "
        "on the class takes no `self`, and has `@staticmethod` above it."
    )

"""Making a pass: the runner that starts each stage, and the iterator around the last one."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from minidata.errors import FailedPreconditionError, OutOfRangeError
from minidata.exercise import exercise
from minidata.pipeline.stage import Stage
from minidata.runtime import fast_path
from minidata.runtime.thread_scope import is_in_scope, release_stages, until_stopped
from minidata.tf1.placeholders import resolve

# What to start in place of each stage. Only the search for a spec starts another.
substitute: ContextVar[Callable[[Stage], Stage]] = ContextVar("substitute", default=lambda s: s)


@dataclass
class Runner:
    """A stage as an iterable. Every pass over every stage starts in its `__iter__`.

    A step's inputs are runners of the same class, so a subclass sees a whole pipeline run.
    """

    stage: Stage
    in_thread: bool = field(default_factory=is_in_scope)  # A thread that can be stopped reads it.

    def __iter__(self) -> Iterator[Any]:
        stage = substitute.get()(self.stage)
        in_thread = self.in_thread or stage.has_threads
        inputs = [type(self)(source, in_thread) for source in stage.inputs]
        fed = {name: v if callable(v) else resolve(v) for name, v in stage.arguments.items()}
        elements = fast_path.run(stage.step, *inputs, **fed, **stage.extras)
        return until_stopped(elements) if self.in_thread else iter(elements)

    def on(self, stage: Stage) -> Self:
        """Return a runner like this one for another stage, such as one that `flat_map` meets."""
        return type(self)(stage, self.in_thread)


class Cursor:
    """An iterator over a list, written out by hand. `list_files` and `window` run on it."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = items
        self.position = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self.advance()

    @exercise
    def advance(self) -> Any:
        """Return the item at `self.position` in the list `self.items`, and move on by one.

        When no item is left, raise `StopIteration` and leave the position where it is, on this
        call and on every later one. Do not change the list: other cursors share it.

        >>> cursor = Cursor(["a", "b"])
        >>> cursor.advance(), cursor.position, list(cursor)
        ('a', 1, ['b'])
        """
        if self.position >= len(self.items):
            raise StopIteration
        item = self.items[self.position]
        self.position += 1
        return item


class Pass:
    """One pass over a dataset: what `iter(dataset)` returns.

    After an error it raises that error again, so a failed pass never looks like a finished one.
    """

    def __init__(self, elements: Iterable[Any], context: Context | None = None) -> None:
        self._context = context
        self._elements: Iterator[Any] = self.run(partial(iter, elements))
        self._error: Exception | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._error is not None:
            raise self._error
        try:
            if self._context is None:
                return next(self._elements)
            return self._context.run(next, self._elements)
        except StopIteration:
            self.close()
            raise
        except Exception as error:
            self._error = error
            self.close()
            raise
        except BaseException:
            self._error = FailedPreconditionError("this pass was interrupted: start a new one")
            self.close()
            raise

    def run(self, function: Callable[[], Any]) -> Any:
        """Call a function with this pass's feed in force."""
        return function() if self._context is None else self._context.run(function)

    def close(self) -> None:
        """End the pass, and let go of its buffers, files and threads."""
        self._elements = iter(())
        if self._error is not None and (error := sys.exception()):
            release_stages(error)

    @exercise
    def get_next(self) -> Any:
        """Return the next element, as `next(self)` does, but end in TensorFlow's way.

        When no element is left, raise `OutOfRangeError("any message")` in place of
        `StopIteration`, on this call and on every later one. Let any other error through. An
        element may be anything, `None` included. Read one element a call.

        >>> elements = Pass([7])
        >>> elements.get_next()
        7
        >>> elements.get_next()
        Traceback (most recent call last):
        minidata.errors.OutOfRangeError: End of sequence: this pass has no more elements.
        """
        try:
            return next(self)
        except StopIteration:
            raise OutOfRangeError("End of sequence: this pass has no more elements.") from None

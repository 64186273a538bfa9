"""Making a pass: the runner that starts each stage, and the iterator around the last one."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from types import NoneType
from typing import Any, NamedTuple, Self

import numpy as np

from minidata.errors import FailedPreconditionError, InvalidArgumentError, OutOfRangeError
from minidata.exercise import exercise
from minidata.pipeline.seeds import Epochs
from minidata.pipeline.stage import Stage
from minidata.runtime import fast_path
from minidata.runtime.journal import Journal
from minidata.runtime.marks import Marks, Start, Tally, stride_of
from minidata.runtime.thread_scope import is_in_scope, release_stages, until_stopped
from minidata.tf1.placeholders import resolve

MAX_DEPTH = 500
_SHALLOW = 40  # So many stages fit into Python's usual recursion limit, with room to spare.
_FRAMES_A_STAGE = 16
_NEVER_FED = (int, NoneType, np.ndarray, np.generic)

# Where such a stage stands follows from where it was left, with no reading. See `resume.seeking`.
SEEKABLE = {
    *("map", "batch", "padded_batch", "window", "prefetch", "enumerate", "take", "skip", "shard"),
    *("zip", "concatenate", "with_options"),
}

# What to start in place of each stage. Only the search for a spec starts another.
substitute: ContextVar[Callable[[Stage], Stage]] = ContextVar("substitute", default=lambda s: s)


@dataclass
class Runner:
    """A stage as an iterable. Every pass over every stage starts in its `__iter__`.

    A step's inputs are runners of the same class, so a subclass sees a whole pipeline run.
    """

    stage: Stage
    in_thread: bool = field(default_factory=is_in_scope)  # A thread that can be stopped reads it.
    journal: Journal = field(default_factory=Journal)
    path: str = ""  # Its place in the whole pass, which is the same whenever that is made again.
    is_marked: bool = True  # A saved state can lead here, so marks are of use.
    read_by: Callable[[Start], Iterator[Any]] | None = None  # The marks of the stage after it.
    passes: int = 0
    met: int = 0  # How often `on` was called.

    def __iter__(self) -> Iterator[Any]:
        return self.start() if self.read_by is None else self.read_by(self.start)

    def start(self) -> Iterator[Any]:
        """Start a pass."""
        stage = substitute.get()(self.stage)
        inputs = self.inputs(stage)
        if not self.is_marked or (stride := stride_of(stage)) is None:
            return self.run(stage, inputs)
        marks = self.journal.marks[self.path] = Marks(self.journal.counts)
        inputs[0].read_by = partial(marks.read, stride)
        return marks.tally.counted(self.run(stage, inputs))

    def inputs(self, stage: Stage) -> list[Self]:
        """Make the runners that the next pass reads."""
        if not stage.inputs:
            return []
        if stage.depth > _SHALLOW:
            _make_room(stage.depth)
        in_thread, path = self.in_thread or stage.has_threads, f"{self.path}/{self.passes}"
        is_marked = self.is_marked and (stage.name in SEEKABLE or bool(stride_of(stage)))
        self.passes += 1
        return [
            type(self)(source, in_thread, self.journal, f"{path}.{number}", is_marked)
            for number, source in enumerate(stage.inputs)
        ]

    def run(self, stage: Stage, inputs: list[Self]) -> Iterator[Any]:
        """Call a stage's step, with its placeholders filled in and its chance in the journal."""
        fed = stage.arguments.copy()
        for name, value in fed.items():
            if not isinstance(value, _NEVER_FED) and not callable(value):
                fed[name] = resolve(value)
        for name, value in stage.extras.items():
            fed[name] = self.journal.watch(value, self.path) if type(value) is Epochs else value
        if (names := fed.get("filenames")) is not None:
            for name in names if isinstance(names, list) else [names]:
                self.journal.note_file(name)
        elements = fast_path.run(stage.step, *inputs, **fed)
        return until_stopped(elements) if self.in_thread else iter(elements)

    def on(self, stage: Stage) -> Self:
        """Return a runner like this one for another stage, such as one that `flat_map` meets."""
        self.met += 1
        return type(self)(stage, self.in_thread, self.journal, f"{self.path}#{self.met}", False)


def _make_room(depth: int) -> None:
    """Let Python's stack hold a deep pipeline, whose generators nest."""
    if depth > MAX_DEPTH:
        raise InvalidArgumentError(
            f"this pipeline is {depth:,} stages deep, and at most {MAX_DEPTH} can run. Was a stage "
            "added in a loop? Put that loop inside one function, and map that."
        )
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_A_STAGE * depth))


class Cursor:
    """An iterator over a list, written out by hand. `list_files` and `window` run on it."""

    def __init__(self, items: Sequence[Any], position: int = 0) -> None:
        self.items = items
        self.position = position

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self.advance()

    @exercise
    def advance(self) -> Any:
        """Return the item at `self.position` in the list `self.items`, and add 1 to the position.

        When no item is left, raise `StopIteration` and leave the position as it is. Do not change
        the list: other cursors share it.

        >>> cursor = Cursor(["a", "b"])
        >>> cursor.advance(), cursor.position, list(cursor)
        ('a', 1, ['b'])
        """
        if self.position >= len(self.items):
            raise StopIteration
        item = self.items[self.position]
        self.position += 1
        return item


class Optional(NamedTuple):
    """An element, or none."""

    values: tuple[Any, ...]

    def has_value(self) -> bool:
        return bool(self.values)

    def get_value(self) -> Any:
        if not self.values:
            raise InvalidArgumentError("the pass had ended, so there is no value: ask has_value()")
        return self.values[0]


class Pass:
    """One pass over a dataset: what `iter(dataset)` returns. Threads may share it.

    After an error it raises that error again, so a failed pass never looks like a finished one.
    """

    def __init__(self, elements: Iterable[Any], context: Context | None = None) -> None:
        self._runner = elements if isinstance(elements, Runner) else None
        self._context = context
        self._error: Exception | None = None
        self._is_busy = False
        self._tally = Tally()
        started = self.run(partial(iter, elements))
        if context is not None:
            started = map(context.run, repeat(next), repeat(started))
        self._elements = self._tally.counted(started)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        # A lock would cost more than all the rest. Python changes threads only at a call or at the
        # end of a loop's body, so never between this test and the line after it.
        while self._is_busy:
            time.sleep(0.0001)
        self._is_busy = True
        try:
            return next(self._elements)
        except BaseException as error:
            if self._error is None:
                self._end(error)
                raise
        finally:
            self._is_busy = False
        raise self._error

    def _end(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self._error = FailedPreconditionError("this pass was interrupted: start a new one")
        elif not isinstance(error, StopIteration):
            self._error = error
        self.close()

    def run(self, function: Callable[[], Any]) -> Any:
        """Call a function with this pass's feed in force."""
        return function() if self._context is None else self._context.run(function)

    def close(self) -> None:
        """End the pass, and let go of its buffers, files and threads."""
        self._elements = iter(())
        if self._error is not None and (error := sys.exception()):
            release_stages(error)

    def get_state(self) -> dict[str, Any]:
        """Return where this pass stands, as JSON values: positions and seeds, and no element."""
        from minidata.resume import states

        return states.state_of(self._root(), self._tally.given)

    def set_state(self, state: dict[str, Any]) -> None:
        """Go on from where a pass over the same pipeline stood, in this process or another.

        >>> import minidata as md
        >>> first, second = (iter(md.Dataset.range(9).shuffle(9)) for _ in range(2))
        >>> _ = next(first)
        >>> second.set_state(first.get_state())
        >>> list(first) == list(second)
        True
        """
        from minidata.resume import states

        stage = self._root().stage
        states.check(stage, state)
        self._error = None
        self.close()  # Its threads must not take epochs that are being put back.
        self._runner, self._tally = states.runner_at(stage, state), Tally(state["position"])
        try:
            self._elements = self._tally.counted(iter(self._runner))
        except BaseException as error:
            self._end(error)
            raise

    @property
    def element_spec(self) -> Any:
        """The nest of the elements' specs, as the dataset gives it."""
        from minidata.runtime.spec_probe import element_spec

        return element_spec(self._root().stage)

    def _root(self) -> Runner:
        if self._runner is None:
            raise FailedPreconditionError("only a pass that iter(dataset) has made can do this")
        return self._runner

    def get_next_as_optional(self) -> Optional:
        """Return the next element in an `Optional`, which is empty when none is left."""
        return Optional(tuple(islice(self, 1)))

    @exercise
    def get_next(self) -> Any:
        """Return the next element, as `next(self)` does, but raise `OutOfRangeError` at the end.

        That error takes any message, and comes in place of every `StopIteration`. Catch no other
        error. Read one element in each call. It may be any value, even `None`.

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

    next = __next__  # TensorFlow's iterators have this name too.

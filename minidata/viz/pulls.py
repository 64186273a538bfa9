"""The numbers behind the pull figures: every request and reply in one pass over a pipeline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from minidata.dataset import Dataset
from minidata.runtime import fast_path
from minidata.runtime.iteration import Runner
from minidata.viz.guard import FigureError

T = TypeVar("T")
MAX_EVENTS = 120


class Event(NamedTuple):
    """A stage is asked for an element, gives one, or says that it has ended."""

    kind: Literal["ask", "give", "end"]
    stage: int
    reader: int
    value: Any = None


@dataclass
class Recording:
    """Stages are numbered from the source. The loop that reads the last one comes after it."""

    names: list[str]
    events: list[Event] = field(default_factory=list)

    def given(self, stage: int) -> list[Any]:
        """List the elements that one stage gave."""
        return [e.value for e in self.events if e.kind == "give" and e.stage == stage]


def record(dataset: Dataset) -> Recording:
    """Make one pass, with a listener between each stage and its reader.

    >>> recording = record(Dataset.range(9).take(1))
    >>> [(event.kind, recording.names[event.stage]) for event in recording.events[:3]]
    [('ask', 'take(1)'), ('ask', 'range(9)'), ('give', 'range(9)')]
    """
    if not isinstance(dataset, Dataset):
        raise FigureError(f"No figure: it needs a Dataset, and got a {type(dataset).__name__}.")
    stages = dataset.stage.walk()
    recording = Recording([s.call() if len(s.call()) <= 28 else s.name for s in stages])
    running = [len(stages)]

    def inside(stage: int, action: Callable[[], T]) -> T:
        running.append(stage)
        try:
            return action()
        finally:
            running.pop()

    def listen(stage: int, elements: Iterator[Any]) -> Iterator[Any]:
        while len(recording.events) < MAX_EVENTS:
            recording.events.append(Event("ask", stage, running[-1]))
            try:
                value = inside(stage, elements.__next__)
            except StopIteration:
                recording.events.append(Event("end", stage, running[-1]))
                return
            recording.events.append(Event("give", stage, running[-1], value))
            yield value
        raise FigureError(
            "No figure: too many elements were read to draw them all. End the pipeline with a "
            "small `take`. If it has one, does a stage read more than it needs?"
        )

    class Listener(Runner):
        def __iter__(self) -> Iterator[Any]:
            if self.stage not in stages:  # It is inside a `flat_map`.
                return super().__iter__()
            number = stages.index(self.stage)
            return listen(number, inside(number, super().__iter__))

    with fast_path.switched_off():  # A fast path may do the work of several stages at once.
        for _ in Listener(dataset.stage):
            pass
    return recording


class Spot(NamedTuple):
    """Where an element is drawn, and the spot of the last input that its stage had read."""

    column: int
    stage: int
    value: Any
    after: tuple[int, int] | None


def spots(recording: Recording) -> list[Spot]:
    """Lay elements out in time. One that is handed straight on stays in its column."""
    found: list[Spot] = []
    last_read: dict[int, tuple[int, int]] = {}
    column = -1
    for event in recording.events:
        if event.kind == "give":
            if not found or event.stage <= found[-1].stage:
                column += 1
            found.append(Spot(column, event.stage, event.value, last_read.get(event.stage)))
            last_read[event.reader] = column, event.stage
    return found

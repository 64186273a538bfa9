"""The buffer shuffle on a ring, where a step costs the same whatever the buffer's size."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.fast import replaces
from minidata.pipeline.arguments import buffer_room
from minidata.pipeline.philox import Philox
from minidata.pipeline.seeds import Epochs
from minidata.runtime import steps
from minidata.runtime.fast_path import UnusualError
from minidata.runtime.iteration import Runner

MIN_BUFFER = 8  # A smaller one is an example, which a reader may want to follow in a debugger.


@replaces(steps.shuffled, "shuffle")
def shuffled(
    source: Runner,
    buffer_size: int,
    seed: int | None,
    reshuffle_each_iteration: bool,
    epochs: Epochs,
) -> Iterator[Any]:
    if (room := buffer_room(buffer_size)) < MIN_BUFFER:
        raise UnusualError
    return _shuffle(
        steps.when_needed(source), room, epochs.next_rng(seed, reshuffle_each_iteration)
    )


def _shuffle(elements: Iterable[Any], buffer_size: int, rng: Philox) -> Iterator[Any]:
    """Yield the plain shuffle's order. Its deque is slow to index; this list has a moving front.

    >>> list(_shuffle(range(10), 3, Philox(87654321, 42)))
    [2, 0, 3, 4, 6, 7, 1, 9, 5, 8]
    """
    source = iter(elements)
    ring = list(islice(source, buffer_size))
    size, front = len(ring), 0
    if size == buffer_size:
        for word in rng.words:
            pick = (front + word) % size
            picked, ring[pick] = ring[pick], ring[front]
            yield picked
            try:
                ring[front] = next(source)  # The old front is the new back.
            except StopIteration:
                break
            front = (front + 1) % size
        ring = ring[front + 1 :] + ring[:front]
    ring.reverse()  # Nothing joins any more, so put the front where `pop` is cheap.
    for left, word in zip(range(len(ring), 0, -1), rng.words, strict=False):
        pick = -1 - word % left
        ring[-1], ring[pick] = ring[pick], ring[-1]
        yield ring.pop()

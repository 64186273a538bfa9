"""What is asked of every generator that reads a stream, and the usual ways to get that wrong."""

import tracemalloc
from collections.abc import Callable, Iterable
from typing import Any

from minidata.school.checks.expectations import drain, expect, fail, iterator
from minidata.school.checks.probes.sources import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.showing import Words

MAX_START_KILOBYTES = 100


def expect_pulls(result: Any, source: CountingSource, limits: Iterable[int]) -> None:
    """Fail if anything is read at the call, or more than `limits[k]` inputs by output k."""
    output = iterator(result)
    promise = "Nothing may be read yet. A function with `yield` in it waits until it is pulled."
    expect(source.pulled, 0, of="the number of inputs read before any output", promise=promise)
    expect_pace(output, source, limits, "Read only as far as the next output needs.")


def expect_pace(result: Any, source: CountingSource, limits: Iterable[int], promise: str) -> None:
    """Pull one output for each limit on the inputs read. `{k}` in `promise` counts them, from 1."""
    output = iterator(result)
    for k, limit in enumerate(limits, start=1):
        next(output)
        of = f"the number of inputs that had been read when output {k} came"
        expect(source.pulled, at_most=limit, of=of, promise=promise.format(k=k))


def expect_untouched(run: Callable[[Iterable[Any]], Any], part: slice = slice(None)) -> None:
    """Fail unless `run` hands on `part` of some awkward elements, and leaves their list alone."""
    for wrap, promise in (
        (lambda given: given, "An element may be `None`, 0, empty or equal to another."),
        (iter, "The same elements worked in a list. An iterator can be read only once."),
        (
            CountingSource,
            "The same elements worked in a list. Each loop over a stream starts anew.",
        ),
    ):
        elements = awkward_elements()
        given = list(elements)
        got = drain(run(wrap(given)))
        if list(map(id, given)) != list(map(id, elements)):
            fail("The input list was changed. Only read from it.", expected=elements, got=given)
        expect(got, elements[part], promise=promise)
        if list(map(id, got)) != list(map(id, elements[part])):
            fail("These are copies of the elements. Yield each one itself.", got=got)


def expect_forgetting(run: Callable[[Iterable[Any]], Any]) -> None:
    """Fail if `run` keeps the elements of a long stream."""
    source = TrackedSource(400)
    cause = "The input may be larger than memory, so keep no list of its elements."
    expect_few_alive(run(source), source, at_most=10, cause=cause)


def expect_few_alive(result: Any, source: TrackedSource, *, at_most: int, cause: str) -> None:
    """Pull every output and keep none, then fail if too many inputs were in memory at once."""
    for _ in iterator(result):
        pass
    of = "the largest number of elements that were in memory at once"
    expect(source.most_alive, at_most=at_most, of=of, promise=cause)


def expect_cheap_start(start: Callable[[], object], cause: str) -> None:
    """Fail if getting an answer's first few elements takes much memory at any moment."""
    tracemalloc.start()
    try:
        start()
        kilobytes = tracemalloc.get_traced_memory()[1] // 1000
    finally:
        tracemalloc.stop()
    if kilobytes > MAX_START_KILOBYTES:
        due = Words(f"under {MAX_START_KILOBYTES} kB of memory")
        fail(cause, expected=due, got=Words(f"{kilobytes:,} kB"))

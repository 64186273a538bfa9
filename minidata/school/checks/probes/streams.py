"""What is asked of every generator that reads a stream, and the usual ways to get that wrong."""

import contextlib
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from minidata.school.checks.expectations import diagnosing, drain, expect, fail, iterator
from minidata.school.checks.probes.sources import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.showing import Words

MAX_START_KILOBYTES = 100


@contextlib.contextmanager
def stream_mistakes() -> Iterator[None]:
    """Diagnose code that takes an iterable for a list, or for an iterator."""
    no_list = "The input may be a stream, which has no `len`, `[ ]` or `+`. Loop over it."
    no_iterator = "`next` needs an iterator. Get one with `iter(...)`, once, or use a `for` loop."
    symptoms = "not subscriptable", "has no len", "type(s) for +", "can only concatenate"
    with (
        diagnosing(TypeError, *symptoms, cause=no_list),
        diagnosing(TypeError, "is not an iterator", cause=no_iterator),
    ):
        yield


def expect_pulls(result: Any, source: CountingSource, limits: Iterable[int]) -> None:
    """Fail if anything is read at the call, or more than `limits[k]` inputs by output k."""
    output = iterator(result)
    cause = (
        "That many inputs were read before any output was asked for. A function with `yield` "
        "in it does nothing until it is pulled."
    )
    expect(source.pulled, equals=0, cause=cause)
    cause = (
        "That many inputs had been read when output {k} came. Yield each element as soon "
        "as you have it, before you read another."
    )
    expect_pace(output, source, limits, cause)


def expect_pace(result: Any, source: CountingSource, limits: Iterable[int], cause: str) -> None:
    """Pull one output for each limit on the inputs read. `{k}` in `cause` counts them, from 1."""
    output = iterator(result)
    for k, limit in enumerate(limits, start=1):
        next(output)
        expect(source.pulled, at_most=limit, cause=cause.format(k=k))


def expect_untouched(run: Callable[[Iterable[Any]], Any], part: slice = slice(None)) -> None:
    """Fail unless `run` hands on `part` of some awkward elements, and leaves their list alone."""
    for wrap in (lambda given: given), iter, CountingSource:
        elements = awkward_elements()
        given = list(elements)
        got = drain(run(wrap(given)))
        if list(map(id, given)) != list(map(id, elements)):
            fail("The input list was changed. Only read from it.", expected=elements, got=given)
        if list(map(id, got)) != list(map(id, elements[part])):
            cause = (
                "Elements may be `None`, 0, empty or equal to each other, and the input may be an "
                "iterator. Do you look at an element's value, or start on the input twice?"
            )
            fail(cause, expected=elements[part], got=got)


def expect_forgetting(run: Callable[[Iterable[Any]], Any]) -> None:
    """Fail if `run` keeps the elements of a long stream."""
    source = TrackedSource(400)
    cause = "That many elements were in memory at once. Do you collect them in a list?"
    expect_few_alive(run(source), source, at_most=10, cause=cause)


def expect_few_alive(result: Any, source: TrackedSource, *, at_most: int, cause: str) -> None:
    """Pull every output and keep none, then fail if too many inputs were in memory at once."""
    for _ in iterator(result):
        pass
    expect(source.most_alive, at_most=at_most, cause=cause)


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

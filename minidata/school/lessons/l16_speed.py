"""Lesson 16: doing work once, doing it early, and doing several pieces at a time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from minidata.ops import caching, threads
from minidata.ops.caching import Memory
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
)
from minidata.school.checks.probes import CountingSource, awkward_elements
from minidata.school.checks.probes.streams import expect_pace
from minidata.school.checks.probes.threads import (
    MAX_WAIT_SECONDS,
    FailingSource,
    comes_true,
    other_threads,
    running,
)
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.tf1.feed_context import fed_context
from minidata.tf1.placeholders import placeholder

TITLE = "Speed"


def _numbers(rng: Rng, count: int) -> list[int]:
    return [int(number) for number in rng.integers(1000, size=count)]


def _close(elements: Iterator[Any]) -> None:
    if hasattr(elements, "close"):
        elements.close()


def _expect_error_after(elements: Iterator[Any], due: list[Any], error: Exception) -> None:
    got: list[Any] = []
    with suppress(type(error)):
        while len(got) < len(due):
            got.append(next(elements))
    cause = "The error came too early. All that is before it must come out first."
    expect(got, due, cause=cause)
    cause = "The error was lost, so broken data looks like data that has ended. Raise it."
    raised = expect_raises(type(error), partial(drain, elements), cause=cause)
    if raised is not error:
        fail("Raise the very error that you caught.", expected=error, got=raised)


cache_checks = Checks(
    caching.cache,
    hints=(
        "You can learn in two ways that the pass is whole. At which line does each show?",
        "Gather copies in a list of your own, and hand it to `memory` only when it is whole. "
        "The lines after a `for` loop run only if the loop reached its end.",
        "For each element: append a copy to your list; if the list now has `memory.length` "
        "elements, store it; yield the element. After the loop, store the list.",
    ),
)


@cache_checks.add("yields a first pass, and stores it")
def stores(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], [], awkward_elements(), _numbers(rng, 6):
        memory = Memory()
        got = drain(cache(CountingSource(values), memory))
        expect(got, values, cause="The first pass yields every element, in order.")
        expect(memory.elements, values, cause="That is `memory.elements` after a whole pass.")


@cache_checks.add("replays from memory, and leaves the input alone")
def replays(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], _numbers(rng, 6), []:
        source, memory = CountingSource([7]), Memory(None, list(values))
        cause = "Yield what is stored, and no more. An empty list is a stored pass too."
        expect(drain(cache(source, memory)), values, cause=cause)
        expect(source.passes, 0, cause="The input was started. The point is not to run it again.")
        expect(memory.elements, values, cause="A replay must leave `memory.elements` as it is.")


@cache_checks.add("reads only what it yields")
def cache_is_lazy(cache: Answer, rng: Rng) -> None:
    source = CountingSource(range(50))
    elements = iterator(cache(source, Memory()))
    for count in range(4):
        cause = f"That many were read for {count} element(s). Yield each as soon as you have it."
        expect(source.pulled, at_most=count, cause=cause)
        next(elements)


@cache_checks.add("stores nothing from a pass that is dropped or fails")
def stores_only_whole(cache: Answer, rng: Rng) -> None:
    cause = "That is `memory.elements` after part of a pass. Every later epoch would be short."
    for length in None, 3:
        memory = Memory(length)
        elements = iterator(cache([1, 2, 3], memory))
        first(elements, 2)
        _close(elements)
        expect(memory.elements, None, cause=cause)
    source, memory = FailingSource([1, 2]), Memory()
    _expect_error_after(iterator(cache(source, memory)), [1, 2], source.error)
    expect(memory.elements, None, cause=cause)


@cache_checks.add("stores a pass of known length before its last element")
def stores_in_time(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], _numbers(rng, int(rng.integers(3, 8))):
        memory = Memory(len(values))
        elements = iterator(cache(CountingSource(values), memory))
        first(elements, len(values))
        cause = (
            "That is `memory.elements` when the last element has been yielded. `take` asks for "
            "no more, so the lines after your loop never run. Compare with `memory.length`, "
            "and store before the `yield`."
        )
        expect(memory.elements, values, cause=cause)


@cache_checks.add("keeps what is stored safe from changes")
def copies(cache: Answer, rng: Rng) -> None:
    memory = Memory()
    for which in "first", "second":
        for element in iterator(cache([{"x": np.array([1, 2])}], memory)):
            element["x"] += 10
        cause = f"An element of the {which} pass was changed, and so was the stored one. Copy it."
        expect(memory.elements, [{"x": np.array([1, 2])}], cause=cause)


cached_calls = Question(
    "cached_calls",
    digest="54469368f6b92453",
    form="a whole number",
    hints=(
        "Count the calls of each function apart. Which of them is before the cache?",
        "The look at five elements is not a whole pass, so it stores nothing.",
    ),
    mistakes={
        "200": "That leaves out the look at five elements, which calls both functions.",
        "205": "The look at five elements stores nothing, so the first epoch decodes them again.",
        "310": "That is the number with no cache.",
        "110": "`augment` comes after the cache, so it runs in every epoch.",
    },
)

prefetch_checks = Checks(
    threads.prefetch,
    hints=(
        "The loop at the bottom knows three kinds of message. `produce` must send all three.",
        "An error in a thread stays in that thread. Catch it, and send it like an element.",
        "In a `try`: put `('element', element)` for each element of `source`. In its "
        "`except Exception as error`: put `('error', error)`. In its `else`: put `('end', None)`.",
    ),
)


@prefetch_checks.add("yields every element in order, then ends")
def prefetches_all(prefetch: Answer, rng: Rng) -> None:
    odd = [*awkward_elements(), ValueError("only a value"), ("end", None)]
    for values, size in ([1, 2, 3], 2), ([], 1), (odd, 1), (_numbers(rng, 9), 20):
        with running(prefetch(CountingSource(values), size)) as elements:
            cause = "Every element must come out, once. Any value may be an element, `None` too."
            expect(drain(elements), values, cause=cause)


@prefetch_checks.add("reads `buffer_size` elements ahead, in another thread")
def reads_ahead(prefetch: Answer, rng: Rng) -> None:
    for size in 1, int(rng.integers(3, 7)):
        source, started = CountingSource(range(50)), other_threads()
        with running(prefetch(source, size)) as elements:
            cause = "Nothing may start until the first element is asked for."
            expect(source.pulled + len(started()), 0, cause=cause)
            for count in 1, 2:
                next(elements)
                comes_true(partial(_has_pulled, source, count + size), started)
                said = f"That many had been read, some time after {count} had come out."
                cause = f"{said} A thread must fill the buffer while nobody is asking."
                expect(source.pulled, at_least=count + size, cause=cause)
            time.sleep(0.005)  # Only gives a wrong answer the time to go too far.
            cause = f"{said} The buffer has a limit, since the data may not fit in memory."
            expect(source.pulled, at_most=2 + size + 1, cause=cause)


def _has_pulled(source: CountingSource, count: int) -> bool:
    return source.pulled >= count


@prefetch_checks.add("raises the input's error in its place")
@diagnosing(RuntimeError, "died of", cause='Catch it in `produce`, and put `("error", error)`.')
def passes_errors(prefetch: Answer, rng: Rng) -> None:
    for values in [1, 2], [], _numbers(rng, 6):
        source = FailingSource(values)
        with running(prefetch(source, 3)) as elements:
            _expect_error_after(elements, values, source.error)


def _expect_no_thread_left(call: Callable[[], Any], block: str) -> None:
    started = other_threads()
    with running(call()) as elements:
        first(elements, 2)
    comes_true(lambda: not started(), started)
    cause = f"That many threads outlived the closed generator. Yield inside `with {block}`."
    expect(len(started()), 0, cause=cause)


def _expect_feed(call: Callable[[Callable[[int], int]], Any], helper: str) -> None:
    z = placeholder(np.int64, [], "z")

    def plus_z(x: int) -> int:
        with suppress(Exception):
            return x + int(z)
        return x

    got = fed_context({z: np.int64(10)}).run(lambda: drain(call(plus_z)))
    cause = f"z was fed 10, but your thread does not see it. Start threads through `{helper}`."
    expect(got, [11, 12], cause=cause)


@prefetch_checks.add("ends its thread when it is closed")
def prefetch_cleans_up(prefetch: Answer, rng: Rng) -> None:
    _expect_no_thread_left(lambda: prefetch(CountingSource(range(50)), 2), "Belt(...)")


@prefetch_checks.add("carries a placeholder's feed to its thread")
def prefetch_feeds(prefetch: Answer, rng: Rng) -> None:
    _expect_feed(lambda plus_z: prefetch(map(plus_z, [1, 2]), 2), "Belt")


ahead_checks = Checks(
    threads.look_ahead,
    hints=(
        "It is a shuffle buffer with no shuffling: the oldest element always leaves first.",
        "Append each element to a `deque`, and yield `popleft()` when more than `count` wait. "
        "Some still wait when the input ends, and also when it fails.",
        "Put the `for` loop in a `try`. In `except Exception`, yield all that wait and then "
        "`raise`. After the `try`, yield all that wait.",
    ),
)


@ahead_checks.add("yields every element in order")
def keeps_all(look_ahead: Answer, rng: Rng) -> None:
    for values, count in ([1, 2, 3], 1), ([], 2), (awkward_elements(), 3), (_numbers(rng, 4), 9):
        cause = "The oldest leaves first, and those that still wait at the end must come out too."
        expect(drain(look_ahead(CountingSource(values), count)), values, cause=cause)


@ahead_checks.add("stays exactly `count` elements ahead")
def stays_ahead(look_ahead: Answer, rng: Rng) -> None:
    for count in 1, int(rng.integers(2, 7)):
        source = CountingSource()
        elements = iterator(look_ahead(source, count))
        expect(source.pulled, 0, cause="Read nothing until an element is asked for.")
        for taken in 1, 2, 3:
            next(elements)
            cause = f"That many had been read when element {taken} came out."
            expect(source.pulled, taken + count, cause=cause)


@ahead_checks.add("raises the input's error in its place")
def defers_errors(look_ahead: Answer, rng: Rng) -> None:
    for values in [1], [], _numbers(rng, 6):
        source = FailingSource(values)
        _expect_error_after(iterator(look_ahead(source, 2)), values, source.error)


@ahead_checks.add("can be closed early")
@diagnosing(
    RuntimeError, "GeneratorExit", cause="A bare `except:` catches too much. Name `Exception`."
)
def closes(look_ahead: Answer, rng: Rng) -> None:
    elements = iterator(look_ahead(CountingSource(range(9)), 2))
    next(elements)
    _close(elements)


parallel_checks = Checks(
    threads.parallel_map,
    hints=(
        "Submitting a call does not wait, and asking for its result does. So submit early.",
        "Make a lazy stream of futures, one for each element. `look_ahead` over that stream "
        "submits the next few before it hands you the oldest.",
        "Inside `with Pool(num_parallel_calls) as pool`: write a generator of "
        "`pool.submit(call_with, function, element)` for each element. Loop over "
        "`look_ahead` of it, and yield each future's `result()`.",
    ),
)


@parallel_checks.add("yields each result, in order")
def maps_all(parallel_map: Answer, rng: Rng) -> None:
    calls = []

    def listed(*arguments: Any) -> list[Any]:
        calls.append(arguments)
        return list(arguments)

    for values, count in ([1, 2, 3], 2), ([], 2), (awkward_elements(), 1), (_numbers(rng, 9), 4):
        calls.clear()
        with running(parallel_map(CountingSource(values), listed, count)) as results:
            cause = "Yield the results, not their futures, and all of them in the input's order."
            expect(drain(results), [[value] for value in values], cause=cause)
        expect(len(calls), len(values), cause="Call the function once for each element.")
    with running(parallel_map([(1, 2)], listed, 2)) as results:
        expect(drain(results), [[1, 2]], cause="A plain tuple is unpacked: use `call_with`.")


class _Relay:
    """A function whose first `count` calls must all be under way, and which then end backwards."""

    def __init__(self, count: int) -> None:
        self._done = [threading.Event() for _ in range(count)]
        self._asker = threading.current_thread()
        self.overlapped = True
        self.under_way: list[int] = []
        self.most = 0

    def __call__(self, place: int) -> int:
        self.under_way.append(place)
        self.most = max(self.most, len(self.under_way))
        if place + 1 < len(self._done) and self.overlapped:
            is_apart = threading.current_thread() is not self._asker
            if not (is_apart and self._done[place + 1].wait(MAX_WAIT_SECONDS)):
                self.overlapped = False
        time.sleep(0.001)  # Only gives a wrong answer the time to start too many.
        self.under_way.remove(place)
        if place < len(self._done):
            self._done[place].set()
        return place

    def __repr__(self) -> str:
        return "<a function whose first calls wait for the later ones>"


@parallel_checks.add("runs `num_parallel_calls` calls at once, and keeps their order")
def overlaps(parallel_map: Answer, rng: Rng) -> None:
    for count in 2, int(rng.integers(3, 6)):
        relay = _Relay(count)
        with running(parallel_map(range(count + 2), relay, count)) as results:
            got = drain(results)
        if not relay.overlapped:
            fail(
                f"The first {count} calls were never under way together. Submit them all before "
                "you wait for a `result()`."
            )
        cause = "Later calls ended first. Wait for the oldest, whichever is ready."
        expect(got, list(range(count + 2)), cause=cause)
        expect(relay.most, at_most=count, cause="That many calls were under way at once.")


@parallel_checks.add("reads only a few elements ahead")
def is_bounded(parallel_map: Answer, rng: Rng) -> None:
    count, source = int(rng.integers(2, 6)), CountingSource(range(50))
    with running(parallel_map(source, abs, count)) as results:
        expect(source.pulled, 0, cause="Read nothing until a result is asked for.")
        cause = "That many had been read for {k} result(s). Are the futures in a list?"
        expect_pace(results, source, [count + 1, count + 2, count + 3], cause)


@parallel_checks.add("raises an error in its place")
def keeps_errors_in_place(parallel_map: Answer, rng: Rng) -> None:
    error = ArithmeticError("3 is not allowed")

    def refuse_3(number: int) -> int:
        if number == 3:
            raise error
        return number

    with running(parallel_map([1, 2, 3, 4], refuse_3, 3)) as results:
        _expect_error_after(results, [1, 2], error)
    source = FailingSource(values := _numbers(rng, 4))
    with running(parallel_map(source, abs, 3)) as results:
        _expect_error_after(results, values, source.error)


@parallel_checks.add("ends its threads when it is closed")
def map_cleans_up(parallel_map: Answer, rng: Rng) -> None:
    _expect_no_thread_left(lambda: parallel_map(CountingSource(range(50)), abs, 2), "Pool(...)")


@parallel_checks.add("carries a placeholder's feed to its threads")
def map_feeds(parallel_map: Answer, rng: Rng) -> None:
    _expect_feed(lambda plus_z: parallel_map([1, 2], plus_z, 2), "Pool")

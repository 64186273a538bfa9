"""Lesson 16: doing work once, doing it early, and doing several pieces at a time."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from minidata.ops import caching, threads
from minidata.ops.caching import Memory
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import (
    NO_RETURN,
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
    ChainedCalls,
    InstantPool,
    comes_true,
    other_threads,
    running,
)
from minidata.school.checks.scripts import lesson_names
from minidata.school.checks.showing import Words, shown_as
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.tf1.feed_context import fed_context
from minidata.tf1.placeholders import placeholder

TITLE = "Speed"

BROKEN = "tutor.stream([7, 8], then=OSError('no disk'))"
ANY_VALUE = "Any value may be an element, `None` too."
ONCE_A_TURN = "Each call of `get` takes a new message. Call it once a turn, and keep what it gives."
NOT_YET = "Read nothing until an element is asked for."
NO_DRAIN = "The elements that were in the queue when the input ended did not come out."
AROUND_THE_LOOP = (
    "The error is raised where the input is read, on the `for` line. So the whole loop must be "
    "inside a `try`, with `except Exception`."
)


def _numbers(rng: Rng, count: int) -> list[int]:
    return [int(number) for number in rng.integers(1000, size=count)]


def _failing(values: list[Any]) -> CountingSource:
    return CountingSource(values, then=OSError("no disk"))


def _close(elements: Iterator[Any]) -> None:
    if hasattr(elements, "close"):
        elements.close()


def _expect_nothing_read(source: CountingSource) -> None:
    expect(source.pulled, 0, of="the number of inputs read before any output", promise=NOT_YET)


def _expect_error_after(elements: Iterator[Any], due: list[Any], error: Any) -> None:
    got: list[Any] = []
    with suppress(type(error)):
        got.extend(element for _, element in zip(due, elements, strict=False))
    promise = "Every element before the error must come out first."
    expect(got, due, of="what came out before the error or the end", promise=promise)
    cause = "The error was lost, so broken data looks like data that has ended. Raise it."
    raised = expect_raises(type(error), lambda: got + drain(elements), cause=cause)
    if raised is not error:
        fail("This is a new error. Raise the one that you caught.", expected=error, got=raised)


record_pass = Contract(
    "record_pass",
    ("record_pass",),
    asks="Yield each element. When the input ends, append a list of them all to `passes`.",
    points=2,
    hints=(
        "Which lines of a generator run only if its `for` loop reaches the end?",
        "Collect the elements in a list of your own. Do not touch `passes` inside the loop.",
        "Make an empty list. For each element: append it to that list, and yield it. After the "
        "loop, append the list to `passes`.",
    ),
)


@record_pass.add("yields each element, and stores the whole pass")
def records(bench: Bench, rng: Rng) -> None:
    for values in [7, 8], [], [0, None, *_numbers(rng, 3)]:
        bench.begin("passes = []")
        bench.expect(f"list(record_pass({values}, passes))", values)
        bench.expect(
            "passes",
            [values],
            ([], "Nothing was stored. After the loop, call `passes.append` with your list."),
            (values, "The elements were stored one by one. Append one list of them all."),
            ([values] * len(values), "The list was stored for each element. Store after the loop."),
        )


@record_pass.add("reads only what it yields, and stores nothing from part of a pass")
def records_only_whole(bench: Bench, rng: Rng) -> None:
    bench.begin("passes, source = [], tutor.stream([7, 8, 9])", **lesson_names())
    bench.run("elements = record_pass(source, passes)")
    iterator(bench.names["elements"])
    bench.run("next(elements)")
    promise = "Yield each element as soon as you have it."
    expect(bench.names["source"].pulled, 1, of="the number of inputs read", promise=promise)
    _close(bench.names["elements"])
    bench.note("elements.close()")
    bench.expect("passes", [], promise="Only a pass that has reached its end is stored.")


cache_checks = Checks(
    caching.cache,
    hints=(
        "Start from your `record_pass`. Here there is a second moment at which the pass is known "
        "to be whole. When?",
        "After you append a copy, compare the length of your list with `memory.length`. If they "
        "are equal, store the list before you yield, because the code after `yield` may never run.",
        "Make an empty list. For each element: append `copy_element(element)`; if the list now has "
        "`memory.length` elements, set `memory.elements` to it; yield the element. After the "
        "loop, set `memory.elements` to the list.",
    ),
)


def _memory(length: int | None = None, elements: list[Any] | None = None) -> Memory:
    code = f"Memory({length}, {elements})" if elements is not None else f"Memory({length or ''})"
    return shown_as(code, Memory(length, elements))


@cache_checks.add("yields a first pass, and stores it")
def stores(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], [], awkward_elements(), _numbers(rng, 6):
        memory = _memory()
        got = drain(cache(CountingSource(values), memory))
        expect(got, values, promise="The first pass yields every element, in order.")
        expect(
            memory.elements,
            values,
            (None, "Nothing was stored. The length is unknown here, so store after the loop."),
            ([values], "That is a list of passes. `memory.elements` is the one pass itself."),
            of="`memory.elements` after a whole pass",
            promise="It must be a list of all the elements.",
        )


@cache_checks.add("replays from memory, and leaves the input alone")
def replays(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], _numbers(rng, 6), []:
        source, memory = CountingSource([7]), _memory(None, list(values))
        expect(
            drain(cache(source, memory)),
            values,
            ([*values, 7], "The input was read. Only `None` means that no pass is stored yet."),
            promise="Yield what is stored, and no more.",
        )
        promise = "A replay does not touch `elements`."
        expect(source.passes, 0, of="the number of passes over the input", promise=promise)
        promise = "A replay leaves it as it is."
        expect(memory.elements, values, of="`memory.elements` after a replay", promise=promise)


@cache_checks.add("reads only what it yields")
def cache_is_lazy(cache: Answer, rng: Rng) -> None:
    source = CountingSource(range(50))
    elements = iterator(cache(source, _memory()))
    _expect_nothing_read(source)
    expect_pace(elements, source, [1, 2, 3], "Yield each element as soon as you have it.")


@cache_checks.add("stores nothing from a pass that is dropped or fails")
def stores_only_whole(cache: Answer, rng: Rng) -> None:
    promise = "If part of a pass were stored, every later epoch would be short."
    for length in None, 3:
        memory = _memory(length)
        elements = iterator(cache([1, 2, 3], memory))
        first(elements, 2)
        _close(elements)
        expect(memory.elements, None, of="`memory.elements` after 2 of 3 elements", promise=promise)
    source, memory = _failing([1, 2]), _memory()
    _expect_error_after(iterator(cache(source, memory)), [1, 2], source.error)
    expect(memory.elements, None, of="`memory.elements` after the error", promise=promise)


@cache_checks.add("stores a pass of known length before its last element")
def stores_in_time(cache: Answer, rng: Rng) -> None:
    for values in [1, 2], _numbers(rng, int(rng.integers(3, 8))):
        memory = _memory(len(values))
        first(elements := cache(CountingSource(values), memory), len(values))
        promise = (
            "`take` asks for no more, so the lines after this `yield` never run. When your list "
            "has `memory.length` elements, store it before the `yield`."
        )
        of = "`memory.elements` when the last element has just come out"
        expect(memory.elements, values, of=of, promise=promise)
        _close(elements)


@cache_checks.add("keeps what is stored safe from changes")
def copies(cache: Answer, rng: Rng) -> None:
    memory = _memory()
    for which in "first", "second":
        for element in iterator(cache([{"x": np.array([1, 2])}], memory)):
            element["x"] += 10
        shared = (
            "It changed too. Store and yield separate objects, made with `copy_element` before "
            "the `yield`. A copy that is made after the `yield` already has the caller's change."
        )
        expect(
            memory.elements,
            [{"x": np.array([1, 2])}],
            ([{"x": np.array([11, 12])}], shared),
            of=f"`memory.elements` after 10 was added to the element that the {which} pass gave",
        )


cached_calls = Question(
    "cached_calls",
    digest="54469368f6b92453",
    form="a whole number",
    hints=(
        "Count the calls of each function separately. Which of them is before the cache?",
        "Reading five elements is not a whole pass, so it stores nothing.",
    ),
    mistakes={
        "200": "That leaves out the first five elements, for which both functions are called.",
        "205": "Part of a pass stores nothing, so the first epoch decodes those five again.",
        "310": "That is the number with no cache.",
        "110": "`augment` comes after the cache, so it runs in every epoch.",
        "55": "That counts only `decode`. Add the calls of `augment`.",
        "155": "That counts only `augment`. Add the calls of `decode`.",
    },
)

send_all = Contract(
    "send_all",
    ("send_all",),
    asks="Call `put` with a message for each element, and then one for the end or the error.",
    points=2,
    hints=(
        "Start from `send_numbers`. On which line is the input read, so that it can fail?",
        "The `for` line reads the input, so the whole loop goes inside the `try`. The last "
        "message is either the end or the error, never both.",
        "In a `try`: loop and call `put(('element', element))`, and after the loop call "
        "`put(('end', None))`. In `except Exception as error`: call `put(('error', error))`.",
    ),
)


@send_all.add("sends each element, and then the end")
@diagnosing(
    TypeError,
    "append() takes exactly one argument (2 given)",
    cause="`put` got two arguments. A message is one tuple, so write two pairs of parentheses.",
)
def sends(bench: Bench, rng: Rng) -> None:
    for values in [7, 8], [], [None, *_numbers(rng, 2)]:
        bench.begin("messages = []")
        if isinstance(bench.value(f"send_all({values}, messages.append)"), Iterator):
            fail("This made a generator, so nothing has run. Call `put`, and do not `yield`.")
        match bench.names["messages"]:
            case [*_, (_, Exception() as error)]:
                raise error  # This input has none, so their `except` has caught one of their own.
        sent, end = [("element", value) for value in values], ("end", None)
        bench.expect(
            "messages",
            [*sent, end],
            (sent, "The end was not sent, so the consumer would wait for ever."),
            ([m for each in sent for m in (each, end)], "Send the end once, after the loop."),
            ([*values, end], "An element goes in a pair too: `('element', element)`."),
        )


@send_all.add("sends an error as its last message")
@diagnosing(OSError, "no disk", cause=f"The error came out of your function. {AROUND_THE_LOOP}")
def sends_errors(bench: Bench, rng: Rng) -> None:
    bench.begin(f"messages, source = [], {BROKEN}", **lesson_names())
    bench.run("send_all(source, messages.append)")
    sent, end = [("element", 7), ("element", 8)], ("end", None)
    error = "error", bench.names["source"].error
    bench.expect(
        "messages",
        [*sent, error],
        ([*sent, error, end], "The end was sent after the error. Send only one of the two."),
        ([*sent, end], "The error was lost, so broken data looks like data that has ended."),
        promise="The last message holds the error itself.",
    )


receive_all = Contract(
    "receive_all",
    ("receive_all",),
    asks="Yield the value of each element's message. Stop at the end, and raise an error's value.",
    points=2,
    hints=(
        "You do not know how many messages will come. Which kind of loop needs no count?",
        "Call `get()` once in each turn of the loop, and unpack it: `kind, value = get()`.",
        "In `while True`: get a message. If its kind is 'end', return. If it is 'error', "
        "`raise value`. Otherwise yield the value.",
    ),
)


def _receiving(bench: Bench, messages: str) -> None:
    bench.begin(f"messages = iter({messages})", "get = lambda: next(messages)")


@receive_all.add("yields the elements, and stops at the end")
@diagnosing(
    RuntimeError,
    "StopIteration",
    cause="`get` was called after the last message. Call it once a turn, and stop at 'end'.",
)
def receives(bench: Bench, rng: Rng) -> None:
    for values in [7, 8], [], [None, "end", *_numbers(rng, 2)]:
        sent = [("element", value) for value in values]
        _receiving(bench, str([*sent, ("end", None)]))
        bench.expect(
            "list(receive_all(get))",
            values,
            (sent, "These are whole messages. Yield only the second half of each."),
            ([*values, None], "The end was yielded too. Test the kind before you yield."),
            ([8], f"The first message was lost. {ONCE_A_TURN}"),
            promise=ANY_VALUE if None in values else ONCE_A_TURN,
        )


@receive_all.add("raises an error after the elements before it")
def receives_errors(bench: Bench, rng: Rng) -> None:
    _receiving(bench, "[('element', 7), ('error', OSError('no disk')), ('end', None)]")
    with diagnosing(OSError, cause="The error came before the 7. Yield each element at once."):
        bench.run("elements = receive_all(get)")
        iterator(bench.names["elements"])
        bench.expect("next(elements)", 7)
    bench.raises("list(elements)", "OSError", "The error in the message was not raised.")


prefetch_checks = Checks(
    threads.prefetch,
    hints=(
        "You have written both sides. Which of them runs in the new thread, and which in this one?",
        "`send_all` needs a function to put with, and `receive_all` one to get with. A belt has "
        "both: pass `belt.put` and `belt.get`, without parentheses.",
        "Inside `with Belt(buffer_size) as belt`: call `belt.start(send_all, elements, belt.put)`, "
        "and then `yield from receive_all(belt.get)`.",
    ),
)


@prefetch_checks.add("yields every element in order, then ends")
@diagnosing(
    RuntimeError,
    "put belongs in",
    cause="The producer ran in the consumer's thread. Do not call it: give the function and its "
    "arguments to `belt.start`, with commas between them.",
)
@diagnosing(RuntimeError, "never started", cause="`get` was called before any `belt.start`.")
def prefetches_all(prefetch: Answer, rng: Rng) -> None:
    odd = [*awkward_elements(), ValueError("only a value"), ("end", None)]
    for values, size in ([1, 2, 3], 2), ([], 1), (odd, 1), (_numbers(rng, 9), 20):
        source, started = CountingSource(values), other_threads()
        with running(prefetch(source, size)) as elements:
            was_early = bool(source.passes or started())
            try:
                got = drain(elements)
            except RuntimeError as error:
                if "thread has ended" not in str(error):
                    raise
                fail(_why_no_message(source, was_early), got=Words(str(error)))
        messages = [("element", value) for value in values]
        slip = messages, "These are whole messages. Yield only the value in each."
        expect(got, values, slip, promise=ANY_VALUE if values is odd else "")


def _why_no_message(source: CountingSource, was_early: bool) -> str:
    if was_early:
        return (
            "The thread started at the call, and was gone when an element was asked for. A "
            "`return` leaves the `with` block, which stops the thread. Use `yield from` inside it."
        )
    if not source.passes:
        return (
            "The producer's thread ended without reading the input. If the producer has a `yield`, "
            "its call only makes a generator, and nothing runs. It must call `put`."
        )
    return (
        "The consumer asked for a message after the producer's last. The producer must send the "
        "end, and the consumer must stop at it."
    )


@prefetch_checks.add("reads `buffer_size` elements ahead, in another thread")
def reads_ahead(prefetch: Answer, rng: Rng) -> None:
    for size in 1, int(rng.integers(3, 7)):
        source, started = CountingSource(range(50)), other_threads()
        with running(prefetch(source, size)) as elements:
            if source.pulled or started():
                fail(f"It began to work at the call. {NOT_YET}")
            for count in 1, 2:
                next(elements)
                comes_true(partial(_has_pulled, source, count + size), started)
                of = f"the number of inputs read, some time after output {count}"
                promise = "A thread must fill a buffer of `buffer_size` while nobody is asking."
                expect(source.pulled, at_least=count + size, of=of, promise=promise)
            time.sleep(0.005)  # Only gives a wrong answer the time to go too far.
            promise = "The buffer has a limit, `buffer_size`, since the data may not fit in memory."
            expect(source.pulled, at_most=2 + size + 1, of=of, promise=promise)


def _has_pulled(source: CountingSource, count: int) -> bool:
    return source.pulled >= count


@prefetch_checks.add("raises the input's error in its place")
@diagnosing(
    RuntimeError,
    "died of OSError",
    cause=f"The input's error ended the producer's thread, and was not sent. {AROUND_THE_LOOP}",
)
@diagnosing(
    RuntimeError,
    "thread has ended",
    cause="The consumer did not raise the error, and asked for a message that never came. The "
    "producer must send `('error', error)`, and the consumer must raise it.",
)
def passes_errors(prefetch: Answer, rng: Rng) -> None:
    for values in [1, 2], [], _numbers(rng, 6):
        source = _failing(values)
        with running(prefetch(source, 3)) as elements:
            _expect_error_after(elements, values, source.error)


def _expect_no_thread_left(call: Callable[[], Any], block: str) -> None:
    started = other_threads()
    with running(call()) as elements:
        first(elements, 2)
    comes_true(lambda: not started(), started)
    of = "the number of threads that still ran after the generator was closed"
    expect(len(started()), 0, of=of, promise=f"A `with {block}` block ends its threads.")


def _expect_feed(call: Callable[[Callable[[int], int]], Any], helper: str) -> None:
    z = placeholder(np.int64, [], "z")

    def plus_z(x: int) -> int:
        with suppress(Exception):
            return x + int(z)
        return x

    shown_as("lambda x: x + z", plus_z)
    got = fed_context({z: np.int64(10)}).run(lambda: drain(call(plus_z)))
    unseen = (
        f"The placeholder `z` was fed 10, but your thread does not see it. Start threads "
        f"through `{helper}`."
    )
    expect(got, [11, 12], ([1, 2], unseen))


@prefetch_checks.add("ends its thread when it is closed")
def prefetch_cleans_up(prefetch: Answer, rng: Rng) -> None:
    _expect_no_thread_left(lambda: prefetch(CountingSource(range(50)), 2), "Belt(...)")


class _Mapped(map):  # type: ignore[type-arg]
    def __repr__(self) -> str:
        return "map(lambda x: x + z, [1, 2])"


@prefetch_checks.add("carries a placeholder's feed to its thread")
def prefetch_feeds(prefetch: Answer, rng: Rng) -> None:
    _expect_feed(lambda plus_z: prefetch(_Mapped(plus_z, [1, 2]), 2), "Belt")


map_in_pool = Contract(
    "map_in_pool",
    ("map_in_pool",),
    asks="Return a list of the function's result for each value. The pool makes all the calls.",
    points=2,
    hints=(
        "`submit` does not wait, and `result` does. In which order must you call them, so that "
        "the calls overlap?",
        "Use two loops. The first only submits, and the second only waits.",
        "Make a list of `pool.submit(function, value)` for each value. Then return a list of "
        "`future.result()` for each future in it.",
    ),
)


def _use_pool(bench: Bench, values: list[int]) -> tuple[Any, InstantPool]:
    bench.begin()
    bench.names["pool"] = pool = InstantPool()
    bench.note("pool = Pool(3)")
    return bench.value(f"map_in_pool(pool, abs, {values})"), pool


def _refuse_futures(results: Any) -> None:
    if isinstance(results, list) and any(isinstance(each, Future) for each in results):
        fail("These are futures, not results. Call `result()` on each.")


@map_in_pool.add("returns the results in order")
def maps_in_pool(bench: Bench, rng: Rng) -> None:
    for values in [2, 1], [], _numbers(rng, 5):
        results, _ = _use_pool(bench, [-value for value in values])
        _refuse_futures(results)
        expect(results, values, (None, NO_RETURN))


@map_in_pool.add("submits every call before it waits for a result")
def submits_first(bench: Bench, rng: Rng) -> None:
    _, pool = _use_pool(bench, [-1, -2, -3])
    expect(
        pool.events,
        ["submit"] * 3 + ["result"] * 3,
        ([], "The pool was not used."),
        (["submit", "result"] * 3, "Each call was waited for at once, so no two calls overlap."),
        of="what was asked of the pool and its futures, in order",
    )


stay_ahead = Contract(
    "stay_ahead",
    ("stay_ahead",),
    asks="Yield the elements in order, each only when `count` later ones have been read.",
    points=2,
    hints=(
        "It is a shuffle buffer with no shuffling: the oldest element always leaves first.",
        "Append each element to a `deque`. When it holds more than `count`, yield the oldest. "
        "Some are still in it when the input ends.",
        "Make an empty `deque`. For each element: append it, and if the length is now over "
        "`count`, yield `popleft()`. After the loop, `yield from` the deque.",
    ),
)


def _expect_all(got: list[Any], values: list[Any], count: int) -> None:
    expect(
        got,
        values,
        (values[:-count], NO_DRAIN),
        (values[: len(values) - count + 1], NO_DRAIN),
        (values[count:] + values[:count], "The newest left first. `popleft` takes the oldest."),
        promise="Every element comes out once, and the oldest leaves first.",
    )


def _expect_ahead(source: CountingSource, elements: Any, count: int) -> None:
    iterator(elements)
    _expect_nothing_read(source)
    for taken in 1, 2, 3:
        next(elements)
        expect(
            source.pulled,
            taken + count,
            of=f"the number of inputs that had been read when output {taken} came",
            promise="That must be this element and `count` later ones.",
        )


@stay_ahead.add("yields every element in order")
def stays_in_order(bench: Bench, rng: Rng) -> None:
    for values, count in ([1, 2, 3, 4, 5], 2), ([], 2), ([None, 0, *_numbers(rng, 2)], 9):
        bench.begin()
        _expect_all(bench.value(f"list(stay_ahead({values}, {count}))"), values, count)


@stay_ahead.add("stays exactly `count` elements ahead")
def keeps_its_distance(bench: Bench, rng: Rng) -> None:
    for count in 1, int(rng.integers(2, 7)):
        bench.begin("source = tutor.stream(range(50))", **lesson_names())
        _expect_ahead(bench.names["source"], bench.value(f"stay_ahead(source, {count})"), count)


ahead_checks = Checks(
    threads.look_ahead,
    hints=(
        "Start from your `stay_ahead`. When reading fails, what is still in the deque?",
        "Catch the error, yield the elements that are still in the deque, and raise it again.",
        "Put the `for` loop in a `try`. In `except Exception`, `yield from` the deque and then "
        "`raise`. After the `except` block, `yield from` the deque, as before.",
    ),
)


@ahead_checks.add("yields every element in order")
def keeps_all(look_ahead: Answer, rng: Rng) -> None:
    for values, count in ([1, 2, 3], 1), ([], 2), (awkward_elements(), 3), (_numbers(rng, 4), 9):
        _expect_all(drain(look_ahead(CountingSource(values), count)), values, count)


@ahead_checks.add("stays exactly `count` elements ahead")
def stays_ahead(look_ahead: Answer, rng: Rng) -> None:
    for count in 1, int(rng.integers(2, 7)):
        source = CountingSource()
        _expect_ahead(source, look_ahead(source, count), count)


@ahead_checks.add("raises the input's error in its place")
def defers_errors(look_ahead: Answer, rng: Rng) -> None:
    for values in [1], [], _numbers(rng, 6):
        source = _failing(values)
        _expect_error_after(iterator(look_ahead(source, 2)), values, source.error)


@ahead_checks.add("can be closed early")
@diagnosing(
    RuntimeError,
    "ignored GeneratorExit",
    cause="It yielded again while it was being closed. Closing runs a `finally:` block, and also "
    "an `except` that names no class or `BaseException`. Yield in `except Exception:` instead.",
)
def closes(look_ahead: Answer, rng: Rng) -> None:
    elements = iterator(look_ahead(CountingSource(range(9)), 2))
    next(elements)
    _close(elements)


parallel_checks = Checks(
    threads.parallel_map,
    hints=(
        "Start from your `map_in_pool`. Which of its lists would never end, on an endless input?",
        "Make the futures with a generator expression. `look_ahead` over it submits the next few "
        "calls before it gives you the oldest future.",
        "Inside `with Pool(num_parallel_calls) as pool`: write a generator expression of "
        "`pool.submit(call_with, function, element)` for each element. Loop over "
        "`look_ahead(futures, num_parallel_calls)`, and yield each future's `result()`.",
    ),
)
LISTED = "lambda *arguments: list(arguments)"


def _show_the_early_call(parallel_map: Answer) -> None:
    """Stop at the line that calls the function itself, which is not where the error came."""
    asker = threading.current_thread()

    def refuse(*arguments: Any) -> None:
        if threading.current_thread() is asker:
            fail(
                "This line calls the function, and the pool gets only the result. Give `submit` "
                "the function and its arguments: `pool.submit(call_with, function, element)`."
            )

    with suppress(TypeError):
        drain(parallel_map([1, 2, 3], shown_as(LISTED, refuse), 2))


@parallel_checks.add("yields each result, in order")
@diagnosing(
    RuntimeError,
    "this pool has stopped",
    cause="The `with` block had ended before this call was submitted. A generator expression runs "
    "only when it is read, so read it inside the block: loop there and `yield`, with no `return`.",
)
def maps_all(parallel_map: Answer, rng: Rng) -> None:
    calls = []

    def listed(*arguments: Any) -> list[Any]:
        calls.append(arguments)
        return list(arguments)

    shown_as(LISTED, listed)
    for values, count in ([1, 2, 3], 2), ([], 2), (awkward_elements(), 1), (_numbers(rng, 9), 4):
        calls.clear()
        try:
            with running(parallel_map(CountingSource(values), listed, count)) as results:
                got = drain(results)
        except TypeError as error:
            if "'list' object is not callable" in str(error):
                _show_the_early_call(parallel_map)
            raise
        _refuse_futures(got)
        expect(got, [[value] for value in values], promise="Keep the input's order.")
        promise = "Call it once for each element."
        expect(len(calls), len(values), of="the number of calls of `function`", promise=promise)
    with running(parallel_map([(1, 2)], listed, 2)) as results:
        slip = [[(1, 2)]], "A plain tuple must be unpacked: use `call_with`."
        expect(drain(results), [[1, 2]], slip)


@parallel_checks.add("runs `num_parallel_calls` calls at once, and keeps their order")
def overlaps(parallel_map: Answer, rng: Rng) -> None:
    for count in 2, int(rng.integers(3, 6)):
        calls = ChainedCalls(count)
        with running(parallel_map(range(count + 2), calls, count)) as results:
            got = drain(results)
        if not calls.overlapped:
            fail(
                f"The first {count} calls never ran at the same time. That needs a pool of {count} "
                f"threads, and {count} calls submitted before the first `result()`."
            )
        promise = "Here later calls ended first. Always wait for the oldest."
        expect(got, list(range(count + 2)), promise=promise)
        of = "the largest number of calls that ran at once"
        expect(calls.most, at_most=count, of=of, promise="The limit is `num_parallel_calls`.")


@parallel_checks.add("reads only a few elements ahead")
def is_bounded(parallel_map: Answer, rng: Rng) -> None:
    count, source = int(rng.integers(2, 6)), CountingSource(range(50))
    with running(parallel_map(source, abs, count)) as results:
        _expect_nothing_read(source)
        promise = "The input may be endless, so stay at most `num_parallel_calls` elements ahead."
        expect_pace(results, source, [count + 1, count + 2, count + 3], promise)


@parallel_checks.add("raises an error in its place")
def keeps_errors_in_place(parallel_map: Answer, rng: Rng) -> None:
    error = ZeroDivisionError("integer division or modulo by zero")

    def divide(number: int) -> int:
        if number == 0:
            raise error
        return 6 // number

    with running(parallel_map([1, 2, 0, 3], shown_as("lambda x: 6 // x", divide), 3)) as results:
        _expect_error_after(results, [6, 3], error)
    source = _failing(values := _numbers(rng, 4))
    with running(parallel_map(source, abs, 3)) as results:
        _expect_error_after(results, values, source.error)


@parallel_checks.add("ends its threads when it is closed")
def map_cleans_up(parallel_map: Answer, rng: Rng) -> None:
    _expect_no_thread_left(lambda: parallel_map(CountingSource(range(50)), abs, 2), "Pool(...)")


@parallel_checks.add("carries a placeholder's feed to its threads")
def map_feeds(parallel_map: Answer, rng: Rng) -> None:
    _expect_feed(lambda plus_z: parallel_map([1, 2], plus_z, 2), "Pool")

"""Doing work before it is asked for, in threads. Order is kept, and errors keep their place."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from threading import Semaphore
from typing import Any

from minidata.exercise import exercise
from minidata.ops.mapping import call_with
from minidata.runtime.thread_scope import Belt, Pool, with_permit


@exercise
def prefetch(elements: Iterable[Any], buffer_size: int) -> Iterator[Any]:
    """Yield the elements in order, while another thread reads `buffer_size` elements ahead.

    Start the thread through a `Belt` of that size, in a `with` block, and yield inside the block.
    `elements` may be endless, and may hold any values. If reading it raises an error, yield all
    that came before, then raise that same error.

    >>> list(prefetch("abc", 2))
    ['a', 'b', 'c']
    """

    def produce(source: Iterable[Any], belt: Belt) -> None:
        try:
            for element in source:
                belt.put(("element", element))
        except Exception as error:
            belt.put(("error", error))
        else:
            belt.put(("end", None))

    with Belt(buffer_size) as belt:
        belt.start(produce, elements, belt)
        while True:
            kind, value = belt.get()
            if kind == "end":
                return
            if kind == "error":
                raise value
            yield value


@exercise
def look_ahead(elements: Iterable[Any], count: int) -> Iterator[Any]:
    """Yield the elements in order, each only when `count` later ones have been read.

    If reading raises an error, first yield all that came before it, then raise that same error.
    `elements` may be endless, and `count` is at least 1. Read no more than is needed, and use no
    thread. The generator may be closed at any point.

    >>> numbers = iter(range(9))
    >>> next(look_ahead(numbers, 2)), next(numbers)
    (0, 3)
    """
    waiting: deque[Any] = deque()
    try:
        for element in elements:
            waiting.append(element)
            if len(waiting) > count:
                yield waiting.popleft()
    except Exception:
        yield from waiting
        raise
    yield from waiting


@exercise
def parallel_map(
    elements: Iterable[Any], function: Callable[..., Any], num_parallel_calls: int
) -> Iterator[Any]:
    """Yield `call_with(function, element)` for each element, in order, several calls at a time.

    Make the calls in a `Pool` of `num_parallel_calls` threads, in a `with` block, and yield inside
    the block. `elements` may be endless: use `look_ahead` to stay `num_parallel_calls` elements
    ahead. An error, in a call or in reading, is raised after all the results before it.

    >>> list(parallel_map([(2, 3), (10, 2)], pow, 2))
    [8, 100]
    """
    with Pool(num_parallel_calls) as pool:
        futures = (pool.submit(call_with, function, element) for element in elements)
        for future in look_ahead(futures, num_parallel_calls):
            yield future.result()


def running_sources(
    sources: Iterable[Iterable[Any]], count: int, buffer_size: int, at_once: int
) -> Iterator[Iterator[Any]]:
    """Yield an iterator over each source, while it and the next `count` are read in threads.

    At most `at_once` reads are under way at a time. A parallel `interleave` takes these in turn.

    >>> [list(source) for source in running_sources(["ab", "c"], 1, buffer_size=2, at_once=2)]
    [['a', 'b'], ['c']]
    """
    permits = Semaphore(at_once)

    def run(source: Iterable[Any]) -> Iterator[Any]:
        running = prefetch(chain([None], with_permit(iter(source), permits)), buffer_size)
        next(running)  # Starts the thread, and waits for nothing but the None.
        return running

    return look_ahead(map(run, sources), count)

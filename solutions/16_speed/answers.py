import queue
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from copy import deepcopy
from itertools import islice

from minidata.elements.tensors import copy_element
from minidata.ops import threads
from minidata.ops.mapping import call_with
from minidata.runtime.thread_scope import Belt, Pool
from tests.school.lessons.designs import right_text, wrong_cell, wrong_edits
from tests.school.lessons.samples import right, wrong

WHOLE = "stores nothing from a pass that is dropped or fails"
ALL = "yields every element in order, then ends"
AHEAD = "reads `buffer_size` elements ahead, in another thread"
IN_PLACE = "raises the input's error in its place"
AT_ONCE = "runs `num_parallel_calls` calls at once, and keeps their order"


def filling(elements, memory, copy=copy_element):
    seen = []
    for count, element in enumerate(elements, 1):
        seen.append(copy(element))
        if count == memory.length:
            memory.elements = seen
        yield element
    memory.elements = seen


@right("cache")
def chooses_an_iterator(elements, memory):
    if memory.elements is None:
        return filling(elements, memory)
    return map(copy_element, memory.elements)


@right("cache")
def yields_the_copies(elements, memory):
    replay, kept = memory.elements is not None, []
    for element in memory.elements if replay else elements:
        kept += [element]
        if not replay and len(kept) == memory.length:
            memory.elements = kept
        yield deepcopy(element)
    memory.elements = kept


@wrong("cache", fails="reads only what it yields", says="as soon as")
def reads_all_first(elements, memory):
    if memory.elements is None:
        memory.elements = list(elements)
    yield from map(copy_element, memory.elements)


@wrong("cache", fails=WHOLE, says="would be short")
def stores_as_it_goes(elements, memory):
    if memory.elements is not None:
        yield from map(copy_element, memory.elements)
        return
    memory.elements = []
    for element in elements:
        memory.elements.append(copy_element(element))
        yield element


@wrong("cache", fails="replays from memory, and leaves the input alone", says="Only `None` means")
def takes_empty_for_none(elements, memory):
    return map(copy_element, memory.elements) if memory.elements else filling(elements, memory)


@wrong("cache", fails="keeps what is stored safe from changes", says="made after the `yield`")
def copies_too_late(elements, memory):
    if memory.elements is not None:
        yield from map(copy_element, memory.elements)
        return
    kept = []
    for element in elements:
        if len(kept) + 1 == memory.length:
            memory.elements = [*kept, copy_element(element)]
        yield element
        kept.append(copy_element(element))
    if memory.elements is None:
        memory.elements = kept


@wrong("cache", fails="keeps what is stored safe from changes", says="second pass")
def replays_the_originals(elements, memory):
    return filling(elements, memory) if memory.elements is None else iter(memory.elements)


@wrong("cache", fails="stores a pass of known length before its last element", says="`take`")
def ignores_the_length(elements, memory):
    memory.length = None
    return chooses_an_iterator(elements, memory)


def send_all(elements, put):
    try:
        for element in elements:
            put([element])
        put(None)
    except Exception as error:
        put(error)


def receive_all(get):
    while (message := get()) is not None:
        if isinstance(message, Exception):
            raise message
        yield message[0]


@right("prefetch")
def wraps_in_lists(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(lambda: send_all(elements, belt.put))
        yield from receive_all(belt.get)


def with_a_plain_thread(elements, buffer_size, run):
    messages, room, stop = queue.SimpleQueue(), threading.Semaphore(buffer_size), []

    def put(message):
        messages.put(message)
        room.acquire()
        if stop:
            raise GeneratorExit

    def produce():
        room.acquire()
        with suppress(GeneratorExit):
            send_all(elements, put)

    threading.Thread(target=run, args=[produce], daemon=True).start()
    try:
        for element in receive_all(messages.get):
            room.release()
            yield element
    finally:
        stop.append(True)
        room.release(2)


@right("prefetch")
def shuts_down_by_itself(elements, buffer_size):
    yield from with_a_plain_thread(elements, buffer_size, copy_context().run)


@wrong("prefetch", fails="carries a placeholder's feed to its thread", says="through `Belt`")
def loses_the_feed(elements, buffer_size):
    return with_a_plain_thread(elements, buffer_size, lambda produce: produce())


@wrong("prefetch", fails=AHEAD, says="A thread must fill")
def has_no_thread(elements, buffer_size):
    yield from elements


@wrong("prefetch", fails=ALL, says="must send the end")
def never_says_end(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(lambda: [belt.put([element]) for element in elements])
        yield from receive_all(belt.get)


@wrong("prefetch", fails=IN_PLACE, says="was not sent")
def catches_nothing(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(lambda: [*(belt.put([element]) for element in elements), belt.put(None)])
        yield from receive_all(belt.get)


@wrong("prefetch", fails=ALL, says="still in place")
def leaves_the_gap(elements, buffer_size):
    def produce():
        raise NotImplementedError

    with Belt(buffer_size) as belt:
        belt.start(produce)
        yield from receive_all(belt.get)


@wrong("prefetch", fails=ALL, says="`None` too")
def ends_with_none(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(lambda: [belt.put(element) for element in [*elements, None]])
        while (element := belt.get()) is not None:
            yield element


@wrong("prefetch", fails=IN_PLACE, says="error was lost")
def swallows_the_error(elements, buffer_size):
    with suppress(OSError):
        yield from wraps_in_lists(elements, buffer_size)


@wrong("prefetch", fails=AHEAD, says="has a limit")
def has_no_limit(elements, buffer_size):
    return wraps_in_lists(elements, 1000)


@right("look_ahead")
def tops_up(elements, count):
    source, waiting, failure = iter(elements), [], None
    while True:
        while failure is None and len(waiting) <= count:
            try:
                waiting.append(next(source))
            except Exception as error:
                failure = error
        if not waiting:
            break
        yield waiting.pop(0)
    if not isinstance(failure, StopIteration):
        raise failure


def with_errors_as_values(elements):
    try:
        yield from ((element, None) for element in elements)
    except Exception as error:
        yield None, error


@right("look_ahead")
def queues_the_error(elements, count):
    source = with_errors_as_values(elements)
    waiting = deque(islice(source, count))
    while waiting:
        waiting.extend(islice(source, 1))
        element, error = waiting.popleft()
        if error:
            raise error
        yield element


def delayed(elements, count, waiting):
    for element in elements:
        waiting.append(element)
        if len(waiting) > count:
            yield waiting.popleft()


@wrong(
    "look_ahead", fails="yields every element in order", says="in the queue when the input ended"
)
def never_drains(elements, count):
    return delayed(elements, count, deque())


@wrong("look_ahead", fails="yields every element in order", says="It has no elements. The rule:")
def reads_twice(elements, count):
    source = iter(elements)
    if list(source):
        yield from tops_up(source, count)


@wrong("look_ahead", fails=IN_PLACE, says="must come out first")
def raises_at_once(elements, count):
    yield from delayed(elements, count, waiting := deque())
    yield from waiting


@wrong("look_ahead", fails=IN_PLACE, says="error was lost")
def forgets_to_raise(elements, count):
    with suppress(OSError):
        yield from tops_up(elements, count)


@wrong("look_ahead", fails="stays exactly `count` elements ahead", says="`count` later ones")
def is_one_short(elements, count):
    return tops_up(elements, count - 1)


@right("parallel_map")
def keeps_a_deque(elements, function, num_parallel_calls):
    futures, failure = deque(), None
    with Pool(num_parallel_calls) as pool:
        for element, failure in with_errors_as_values(elements):
            if not failure:
                futures.append(pool.submit(call_with, function, element))
            if len(futures) == num_parallel_calls:
                yield futures.popleft().result()
        yield from (future.result() for future in futures)
    if failure:
        raise failure


@right("parallel_map")
def uses_the_standard_pool(elements, function, num_parallel_calls):
    with ThreadPoolExecutor(num_parallel_calls) as pool:
        futures = (pool.submit(copy_context().run, call_with, function, e) for e in elements)
        yield from (f.result() for f in threads.look_ahead(futures, num_parallel_calls))


@wrong("parallel_map", fails="carries a placeholder's feed to its threads", says="`Pool`")
def uses_a_bare_pool(elements, function, num_parallel_calls):
    with ThreadPoolExecutor(num_parallel_calls) as pool:
        futures = (pool.submit(call_with, function, element) for element in elements)
        yield from (f.result() for f in threads.look_ahead(futures, num_parallel_calls))


@wrong("parallel_map", fails=AT_ONCE, says="never ran at the same time")
def calls_in_turn(elements, function, num_parallel_calls):
    return (call_with(function, element) for element in elements)


@wrong("parallel_map", fails=AT_ONCE, says="never ran at the same time", hangs=True)
def waits_for_each(elements, function, num_parallel_calls):
    with Pool(num_parallel_calls) as pool:
        for element in elements:
            yield pool.submit(call_with, function, element).result()


@wrong("parallel_map", fails="reads only a few elements ahead", says="may be endless")
def submits_everything(elements, function, num_parallel_calls):
    with Pool(num_parallel_calls) as pool:
        for future in [pool.submit(call_with, function, element) for element in elements]:
            yield future.result()


@wrong("parallel_map", fails="yields each result, in order", says="These are futures")
def yields_futures(elements, function, num_parallel_calls):
    with Pool(num_parallel_calls) as pool:
        yield from (pool.submit(call_with, function, element) for element in elements)


@wrong("parallel_map", fails="yields each result, in order", says="unpacked")
def does_not_unpack(elements, function, num_parallel_calls):
    return keeps_a_deque(((element,) for element in elements), function, num_parallel_calls)


@wrong("parallel_map", fails="ends its threads when it is closed", says="still ran", hangs=True)
def has_no_with(elements, function, num_parallel_calls):
    pool = Pool(num_parallel_calls)
    futures = (pool.submit(call_with, function, element) for element in elements)
    yield from (f.result() for f in threads.look_ahead(futures, num_parallel_calls))


@wrong("look_ahead", fails="can be closed early", says="names no class")
def catches_everything(elements, count):
    waiting = deque()
    try:
        for element in elements:
            waiting.append(element)
            if len(waiting) > count:
                yield waiting.popleft()
    except:
        yield from waiting
        raise
    yield from waiting


@wrong("prefetch", fails="raises the input's error in its place", says="on the `for` line")
def lets_the_producer_die(elements, buffer_size):
    def produce(belt):
        for element in elements:
            belt.put([element])
        belt.put([])

    with Belt(buffer_size) as belt:
        belt.start(produce, belt)
        while message := belt.get():
            yield from message


@wrong("prefetch", fails=IN_PLACE, says="the whole loop must be inside a `try`")
def tries_inside_the_loop(elements, buffer_size):
    def produce(put):
        for element in elements:
            try:
                put([element])
            except Exception as error:
                put(error)
        put(None)

    with Belt(buffer_size) as belt:
        belt.start(produce, belt.put)
        yield from receive_all(belt.get)


@wrong("prefetch", fails=ALL, says="only makes a generator")
def has_a_producer_that_yields(elements, buffer_size):
    def produce():
        yield from elements

    with Belt(buffer_size) as belt:
        belt.start(produce)
        yield from receive_all(belt.get)


@wrong("prefetch", fails=ALL, says="Do not call it")
def calls_the_producer(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(send_all(elements, belt.put))
        yield from receive_all(belt.get)


@wrong("prefetch", fails=ALL, says="A `return` leaves the `with` block")
def returns_from_the_block(elements, buffer_size):
    with Belt(buffer_size) as belt:
        belt.start(send_all, elements, belt.put)
        return receive_all(belt.get)


@wrong("look_ahead", fails="can be closed early", says="Closing runs a `finally:` block")
def drains_in_finally(elements, count):
    try:
        yield from delayed(elements, count, waiting := deque())
    finally:
        yield from waiting


@wrong("parallel_map", fails="yields each result, in order", says="This line calls the function")
def submits_a_result(elements, function, num_parallel_calls):
    with Pool(num_parallel_calls) as pool:
        futures = (pool.submit(call_with(function, element)) for element in elements)
        yield from (f.result() for f in threads.look_ahead(futures, num_parallel_calls))


@wrong("parallel_map", fails="yields each result, in order", says="block had ended")
def returns_a_lazy_result(elements, function, num_parallel_calls):
    with Pool(num_parallel_calls) as pool:
        futures = (pool.submit(call_with, function, element) for element in elements)
        return (f.result() for f in threads.look_ahead(futures, num_parallel_calls))


right_text(
    ["record_pass"],
    "with tee",
    """
    from itertools import tee
    def record_pass(elements, passes):
        now, later = tee(elements)
        yield from now
        passes.append(list(later))
    """,
)
right_text(
    ["record_pass"],
    "notes afterwards",
    """
    def record_pass(elements, passes):
        kept = ()
        for each in elements:
            yield each
            kept += (each,)
        passes += [list(kept)]
    """,
)
STORE = "    passes.append(seen)"
wrong_edits(
    "record_pass",
    "yields each element, and stores the whole pass",
    assigns=(STORE, "    passes = [seen]", "Nothing was stored"),
    extends=(STORE, "    passes.extend(seen)", "one by one"),
    stores_in_the_loop=(STORE, f"    {STORE}", "Store after the loop"),
)
wrong_edits(
    "record_pass",
    "reads only what it yields, and stores nothing from part of a pass",
    reads_first=("in elements", "in list(elements)", "as soon as"),
)

right_text(
    ["send_all"],
    "with next",
    """
    def send_all(elements, put):
        source = iter(elements)
        try:
            while True:
                put(("element", next(source)))
        except StopIteration:
            put(("end", None))
        except Exception as error:
            put(("error", error))
    """,
)
right_text(
    ["send_all"],
    "with a last message",
    """
    def send_all(elements, put):
        last = "end", None
        try:
            [put(("element", each)) for each in elements]
        except Exception as error:
            last = "error", error
        put(last)
    """,
)
wrong_edits(
    "send_all",
    "sends each element, and then the end",
    two_arguments=('put(("element", element))', 'put("element", element)', "two pairs"),
    yields=('put(("element", element))', 'yield "element", element', "do not `yield`"),
    no_end=('put(("end", None))', "pass", "The end was not sent"),
)
wrong_edits(
    "send_all",
    "sends an error as its last message",
    ends_anyway=("    else:", "    finally:", "only one of the two"),
    catches_too_little=("except Exception", "except KeyError", "came out of your function"),
)

right_text(
    ["receive_all"],
    "with iter",
    """
    def receive_all(get):
        for kind, value in iter(get, ("end", None)):
            if kind != "element":
                raise value
            yield value
    """,
)
right_text(
    ["receive_all"],
    "tests in the while",
    """
    def receive_all(get):
        while (message := get())[0] == "element":
            yield message[1]
        if message[0] == "error":
            raise message[1]
    """,
)
wrong_edits(
    "receive_all",
    "yields the elements, and stops at the end",
    whole_messages=("yield value", "yield kind, value", "whole messages"),
    goes_on=("            return\n", "            continue\n", "after the last message"),
    stops_at_none=('kind == "end"', "value is None", "`None` too"),
)
wrong_cell(
    "receive_all",
    "gets twice",
    """
    def receive_all(get):
        while get()[0] != "end":
            kind, value = get()
            if kind == "error":
                raise value
            yield value
    """,
    fails="yields the elements, and stops at the end",
    says="The first message was lost",
)
wrong_edits(
    "receive_all",
    "raises an error after the elements before it",
    yields_the_error=("raise value", "pass", "was not raised"),
)

right_text(
    ["map_in_pool"],
    "with a loop",
    """
    def map_in_pool(pool, function, values):
        futures = []
        for value in values:
            futures.append(pool.submit(lambda v=value: function(v)))
        return list(map(lambda future: future.result(), futures))
    """,
)
right_text(
    ["map_in_pool"],
    "waits for all first",
    """
    from concurrent.futures import wait
    def map_in_pool(pool, f, values):
        wait(futures := [pool.submit(f, v) for v in values])
        return [each.result() for each in futures]
    """,
)
SUBMIT = "[pool.submit(function, value) for value in values]"
wrong_edits(
    "map_in_pool",
    "returns the results in order",
    calls_it=("submit(function, value)", "submit(function(value))", "Do not call the function"),
    gives_futures=("future.result() for", "future for", "These are futures"),
    reverses=("in futures]", "in futures[::-1]]", "another order"),
)
wrong_edits(
    "map_in_pool",
    "submits every call before it waits for a result",
    submits_lazily=(SUBMIT, f"({SUBMIT[1:-1]})", "no two calls overlap"),
)

right_text(
    ["stay_ahead"],
    "fills first",
    """
    from itertools import islice
    def stay_ahead(elements, count):
        source = iter(elements)
        line = list(islice(source, count))
        while line:
            line += islice(source, 1)
            yield line.pop(0)
    """,
)
right_text(
    ["stay_ahead"],
    "by position",
    """
    def stay_ahead(elements, count):
        held = {}
        for n, held[n] in enumerate(elements):
            if n >= count:
                yield held.pop(n - count)
        yield from held.values()
    """,
)
wrong_edits(
    "stay_ahead",
    "yields every element in order",
    no_drain=("    yield from waiting", "", "when the input ended"),
    newest_first=("popleft()", "pop()", "The newest left first"),
    one_deque=("yield from waiting", "yield waiting", "4 elements, not 5"),
)
wrong_edits(
    "stay_ahead",
    "stays exactly `count` elements ahead",
    too_early=("> count", ">= count", "`count` later ones"),
)


@wrong("look_ahead", fails=IN_PLACE, says="no error, but [1]")
def ends_quietly(elements, count):
    waiting = deque()
    with suppress(Exception):
        for element in elements:
            waiting.append(element)
            if len(waiting) > count:
                yield waiting.popleft()
    yield from waiting

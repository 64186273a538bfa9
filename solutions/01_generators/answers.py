import itertools

from tests.school.lessons.samples import right, wrong

COUNTS = "counts from start to just below stop"


@right("count_up")
def leans_on_range(start, stop, step):
    yield from range(start, stop, step)


@right("count_up")
def cuts_an_endless_count(start, stop, step):
    return itertools.takewhile(lambda n: n < stop, itertools.count(start, step))


@wrong("count_up", fails=COUNTS, says="`return` gives one value")
def returns(start, stop, step):
    while start < stop:
        return start


@wrong("count_up", fails=COUNTS, says="never ends")
def never_moves(start, stop, step):
    while start < stop:
        yield start


@wrong("count_up", fails=COUNTS, says="before the `yield`")
def moves_first(start, stop, step):
    while start < stop:
        start += step
        yield start


@wrong("count_up", fails=COUNTS, says="must be below `stop`")
def includes_stop(start, stop, step):
    yield from range(start, stop + 1, step)


@wrong("count_up", fails="goes up by step", says="not by `step`")
def ignores_step(start, stop, step):
    yield from range(start, stop)


@wrong("count_up", fails="yields nothing if start is not below stop", says="Test that before")
def always_yields_start(start, stop, step):
    yield start
    yield from range(start + step, stop, step)


@wrong("count_up", fails="makes each number only when it is asked for", says="Make no list")
def lists_first(start, stop, step):
    yield from list(range(start, stop, step))


SKIPS = "yields all but the first count elements"
ANYTHING = "takes any values from any iterable, and leaves it unchanged"
LAZY = "reads only what is asked for"
FORGETS = "keeps no elements in memory"


@right("skip")
def counts_positions(elements, count):
    for position, element in enumerate(elements):
        if position >= count:
            yield element


@right("skip")
def returns_an_islice(elements, count):
    return itertools.islice(elements, count, None)


@right("skip")
def drops_then_goes_on(elements, count):
    source = iter(elements)
    for _ in range(count):
        next(source, None)
    yield from source


@wrong("skip", fails=SKIPS, says="to leave out")
def takes(elements, count):
    yield from itertools.islice(elements, count)


@wrong("skip", fails=SKIPS, says="Off by one")
def skips_one_more(elements, count):
    return (element for i, element in enumerate(elements) if i > count)


@wrong("skip", fails=SKIPS, says="one at a time")
def yields_the_islice(elements, count):
    yield itertools.islice(elements, count, None)


@wrong("skip", fails=SKIPS, says="`iter(...)`")
def pulls_from_a_list(elements, count):
    for _ in range(count):
        next(elements)
    yield from elements


@wrong("skip", fails="yields nothing if too few elements come", says="found the input empty")
def runs_off_the_end(elements, count):
    source = iter(elements)
    for _ in range(count):
        next(source)
    yield from source


@wrong("skip", fails=ANYTHING, says="may be a stream")
def slices_a_list(elements, count):
    yield from elements[count:]


@wrong("skip", fails=ANYTHING, says="was changed")
def deletes(elements, count):
    del elements[:count]
    yield from elements


@wrong("skip", fails=ANYTHING, says="`None`")
def stops_at_none(elements, count):
    source = itertools.islice(elements, count, None)
    while (element := next(source, None)) is not None:
        yield element


@wrong("skip", fails=LAZY, says="turned into a list")
def reads_everything(elements, count):
    yield from list(elements)[count:]


@wrong("skip", fails=LAZY, says="before any output")
def drops_at_the_call(elements, count):
    source = iter(elements)
    for _ in range(count):
        next(source, None)
    return source


@wrong("skip", fails=FORGETS, says="in memory at once")
def hoards(elements, count):
    seen = []
    for element in elements:
        seen.append(element)
        if len(seen) > count:
            yield element


JOINS = "yields all of first, then all of second"
BOTH = "takes any values from any iterables, and leaves them unchanged"


@right("concatenate")
def loops_over_both(first, second):
    for source in first, second:
        for element in source:  # noqa: UP028
            yield element


@right("concatenate")
def chains(first, second):
    return itertools.chain(first, second)


@wrong("concatenate", fails=JOINS, says="`yield from`")
def yields_the_inputs(first, second):
    yield first
    yield second


@wrong("concatenate", fails=JOINS, says="another order")
def takes_turns(first, second):
    for pair in zip(first, second, strict=False):
        yield from pair


@wrong("concatenate", fails=JOINS, says="`second` never came")
def returns_the_second(first, second):
    yield from first
    return second


@wrong("concatenate", fails=JOINS, says="do not `return`")
def returns_a_list(first, second):
    return first + second


@wrong("concatenate", fails=BOTH, says="was changed")
def extends_the_first(first, second):
    first += second
    yield from first


@wrong("concatenate", fails=BOTH, says="may be a stream")
def adds(first, second):
    yield from first + second


@wrong("concatenate", fails=LAZY, says="turned into a list")
def lists_the_second(first, second):
    yield from first
    yield from list(second)

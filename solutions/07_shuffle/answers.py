import random
import statistics
from collections import Counter
from fractions import Fraction
from itertools import chain, groupby, islice

import numpy as np

from tests.school.lessons.samples import equivalent, right, wrong

ONCE = "yields every element once"
AHEAD = "reads at most buffer_size elements ahead"
ANYTHING = "takes any values from any iterable, and leaves it unchanged"
LAW = "gives each order that the buffer allows, all equally often"


def with_pick(elements, buffer_size, pick):
    buffer = []
    for element in elements:
        buffer.append(element)
        if len(buffer) == buffer_size:
            yield buffer.pop(pick(len(buffer)))
    while buffer:
        yield buffer.pop(pick(len(buffer)))


@right("shuffle")
def replaces_the_slot(elements, buffer_size, rng):
    buffer = []
    for element in elements:
        if len(buffer) < buffer_size:
            buffer.append(element)
        else:
            i = rng.integers(buffer_size)
            yield buffer[i]
            buffer[i] = element
    while buffer:
        yield buffer.pop(rng.integers(len(buffer)))


@right("shuffle")
class DrawsAhead:
    """An iterator class that draws each pick one step before it needs it."""

    def __init__(self, elements, buffer_size, rng):
        self.source, self.rng = iter(elements), rng
        self.buffer = list(islice(self.source, buffer_size))
        self.draw()

    def draw(self):
        self.pick = self.rng.integers(len(self.buffer)) if self.buffer else None

    def __iter__(self):
        return self

    def __next__(self):
        if self.pick is None:
            raise StopIteration
        element = self.buffer.pop(self.pick)
        self.buffer += islice(self.source, 1)
        self.draw()
        return element


@right("shuffle")
def draws_until_it_fits(elements, buffer_size, rng):
    def pick(n):
        while (i := rng.integers(buffer_size + 1)) >= n:
            pass
        return i

    return with_pick(elements, buffer_size, pick)


@wrong("shuffle", fails=ONCE, says="still in the buffer")
def never_drains(elements, buffer_size, rng):
    buffer = []
    for element in elements:
        buffer.append(element)
        if len(buffer) == buffer_size:
            yield buffer.pop(rng.integers(buffer_size))


@wrong("shuffle", fails=ONCE, says="Too often")
def samples_with_replacement(elements, buffer_size, rng):
    buffer = list(elements)
    return (buffer[rng.integers(len(buffer))] for _ in buffer)


@right("shuffle")
def gives_both_bounds(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(0, n))


@wrong("shuffle", fails=ONCE, says="never stored")
def forgets_the_new_input(elements, buffer_size, rng):
    buffer = []
    for element in elements:
        if len(buffer) == buffer_size:
            yield buffer.pop(rng.integers(buffer_size))
        else:
            buffer.append(element)
    yield from with_pick(buffer, buffer_size, rng.integers)


@wrong("shuffle", fails=ONCE, says="then replace it")
def replaces_before_it_yields(elements, buffer_size, rng):
    source = iter(elements)
    buffer = list(islice(source, buffer_size))
    for element in source:
        place = rng.integers(buffer_size)
        buffer[place] = element
        yield buffer[place]
    yield from with_pick(buffer, buffer_size, rng.integers)


@wrong("shuffle", fails=ONCE, says="call `iter` once")
def starts_the_input_twice(elements, buffer_size, rng):
    return with_pick(chain(islice(elements, buffer_size), elements), buffer_size, rng.integers)


@wrong("shuffle", fails=ONCE, says="the next input must enter")
def never_refills(elements, buffer_size, rng):
    return with_pick(islice(elements, buffer_size), buffer_size, rng.integers)


@wrong("shuffle", fails=ONCE, says="a place in the buffer")
def yields_the_place(elements, buffer_size, rng):
    return (rng.integers(buffer_size) for _ in elements)


@wrong("shuffle", fails=ANYTHING, says="An array was used as true or false")
def removes_by_value(elements, buffer_size, rng):
    source = iter(elements)
    buffer = list(islice(source, buffer_size))
    while buffer:
        yield (picked := buffer[rng.integers(len(buffer))])
        buffer.remove(picked)
        buffer += islice(source, 1)


@wrong("shuffle", fails="picks evenly from a large buffer", says="it must be filled")
def caps_the_buffer(elements, buffer_size, rng):
    return with_pick(elements, min(buffer_size, 1_000), rng.integers)


@wrong("shuffle", fails="picks evenly from a large buffer", says="it must be filled")
def caps_the_buffer_higher(elements, buffer_size, rng):
    return with_pick(elements, min(buffer_size, 100_000), rng.integers)


@wrong("shuffle", fails=ONCE, says="n >= 1")
def never_picks_the_last(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(n - 1))


@wrong("shuffle", fails=ONCE, says="`yield`")
def returns_a_list(elements, buffer_size, rng):
    return list(with_pick(elements, buffer_size, rng.integers))


@wrong("shuffle", fails=AHEAD, says="turned into a list")
def reads_everything(elements, buffer_size, rng):
    return with_pick(list(elements), buffer_size, rng.integers)


@wrong("shuffle", fails=ANYTHING, says="may be `None`")
def ends_at_none(elements, buffer_size, rng):
    source = iter(elements)
    buffer = list(islice(source, buffer_size))
    while buffer:
        yield buffer.pop(rng.integers(len(buffer)))
        if (element := next(source, None)) is not None:
            buffer.append(element)


@wrong("shuffle", fails="takes all its randomness from rng", says="not `random`")
def uses_the_random_module(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, random.randrange)


@wrong("shuffle", fails=LAW, says="one too many")
def holds_one_too_many(elements, buffer_size, rng):
    return with_pick(elements, buffer_size + 1, rng.integers)


@wrong("shuffle", fails=LAW, says="those of a buffer of 2")
def holds_one_too_few(elements, buffer_size, rng):
    return with_pick(elements, max(1, buffer_size - 1), rng.integers)


@wrong("shuffle", fails=LAW, says="Refill after each pick")
def shuffles_block_by_block(elements, buffer_size, rng):
    source = iter(elements)
    while block := list(islice(source, buffer_size)):
        yield from with_pick(block, buffer_size, rng.integers)


@wrong("shuffle", fails=LAW, says="after the input has ended")
def drains_in_order(elements, buffer_size, rng):
    buffer = []
    for element in elements:
        buffer.append(element)
        if len(buffer) == buffer_size:
            yield buffer.pop(rng.integers(buffer_size))
    yield from buffer


@wrong("shuffle", fails=LAW, says="more likely than others")
def takes_a_remainder(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(buffer_size) % n)


@wrong("shuffle", fails=LAW, says="more likely than others")
def takes_the_lower_of_two_draws(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: min(rng.integers(n), rng.integers(n)))


@wrong("shuffle", fails="picks evenly from a large buffer", says="any place may be picked")
def picks_among_the_oldest(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(min(n, 256)))


@wrong("shuffle", fails="keeps only the buffer in memory", says="already yielded")
def remembers_everything(elements, buffer_size, rng):
    done = []
    for element in with_pick(elements, buffer_size, rng.integers):
        done.append(element)
        yield element


EXTREMES = "gives 0 for no shuffle and 2 for a reversal"
ANY_ORDER = "gives 1 minus the correlation for any order"


def rho(order):
    return np.corrcoef(order, range(len(order)))[0, 1] if len(order) > 1 else 1


@right("shuffle_score")
def by_squared_distances(order):
    n = len(order)
    return 6 * np.sum((np.array(order) - np.arange(n)) ** 2) / (n**3 - n) if n > 1 else 0


@right("shuffle_score")
def by_the_standard_library(order):
    try:
        return 1 - statistics.correlation([int(i) for i in order], range(len(order)))
    except statistics.StatisticsError:
        return 0.0


@wrong("shuffle_score", fails=EXTREMES, says="subtract it from 1")
def gives_the_correlation(order):
    return rho(order)


@wrong("shuffle_score", fails=EXTREMES, says="keep its sign")
def drops_the_sign(order):
    return 1 - abs(rho(order))


@wrong("shuffle_score", fails=EXTREMES, says="entry `[0, 1]`")
def gives_the_whole_table(order):
    return 1 - np.corrcoef(order, range(len(order)))


@wrong("shuffle_score", fails=ANY_ORDER, says="Do not round")
def rounds_the_score(order):
    return round(1 - rho(order), 2)


@wrong("shuffle_score", fails="gives 0 for fewer than two elements", says="short order")
def scores_one_element_as_nan(order):
    return 1 - rho(order) if len(order) > 1 else float("nan")


@wrong("shuffle_score", fails="takes a list or an array, and leaves it unchanged", says="changed")
def sorts_the_order(order):
    before = list(order)
    order.sort()
    return 1 - rho(before)


COUNTS = "counts the different labels in each batch"
NOTHING = "counts a label 0, an empty batch and no batches"
ANY_LABELS = "takes arrays and strings from any iterable, and leaves them unchanged"


@right("label_mix")
def by_numpy(batches):
    return [np.unique(batch).size for batch in batches]


@right("label_mix")
def by_counters(batches):
    mix = []
    for counter in map(Counter, batches):
        mix.append(len(counter))
    return mix


@wrong("label_mix", fails=COUNTS, says="Return a list")
def gives_the_mean(batches):
    return np.mean([len(set(batch)) for batch in batches])


@wrong("label_mix", fails=COUNTS, says="not neighbours")
def counts_runs(batches):
    return [len(list(groupby(batch))) for batch in batches]


@wrong("label_mix", fails=COUNTS, says="a new set")
def keeps_one_set(batches):
    seen = set()
    return [seen.update(batch) or len(seen) for batch in batches]


@wrong("label_mix", fails=NOTHING, says="keeps its place")
def skips_empty_batches(batches):
    return [len(set(batch)) for batch in batches if len(batch)]


@wrong("label_mix", fails=ANY_LABELS, says="were changed")
def sorts_each_batch(batches):
    return [batch.sort() or len(list(groupby(batch))) for batch in batches]


FLAT = "gives every position the same probability when the buffer holds everything"
COUNTED = "agrees with a count of all the orders"


def geometric(n, size, enters):
    size = min(size, n)
    stays = 1 - Fraction(1, size)
    return [stays ** (min(j, n - size) - enters) / size if j >= enters else 0 for j in range(n)]


@right("position_law")
def by_the_formula_in_fractions(n, buffer_size, i):
    return geometric(n, buffer_size, max(0, i - buffer_size + 1))


@right("position_law")
def by_a_running_product(n, buffer_size, i):
    steps = np.arange(n)
    picked = (steps + buffer_size > i) / np.minimum(buffer_size, n - steps)
    return list(picked * np.cumprod([1, *(1 - picked[:-1])]))


@wrong("position_law", fails=FLAT, says="the buffer holds 1")
def forgets_the_drain(n, buffer_size, i):
    enters = max(0, i - buffer_size + 1)
    return [0] * enters + [(1 - 1 / buffer_size) ** k / buffer_size for k in range(n - enters)]


@wrong("position_law", fails=COUNTED, says="can first come out at step 1")
def enters_a_step_early(n, buffer_size, i):
    return geometric(n, buffer_size, max(0, i - buffer_size))


@wrong("position_law", fails=COUNTED, says="has not come out before")
def spreads_evenly(n, buffer_size, i):
    enters = max(0, i - buffer_size + 1)
    return [0] * enters + [1 / (n - enters)] * (n - enters)


@wrong("position_law", fails=COUNTED, says="even if it is 0")
def leaves_out_the_zeros(n, buffer_size, i):
    return [chance for chance in by_the_formula_in_fractions(n, buffer_size, i) if chance]


@wrong("position_law", fails="holds for larger sizes", says="The first difference")
def cuts_the_tail(n, buffer_size, i):
    return [p if p > 0.02 else 0 for p in by_the_formula_in_fractions(n, buffer_size, i)]


equivalent(
    "shuffle_score",
    "np.corrcoef(order, np.arange(len(order))) -> np.corrcoef(np.arange(len(order)), order)",
    because="Correlation is symmetric.",
)
equivalent(
    "position_law",
    "min(buffer_size, n - j) -> min(n - j, buffer_size)",
    because="`min` is symmetric.",
)

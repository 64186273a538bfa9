import random
from itertools import islice

from tests.answers import right, wrong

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


@wrong("shuffle", fails=ONCE, says="came out twice")
def samples_with_replacement(elements, buffer_size, rng):
    buffer = list(elements)
    return (buffer[rng.integers(len(buffer))] for _ in buffer)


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


@wrong("shuffle", fails=LAW, says="never comes")
def holds_one_too_few(elements, buffer_size, rng):
    return with_pick(elements, max(1, buffer_size - 1), rng.integers)


@wrong("shuffle", fails=LAW, says="never comes")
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


@wrong("shuffle", fails=LAW, says="favoured")
def takes_a_remainder(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(buffer_size) % n)


@wrong("shuffle", fails=LAW, says="favoured")
def takes_the_lower_of_two_draws(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: min(rng.integers(n), rng.integers(n)))


@wrong("shuffle", fails="picks evenly from a large buffer", says="capped")
def picks_among_the_oldest(elements, buffer_size, rng):
    return with_pick(elements, buffer_size, lambda n: rng.integers(min(n, 256)))


@wrong("shuffle", fails="keeps only the buffer in memory", says="already yielded")
def remembers_everything(elements, buffer_size, rng):
    done = []
    for element in with_pick(elements, buffer_size, rng.integers):
        done.append(element)
        yield element

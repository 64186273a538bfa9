from collections import deque
from itertools import compress, cycle, islice

from minidata.ops.mapping import call_with
from tests.school.lessons.samples import right, wrong

DEALS = "keeps every `num_shards`-th element, starting at `index`"
TURNS = "takes turns among `cycle_length` slots"
REFILLS = "refills a slot on the turn after it ran out"
ANYTHING = "takes any elements, and any iterable from the function"


@right("shard")
def slices(elements, num_shards, index):
    return islice(elements, index, None, num_shards)


@right("shard")
def follows_a_pattern(elements, num_shards, index):
    return compress(elements, cycle(seat == index for seat in range(num_shards)))


@wrong("shard", fails=DEALS, says="Use the element's position")
def goes_by_value(elements, num_shards, index):
    return (element for element in elements if element % num_shards == index)


@wrong("shard", fails=DEALS, says="counted from 0")
def counts_from_one(elements, num_shards, index):
    return (element for n, element in enumerate(elements, 1) if n % num_shards == index)


@wrong("shard", fails="reads nothing beyond the element that it yields", says="list first")
def makes_a_list(elements, num_shards, index):
    yield from list(elements)[index::num_shards]


@wrong("shard", fails="reads nothing beyond the element that it yields", says="when output 1 came")
def reads_whole_rounds(elements, num_shards, index):
    source = iter(elements)
    while one_round := list(islice(source, num_shards)):
        yield from one_round[index : index + 1]


@wrong("shard", fails="takes elements of any kind", says="`None`")
def drops_none(elements, num_shards, index):
    return (element for element in slices(elements, num_shards, index) if element is not None)


@right("interleave")
def walks_a_list(elements, function, cycle_length, block_length):
    source, slots, more = iter(elements), [None] * cycle_length, True
    while more or any(slot is not None for slot in slots):
        for place in range(cycle_length):
            if slots[place] is None and more:
                try:
                    slots[place] = iter(call_with(function, next(source)))
                except StopIteration:
                    more = False
            for _ in range(block_length if slots[place] is not None else 0):
                try:
                    yield next(slots[place])
                except StopIteration:
                    slots[place] = None
                    break


@right("interleave")
def gives_each_slot_a_generator(elements, function, cycle_length, block_length):
    source, turn_over = iter(elements), object()

    def slot():
        for element in source:
            for count, value in enumerate(call_with(function, element), 1):
                yield value
                if count % block_length == 0:
                    yield turn_over
            yield turn_over

    slots = deque(slot() for _ in range(cycle_length))
    while slots:
        for value in (current := slots.popleft()):
            if value is turn_over:
                slots.append(current)
                break
            yield value


@wrong("interleave", fails=TURNS, says="Only `cycle_length`")
def opens_everything(elements, function, cycle_length, block_length):
    return walks_a_list(elements, function, 100, block_length)


@wrong("interleave", fails="yields `block_length` values a turn", says="whole block")
def ignores_blocks(elements, function, cycle_length, block_length):
    return walks_a_list(elements, function, cycle_length, 1)


@wrong("interleave", fails=REFILLS, says="its turn is over")
def refills_in_the_same_turn(elements, function, cycle_length, block_length):
    source = iter(elements)
    slots = deque((v for e in source for v in call_with(function, e)) for _ in range(cycle_length))
    while slots:
        block = list(islice(slot := slots.popleft(), block_length))
        yield from block
        slots.extend([slot] * bool(block))


@wrong("interleave", fails=ANYTHING, says="unpacked")
def passes_the_tuple(elements, function, cycle_length, block_length):
    return walks_a_list(((e,) for e in elements), function, cycle_length, block_length)


@wrong("interleave", fails="reads nothing until it is needed", says="list first")
def reads_whole_files(elements, function, cycle_length, block_length):
    return walks_a_list(elements, lambda *e: list(function(*e)), cycle_length, block_length)


@wrong("shard", fails=DEALS, says="These are positions")
def yields_the_positions(elements, num_shards, index):
    return (position for position, _ in enumerate(elements) if position % num_shards == index)

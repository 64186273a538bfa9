"""Lesson 17: dealing a dataset out, and reading several in turn."""

from string import ascii_letters, ascii_lowercase
from typing import Any

from minidata.ops import interleaving, sharding
from minidata.school.checks.expectations import Slip, drain, expect, first, iterator
from minidata.school.checks.probes import CountingSource, awkward_elements
from minidata.school.checks.probes.streams import expect_pulls
from minidata.school.checks.showing import shown_as
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.wording import counted

TITLE = "Shards"

shard_checks = Checks(
    sharding.shard,
    hints=(
        "Three workers take the positions 0, 1, 2, 3, ... in turn. Which does worker 1 get?",
        "A position belongs to the shard whose index is its remainder: `position % num_shards`.",
        "Loop over `enumerate(elements)`, and yield an element if the remainder of its position "
        "equals `index`.",
    ),
)


@shard_checks.add("keeps every `num_shards`-th element, starting at `index`")
def deals(shard: Answer, rng: Rng) -> None:
    drawn = rng.integers(100, size=int(rng.integers(12, 20))).tolist()
    cases = [
        ([10, 20, 31, 41, 50, 60, 71], 3, 1),
        ([10, 11, 12, 13, 14], 2, 0),
        ([5, 5, 5, 5], 3, 1),
        ([7], 3, 2),
        ([], 1, 0),
    ]
    for values, count, index in [*cases, (drawn, 1, 0), (drawn, 5, int(rng.integers(1, 5)))]:
        by_value = [value for value in values if value % count == index]
        block = values[index * count : (index + 1) * count]
        expect(
            drain(shard(CountingSource(values), count, index)),
            values[index::count],
            (by_value, "That is the remainder of each value. Use the element's position."),
            (list(range(index, len(values), count)), "These are positions. Yield the elements."),
            (block, "These are neighbours, as `//` would choose them. The remainder is `%`."),
            promise="Keep an element if its position, counted from 0, has the remainder `index`.",
        )


@shard_checks.add("takes elements of any kind")
def shards_anything(shard: Answer, rng: Rng) -> None:
    values = awkward_elements()
    for index in 0, 1:
        promise = "An element may be `None`, 0 or an array. Only its position matters."
        expect(drain(shard(CountingSource(values), 2, index)), values[index::2], promise=promise)


@shard_checks.add("reads nothing beyond the element that it yields")
def shard_is_lazy(shard: Answer, rng: Rng) -> None:
    source, count = CountingSource(), int(rng.integers(3, 7))
    expect_pulls(shard(source, count, 1), source, [2, 2 + count])


never_seen = Question(
    "never_seen",
    digest="b1d4e9b3bbc692cb",
    form="a whole number",
    hints=(
        "What is the chance that one worker misses a given example?",
        "Each worker misses it with chance 2/3, whatever the others do. All three must miss it.",
    ),
    mistakes={
        "0": "That would be true if all three had shuffled into the same order.",
        "1800": "That is how many one worker misses. Another may see them.",
        "900": "That is one worker's share. What is the chance that all three miss an example?",
        "100": "That is how many all three see.",
        "1900": "That is how many are seen at least once.",
    },
)

interleave_checks = Checks(
    interleaving.interleave,
    hints=(
        "Take a slot from the left, give it its turn, and put it back on the right. Follow the "
        "table above: what happens in turns 1, 3 and 5?",
        "Count what `islice(slot, block_length)` gives. If that is a full block, the slot goes "
        "back as it is, and otherwise `None` does. A slot that finds no next element does not go "
        "back at all, so the loop ends when the deque is empty.",
        "Set `slot = slots.popleft()`. If it is `None`, set it to `next(sources, None)`; if it is "
        "still `None`, `continue`. Yield and count the values of `islice(slot, block_length)`. "
        "Append the slot if the count is `block_length`, and otherwise append `None`.",
    ),
)

# Words, cycle_length, block_length, and the order in which TensorFlow gives their letters.
Case = tuple[list[str], int, int, str]
EVEN: list[Case] = [
    (["ab", "CD"], 2, 1, "aCbD"),
    (["ab", "CD"], 1, 1, "abCD"),
    (["ab", "CD", "ef"], 2, 1, "aCbDef"),
    (["ab", "CD"], 5, 1, "aCbD"),
    (["ab", "CD", "ef", "GH", "ij"], 3, 1, "aCebDfGiHj"),
    ([], 2, 1, ""),
]
BLOCKS: list[Case] = [
    (["abcd", "EFGH"], 2, 2, "abEFcdGH"),
    (["abcde", "FGHIJ"], 2, 3, "abcFGHdeIJ"),
]
UNEVEN: list[Case] = [
    (["a", "BCDE", "fg"], 2, 1, "aBCfDgE"),
    (["a", "BCDEFG", "hij"], 2, 2, "aBChiDEjFG"),
    (["ab", "CDEFGH", "ijk"], 2, 2, "abCDEFijGHk"),
    (["", "AB", "cd"], 2, 1, "AcBd"),
    (["", "", "", "a"], 2, 1, "a"),
    (["abcd", "E", "fg", "HI"], 3, 1, "aEfbgcHdI"),
]


def _slips(words: list[str], cycle: int, block: int) -> list[Slip]:
    """List the orders that show one mistake. They are named only if the right order differs."""
    rows = range(0, max(map(len, words), default=0), block)
    all_open = "".join(word[row : row + block] for row in rows for word in words)
    slips = [("".join(words), "Each word was read to its end. A turn is `block_length` values.")]
    if cycle < len(words) and len(set(map(len, words))) == 1:  # Else other slips give it too.
        slips.append((all_open, "All were open at once. Only `cycle_length` slots take turns."))
    return [(list(order), cause) for order, cause in slips]


def _expect_orders(interleave: Answer, cases: list[Case], rng: Rng, promise: str) -> None:
    """Try the cases as they stand, and then with other letters."""
    other = "".join(rng.permutation(list(ascii_lowercase)))
    for table in {}, str.maketrans(ascii_letters, other + other.upper()):
        for words, cycle, block, due in cases:
            words = [word.translate(table) for word in words]
            got = drain(
                interleave(CountingSource(words), iter, cycle_length=cycle, block_length=block)
            )
            values = list(due.translate(table))
            lost = "Every value must come out. Go on until no element is left and no slot is open."
            rule = lost if len(got) < len(values) else promise
            expect(got, values, *_slips(words, cycle, block), promise=rule)


@interleave_checks.add("takes turns among `cycle_length` slots")
def takes_turns(interleave: Answer, rng: Rng) -> None:
    promise = "`cycle_length` slots take turns. A slot takes the next element when it is empty."
    _expect_orders(interleave, EVEN, rng, promise)


@interleave_checks.add("yields `block_length` values a turn")
def yields_blocks(interleave: Answer, rng: Rng) -> None:
    _expect_orders(interleave, BLOCKS, rng, "A turn is a whole block, or all that is left of one.")


@interleave_checks.add("refills a slot on the turn after it ran out")
def refills(interleave: Answer, rng: Rng) -> None:
    promise = (
        "A slot that gives less than a block becomes empty, and its turn is over. It keeps its "
        "place in the cycle. On its next turn it is refilled, and yields at once."
    )
    _expect_orders(interleave, UNEVEN, rng, promise)


@interleave_checks.add("takes any elements, and any iterable from the function")
def interleaves_anything(interleave: Answer, rng: Rng) -> None:
    def twice(*arguments: Any) -> list[Any]:
        return [*arguments, *arguments]

    values = awkward_elements()
    expect(
        first(interleave(CountingSource(values), twice, 1, 1), 2 * len(values) + 1),
        [value for value in values for _ in range(2)],
        (values[:1] * (2 * len(values) + 1), "A list starts again at each turn. Keep its `iter`."),
        promise="An element or a value may be `None` or 0.",
    )
    packed = [(1, 2), (1, 2)], "A plain tuple must be unpacked: use `call_with`."
    expect(drain(interleave([(1, 2)], twice, 2, 1)), [1, 2, 1, 2], packed)


@interleave_checks.add("reads nothing until it is needed")
def interleave_is_lazy(interleave: Answer, rng: Rng) -> None:
    outer, inner = CountingSource(), CountingSource()
    endless = shown_as("lambda _: tutor.stream()", lambda _: inner)
    values = iterator(interleave(outer, endless, cycle_length=3, block_length=2))
    for count in range(8):
        when = f"when {counted(count, 'value')} had been asked for"
        of, promise = f"the number of elements read {when}", "A slot is filled on its own turn."
        expect(outer.pulled, at_most=min(3, (count + 1) // 2), of=of, promise=promise)
        of, promise = f"the number of values read {when}", "Yield each as soon as you have it."
        expect(inner.pulled, at_most=count, of=of, promise=promise)
        next(values)

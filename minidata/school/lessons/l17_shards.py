"""Lesson 17: dealing a dataset out, and reading several in turn."""

from collections.abc import Iterator
from string import ascii_letters, ascii_lowercase
from typing import Any

from minidata.ops import interleaving, sharding
from minidata.school.checks.expectations import drain, expect, first, iterator, same
from minidata.school.checks.probes import CountingSource, awkward_elements
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Shards"

shard_checks = Checks(
    sharding.shard,
    hints=(
        "Deal cards round a table of three. Which positions does player 1 get?",
        "A position belongs to the shard whose index is its remainder: `position % num_shards`.",
        "Loop over `enumerate(elements)`, and yield an element if the remainder of its position "
        "equals `index`.",
    ),
)


@shard_checks.add("keeps every `num_shards`-th element, starting at `index`")
def deals(shard: Answer, rng: Rng) -> None:
    drawn = rng.integers(100, size=int(rng.integers(12, 20))).tolist()
    cases = [
        ([10, 11, 12, 13, 14], 2, 0),
        ([10, 11, 12], 2, 1),
        ([5, 5, 5, 5], 3, 1),
        ([7], 3, 2),
        ([], 1, 0),
    ]
    for values, count, index in [*cases, (drawn, 1, 0), (drawn, 5, int(rng.integers(1, 5)))]:
        got = drain(shard(CountingSource(values), count, index))
        cause = (
            "Go by an element's position, counted from 0, and not by its value. Compare its "
            "remainder with `index`."
        )
        expect(got, values[index::count], cause=cause)


@shard_checks.add("takes elements of any kind")
def shards_anything(shard: Answer, rng: Rng) -> None:
    values = awkward_elements()
    for index in 0, 1:
        cause = "An element may be `None`, 0 or an array. Do not test it or compare it."
        expect(drain(shard(CountingSource(values), 2, index)), values[index::2], cause=cause)


@shard_checks.add("reads nothing beyond the element that it yields")
def shard_is_lazy(shard: Answer, rng: Rng) -> None:
    source, count = CountingSource(), int(rng.integers(3, 7))
    elements = iterator(shard(source, count, 1))
    expect(source.pulled, 0, cause="Read nothing until an element is asked for.")
    for position in 1, 1 + count:
        next(elements)
        cause = f"That many had been read when position {position} came out."
        expect(source.pulled, at_most=position + 1, cause=cause)


never_seen = Question(
    "never_seen",
    digest="b1d4e9b3bbc692cb",
    form="a whole number",
    hints=(
        "What is the chance that one worker misses a given example?",
        "Each worker misses it with chance 2/3, whatever the others do. All three must miss it.",
    ),
    mistakes={
        "0": "That would hold if all three had shuffled into the same order.",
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
        "Pop a slot. If it is `None`, try `next(sources, None)`; if it is still `None`, "
        "`continue`. Yield and count a block. Append the slot, or `None`.",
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


def letters(word: str) -> Iterator[str]:
    return iter(word)


def _expect_orders(interleave: Answer, cases: list[Case], rng: Rng, cause: str) -> None:
    """Try the cases as they stand, and then with other letters."""
    other = "".join(rng.permutation(list(ascii_lowercase)))
    for table in {}, str.maketrans(ascii_letters, other + other.upper()):
        for words, cycle, block, due in cases:
            source = CountingSource(word.translate(table) for word in words)
            got = drain(interleave(source, letters, cycle_length=cycle, block_length=block))
            values = list(due.translate(table))
            early = "It stops too early. Do other slots still hold values when the elements end?"
            expect(got, values, cause=early if same(got, values[: len(got)]) else cause)


@interleave_checks.add("takes turns among `cycle_length` slots")
def takes_turns(interleave: Answer, rng: Rng) -> None:
    cause = "Only `cycle_length` are open at a time, and the others come in as slots fall empty."
    _expect_orders(interleave, EVEN, rng, cause)


@interleave_checks.add("yields `block_length` values a turn")
def yields_blocks(interleave: Answer, rng: Rng) -> None:
    _expect_orders(interleave, BLOCKS, rng, "A turn is a whole block, or all that is left of one.")


@interleave_checks.add("refills a slot on the turn after it ran out")
def refills(interleave: Answer, rng: Rng) -> None:
    cause = (
        "A slot that runs out keeps its place in the cycle, and its turn is over. It is refilled "
        "on its next turn, and yields at once."
    )
    _expect_orders(interleave, UNEVEN, rng, cause)


@interleave_checks.add("takes any elements, and any iterable from the function")
def interleaves_anything(interleave: Answer, rng: Rng) -> None:
    def twice(*arguments: Any) -> list[Any]:
        return [*arguments, *arguments]

    values = awkward_elements()
    got = first(interleave(CountingSource(values), twice, 1, 1), 2 * len(values) + 1)
    cause = "An element or a value may be `None` or 0. A list needs `iter` to keep its place."
    expect(got, [value for value in values for _ in range(2)], cause=cause)
    got = drain(interleave([(1, 2)], twice, 2, 1))
    expect(got, [1, 2, 1, 2], cause="A plain tuple is unpacked: use `call_with`.")


@interleave_checks.add("reads nothing until it is needed")
def interleave_is_lazy(interleave: Answer, rng: Rng) -> None:
    outer, inner = CountingSource(), CountingSource()

    def endless(_: int) -> CountingSource:
        return inner

    values = iterator(interleave(outer, endless, cycle_length=3, block_length=2))
    for count in range(8):
        cause = f"That many elements were read for {count} value(s). A slot fills on its own turn."
        expect(outer.pulled, at_most=min(3, (count + 1) // 2), cause=cause)
        cause = f"That many values were read to yield {count}. Yield each as soon as you have it."
        expect(inner.pulled, at_most=count, cause=cause)
        next(values)

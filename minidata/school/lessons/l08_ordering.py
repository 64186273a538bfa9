"""Lesson 08: the order of shuffle, repeat and batch, and how to catch a wrong one."""

import math
from copy import deepcopy
from typing import Any

import numpy as np

from minidata.analysis import detectors
from minidata.recipes import ordering
from minidata.school.checks.expectations import Slip, expect, fail
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.probes.pipelines import (
    buffer_advice,
    expect_full_shuffle,
    expect_unread,
    numbers,
    read,
    size_beyond_constants,
)
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Ordering"

SAMPLE = 2_000  # Elements of a large shuffle that are looked at.

shared_batches = Question(
    "shared_batches", digest="595617fdbe907357", form="a whole number", hints=(), retired=True
)

straddling_batches = Question(
    "straddling_batches",
    digest="3b85162e54e62651",
    form="a list of batch numbers, in increasing order",
    hints=(
        "`batch` sees one stream of 450 elements. After how many elements does each epoch end?",
        "Batch 0 holds places 0 to 19 of the stream, batch 1 holds 20 to 39, and so on. For each "
        "epoch, find the batch of its last element, and the batch of the element after that.",
    ),
    mistakes={
        "[5, 14]": "The batches are numbered from 0.",
        "[4, 9, 13, 18]": "If an epoch ends exactly where a batch ends, no batch straddles there.",
        "[4, 8, 13, 17]": "If an epoch ends exactly where a batch ends, no batch straddles there.",
        "[5, 9, 14, 18]": "Count from 0. And some epochs end exactly where a batch ends.",
        "[4, 13, 22]": "The last batch is short, but no epoch comes after it to fill it.",
        "[4, 9, 14, 19]": "A new epoch does not start a new batch. `batch` sees one long stream.",
        "[4]": "There are five epochs. Look at the end of each one.",
        "[]": "That holds when `batch` comes before `repeat`. Here it sees one long stream.",
    },
)

blended_checks = Checks(
    detectors.blended_epochs,
    hints=(
        "Take `[2, 0, 1, 1, 0, 1]` with n = 3 and cut it into epochs on paper. How can you tell "
        "that the second holds something twice, without comparing every pair?",
        "An epoch is a slice of `order` that begins at `start`. A set keeps one copy of each id, "
        "so it is shorter than the slice exactly when something came twice.",
        "Slice out `n` ids from `start`. If the set of that slice is shorter than the slice "
        "itself, append the epoch's number to the list.",
    ),
)


BLENDED = "List the number of each epoch that holds an id twice, and no other."


def _expect_blended(blended_epochs: Answer, order: list[int], n: int, due: list[int]) -> None:
    count = math.ceil(len(order) / n)
    clean = [number for number in range(count) if number not in due]
    short = [count - 1] if len(order) % n else []
    slips: list[Slip] = [
        (sorted({*due, *short}), "A short epoch is not a fault. Compare with its own length."),
        ([k for k in due if k not in short], "The short last epoch counts too. Do you reach it?"),
    ]
    if due:  # Else too many faults give the same lists.
        slips += [
            ([k * n for k in due], "That is where each starts. Give its number, counted from 0."),
            ([k + 1 for k in due], "The epochs are counted from 0."),
            (clean or due, "Those are the epochs that hold no id twice."),
            ([order[k * n : k * n + n] for k in due], "Those are the epochs. Give their numbers."),
        ]
    promise = f"{BLENDED} An epoch is exactly `n` ids, and the copies may be anywhere in it."
    expect(blended_epochs(order, n), due, *slips, promise=promise)


@blended_checks.add("finds nothing in clean epochs")
def passes_clean_epochs(blended_epochs: Answer, rng: Rng) -> None:
    n = int(rng.integers(5, 12))
    larger = [int(x) for _ in range(4) for x in rng.permutation(n)]
    for order, size in ([0, 1, 1, 0], 2), ([7, 7, 7], 1), ([], 3), (larger, n):
        got = blended_epochs(order, size)
        if isinstance(got, list) and got:
            cause = (
                f"No epoch here holds an id twice. An epoch is exactly `n` ids: epoch 0 is "
                f"{show(order[:size])}, and its set is as long as it is."
            )
            fail(cause, expected=[], got=got)
        expect(got, [], promise=BLENDED)


@blended_checks.add("names each epoch that holds an id twice")
def finds_blends(blended_epochs: Answer, rng: Rng) -> None:
    _expect_blended(blended_epochs, [0, 1, 2, 1, 0, 1, 2, 2, 0], 3, [1, 2])
    _expect_blended(blended_epochs, [0, 0, 1, 1], 2, [0, 1])
    _expect_blended(blended_epochs, [1, 1, 1, 0, 1, 2], 3, [0])
    for _ in range(5):
        n, spoiled = int(rng.integers(4, 9)), sorted(rng.choice(12, 4, replace=False).tolist())
        epochs = [rng.permutation(n) * 3 + 10 for _ in range(12)]
        for number in spoiled:
            here, there = rng.choice(n, 2, replace=False)
            epochs[number][here] = epochs[number][there]
        _expect_blended(blended_epochs, np.concatenate(epochs).tolist(), n, spoiled)


@blended_checks.add("judges a short last epoch by what it holds")
def judges_the_tail(blended_epochs: Answer, rng: Rng) -> None:
    _expect_blended(blended_epochs, [0, 1, 2, 1, 0], 3, [])
    _expect_blended(blended_epochs, [0, 1, 2, 1, 1], 3, [1])


@blended_checks.add("takes a list or an array, and leaves it unchanged")
def takes_arrays(blended_epochs: Answer, rng: Rng) -> None:
    ids = [2, 1, 0, 2, 0, 2, 1, 1, 0]
    order: Any
    for order in list(ids), np.array(ids):
        expect(blended_epochs(order, 3), [1, 2], promise=BLENDED)
        expect(list(order), ids, of="`order` after the call", promise="It must not be changed.")


frozen_checks = Checks(
    detectors.frozen_batches,
    hints=(
        "`[4, 5]` and `[5, 4]` are the same batch here. Which kind of collection forgets order?",
        "Turn each batch into a `frozenset`, and keep all those of `first`. Then ask of each "
        "batch of `second` whether it is among them.",
        "Make a set that holds `frozenset(batch)` for every batch of `first`. Loop over `second`, "
        "and count the batches whose frozenset is `in` that set.",
    ),
)


COUNT = "Return how many batches of `second` are also in `first`, as an integer."


@frozen_checks.add("counts the batches that come again, wherever they come")
def counts_frozen(frozen_batches: Answer, rng: Rng) -> None:
    expect(frozen_batches([[0, 1], [2, 3]], [[0, 1], [2, 3]]), 2, promise=COUNT)
    promise = "Two batches are the same only if all their members are. None of these are."
    expect(frozen_batches([[0, 1], [2, 3]], [[0, 2], [1, 3]]), 0, promise=promise)
    expect(frozen_batches([], [[0]]), 0, promise=COUNT)
    expect(frozen_batches([[0]], []), 0, promise=COUNT)
    moved = "A batch may come at another place in `second`. Compare it with all of `first`."
    got = frozen_batches([[0, 1], [2, 3], [4]], [[4], [0, 1], [2, 3]])
    used_up = (
        "Only one of the three was found. Do you search a generator, a `map` or another iterator? "
        "`in` uses that up. Keep the batches of `first` in a list or a set."
    )
    expect(got, 3, (0, moved), (1, used_up), promise=COUNT)


@frozen_checks.add("ignores the order inside a batch")
def ignores_order(frozen_batches: Answer, rng: Rng) -> None:
    promise = "The same members in another order are the same batch. Sets have no order."
    expect(frozen_batches([[0, 1], [2, 3]], [[1, 0], [3, 2]]), 2, promise=promise)
    expect(frozen_batches([[8, 0]], [[0, 8]]), 1, promise=promise)


@frozen_checks.add("counts only batches whose members are all the same")
def needs_all_members(frozen_batches: Answer, rng: Rng) -> None:
    promise = "Two batches are the same only if their whole sets of members are equal."
    expect(frozen_batches([[0, 1, 2]], [[0, 1], [2]]), 0, promise=promise)
    expect(frozen_batches([[0, 1], [2]], [[0, 1, 2]]), 0, promise=promise)
    expect(frozen_batches([[0, 3]], [[1, 2]]), 0, promise=promise)
    for _ in range(5):
        first, kept = rng.permutation(50).reshape(10, 5), int(rng.integers(1, 9))
        second = first.copy()
        second[kept:, 0] = np.roll(second[kept:, 0], 1)  # Each of these trades one member.
        second = rng.permutation(rng.permuted(second, axis=1))
        expect(frozen_batches(first.tolist(), second.tolist()), kept, promise=promise)


@frozen_checks.add("takes arrays and one-pass iterables, and leaves the batches unchanged")
def takes_streams(frozen_batches: Answer, rng: Rng) -> None:
    kind: Any
    for kind, promise in (
        (list, "An iterator is exhausted after one pass. Read `first` once, and keep its sets."),
        (np.array, "A batch may be an array."),
    ):
        first = [kind([3, 1]), kind([2, 0]), kind([4])]
        second = [kind([4]), kind([2, 0]), kind([3, 1])]
        before = deepcopy([first, second])
        expect(frozen_batches(iter(first), iter(second)), 3, promise=promise)
        promise = "Only read from them. `.sort()` works in place, and `sorted` makes a copy."
        expect([first, second], before, of="both epochs after the call", promise=promise)


leaked_checks = Checks(
    detectors.leaked_ids,
    hints=(
        "A model does not forget at the end of an epoch. What must you remember from one epoch "
        "to the next, and when is the right moment to compare?",
        "Gather every id that `train` ever gives in one set, and every id that `test` ever gives "
        "in another. `a & b` is what two sets share.",
        "Start with two empty sets. `epochs` times: `update` one with `train` and the other with "
        "`test`. After the loop, return what they share, sorted.",
    ),
)


SHARED = "Return a list of the ids that both sides hold, in increasing order, with none twice."


@leaked_checks.add("lists the ids that are on both sides, sorted, each once")
def finds_shared_ids(leaked_ids: Answer, rng: Rng) -> None:
    expect(
        leaked_ids([0, 1], [1, 2], 1),
        [1],
        ([0, 1, 2], "Those are the ids of either side. `a & b` is what two sets share."),
        ([1, 2], "Those are the ids of `test`. For two sets, write `a & b`, not `a and b`."),
        promise=SHARED,
    )
    expect(leaked_ids([0, 1], [2, 3], 2), [], promise=SHARED)
    expect(leaked_ids([], [2], 1), [], promise=SHARED)
    expect(leaked_ids([64, 3, 0, 3], [3, 64, 0, 3, 7], 2), [0, 3, 64], promise=SHARED)


@leaked_checks.add("finds a leak between any two epochs")
def remembers_epochs(leaked_ids: Answer, rng: Rng) -> None:
    promise = (
        "Each stream gives one of its lists on each pass. An id may be on one side now and on the "
        "other later, so keep all that you saw on both sides, and compare only at the end."
    )
    for sides, due in ([[[0], [1]], [[2], [0]]], [0]), ([[[0], [1]], [[1], [2]]], [1]):
        train, test = (CountingSource(*side) for side in sides)
        found = leaked_ids(train, test, 2)
        if min(train.passes, test.passes) == 1 and found != due:
            cause = "A side was read only once. It may give other ids in every epoch."
            fail(cause, expected=due, got=found)
        expect(found, due, promise=promise)
    for _ in range(5):
        ids, epochs = rng.permutation(1000), int(rng.integers(3, 6))
        sides = ids[: 4 * epochs].reshape(2, epochs, 2).tolist()
        leaks = ids[-4:].tolist()
        for leak in leaks:
            for side in sides:
                side[rng.integers(epochs)].append(leak)
        found = leaked_ids(CountingSource(*sides[0]), CountingSource(*sides[1]), epochs)
        expect(found, sorted(leaks), promise=promise)


@leaked_checks.add("makes exactly `epochs` passes over each side")
def counts_passes(leaked_ids: Answer, rng: Rng) -> None:
    for epochs in 1, int(rng.integers(2, 7)):
        train, test = CountingSource([0, 1]), CountingSource([1, 2])
        leaked_ids(train, test, epochs)
        of = "the number of your passes over `train`, and over `test`"
        promise = "Each `for`, `in`, `set` or `update` makes one."
        expect([train.passes, test.passes], [epochs, epochs], of=of, promise=promise)


@leaked_checks.add("takes datasets")
def takes_datasets(leaked_ids: Answer, rng: Rng) -> None:
    n = int(rng.integers(3, 30))
    promise = "A side may be a dataset, whose ids are NumPy integers."
    expect(leaked_ids(numbers(n), numbers(n - 2, 40), 2), [n - 2, n - 1], promise=promise)


def _seed(rng: Rng) -> int:
    return int(rng.integers(100, 1_000))


split_checks = Checks(
    ordering.fixed_split,
    hints=(
        "`careless_split` was nearly right. Why did `take` and `skip` see different orders?",
        "Both parts must be cut from one order that never changes. `shuffle` has an argument for "
        "that, and only a buffer of `n` lets every element reach the front.",
        "Shuffle with a buffer of `n`, the seed and `reshuffle_each_iteration=False`. The test "
        "part takes `test_size` elements of that, and the training part skips as many.",
    ),
)


def _pair(result: Any) -> Any:
    if not isinstance(result, tuple | list) or len(result) != 2:
        fail("Return both parts.", expected=Words("the pair (train, test)"), got=result)
    return result


def _parts(result: Any) -> tuple[list[int], list[int]]:
    train, test = map(read, _pair(result))
    if batches := [element for element in train + test if isinstance(element, list)]:
        fail("A part holds batches. Both must hold single elements.", got=batches[0])
    return sorted(train), sorted(test)


@split_checks.add("puts test_size elements in test, and the rest in train")
def has_the_sizes(fixed_split: Answer, rng: Rng) -> None:
    for n, size in (5, 2), (2, 1), (int(rng.integers(40, 60)), int(rng.integers(10, 19))):
        train, test = _parts(fixed_split(numbers(n), n, size, _seed(rng)))
        expect(
            (len(train), len(test)),
            (n - size, size),
            ((size, n - size), "The sizes are exchanged. `train` comes first, and `test` second."),
            ((n, size), "`train` holds everything. It must leave out the elements of `test`."),
            of="the number of elements in each part",
            promise="`test` has `test_size` elements, and `train` has all the others.",
        )


@split_checks.add("keeps the two parts apart, on every pass")
def never_leaks(fixed_split: Answer, rng: Rng) -> None:
    n = int(rng.integers(50, 70))
    split = fixed_split(numbers(100, 100 + n), n, 20, _seed(rng))
    train, test = _parts(split)
    if _parts(split) != (train, test):
        cause = (
            "A second pass gave other members. By default a shuffle makes a new order for every "
            "pass, even with a seed."
        )
        fail(cause, expected=Words("the same members on every pass"), got=Words("other members"))
    if both := sorted(set(train) & set(test)):
        cause = "The parts overlap. Cut both from the same order, and at the same place."
        fail(cause, expected=Words("each element in one part"), got=Words(f"{show(both)} in both"))
    of, promise = "both parts together, sorted", "They must hold the elements of `dataset`."
    expect(sorted(train + test), list(range(100, 100 + n)), of=of, promise=promise)


@split_checks.add("can put any element in test")
def draws_from_everywhere(fixed_split: Answer, rng: Rng) -> None:
    start = _seed(rng)  # Chance leaves one of three out of 50 draws under once in 10^8.
    splits = [_pair(fixed_split(numbers(3), 3, 1, start + k)) for k in range(50)]
    drawn = sorted({x for _, test in splits for x in read(test)})
    advice = buffer_advice(splits[-1][1], 3, start + 49)
    promise = advice or "Shuffle before the cut, and let `seed` decide the order."
    expect(drawn, [0, 1, 2], of="all that was ever in `test`, with 50 seeds", promise=promise)
    n = size_beyond_constants(lambda data, n: _pair(fixed_split(data, n, 2, start))[1])
    test = _pair(fixed_split(numbers(n), n, SAMPLE, start))[1]
    expect_full_shuffle(test, n, start, "the elements of `test`")


@split_checks.add("gives the same split for the same seed")
def split_follows_seed(fixed_split: Answer, rng: Rng) -> None:
    for seed in _seed(rng), 0:
        once, again = (_parts(fixed_split(numbers(50), 50, 20, seed))[1] for _ in range(2))
        if once != again:
            cause = "Two calls with one seed gave two test parts. Give `seed` to the shuffle."
            fail(cause, expected=once, got=again)


@split_checks.add("reads nothing until it is looped over")
def split_is_lazy(fixed_split: Answer, rng: Rng) -> None:
    expect_unread(fixed_split, 2, _seed(rng))


batches_checks = Checks(
    ordering.training_batches,
    hints=(
        "Look at the figure of the six orders. Which row has mixed batches, and no batch in two "
        "colours?",
        "Each stage sees only what the one before it yields. Elements must be mixed before they "
        "are grouped, and an epoch must be grouped before the next one is added.",
        "One chain of three calls: shuffle with a buffer of `n` and the seed, then batch, then "
        "repeat.",
    ),
)


def _batches(result: Any) -> list[list[int]]:
    batches = read(result, "`repeat()` with no count goes on for ever.")
    for batch in batches:
        if np.ndim(batch) != 1:
            what = "a batch of batches" if np.ndim(batch) else "a single element"
            cause = f"It gave {what}. Call `batch` exactly once, and return the dataset it gives."
            fail(cause, expected=Words("a batch of elements"), got=batch)
    return batches


def _epochs(result: Any, n: int) -> list[tuple[int, ...]]:
    ids = [x for batch in _batches(result) for x in batch]
    return [tuple(ids[start : start + n]) for start in range(0, len(ids), n)]


@batches_checks.add("gives every element once in each epoch")
def keeps_epochs_whole(training_batches: Answer, rng: Rng) -> None:
    dropped = "That fits a dropped remainder. Keep each epoch's short last batch."
    blend = "The epochs blend. A `shuffle` after `repeat` sees several epochs at once."
    for n, size, count in (7, 2, 3), (4, 2, 1), (1, 3, 2), (int(rng.integers(30, 40)), 8, 4):
        ids = list(range(10, 10 + n))
        epochs = _epochs(training_batches(numbers(10, 10 + n), n, size, count, _seed(rng)), n)
        expect(
            sum(map(len, epochs)),
            n * count,
            (n, "That is one epoch. Call `repeat(epochs)`, and return the dataset that it gives."),
            ((n - n % size) * count, dropped),
            (n * count - n * count % size, dropped),
            of="the number of elements in all the batches",
            promise="Each of the `epochs` epochs has all `n` elements.",
        )
        is_all_there = sorted(x for epoch in epochs for x in epoch) == sorted(ids * count)
        promise = blend if is_all_there else "Each epoch holds every element of `dataset` once."
        for number, epoch in enumerate(epochs):
            expect(sorted(epoch), ids, of=f"epoch {number}, sorted", promise=promise)


@batches_checks.add("ends each epoch with its own last batch")
def never_straddles(training_batches: Answer, rng: Rng) -> None:
    size = int(rng.integers(4, 9))
    joined = "That is one long stream. `batch` after `repeat` cannot see where an epoch ends."
    moved = "The short batch is not last. `shuffle` after `batch` moves whole batches."
    for sizes in [size, 1], [size, size], [size] * 5 + [size - 1]:
        n = sum(sizes)
        got = list(map(len, _batches(training_batches(numbers(n), n, size, 3, _seed(rng)))))
        full, left = divmod(3 * n, size)
        promise = "Each batch has `batch_size` elements, but the last of an epoch may be short."
        expect(
            got,
            sizes * 3,
            ([size] * full + ([left] if left else []), joined),
            of="the length of each batch",
            promise=moved if sorted(got) == sorted(sizes * 3) else promise,
        )


@batches_checks.add("shuffles all the elements, anew in each epoch")
def mixes_fully(training_batches: Answer, rng: Rng) -> None:
    seed = _seed(rng)
    batches = training_batches(numbers(30), 30, 10, 1, seed)
    if _epochs(batches, 30) == [tuple(range(30))]:
        cause = "Nothing is shuffled. `shuffle` returns a new dataset, so go on with that one."
        fail(buffer_advice(batches, 30, seed) or cause, got=_batches(batches))
    batches = training_batches(numbers(3), 3, 2, 120, seed)
    orders = set(_epochs(batches, 3))  # Chance leaves one of the six out under once in 10^8.
    if len(orders) == 1:
        promise = "Every epoch has the same order. Training needs a new one on every pass."
    else:
        promise = "Shuffle single elements, in a buffer that holds all `n`."
    of = "the number of different orders in 120 epochs"
    expect(len(orders), 6, of=of, promise=buffer_advice(batches, 3, seed) or promise)
    n = size_beyond_constants(lambda data, n: training_batches(data, n, 2, 1, seed))
    batches = training_batches(numbers(n), n, SAMPLE, 1, seed)
    expect_full_shuffle(batches.take(1), n, seed, "the elements of the first batch")


@batches_checks.add("gives the same batches for the same seed, and others for another")
def batches_follow_seed(training_batches: Answer, rng: Rng) -> None:
    def run(seed: int) -> list[list[int]]:
        return _batches(training_batches(numbers(20), 20, 10, 1, seed))

    for seed in _seed(rng), 0:
        if (once := run(seed)) != (again := run(seed)):
            cause = "Two calls with one seed gave two orders. Give `seed` to the shuffle."
            fail(cause, expected=once, got=again)
        if run(seed + 1) == once:
            fail(f"The seed {seed} gave the same order. Give `seed` to the shuffle.", got=once)


@batches_checks.add("reads nothing until it is looped over")
def batches_are_lazy(training_batches: Answer, rng: Rng) -> None:
    expect_unread(training_batches, 2, 2, _seed(rng))

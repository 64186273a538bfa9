"""Lesson 08: the order of shuffle, repeat and batch, and how to catch a wrong one."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from minidata.analysis import detectors
from minidata.dataset import Dataset
from minidata.recipes import ordering
from minidata.school.checks.expectations import drain, expect, fail
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Ordering"

shared_batches = Question(
    "shared_batches",
    digest="595617fdbe907357",
    form="a whole number",
    hints=(
        "`batch` sees one stream of 400 elements. After which elements does an epoch end?",
        "A batch ends after each multiple of 40. An epoch's end lies inside a batch unless it is "
        "such a multiple.",
    ),
    mistakes={
        "3": "There are three borders between epochs, but one of them is also a batch's end.",
        "4": "Four epochs have three borders between them, and not every border is in a batch.",
        "0": "That holds when `batch` comes before `repeat`. Here it sees one long stream.",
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


@blended_checks.add("finds nothing in clean epochs")
def passes_clean_epochs(blended_epochs: Answer, rng: Rng) -> None:
    n = int(rng.integers(5, 12))
    larger = [int(x) for _ in range(4) for x in rng.permutation(n)]
    cause = "No epoch here holds an id twice. Does each of your slices hold exactly `n` ids?"
    for order, size in ([0, 1, 1, 0], 2), ([7, 7, 7], 1), ([], 3), (larger, n):
        expect(blended_epochs(order, size), equals=[], cause=cause)


@blended_checks.add("names each epoch that holds an id twice")
def finds_blends(blended_epochs: Answer, rng: Rng) -> None:
    cause = (
        "List each such epoch once, by its number, counted from 0. The two copies may be "
        "anywhere in the epoch."
    )
    expect(blended_epochs([0, 0, 1, 1], 2), equals=[0, 1], cause=cause)
    expect(blended_epochs([0, 1, 2, 1, 0, 1], 3), equals=[1], cause=cause)
    expect(blended_epochs([1, 1, 1, 0, 1, 2], 3), equals=[0], cause=cause)
    for _ in range(5):
        n, spoiled = int(rng.integers(4, 9)), sorted(rng.choice(12, 4, replace=False).tolist())
        epochs = [rng.permutation(n) * 3 + 10 for _ in range(12)]
        for number in spoiled:
            here, there = rng.choice(n, 2, replace=False)
            epochs[number][here] = epochs[number][there]
        expect(blended_epochs(np.concatenate(epochs).tolist(), n), equals=spoiled, cause=cause)


@blended_checks.add("judges a short last epoch by what it holds")
def judges_the_tail(blended_epochs: Answer, rng: Rng) -> None:
    cause = "The last epoch is short, which is no fault. Compare with its own length, not `n`."
    expect(blended_epochs([0, 1, 2, 1, 0], 3), equals=[], cause=cause)
    cause = "The short last epoch holds an id twice. Does your loop reach it?"
    expect(blended_epochs([0, 1, 2, 1, 1], 3), equals=[1], cause=cause)


@blended_checks.add("takes a list or an array, and leaves it unchanged")
def takes_arrays(blended_epochs: Answer, rng: Rng) -> None:
    ids = [2, 1, 0, 2, 0, 2, 1, 1, 0]
    order: Any
    for order in list(ids), np.array(ids):
        expect(blended_epochs(order, 3), equals=[1, 2], cause="Treat an array as you do a list.")
        expect(list(order), equals=ids, cause="`order` was changed. Work on slices or copies.")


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


@frozen_checks.add("counts the batches that come again, wherever they come")
def counts_frozen(frozen_batches: Answer, rng: Rng) -> None:
    cause = "Return how many batches of `second` are also in `first`, as an integer."
    expect(frozen_batches([[0, 1], [2, 3]], [[0, 1], [2, 3]]), equals=2, cause=cause)
    expect(frozen_batches([[0, 1], [2, 3]], [[0, 2], [1, 3]]), equals=0, cause=cause)
    expect(frozen_batches([], [[0]]), equals=0, cause=cause)
    expect(frozen_batches([[0]], []), equals=0, cause=cause)
    cause = "A batch may come at another place in the second epoch. Compare it with all of `first`."
    expect(frozen_batches([[0, 1], [2, 3], [4]], [[4], [0, 1], [2, 3]]), equals=3, cause=cause)


@frozen_checks.add("ignores the order inside a batch")
def ignores_order(frozen_batches: Answer, rng: Rng) -> None:
    cause = "The same members in another order are the same batch. Compare sets, not lists."
    expect(frozen_batches([[0, 1], [2, 3]], [[1, 0], [3, 2]]), equals=2, cause=cause)
    expect(frozen_batches([[8, 0]], [[0, 8]]), equals=1, cause=cause)


@frozen_checks.add("counts only batches whose members are all the same")
def needs_all_members(frozen_batches: Answer, rng: Rng) -> None:
    cause = "Batches that share some members, or a sum, are not the same. Compare whole sets."
    expect(frozen_batches([[0, 1, 2]], [[0, 1], [2]]), equals=0, cause=cause)
    expect(frozen_batches([[0, 1], [2]], [[0, 1, 2]]), equals=0, cause=cause)
    expect(frozen_batches([[0, 3]], [[1, 2]]), equals=0, cause=cause)
    for _ in range(5):
        first, kept = rng.permutation(60).reshape(12, 5), int(rng.integers(1, 11))
        second = first.copy()
        second[kept:, 0] = np.roll(second[kept:, 0], 1)  # Each of these trades one member.
        second = rng.permutation(rng.permuted(second, axis=1))
        expect(frozen_batches(first.tolist(), second.tolist()), equals=kept, cause=cause)


@frozen_checks.add("takes arrays and one-pass iterables, and leaves the batches unchanged")
def takes_streams(frozen_batches: Answer, rng: Rng) -> None:
    kind: Any
    for kind in list, np.array:
        first = [kind([3, 1]), kind([2, 0]), kind([4])]
        second = [kind([4]), kind([2, 0]), kind([3, 1])]
        before = deepcopy([first, second])
        cause = "An iterator is spent after one pass. Read `first` once, and keep what you need."
        expect(frozen_batches(iter(first), iter(second)), equals=3, cause=cause)
        cause = "A batch was changed. `.sort()` works in place; `sorted` makes a copy."
        expect([first, second], equals=before, cause=cause)


class _Passes:
    """A re-iterable that gives other ids on each pass."""

    def __init__(self, *passes: list[int]) -> None:
        self.passes, self.made = passes, 0

    def __iter__(self) -> Iterator[Any]:
        self.made += 1
        return iter(self.passes[(self.made - 1) % len(self.passes)])

    def __repr__(self) -> str:
        return f"<{', then '.join(map(show, self.passes))}>"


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


@leaked_checks.add("lists the ids that are on both sides, sorted, each once")
def finds_shared_ids(leaked_ids: Answer, rng: Rng) -> None:
    cause = "Return a list of the ids that both sides hold, in rising order, with none twice."
    expect(leaked_ids([0, 1], [1, 2], 1), equals=[1], cause=cause)
    expect(leaked_ids([0, 1], [2, 3], 2), equals=[], cause=cause)
    expect(leaked_ids([], [2], 1), equals=[], cause=cause)
    expect(leaked_ids([64, 3, 0, 3], [3, 64, 0, 3, 7], 2), equals=[0, 3, 64], cause=cause)


@leaked_checks.add("finds a leak between any two epochs")
def remembers_epochs(leaked_ids: Answer, rng: Rng) -> None:
    cause = (
        "An id may be on one side now and on the other later. Do you loop over both again in "
        "every epoch, keep all that you saw, and compare only at the end?"
    )
    expect(leaked_ids(_Passes([0], [1]), _Passes([2], [0]), 2), equals=[0], cause=cause)
    expect(leaked_ids(_Passes([0], [1]), _Passes([1], [2]), 2), equals=[1], cause=cause)
    for _ in range(5):
        ids, epochs = rng.permutation(1000), int(rng.integers(3, 6))
        sides = ids[: 4 * epochs].reshape(2, epochs, 2).tolist()
        leaks = ids[-4:].tolist()
        for leak in leaks:
            for side in sides:
                side[rng.integers(epochs)].append(leak)
        found = leaked_ids(_Passes(*sides[0]), _Passes(*sides[1]), epochs)
        expect(found, equals=sorted(leaks), cause=cause)


@leaked_checks.add("makes exactly `epochs` passes over each side")
def counts_passes(leaked_ids: Answer, rng: Rng) -> None:
    for epochs in 1, int(rng.integers(2, 7)):
        train, test = _Passes([0, 1]), _Passes([1, 2])
        leaked_ids(train, test, epochs)
        cause = "These are your passes over `train` and `test`. Each `for` or `in` makes one."
        expect([train.made, test.made], equals=[epochs, epochs], cause=cause)


@leaked_checks.add("takes datasets")
def takes_datasets(leaked_ids: Answer, rng: Rng) -> None:
    n = int(rng.integers(3, 30))
    cause = "A dataset has no indexing, and its ids are NumPy integers. Loop over it."
    expect(leaked_ids(Dataset.range(n), Dataset.range(n - 2, 40), 2), [n - 2, n - 1], cause=cause)


def _read(result: Any) -> list[Any]:
    """Make one pass over an answer's dataset of numbers, or of batches of them."""
    if not isinstance(result, Dataset):
        cause = "Return what the dataset's methods give. Do not loop over it or make a list."
        fail(cause, expected=Words("a Dataset"), got=result)
    return [np.asarray(element).tolist() for element in drain(iter(result), limit=300)]


def _expect_unread(build: Answer, *arguments: int) -> None:
    """Fail if building on a stream of six elements reads it, or needs its length."""
    read = []

    def keep(x: Any) -> bool:
        read.append(x)
        return True

    build(Dataset.range(6).filter(keep), 6, *arguments)
    cause = "That many elements were read before anyone looped. Only chain the dataset's methods."
    expect(len(read), equals=0, cause=cause)


def _seed(rng: Rng) -> int:
    return int(rng.integers(1, 10_000))


split_checks = Checks(
    ordering.fixed_split,
    hints=(
        "The leaky split was nearly right. What did `take` and `skip` disagree about?",
        "Both parts must be cut from one order that never changes. `shuffle` has an argument for "
        "that, and only a buffer of `n` lets every element reach the front.",
        "Shuffle with a buffer of `n`, the seed and `reshuffle_each_iteration=False`. The test "
        "part takes `test_size` elements of that, and the training part skips as many.",
    ),
)


def _parts(result: Any) -> tuple[list[int], list[int]]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        fail("Return both parts.", expected=Words("the pair (train, test)"), got=result)
    return sorted(_read(result[0])), sorted(_read(result[1]))


@split_checks.add("puts test_size elements in test, and the rest in train")
def has_the_sizes(fixed_split: Answer, rng: Rng) -> None:
    for n, size in (5, 2), (2, 1), (int(rng.integers(40, 60)), int(rng.integers(10, 19))):
        train, test = _parts(fixed_split(Dataset.range(n), n, size, _seed(rng)))
        cause = "These are the lengths of the two parts. `train` comes first, and `test` second."
        expect((len(train), len(test)), equals=(n - size, size), cause=cause)


@split_checks.add("keeps the two parts apart, on every pass")
def never_leaks(fixed_split: Answer, rng: Rng) -> None:
    n = int(rng.integers(50, 70))
    split = fixed_split(Dataset.range(100, 100 + n), n, 20, _seed(rng))
    train, test = _parts(split)
    if sorted(train + test) != list(range(100, 100 + n)):
        cause = (
            "The parts overlap or leave elements out. Are both cut from one order of `dataset`, "
            "at the same place? By default a shuffle makes a new order for every pass."
        )
        fail(cause, expected=Words("each element in one part"), got=(train, test))
    cause = "A second pass gave other members. Does the shuffle make a new order each time?"
    expect(_parts(split), equals=(train, test), cause=cause)


@split_checks.add("can put any element in test")
def draws_from_everywhere(fixed_split: Answer, rng: Rng) -> None:
    cause = (
        "Some elements never reach the test part. Is there a shuffle before the cut, with the "
        "given seed and a buffer that holds all `n`?"
    )
    start = _seed(rng)  # Chance leaves one of three out of 50 draws under once in 10^8.
    drawn = {_read(fixed_split(Dataset.range(3), 3, 1, start + k)[1])[0] for k in range(50)}
    expect(sorted(drawn), equals=[0, 1, 2], cause=cause)
    test = _read(fixed_split(Dataset.range(2_000), 2_000, 60, start)[1])
    if max(test) < 1_400 or min(test) >= 600:  # By chance, under once in 10^8.
        got = Words(f"only ids from {min(test):,} to {max(test):,}")
        fail(cause, expected=Words("ids from all over the data"), got=got)


@split_checks.add("gives the same split for the same seed")
def split_follows_seed(fixed_split: Answer, rng: Rng) -> None:
    for seed in 0, _seed(rng):
        once, again = (_parts(fixed_split(Dataset.range(50), 50, 20, seed)) for _ in range(2))
        expect(again[1], equals=once[1], cause="Two calls gave two test parts. Pass `seed` on.")


@split_checks.add("reads nothing until it is looped over")
def split_is_lazy(fixed_split: Answer, rng: Rng) -> None:
    _expect_unread(fixed_split, 2, _seed(rng))


batches_checks = Checks(
    ordering.training_batches,
    hints=(
        "Look at the figure of the six orders. Which row has mixed batches, and no batch in two "
        "colours?",
        "Each stage sees only what the one before it yields. Elements must be mixed before they "
        "are grouped, and an epoch must be grouped before the next one is joined on.",
        "One chain of three calls: shuffle with a buffer of `n` and the seed, then batch, then "
        "repeat.",
    ),
)


def _batches(result: Any) -> list[list[int]]:
    batches = _read(result)
    if odd := [batch for batch in batches if np.ndim(batch) != 1]:
        fail("Call `batch` exactly once.", expected=Words("a batch of elements"), got=odd[0])
    return batches


def _epochs(result: Any, n: int) -> list[tuple[int, ...]]:
    ids = [x for batch in _batches(result) for x in batch]
    return [tuple(ids[start : start + n]) for start in range(0, len(ids), n)]


@batches_checks.add("gives every element once in each epoch")
def keeps_epochs_whole(training_batches: Answer, rng: Rng) -> None:
    for n, size, count in (4, 2, 1), (5, 2, 3), (1, 3, 2), (int(rng.integers(30, 40)), 8, 4):
        ids = list(range(10, 10 + n))
        epochs = _epochs(training_batches(Dataset.range(10, 10 + n), n, size, count, _seed(rng)), n)
        cause = "That many elements came out. Is a batch dropped, or the count of `repeat` wrong?"
        expect(sum(map(len, epochs)), equals=n * count, cause=cause)
        for epoch in epochs:
            cause = "These are one epoch's ids, sorted. Does `shuffle` see several epochs at once?"
            expect(sorted(epoch), equals=ids, cause=cause)


@batches_checks.add("ends each epoch with its own last batch")
def never_straddles(training_batches: Answer, rng: Rng) -> None:
    size = int(rng.integers(4, 9))
    for sizes in [size, 1], [size, size], [size] * 5 + [size - 1]:
        n = sum(sizes)
        batches = _batches(training_batches(Dataset.range(n), n, size, 3, _seed(rng)))
        cause = (
            "These are the batches' lengths. `batch` after `repeat` cannot see where an epoch "
            "ends, and `shuffle` after `batch` moves the short batch about."
        )
        expect([len(batch) for batch in batches], equals=sizes * 3, cause=cause)


@batches_checks.add("shuffles all the elements, afresh in each epoch")
def mixes_fully(training_batches: Answer, rng: Rng) -> None:
    # Chance leaves one of six orders out of 120 epochs under once in 10^8.
    orders = set(_epochs(training_batches(Dataset.range(3), 3, 2, 120, _seed(rng)), 3))
    cause = (
        "That many different orders came in 120 epochs. Are single elements shuffled, in a "
        "buffer that holds all `n`, and anew on every pass?"
    )
    expect(len(orders), equals=6, cause=cause)
    [batch] = _batches(training_batches(Dataset.range(2_000), 2_000, 60, 1, _seed(rng)).take(1))
    cause = "That is the largest id in the first batch. Does the buffer hold all `n` elements?"
    expect(max(batch), at_least=1_400, cause=cause)  # By chance, under once in 10^9.


@batches_checks.add("gives the same batches for the same seed, and others for another")
def batches_follow_seed(training_batches: Answer, rng: Rng) -> None:
    def run(seed: int) -> list[list[int]]:
        return _batches(training_batches(Dataset.range(20), 20, 10, 1, seed))

    for seed in 0, _seed(rng):
        once = run(seed)
        expect(run(seed), equals=once, cause="Two calls gave two orders. Pass `seed` on.")
        if run(seed + 1) == once:
            fail("Another seed gave the same order. Is there a fixed number in your code?")


@batches_checks.add("reads nothing until it is looped over")
def batches_are_lazy(training_batches: Answer, rng: Rng) -> None:
    _expect_unread(training_batches, 2, 2, _seed(rng))

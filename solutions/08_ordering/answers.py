from collections import Counter

import numpy as np

from minidata.dataset import Dataset
from tests.school.lessons.samples import equivalent, right, wrong

CLEAN = "finds nothing in clean epochs"
NAMES = "names each epoch that holds an id twice"
TAIL = "judges a short last epoch by what it holds"


def cut(order, n):
    return [list(order[start : start + n]) for start in range(0, len(order), n)]


@right("blended_epochs")
def counts_pairs(order, n):
    counts = Counter((place // n, x) for place, x in enumerate(order))
    return sorted({epoch for (epoch, _), count in counts.items() if count > 1})


@right("blended_epochs")
def sorts_with_numpy(order, n):
    return list(np.flatnonzero([(np.diff(np.sort(e)) == 0).any() for e in cut(order, n)]))


@wrong("blended_epochs", fails=CLEAN, says="exactly `n` ids")
def slices_one_too_many(order, n):
    epochs = [order[start : start + n + 1] for start in range(0, len(order), n)]
    return [k for k, e in enumerate(epochs) if len(set(e)) < len(e)]


@wrong("blended_epochs", fails=NAMES, says="counted from 0")
def lists_the_starts(order, n):
    return [k * n for k, e in enumerate(cut(order, n)) if len(set(e)) < len(e)]


@wrong("blended_epochs", fails=NAMES, says="anywhere in it")
def compares_neighbours(order, n):
    return [k for k, e in enumerate(cut(order, n)) if (np.diff(e) == 0).any()]


@wrong("blended_epochs", fails=TAIL, says="its own length")
def compares_with_n(order, n):
    return [k for k, e in enumerate(cut(order, n)) if len(set(e)) < n]


@wrong("blended_epochs", fails=TAIL, says="reach it")
def leaves_out_the_tail(order, n):
    return [k for k, e in enumerate(cut(order, n)) if len(set(e)) < len(e) == n]


@wrong("blended_epochs", fails="takes a list or an array, and leaves it unchanged", says="changed")
def sorts_in_place(order, n):
    for start in range(0, len(order), n):
        order[start : start + n] = sorted(order[start : start + n])
    return compares_neighbours(order, n)


AGAIN = "counts the batches that come again, wherever they come"
STREAMS = "takes arrays and one-pass iterables, and leaves the batches unchanged"


@right("frozen_batches")
def compares_sorted_lists(first, second):
    known = [sorted(batch) for batch in first]
    return len([batch for batch in second if sorted(batch) in known])


@right("frozen_batches")
def intersects_tuples(first, second):
    a, b = ({tuple(np.sort(batch)) for batch in epoch} for epoch in (first, second))
    return np.int64(len(a & b))


@wrong("frozen_batches", fails=AGAIN, says="another place")
def compares_place_by_place(first, second):
    return sum(set(a) == set(b) for a, b in zip(first, second, strict=False))


@wrong("frozen_batches", fails=AGAIN, says="as an integer")
def says_whether(first, second):
    return compares_sorted_lists(first, second) > 0


@wrong("frozen_batches", fails="ignores the order inside a batch", says="Sets have no order")
def compares_tuples(first, second):
    return len(set(map(tuple, first)) & set(map(tuple, second)))


@wrong("frozen_batches", fails="counts only batches whose members are all the same", says="whole")
def accepts_subsets(first, second):
    known = [set(batch) for batch in first]
    return sum(any(set(batch) <= other for other in known) for batch in second)


@wrong("frozen_batches", fails=STREAMS, says="exhausted after one pass")
def reads_first_again(first, second):
    return sum(any(set(a) == set(b) for a in first) for b in second)


@wrong("frozen_batches", fails=STREAMS, says="in place")
def sorts_the_batches(first, second):
    first, second = list(first), list(second)
    for batch in first + second:
        batch.sort()
    return compares_tuples(first, second)


BOTH = "lists the ids that are on both sides, sorted, each once"
BETWEEN = "finds a leak between any two epochs"


@right("leaked_ids")
def intersects_with_numpy(train, test, epochs):
    a, b = ([x for _ in range(epochs) for x in side] for side in (train, test))
    return list(np.intersect1d(a, b))


@right("leaked_ids")
def notes_the_sides(train, test, epochs):
    sides = {}
    for name, side in [("test", test), ("train", train)] * epochs:
        for x in side:
            sides.setdefault(x, set()).add(name)
    return [x for x in sorted(sides) if len(sides[x]) == 2]


@wrong("leaked_ids", fails=BOTH, says="Return a list")
def returns_a_set(train, test, epochs):
    return set(notes_the_sides(train, test, epochs))


@wrong("leaked_ids", fails=BOTH, says="none twice")
def lists_every_sighting(train, test, epochs):
    seen = [x for _ in range(epochs) for x in train]
    return sorted(x for _ in range(epochs) for x in test if x in seen)


@wrong("leaked_ids", fails=BETWEEN, says="every epoch")
def looks_once(train, test, epochs):
    return sorted(set(train) & set(test))


@wrong("leaked_ids", fails=BETWEEN, says="only at the end")
def compares_inside_each_epoch(train, test, epochs):
    return sorted({x for _ in range(epochs) for x in set(train) & set(test)})


@wrong("leaked_ids", fails=BETWEEN, says="keep all that you saw")
def forgets_earlier_tests(train, test, epochs):
    seen, leaked = set(), set()
    for _ in range(epochs):
        seen.update(train)
        leaked |= seen & set(test)
    return sorted(leaked)


@wrong("leaked_ids", fails="makes exactly `epochs` passes over each side", says="your passes")
def goes_round_once_more(train, test, epochs):
    return notes_the_sides(train, test, epochs + 1)


APART = "keeps the two parts apart, on every pass"
ANY = "can put any element in test"
LAZY = "reads nothing until it is looped over"


def frozen(dataset, size, seed):
    return dataset.shuffle(size, seed=seed, reshuffle_each_iteration=False)


@right("fixed_split")
def cuts_test_from_the_end(dataset, n, test_size, seed):
    mixed = frozen(dataset, n + 5, seed)
    return mixed.take(n - test_size), mixed.skip(n - test_size)


@right("fixed_split")
def filters_by_place(dataset, n, test_size, seed):
    chosen = np.random.default_rng(seed).permutation(n) < test_size

    def part(side):
        return dataset.enumerate().filter(lambda i, x: chosen[i] == side).map(lambda i, x: x)

    return part(False), part(True)


@wrong("fixed_split", fails="puts test_size elements in test, and the rest in train", says="first")
def swaps_the_parts(dataset, n, test_size, seed):
    mixed = frozen(dataset, n, seed)
    return mixed.take(test_size), mixed.skip(test_size)


@wrong("fixed_split", fails=APART, says="new order for every pass")
def trusts_the_seed(dataset, n, test_size, seed):
    mixed = dataset.shuffle(n, seed=seed)
    return mixed.skip(test_size), mixed.take(test_size)


@wrong("fixed_split", fails=APART, says="A second pass")
def shuffles_twice_in_step(dataset, n, test_size, seed):
    return dataset.shuffle(n, seed).skip(test_size), dataset.shuffle(n, seed).take(test_size)


@wrong("fixed_split", fails=ANY, says="Shuffle before the cut")
def does_not_shuffle(dataset, n, test_size, seed):
    return dataset.skip(test_size), dataset.take(test_size)


@wrong("fixed_split", fails=ANY, says="a buffer of 1,797")
def holds_all_the_digits(dataset, n, test_size, seed):
    mixed = frozen(dataset, 1797, seed)
    return mixed.skip(test_size), mixed.take(test_size)


@wrong("fixed_split", fails=ANY, says="a buffer of 10,000")
def cuts_a_capped_shuffle_at_the_end(dataset, n, test_size, seed):
    mixed = frozen(dataset, min(n, 10_000), seed)
    return mixed.take(n - test_size), mixed.skip(n - test_size)


@wrong("fixed_split", fails=APART, says="The parts overlap")
def takes_both_from_the_front(dataset, n, test_size, seed):
    mixed = frozen(dataset, n, seed)
    return mixed.take(n - test_size), mixed.take(test_size)


@wrong("fixed_split", fails=ANY, says="a buffer of 1,000")
def holds_a_thousand(dataset, n, test_size, seed):
    mixed = frozen(dataset, 1000, seed)
    return mixed.skip(test_size), mixed.take(test_size)


@wrong("fixed_split", fails="gives the same split for the same seed", says="Give `seed` to")
def splits_without_the_seed(dataset, n, test_size, seed):
    return cuts_test_from_the_end(dataset, n, test_size, None)


@wrong("fixed_split", fails=LAZY, says="before anyone looped")
def splits_a_list(dataset, n, test_size, seed):
    rows = np.array(list(dataset.shuffle(n, seed)))
    return tuple(map(Dataset.from_tensor_slices, (rows[test_size:], rows[:test_size])))


ONCE = "gives every element once in each epoch"
OWN = "ends each epoch with its own last batch"
ANEW = "shuffles all the elements, anew in each epoch"
SEED = "gives the same batches for the same seed, and others for another"


@right("training_batches")
def maps_each_epoch(dataset, n, batch_size, epochs, seed):
    def epoch(number):
        return dataset.shuffle(n, seed=seed * 1000 + int(number)).batch(batch_size)

    return Dataset.range(epochs).flat_map(epoch)


@right("training_batches")
def shuffles_twice(dataset, n, batch_size, epochs, seed):
    dataset = dataset.shuffle(2, seed=seed + 7)
    dataset = dataset.shuffle(buffer_size=2 * n, seed=seed, reshuffle_each_iteration=True)
    return dataset.batch(batch_size, drop_remainder=False).repeat(count=epochs)


@wrong("training_batches", fails=ONCE, says="several epochs at once")
def repeats_first(dataset, n, batch_size, epochs, seed):
    return dataset.repeat(epochs).shuffle(n, seed).batch(batch_size)


@wrong("training_batches", fails=ONCE, says="dropped")
def drops_the_remainder(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(n, seed).batch(batch_size, drop_remainder=True).repeat(epochs)


@wrong("training_batches", fails=ONCE, says="does not end")
def repeats_for_ever(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(n, seed).batch(batch_size).repeat()


@wrong("training_batches", fails=OWN, says="cannot see where an epoch ends")
def batches_last(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(n, seed).repeat(epochs).batch(batch_size)


@wrong("training_batches", fails=OWN, says="moves whole batches")
def batches_first(dataset, n, batch_size, epochs, seed):
    return dataset.batch(batch_size).shuffle(n, seed).repeat(epochs)


@wrong("training_batches", fails=ANEW, says="the same order")
def keeps_one_order(dataset, n, batch_size, epochs, seed):
    return frozen(dataset, n, seed).batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=ANEW, says="a buffer of 1,437")
def has_a_fixed_buffer(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(1437, seed).batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=ANEW, says="a buffer of 100,000")
def has_a_generous_buffer(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(100_000, seed).batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=ANEW, says="the buffer size, not the seed")
def gives_only_the_seed(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(seed).batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=ANEW, says="Nothing is shuffled")
def drops_the_shuffled_dataset(dataset, n, batch_size, epochs, seed):
    dataset.shuffle(n, seed)
    return dataset.batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=SEED, says="Give `seed` to")
def has_no_seed(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(n).batch(batch_size).repeat(epochs)


@wrong("training_batches", fails=SEED, says="gave the same order")
def has_its_own_seed(dataset, n, batch_size, epochs, seed):
    return dataset.shuffle(n, 42).batch(batch_size).repeat(epochs)


equivalent(
    "blended_epochs", "len(order) -> len(order) + 1", because="It adds an empty epoch at most."
)
equivalent(
    "blended_epochs", "len(order) -> len(order) - 1", because="It misses only an epoch of one id."
)


@wrong("frozen_batches", fails=AGAIN, says="`in` uses that up")
def searches_a_generator(first, second):
    known = (set(batch) for batch in first)
    return sum(set(batch) in known for batch in second)

"""Stage 6: a shuffle with the right distribution, from any source of randomness.

A right answer is accused by chance in two ways. Each of the six calls of `surprise` risks
`chance.FALSE_ALARM`. And orders of 30 elements that should differ may be equal, which is rarer
than 1e-25. Together that is below one in ten million.
"""

from collections import Counter
from typing import Any

import numpy as np

from minidata.school.checks import shuffle_law
from minidata.school.checks.bench import Bench
from minidata.school.checks.chance import surprise
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset import shared

own_shuffle = Contract(
    "own_shuffle",
    ("Dataset",),
    asks="Stage 6: shuffle(buffer_size, seed=None, reshuffle_each_iteration=True).",
    adds=("Dataset.shuffle",),
    seconds=30,
    hints=(
        "There are two levels of chance: the picks within one pass, and how one pass differs from "
        "the next. Which is set up when `shuffle` is called, and which when a pass starts?",
        "When `shuffle` is called, make one random number generator from `seed`. It only makes "
        "seeds. Each pass takes one of those, and makes a generator of its own from it. "
        "Without reshuffling, every pass takes the same one.",
        "Outside the pass: `seeds = random.Random(seed)`, and draw one fixed seed from it. In the "
        "pass: take that one, or draw a new one. Fill a list with `buffer_size` elements. While "
        "it is not empty, take one out at a random index, yield it, and add the next input.",
    ),
)
LAW_RUNS = {2: 400, 3: 800, 4: 2000}  # For each buffer size, on four elements.
PICKS = 1000


def _seed(rng: Rng) -> int:
    return int(rng.integers(1, 1000))


def _order(bench: Bench, line: str, stop: int) -> list[int]:
    """Return the numbers that `line` gives, which must be those of `range(stop)`."""
    got = bench.value(line)
    if not all(map(_is_integer, got)):
        fail("The elements themselves have changed.", expected=Words("integers"), got=got)
    order = [int(x) for x in got]
    lost = sorted(set(range(stop)) - set(order))
    added = sorted(Counter(order) - Counter(range(stop)))
    if lost or added:
        lines = [f"{show(lost)} never came out."] if lost else []
        if added:
            lines.append(f"{show(added)} came too often.")
        else:
            lines.append("What is still in the buffer at the end? Is any element read, not kept?")
        fail(" ".join(lines), expected=Words(f"each of 0 to {stop - 1} once"), got=order)
    return order


def _is_integer(value: Any) -> bool:
    return np.ndim(value) == 0 and np.asarray(value).dtype.kind in "iu"


def _passes(bench: Bench, name: str, count: int) -> list[list[int]]:
    """Return the first ten elements of some passes over a shuffle of 30."""
    got = bench.value(f"[list({name})[:10] for _ in range({count})]")
    return [[int(x) for x in order] for order in got]


def _differ(orders: list[list[Any]]) -> bool:
    """Allow a few equal orders: a design may draw its inner seeds from few."""
    return len({tuple(map(int, order)) for order in orders}) > len(orders) / 2


@own_shuffle.add("gives every element once")
def loses_nothing(bench: Bench, rng: Rng) -> None:
    shared.has_stage_1(bench)
    for stop, size in (5, 3), (5, 5), (3, 9), (1, 1), (0, 3), (int(rng.integers(30, 50)), 7):
        bench.begin()
        _order(bench, f"list(Dataset.range({stop}).shuffle({size}, seed={_seed(rng)}))", stop)


@own_shuffle.add("gives any element unchanged")
def keeps_elements(bench: Bench, rng: Rng) -> None:
    for element in "7", "(7, 0.5)", '{"x": 7}', "np.array([7, 8])":
        bench.begin(f"elements = Dataset.range(4).map(lambda x: {element})")
        due = [eval(element, {"np": np}) for _ in range(4)]
        bench.expect(f"list(elements.shuffle(3, seed={_seed(rng)}))", due)


@own_shuffle.add("reads nothing early, and then one buffer ahead")
def holds_one_buffer(bench: Bench, rng: Rng) -> None:
    shared.reads_nothing_yet(bench, "shuffle(3, seed=1)")
    shared.spied(bench, 12, f"iterator = iter(numbers.shuffle(3, seed={_seed(rng)}))")
    for count in 3, 4, 5:
        bench.run("next(iterator)")
        shared.has_read(bench, count, stop=12, spare=1)


@own_shuffle.add("gives a new order in each pass")
def reshuffles(bench: Bench, rng: Rng) -> None:
    for arguments in f"30, seed={_seed(rng)}", "30":
        bench.begin(f"shuffled = Dataset.range(30).shuffle({arguments})")
        first = _order(bench, "list(shuffled)", 30)
        if bench.value("list(shuffled)") == []:
            fail(shared.EXHAUSTED, expected=Words("a new order"), got=[])
        bench.begin(f"shuffled = Dataset.range(30).shuffle({arguments})")
        if not _differ(orders := _passes(bench, "shuffled", 6)):
            cause = "The passes repeat one another. Does each start from the same seed?"
            if first == sorted(first):
                cause = "The elements came in the order of the input."
            fail(cause, expected=Words("six different orders"), got=orders)
        bench.begin(f"shuffled = Dataset.range(30).shuffle({arguments})")
        starts = bench.value("[list(islice(shuffled, 10)) for _ in range(6)]")
        if not _differ(starts):
            cause = (
                "A pass that is not read to its end is followed by the same order again. Move on "
                "to the next seed when a pass starts, not when it ends."
            )
            fail(cause, expected=Words("six different orders"), got=starts)


@own_shuffle.add("gives the same series of orders for the same seed, even 0")
def obeys_the_seed(bench: Bench, rng: Rng) -> None:
    for seed in _seed(rng), 0:
        bench.begin(*(f"{name} = Dataset.range(30).shuffle(30, seed={seed})" for name in "ab"))
        a, b = _passes(bench, "a", 2), _passes(bench, "b", 2)
        if a != b:
            cause = "The two datasets have one seed, and differ from their first pass."
            if seed == 0:
                cause = "Another seed works, but not 0. `if seed` is false for 0: use `is None`."
            elif a[0] == b[0]:
                cause = "The first passes agree, but not the second. The seed must fix them all."
            fail(cause, expected=a, got=b)


@own_shuffle.add("gives other orders for another seed, or for none")
def varies(bench: Bench, rng: Rng) -> None:
    for arguments, cause in (
        ("30, seed=n", "Different seeds give the same order. Is `seed` used?"),
        ("30", "With no seed, every dataset gives the same order. `None` must mean a fresh seed."),
    ):
        bench.begin()
        got = bench.value(f"[list(Dataset.range(30).shuffle({arguments}))[:10] for n in range(6)]")
        if not _differ(got):
            fail(cause, expected=Words("six different orders"), got=got)


@own_shuffle.add("keeps one order if `reshuffle_each_iteration` is false")
def can_stand_still(bench: Bench, rng: Rng) -> None:
    for seed in f"seed={_seed(rng)}, ", "":
        call = f"shuffle(30, {seed}reshuffle_each_iteration=False)"
        bench.begin(f"still = Dataset.range(30).{call}")
        first = _order(bench, "list(still)", 30)
        if first == sorted(first):
            fail("Nothing was shuffled. There must be one random order, in every pass.", got=first)
        if (second := _order(bench, "list(still)", 30)) != first:
            cause = "The second pass has another order."
            if not seed:
                cause = (
                    "With a seed the order stays, and with none it does not. Draw one seed when "
                    "`shuffle` is called, and start every pass from that."
                )
            fail(cause, expected=first, got=second)
    call = "shuffle(30, seed=n, reshuffle_each_iteration=False)"
    bench.begin()
    got = bench.value(f"[list(Dataset.range(30).{call})[:10] for n in [1, 1, 2, 3, 4, 5, 6]]")
    orders = [[int(x) for x in order] for order in got]
    if orders[0] != orders[1] or not _differ(orders[1:]):
        due = Words("the first two equal, and the others different")
        fail("Here too the seed must choose the order.", expected=due, got=orders)


@own_shuffle.add("shares nothing with its parent, another pass or another dataset")
def stands_alone(bench: Bench, rng: Rng) -> None:
    shared.leaves_its_parent(bench, "shuffle(4, seed=1)")
    made = f"Dataset.range(10).shuffle(5, seed={_seed(rng)})"
    bench.begin(f"shuffled = {made}")
    _order(bench, "[x for x, y in zip(shuffled, shuffled)]", 10)
    bench.begin()
    alone = bench.value(f"list({made})")
    bench.run(f"a = {made}", f"b = {made}")
    promise = (
        "Reading `b` must not change the order of `a`. `random.seed` and `np.random.seed` set a "
        "generator that the whole program shares, so each dataset needs one of its own."
    )
    bench.expect("[x for x, y in zip(a, b)]", alone, promise=promise)


@own_shuffle.add("makes every order that the buffer allows equally likely")
def has_the_law(bench: Bench, rng: Rng) -> None:
    numbers = bench.subjects["Dataset"].range(4)
    for size, runs in LAW_RUNS.items():
        seeds = iter(rng.integers(2**31, size=runs + shuffle_law.CONFIRMING_RUNS).tolist())

        def run(size: int = size, seeds: Any = seeds) -> shuffle_law.Order:
            return tuple(map(int, numbers.shuffle(size, seed=next(seeds))))

        bench.begin()
        bench.note(f"list(Dataset.range(4).shuffle({size}, seed=seed))  # For many seeds.")
        orders = list(shuffle_law.possible_orders(4, size))
        if counts := shuffle_law.uneven_counts(run, orders, runs):
            _explain(counts, orders, size)


def _explain(
    counts: Counter[shuffle_law.Order], orders: list[shuffle_law.Order], size: int
) -> None:
    if impossible := sorted(counts.keys() - set(orders)):
        cause = (
            f"A buffer of {size} cannot give this order: an element came out before it could have "
            f"been read. Is the pick made among more than {size}?"
        )
        fail(cause, got=list(impossible[0]))
    share = counts.total() // len(orders)
    rare, common = min(orders, key=counts.__getitem__), max(orders, key=counts.__getitem__)
    fail(
        "Some orders come more often than others. At every step, also after the input has ended, "
        "each element in the buffer must have the same chance.",
        expected=Words(f"each of {len(orders)} orders about {share:,} times"),
        got=Words(f"{list(rare)} {counts[rare]:,} times, {list(common)} {counts[common]:,} times"),
    )


@own_shuffle.add("picks evenly from a buffer of any size")
def picks_evenly(bench: Bench, rng: Rng) -> None:
    bench.max_steps = None
    for size in 8, 200, 4000:
        bench.begin()
        line = f"list(Dataset.range({size + PICKS}).shuffle({size}, seed={rng.integers(2**31)}))"
        order = _order(bench, line, size + PICKS)[:PICKS]
        if early := [(x, at) for at, x in enumerate(order) if x >= at + size]:
            cause = "An element came out before it could have been read."
            fail(cause, got=Words("element {:,} at position {:,}".format(*early[0])))
        counts = shuffle_law.picks_by_age(order, size, parts=4)
        if surprise(counts, dict.fromkeys(range(4), 0.25)) is not None:
            fail(
                f"We sorted the first {PICKS:,} picks by the element's age in the buffer, from the "
                "oldest quarter to the newest. Each element must have the same chance.",
                expected=Words(f"about {PICKS // 4} from each quarter"),
                got=[counts[quarter] for quarter in range(4)],
            )

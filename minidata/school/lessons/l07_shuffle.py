"""Lesson 07: the buffer shuffle, and how to measure one."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import islice
from numbers import Real

import numpy as np

from minidata.analysis import law, measures
from minidata.ops import shuffling
from minidata.school.checks.chance import Dice, exact_law, fair_dice, surprise
from minidata.school.checks.expectations import Slip, drain, expect, fail, first, iterator
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes.streams import expect_few_alive, expect_pace
from minidata.school.checks.showing import Words, show
from minidata.school.checks.shuffle_law import Order, picks_by_age, possible_orders
from minidata.school.checks.tasks import Answer, Checks, Question, Rng, plain

TITLE = "Shuffle"

HUGE_BUFFER = 130_000

shuffle_checks = Checks(
    shuffling.shuffle,
    hints=(
        "Try it with five cards, and at most three in your hand. What do you do when the pile is "
        "empty but your hand is not?",
        "Keep a list as the buffer. `rng.integers(len(buffer))` picks a place in it. Yield what "
        "is there, and let the next input have that place. When no input is left, remove the "
        "place instead.",
        "For each input: if the buffer is not full, append it; otherwise pick a place, yield what "
        "is there, and put the input in. After that loop, while the buffer is not empty: pick a "
        "place, `pop` it and yield it.",
    ),
)


@shuffle_checks.add("yields every element once")
def keeps_elements(shuffle: Answer, rng: Rng) -> None:
    larger = int(rng.integers(30, 60)), int(rng.integers(5, 25))
    for n, size in (10, 3), (4, 1), (3, 3), (2, 5), (1, 1), (0, 3), larger:
        inputs, due = range(100, 100 + n), Words(f"the {n} inputs, in any order")
        order = drain(shuffle(inputs, size, fair_dice(rng)))
        if strange := [x for x in order if not isinstance(x, int) or x not in inputs]:
            cause = f"{show(strange[0])} came out, and it is not an input."
            if all(isinstance(x, int) and 0 <= x <= size for x in strange):
                cause += " That is a place in the buffer. Yield the element that is there."
            else:
                cause += " Yield the elements themselves, one at a time."
            fail(cause, expected=due, got=order)
        if sorted(order) != list(inputs):
            runs = [order, *(drain(shuffle(inputs, size, fair_dice(rng))) for _ in range(30))]
            lost, doubled = _lost_and_doubled(order, inputs)
            lists = {"Missing": lost, "Too often": doubled}
            words = [f"{name}: {show(each)[1:-1]}." for name, each in lists.items() if each]
            fail(" ".join([*words, _why_not_once(runs, inputs, size)]), expected=due, got=order)


def _lost_and_doubled(order: list[int], inputs: range) -> tuple[list[int], list[int]]:
    return [x for x in inputs if x not in order], [x for x in inputs if order.count(x) > 1]


def _why_not_once(runs: list[list[int]], inputs: range, size: int) -> str:
    """Name a cause only if every run fits it. Some faults hit the same inputs whatever is drawn."""
    faults = [_lost_and_doubled(order, inputs) for order in runs]
    early, late = list(inputs[:size]), list(inputs[size:])
    never_stored = "An input that arrives when the buffer is full is read, but never stored in it."
    if not any(runs):
        return "No element came at all."
    if all(doubled == early and not lost for lost, doubled in faults):
        return "The first inputs are read twice. A new loop starts anew: call `iter` once."
    if len(late) > size:
        if all(order[: len(late)] == late for order in runs):
            return "Each new input comes out at once. Yield the old element, then replace it."
        if all(set(late) <= set(lost) for lost, _ in faults):
            return "Only the first inputs ever come. After each pick, the next input must enter."
        for always_lost in late[:1], late[::2], late[:: size + 1]:
            if all(fault == (always_lost, []) for fault in faults):
                return never_stored
    is_few = all(len(lost) <= size and not doubled for lost, doubled in faults)
    if is_few and any(inputs[-1] in lost for lost, _ in faults):
        return "What is still in the buffer when the input ends? All of it must come out."
    return "Each input must enter the buffer once, and leave it when it is yielded."


@shuffle_checks.add("reads at most buffer_size elements ahead")
def reads_little(shuffle: Answer, rng: Rng) -> None:
    for size in 3, 1, int(rng.integers(10, 50)):
        source = CountingSource()
        limits = [k + size for k in range(1, 3 * size + 5)]
        promise = "Fill the buffer with `buffer_size` inputs, and then read one for each output."
        expect_pace(shuffle(source, size, fair_dice(rng)), source, limits, promise)


@shuffle_checks.add("takes any values from any iterable, and leaves it unchanged")
def takes_anything(shuffle: Answer, rng: Rng) -> None:
    by_value = (
        "Numbers worked, but these values did not each come once. An element may be `None`, 0 or "
        "equal to another, so use its place in the buffer, and never its value."
    )
    once = "The same values worked in a list. An iterator can be read only once."
    for size in 2, 4, 20:
        elements = awkward_elements()
        given = list(elements)
        for source, cause in (given, by_value), (iter(given), once):
            order = drain(shuffle(source, size, fair_dice(size)))
            if list(map(id, given)) != list(map(id, elements)):
                fail("The input list was changed. Make the buffer a list of your own.", got=given)
            if sorted(map(id, order)) != sorted(map(id, elements)):
                fail(cause, expected=Words(f"the {len(elements)} inputs, in any order"), got=order)


@shuffle_checks.add("takes all its randomness from rng")
def uses_rng(shuffle: Answer, rng: Rng) -> None:
    seed = int(rng.integers(2**32))
    once, again = (drain(shuffle(range(40), 10, fair_dice(seed))) for _ in range(2))
    if once != again:
        cause = "The same seed gave two orders. Use `rng.integers`, not `random` or `np.random`."
        fail(cause, expected=once, got=again)


def _order(shuffle: Answer, n: int, size: int, dice: Dice) -> Order:
    return tuple(drain(shuffle(range(n), size, dice)))


@shuffle_checks.add("gives each order that the buffer allows, all equally often")
def follows_the_distribution(shuffle: Answer, rng: Rng) -> None:
    # Five and three come first: with fewer, different faults give the same orders.
    for n, size in (5, 3), (2, 2), (3, 2), (3, 3), (3, 5), (3, 1), (4, 3), (5, 2), (6, 3), (5, 4):
        allowed = list(possible_orders(n, size))
        run = partial(_order, shuffle, n, size)
        due = Fraction(1, len(allowed))
        if chances := exact_law(run):
            _compare_orders(set(chances), n, size)
            likeliest = max(chances, key=chances.__getitem__)
            _expect_share(likeliest, chances[likeliest], due)
        elif n < 5 and len(allowed) > 1:
            dice = fair_dice(rng)
            counts = Counter(run(dice) for _ in range(1_500))
            _compare_orders(set(counts), n, size)  # Chance misses one under once in 10^35.
            if odd := surprise(counts, dict.fromkeys(allowed, float(due))):
                _expect_share(odd, Fraction(counts[odd], counts.total()), due)


def _compare_orders(seen: set[Order], n: int, size: int) -> None:
    allowed = set(possible_orders(n, size))
    if extra := seen - allowed:
        order, cause = min(extra), f"A buffer of {size} cannot give this order."
        if sorted(order) != list(range(n)):
            cause = "With some picks, not every input comes out exactly once."
        elif seen == set(possible_orders(n, size + 1)):
            cause += f" Your orders are those of a buffer of {size + 1}: each pick is among one "
            cause += "too many. Pick before the next input enters."
        fail(cause, got=list(order))
    if missing := allowed - seen:
        cause = f"The order {list(min(missing))} never comes. {_why_fewer(seen, allowed, n, size)}"
        fail(cause, expected=Words(f"{len(allowed)} different orders"), got=len(seen))


def _why_fewer(seen: set[Order], allowed: set[Order], n: int, size: int) -> str:
    if len(seen) == 1:
        return (
            f"Whatever `rng` gives, the order is {list(min(seen))}. Is the buffer full before the "
            "first pick, and does `rng` choose each pick?"
        )
    if seen == set(possible_orders(n, size - 1)):
        return (
            f"Your orders are those of a buffer of {size - 1}. Is the buffer full at each pick, "
            "and can each of its places be picked?"
        )
    if n > size and seen == {p for p in allowed if max(p[:size]) < size}:
        return "The whole buffer comes out before the next input enters. Refill after each pick."
    if n > size and {p[: n - size] for p in seen} == {p[: n - size] for p in allowed}:
        return "The first picks are right. They must be as random after the input has ended."
    return "At each pick the buffer must be as full as it can be, and any place may be picked."


def _expect_share(order: Order, share: Fraction, due: Fraction) -> None:
    if share != due:
        fail(
            "Some orders are more likely than others. At each pick, every place in the buffer must "
            "have the same probability, as with one call of `rng.integers(len(buffer))`.",
            expected=Words(f"{list(order)} with probability {due}"),
            got=Words(f"probability {share}"),
        )


@shuffle_checks.add("picks evenly from a large buffer")
def is_even_at_scale(shuffle: Answer, rng: Rng) -> None:
    first(shuffle(CountingSource(), 3, fair_dice(rng)), 1)  # An eager answer would be slow below.
    start = first(shuffle(range(2 * HUGE_BUFFER), HUGE_BUFFER, fair_dice(rng)), 100)
    expect(
        max(start, default=0),
        at_least=HUGE_BUFFER * 4 // 5,  # By chance, under once in 10^9.
        of="the largest of the first 100 outputs",
        promise="However large the buffer is, it must be filled, and any place may be picked.",
    )
    # In a right shuffle, the pick's rank by age in the buffer is uniform, whatever came before.
    size, steps = 10 * int(rng.integers(60, 120)), 3_000
    order = drain(shuffle(range(size + steps), size, fair_dice(rng)))
    promise = "Every input must come once, in a large buffer too."
    expect(sorted(order), list(range(size + steps)), of="the output, sorted", promise=promise)
    for step, element in enumerate(order[:steps]):
        promise = "A later input cannot be in a buffer of this size yet."
        expect(element, at_most=step + size - 1, of=f"output {step}", promise=promise)
    tenths = picks_by_age(order[:steps], size, parts=10)
    if (odd := surprise(tenths, dict.fromkeys(range(10), 0.1))) is not None:
        fail(
            "In a large buffer, some elements are picked more often than others. Each must have "
            "the same probability, however long it has waited.",
            expected=Words(f"about {steps // 10} of {steps:,} picks from each tenth, by age"),
            got=Words(f"{tenths[odd]:,} from tenth {odd + 1}"),
        )


@shuffle_checks.add("keeps only the buffer in memory")
def forgets(shuffle: Answer, rng: Rng) -> None:
    source = TrackedSource(2_000)
    cause = "Keep only the buffer, and no element that you have already yielded."
    output = islice(iterator(shuffle(source, 20, fair_dice(rng))), 2_000)
    expect_few_alive(output, source, at_most=100, cause=cause)


earliest_output = Question(
    "earliest_output",
    digest="1b71d7c1cddd5e27",
    form="a whole number",
    hints=(
        "An element cannot come out before it has entered the buffer.",
        "Output 0 is chosen among inputs 0 to 249, output 1 among inputs up to 250, and so on.",
    ),
    mistakes={
        "650": "Positions count from 0, so a full buffer of 250 does not hold input 250 yet.",
        "652": "An element can be picked at the first step at which it is in the buffer.",
        "649": "The next input enters the buffer after a pick, and not before it.",
        "0": "Only a full shuffle can do that. An element must enter the buffer first.",
        "900": "It need not wait for all earlier inputs. It can be picked once it has entered.",
        "250": "That is the buffer size. How many outputs come before this input enters?",
        "249": "That is how many places early it can be. The question asks for its position.",
        "750": "The buffer is not refilled in blocks. One input enters after each output.",
    },
)


score_checks = Checks(
    measures.shuffle_score,
    hints=(
        "A correlation needs two sequences. `order` holds the input positions. At which output "
        "position is `order[0]`? And `order[1]`?",
        "The output positions are 0, 1, ..., `len(order) - 1`. Their correlation with `order` is 1 "
        "when nothing has moved, and the score must then be 0.",
        "Return 0.0 if there are fewer than two elements. Otherwise make the output positions with "
        "`np.arange`, take entry `[0, 1]` of `np.corrcoef` of the two, and subtract it from 1.",
    ),
)


def _expect_score(got: object, due: float, *slips: Slip, promise: str) -> None:
    if not isinstance(got, Real):
        cause = "The score must be one number."
        if isinstance(got, np.ndarray):
            cause += " `np.corrcoef` gives a table: take its entry `[0, 1]`."
        fail(cause, expected=due, got=got)
    known = (why for wrong, why in slips if math.isclose(got, wrong, abs_tol=1e-9))
    expect(got, near=due, promise=next(known, promise))


def _spearman(order: list[int]) -> float:
    """Score an order by Spearman's identity, from the squares of the distances moved."""
    n = len(order)
    return 6 * sum((i - j) ** 2 for j, i in enumerate(order)) / (n**3 - n)


SCORE = "The score is 1 minus the correlation of `order` with 0, 1, 2, and so on."


@score_checks.add("gives 0 for no shuffle and 2 for a reversal")
def scores_the_extremes(score: Answer, rng: Rng) -> None:
    itself = "That is the correlation itself. Now subtract it from 1."
    zero = (
        "That is the score for a correlation of 1, but a reversal has -1. Correlate `order` with "
        "the output positions, take entry `[0, 1]`, and keep its sign."
    )
    for n in 4, 2, int(rng.integers(5, 50)):
        promise = SCORE if n > 2 else "Two elements are enough for a correlation."
        _expect_score(score(list(range(n))), 0.0, (1, itself), promise=promise)
        _expect_score(
            score(list(range(n))[::-1]),
            2.0,
            *([(0, zero)] if n > 2 else []),
            (-2, "That is the correlation minus 1. The score is 1 minus the correlation."),
            promise=promise,
        )


@score_checks.add("gives 1 minus the correlation for any order")
def scores_any_order(score: Answer, rng: Rng) -> None:
    for order in [1, 0, 3, 2], *(rng.permutation(n).tolist() for n in (5, 9, 60, 3_000)):
        due = _spearman(order)
        rounded = [(round(due, k), "That is the score, rounded. Do not round.") for k in range(6)]
        _expect_score(score(list(order)), due, *rounded, promise=SCORE)


@score_checks.add("gives 0 for fewer than two elements")
def scores_tiny_orders(score: Answer, rng: Rng) -> None:
    for order in [0], []:
        promise = "A short order like this has no correlation. Its score is 0."
        _expect_score(score(order), 0.0, promise=promise)


@score_checks.add("takes a list or an array, and leaves it unchanged")
def scores_arrays(score: Answer, rng: Rng) -> None:
    order = [9, *rng.permutation(9).tolist()]
    for given in list(order), np.array(order):
        _expect_score(score(given), _spearman(order), promise=SCORE)
        in_place = "It was changed by `order.sort()`. `sorted(order)` makes a copy."
        of, promise = "`order` after the call", "Only read from it."
        expect(list(given), order, (sorted(order), in_place), of=of, promise=promise)


mix_checks = Checks(
    measures.label_mix,
    hints=(
        "Solve it for one batch first. Which Python container keeps only one of each value?",
        "`set(batch)` holds each label of a batch once, so its length is that batch's number.",
        "Start with an empty list. For each batch, append the length of the set of its labels. "
        "Return the list.",
    ),
)


@mix_checks.add("counts the different labels in each batch")
def counts_labels(mix: Answer, rng: Rng) -> None:
    got, due = mix([[4, 4, 4], [1, 2, 1], [3, 2]]), [1, 2, 2]
    if not isinstance(got, list):
        fail("Return a list, with one number for each batch.", expected=due, got=got)
    promise = "Give the number of different labels in each batch."
    expect(
        got,
        due,
        ([3, 3, 2], "Those are the batches' lengths. A label that comes again counts only once."),
        ([1, 3, 2], "Count a label once in its batch, even if its copies are not neighbours."),
        ([1, 3, 4], "Labels of earlier batches are counted too. Make a new set for each batch."),
        ([1, 2, 1], "A label of an earlier batch must count again. Make a new set for each batch."),
        ([{4}, {1, 2}, {2, 3}], "Those are the sets. Give the length of each."),
        ([1], "Only the first batch is counted. Is the `return` inside the loop?"),
        ([2], "Only one batch is counted. Is the number appended inside the loop?"),
        promise=promise,
    )
    counts = rng.integers(1, 10, size=4).tolist()
    batches = [rng.permutation(np.resize(rng.permutation(50)[:n] - 9, 12)) for n in counts]
    expect(mix([batch.tolist() for batch in batches]), counts, promise=promise)


@mix_checks.add("counts a label 0, an empty batch and no batches")
def counts_nothing(mix: Answer, rng: Rng) -> None:
    expect(mix([[0, 0], [0, 1]]), [1, 2], promise="0 is a label like any other.")
    promise = "An empty batch holds 0 labels, and keeps its place in the list."
    expect(mix([[5], [], [6]]), [1, 0, 1], promise=promise)
    expect(mix([]), [], promise="No batches give an empty list.")


@mix_checks.add("takes arrays and strings from any iterable, and leaves them unchanged")
def counts_anything(mix: Answer, rng: Rng) -> None:
    expect(mix([["cat", "dog", "cat"], ["dog"]]), [2, 1], promise="A label may be a string.")
    promise = "A batch may be an array, and `batches` an iterator, which can be read only once."
    expect(mix(iter([np.array([7, 3, 7]), np.array([3, 3])])), [2, 1], promise=promise)
    mix(batches := [[3, 1, 3], [2, 0]])
    expect(
        batches,
        [[3, 1, 3], [2, 0]],
        ([[1, 3, 3], [0, 2]], "They were changed by `batch.sort()`. `sorted(batch)` makes a copy."),
        of="`batches` after the call",
        promise="Only read from them.",
    )


def _letters(*letters: str) -> str:
    """Write an answer to the gallery as a key of `mistakes`."""
    faults = "block-wise", "off by one", "biased", "never drained"
    return repr(plain(dict(zip(faults, letters, strict=True))))


gallery_letters = Question(
    "gallery_letters",
    digest="492569b3871ba024",
    form="a dict that gives each of the four faults its letter, as a string",
    hints=(
        "Read each map's bottom row: which inputs can come out first, and how often? Then read "
        "its left column: how late can input 0 come out?",
        "One fault leaves outputs missing. One lets an input out too early. One lets no input "
        "leave its group. One reaches the same squares as the right shuffle, with other numbers.",
    ),
    mistakes={
        _letters(*"ABCD"): "The maps are not in the table's order. Read each one's bottom row.",
        _letters(*"BDAC"): "A bias changes how often an element is picked, but not how early.",
        _letters(*"CABD"): "A block-wise shuffle loses no element, so every output has a row.",
        _letters(*"DABC"): "In a block-wise shuffle, an input can never leave its block.",
        _letters(*"BACD"): "A shuffle that is never drained has no last outputs at all.",
    },
)

law_checks = Checks(
    law.position_law,
    stretch=True,
    hints=(
        "Follow one input. At which step does it enter the buffer? To come out at step j, it must "
        "stay in the buffer at every step before j, and then be picked.",
        "At step j the buffer holds `min(buffer_size, n - j)` elements, and input i has entered if "
        "`i < j + buffer_size`. Keep the probability that it has not come out yet: at first, 1.",
        "Start with `waiting = 1`. For each j: the probability is 0 if i has not entered, and "
        "otherwise `waiting` divided by the number of elements in the buffer. Append it, and "
        "subtract it from `waiting`.",
    ),
)


def _expect_chances(answer: Answer, n: int, size: int, i: int, due: list[float]) -> None:
    got = answer(n, size, i)
    if not isinstance(got, list) or len(got) != n or not all(isinstance(p, Real) for p in got):
        cause = "Give one probability for each output, even if it is 0."
        fail(cause, expected=Words(f"a list of {n} numbers"), got=got)
    chances = [float(chance) for chance in got]
    if wrong := [j for j in range(n) if not abs(chances[j] - due[j]) <= 1e-9]:
        j, enters = wrong[0], max(0, i - size + 1)
        if j < enters or (j == enters and not chances[j]):
            rule = f"Input {i} can first come out at step {enters}."
        else:
            rule = (
                f"At step {j} the buffer holds {min(size, n - j)}. Input {i} comes out then if it "
                "has not come out before, and is picked."
            )
        cause = f"The first difference is at output {j}: {chances[j]:.9g}, not {due[j]:.9g}. {rule}"
        fail(cause, expected=due, got=chances)


@law_checks.add("gives every position the same probability when the buffer holds everything")
def is_flat_when_full(answer: Answer, rng: Rng) -> None:
    for n, size in (2, 2), (4, 4), (1, 1), (4, 9):
        _expect_chances(answer, n, size, int(rng.integers(n)), [1 / n] * n)


@law_checks.add("agrees with a count of all the orders")
def agrees_with_counting(answer: Answer, rng: Rng) -> None:
    for n, size in (3, 2), (3, 1), (4, 2), (5, 3):
        allowed = list(possible_orders(n, size))
        for i in range(n):
            _expect_chances(answer, n, size, i, np.mean(np.equal(allowed, i), axis=0).tolist())


@law_checks.add("holds for larger sizes")
def holds_at_scale(answer: Answer, rng: Rng) -> None:
    n, size = int(rng.integers(60, 100)), int(rng.integers(5, 30))
    table = law.position_probabilities(n, size)
    for i in 0, int(rng.integers(size, n)), n - 1:
        _expect_chances(answer, n, size, i, table[i].tolist())

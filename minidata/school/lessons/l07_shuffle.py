"""Lesson 07: the buffer shuffle, and how to measure one."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import permutations
from numbers import Real

import numpy as np

from minidata.analysis import law, measures
from minidata.ops import shuffling
from minidata.school.checks.chance import Dice, exact_law, fair_dice, surprise
from minidata.school.checks.expectations import drain, expect, fail
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes.streams import expect_few_alive, expect_pace
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Shuffle"

shuffle_checks = Checks(
    shuffling.shuffle,
    hints=(
        "Act it out with five cards and room for three in your hand. What do you do when the "
        "pile runs out but your hand is not empty?",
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
    for n, size in (5, 3), (4, 1), (3, 3), (2, 5), (1, 1), (0, 3), larger:
        order = drain(shuffle(range(n), size, fair_dice(rng)))
        due = Words(f"the {n} inputs, in any order")
        if any(not isinstance(element, int) or not 0 <= element < n for element in order):
            cause = "Something came out that never went in. Yield elements, one at a time."
            fail(cause, expected=due, got=order)
        if len(set(order)) < len(order):
            cause = (
                "An element came out twice. Does it leave the buffer when you yield it? Or do you "
                "start on `elements` twice? A list begins again each time: call `iter` once."
            )
            fail(cause, expected=due, got=order)
        if len(order) < n:
            cause = (
                "Some elements never came out. What is still in the buffer when the input ends? "
                "Is an element overwritten before it is yielded?"
            )
            fail(cause, expected=due, got=order)


@shuffle_checks.add("reads at most buffer_size elements ahead")
def reads_little(shuffle: Answer, rng: Rng) -> None:
    for size in 3, 1, int(rng.integers(10, 50)):
        source = CountingSource()
        limits = [k + size for k in range(1, 3 * size + 5)]
        cause = "That many inputs had been read when output {k} came. Is the buffer too big?"
        expect_pace(shuffle(source, size, fair_dice(rng)), source, limits, cause)


@shuffle_checks.add("takes any values from any iterable, and leaves it unchanged")
def takes_anything(shuffle: Answer, rng: Rng) -> None:
    for size in 2, 4, 20:
        elements = awkward_elements()
        given = list(elements)
        for source in given, iter(given):
            order = drain(shuffle(source, size, fair_dice(rng)))
            if list(map(id, given)) != list(map(id, elements)):
                fail("The input list was changed. Make the buffer a list of your own.", got=given)
            if sorted(map(id, order)) != sorted(map(id, elements)):
                cause = (
                    "Elements may be `None`, falsy, equal or arrays. Do you test an element's "
                    "truth, or remove one by its value? Work with places in the buffer."
                )
                fail(cause, expected=Words(f"the {len(elements)} inputs, in any order"), got=order)


@shuffle_checks.add("takes all its randomness from rng")
def uses_rng(shuffle: Answer, rng: Rng) -> None:
    seed = int(rng.integers(2**32))
    once, again = (drain(shuffle(range(40), 10, fair_dice(seed))) for _ in range(2))
    cause = "The same throws gave two orders. Use `rng.integers`, not `random` or `np.random`."
    expect(again, equals=once, cause=cause)


def _allowed_orders(n: int, size: int) -> list[tuple[int, ...]]:
    return [p for p in permutations(range(n)) if all(p[j] < j + size for j in range(n))]


def _order(shuffle: Answer, n: int, size: int, dice: Dice) -> tuple[int, ...]:
    return tuple(drain(shuffle(range(n), size, dice)))


@shuffle_checks.add("gives each order that the buffer allows, all equally often")
def follows_the_law(shuffle: Answer, rng: Rng) -> None:
    for n, size in (2, 2), (3, 2), (3, 3), (3, 5), (3, 1), (4, 3), (5, 2), (5, 3), (6, 3), (5, 4):
        allowed = _allowed_orders(n, size)
        run = partial(_order, shuffle, n, size)
        due = Fraction(1, len(allowed))
        if chances := exact_law(run):
            _compare_orders(list(chances), allowed)
            likeliest = max(chances, key=chances.__getitem__)
            _expect_share(likeliest, chances[likeliest], due)
        elif n < 5 and len(allowed) > 1:
            dice = fair_dice(rng)
            counts = Counter(run(dice) for _ in range(1_500))
            _compare_orders(list(counts), allowed)  # Chance misses one under once in 10^35.
            if odd := surprise(counts, dict.fromkeys(allowed, float(due))):
                _expect_share(odd, Fraction(counts[odd], counts.total()), due)


def _compare_orders(seen: list[tuple[int, ...]], allowed: list[tuple[int, ...]]) -> None:
    if extra := [order for order in seen if order not in allowed]:
        cause = (
            "No buffer of this size can give this order. Do you add the next input before you "
            "pick, so that the choice is among one too many?"
        )
        fail(cause, got=list(extra[0]))
    if missing := [order for order in allowed if order not in seen]:
        cause = (
            f"The order {list(missing[0])} never comes. Can every place in the buffer be picked, "
            "also after the input has ended? Is the buffer full at every pick until then?"
        )
        fail(cause, expected=Words(f"{len(allowed)} different orders"), got=len(seen))


def _expect_share(order: tuple[int, ...], share: Fraction, due: Fraction) -> None:
    if share != due:
        fail(
            "Some orders are favoured. Is each place in the buffer as likely as any other? "
            "Combining two draws, or taking a remainder, makes some likelier.",
            expected=Words(f"{list(order)} with chance {due}"),
            got=Words(f"chance {share}"),
        )


@shuffle_checks.add("picks evenly from a large buffer")
def is_even_at_scale(shuffle: Answer, rng: Rng) -> None:
    # Under the law, the pick's rank by age in the buffer is uniform, and independent of the past.
    size, steps = 10 * int(rng.integers(60, 120)), 3_000
    order = drain(shuffle(range(size + steps), size, fair_dice(rng)))
    cause = "A large input loses or repeats elements. Is there a fixed number in your code?"
    expect(sorted(order), equals=list(range(size + steps)), cause=cause)
    held, tenths = list(range(size)), Counter[int]()
    for step, element in enumerate(order[:steps]):
        cause = f"Output {step} had not been read yet. Does the buffer grow past `buffer_size`?"
        expect(element, at_most=step + size - 1, cause=cause)
        rank = bisect_left(held, element)
        tenths[10 * rank // size] += 1
        del held[rank]
        held.append(step + size)
    if (odd := surprise(tenths, dict.fromkeys(range(10), 0.1))) is not None:
        fail(
            "Small buffers work, but a large one is not used evenly. Is the choice capped?",
            expected=Words(f"about {steps // 10} of {steps:,} picks from each tenth, by age"),
            got=Words(f"{tenths[odd]:,} from tenth {odd + 1}"),
        )


@shuffle_checks.add("keeps only the buffer in memory")
def forgets(shuffle: Answer, rng: Rng) -> None:
    source = TrackedSource(2_000)
    cause = "That many elements were in memory at once. Do you keep those already yielded?"
    expect_few_alive(shuffle(source, 20, fair_dice(rng)), source, at_most=100, cause=cause)


earliest_output = Question(
    "earliest_output",
    digest="1b71d7c1cddd5e27",
    form="a whole number",
    hints=(
        "An element cannot come out before it has entered the buffer.",
        "Output 0 is chosen among inputs 0 to 249, output 1 among inputs up to 250, and so on.",
    ),
    mistakes={"650": "One too early. Output 0 is chosen among inputs 0 to 249, not 0 to 250."},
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


def _expect_score(got: object, due: float, cause: str) -> None:
    if not isinstance(got, Real):
        cause = "The score is one number. `np.corrcoef` gives a table: take its entry `[0, 1]`."
        fail(cause, expected=due, got=got)
    expect(got, near=due, cause=cause)


def _spearman(order: list[int]) -> float:
    """Score an order by Spearman's identity, from the squares of the distances moved."""
    n = len(order)
    return 6 * sum((i - j) ** 2 for j, i in enumerate(order)) / (n**3 - n)


@score_checks.add("gives 0 for no shuffle and 2 for a reversal")
def scores_the_extremes(score: Answer, rng: Rng) -> None:
    for n in 4, 2, int(rng.integers(5, 50)):
        cause = "Nothing moved, so the correlation is 1. Do you subtract it from 1?"
        _expect_score(score(list(range(n))), 0.0, cause)
        cause = "A reversal has a correlation of -1. Do you keep its sign, and subtract it from 1?"
        _expect_score(score(list(range(n))[::-1]), 2.0, cause)


@score_checks.add("gives 1 minus the correlation for any order")
def scores_any_order(score: Answer, rng: Rng) -> None:
    for order in [1, 0, 3, 2], *(rng.permutation(n).tolist() for n in (5, 9, 60, 3_000)):
        cause = "Correlate `order` with the output positions 0, 1, 2, ..., and do not round."
        _expect_score(score(list(order)), _spearman(order), cause)


@score_checks.add("gives 0 for fewer than two elements")
def scores_tiny_orders(score: Answer, rng: Rng) -> None:
    for order in [0], []:
        cause = "One point has no correlation. Deal with a short order before you compute one."
        _expect_score(score(order), 0.0, cause)


@score_checks.add("takes a list or an array, and leaves it unchanged")
def scores_arrays(score: Answer, rng: Rng) -> None:
    order = [19, *rng.permutation(19).tolist()]
    for given in list(order), np.array(order):
        _expect_score(score(given), _spearman(order), "An array must score as its list does.")
        cause = "The order was changed. `sorted(order)` makes a copy; `order.sort()` does not."
        expect(list(given), equals=order, cause=cause)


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
    got = mix([[4, 4, 4], [1, 2, 1], [3, 2]])
    if not isinstance(got, list):
        fail("Return a list, with one number for each batch.", expected=[1, 2, 2], got=got)
    cause = "Count each label once in its batch, wherever it stands. Start afresh for each batch."
    expect(got, equals=[1, 2, 2], cause=cause)
    counts = rng.integers(1, 13, size=6).tolist()
    batches = [rng.permutation(np.resize(rng.permutation(50)[:n] - 9, 16)) for n in counts]
    expect(mix([batch.tolist() for batch in batches]), equals=counts, cause=cause)


@mix_checks.add("counts a label 0, an empty batch and no batches")
def counts_nothing(mix: Answer, rng: Rng) -> None:
    expect(mix([[0, 0], [0, 1]]), equals=[1, 2], cause="0 is a label like any other.")
    cause = "An empty batch holds 0 labels, and keeps its place in the list."
    expect(mix([[5], [], [6]]), equals=[1, 0, 1], cause=cause)
    expect(mix([]), equals=[], cause="No batches give an empty list.")


@mix_checks.add("takes arrays and strings from any iterable, and leaves them unchanged")
def counts_anything(mix: Answer, rng: Rng) -> None:
    cause = "Loop over `batches` once, and do not take the labels to be small integers."
    expect(mix([["cat", "dog", "cat"], ["dog"]]), equals=[2, 1], cause=cause)
    expect(mix(iter([np.array([7, 3, 7]), np.array([3, 3])])), equals=[2, 1], cause=cause)
    batches = [[3, 1, 3], [2, 0]]
    mix(batches)
    cause = "The batches were changed. `sorted(batch)` makes a copy; `batch.sort()` does not."
    expect(batches, equals=[[3, 1, 3], [2, 0]], cause=cause)


gallery_letters = Question(
    "gallery_letters",
    digest="492569b3871ba024",
    form="a dict that gives each of the four faults its letter, as a string",
    hints=(
        "Read each map's bottom row: which inputs can come out first, and how often? Then read "
        "its left column: how late can input 0 come out?",
        "One fault leaves outputs missing. One lets an input out too early. One lets no input "
        "leave its group. One reaches the same squares as the right shuffle, with other chances.",
    ),
)

law_checks = Checks(
    law.position_law,
    stretch=True,
    hints=(
        "Follow one input. At which step does it enter the buffer? To come out at step j, it must "
        "have been passed over at every step since, and then be picked.",
        "At step j the buffer holds `min(buffer_size, n - j)` elements, and input i has entered if "
        "`i < j + buffer_size`. Keep the chance that it has not come out yet: at first, 1.",
        "For each j: the chance is 0 if i has not entered, and otherwise the chance that it is "
        "still waiting, divided by the number held. Append it, and subtract it from the chance "
        "that it is still waiting.",
    ),
)


def _expect_chances(answer: Answer, n: int, size: int, i: int, due: object, cause: str) -> None:
    got = answer(n, size, i)
    if not isinstance(got, list) or len(got) != n or not all(isinstance(p, Real) for p in got):
        fail("Give one chance for each output.", expected=Words(f"a list of {n} numbers"), got=got)
    expect([float(chance) for chance in got], near=due, within=1e-9, cause=cause)


@law_checks.add("gives every position the same chance when the buffer holds everything")
def is_flat_when_full(answer: Answer, rng: Rng) -> None:
    for n, size in (2, 2), (4, 4), (1, 1), (4, 9):
        cause = "Once the input has ended, the buffer shrinks. How many does it hold at step j?"
        _expect_chances(answer, n, size, int(rng.integers(n)), [1 / n] * n, cause)


@law_checks.add("agrees with a count of all the orders")
def agrees_with_counting(answer: Answer, rng: Rng) -> None:
    for n, size in (3, 2), (3, 1), (4, 2), (5, 3):
        allowed = _allowed_orders(n, size)
        for i in range(n):
            due = np.mean(np.equal(allowed, i), axis=0).tolist()
            cause = (
                f"Input {i} can first come out at step {max(0, i - size + 1)}. From then on, it "
                "must have been passed over at each step so far, and then be picked."
            )
            _expect_chances(answer, n, size, i, due, cause)


@law_checks.add("holds for larger sizes")
def holds_at_scale(answer: Answer, rng: Rng) -> None:
    n, size = int(rng.integers(60, 100)), int(rng.integers(5, 30))
    table = law.position_probabilities(n, size)
    for i in 0, int(rng.integers(size, n)), n - 1:
        cause = "Small sizes are right. Do you round, or leave out the small chances?"
        _expect_chances(answer, n, size, i, table[i].tolist(), cause)

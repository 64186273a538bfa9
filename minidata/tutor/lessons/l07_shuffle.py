"""Lesson 07: the buffer shuffle, and how to measure one."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from itertools import permutations

from minidata.ops import shuffling
from minidata.tutor.chance import Dice, exact_law, fair_dice, surprise
from minidata.tutor.checks import Answer, Checks, Question, Rng
from minidata.tutor.expectations import drain, expect, fail, iterator
from minidata.tutor.probes import CountingSource, TrackedSource, awkward_elements
from minidata.tutor.showing import Words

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
            cause = "An element came out twice. Does it leave the buffer when you yield it?"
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
        output = iterator(shuffle(source, size, fair_dice(rng)))
        for k in range(1, 3 * size + 5):
            next(output)
            cause = f"That many inputs had been read when output {k} came. Is the buffer too big?"
            expect(source.pulled, at_most=k + size, cause=cause)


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


@shuffle_checks.add("gives each order that the buffer allows, all equally often")
def follows_the_law(shuffle: Answer, rng: Rng) -> None:
    for n, size in (2, 2), (3, 2), (3, 3), (3, 5), (3, 1), (4, 3), (5, 2), (5, 3), (6, 3), (5, 4):
        allowed = [p for p in permutations(range(n)) if all(p[j] < j + size for j in range(n))]

        def run(dice: Dice, n: int = n, size: int = size) -> tuple[int, ...]:
            return tuple(drain(shuffle(range(n), size, dice)))

        due = Fraction(1, len(allowed))
        if law := exact_law(run):
            _compare_orders(list(law), allowed)
            likeliest = max(law, key=law.__getitem__)
            _expect_share(likeliest, law[likeliest], due)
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
    for _ in iterator(shuffle(source, 20, fair_dice(rng))):
        pass
    cause = "That many elements were in memory at once. Do you keep those already yielded?"
    expect(source.most_alive, at_most=100, cause=cause)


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

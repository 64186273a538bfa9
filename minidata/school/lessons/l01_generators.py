"""Lesson 01: generators that count, cut and join."""

from minidata.ops import basics
from minidata.school.checks.expectations import drain, expect, fail, first
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.probes.streams import (
    expect_cheap_start,
    expect_forgetting,
    expect_pulls,
    expect_untouched,
)
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Generators"

count_checks = Checks(
    basics.count_up,
    hints=(
        "Look at `countdown` again. Its loop does two things: which two?",
        "Each time round, hand out the current number with `yield`, and then move to the next. If "
        "the number never changes, the loop never ends.",
        "Inside the loop: yield `number`, then add `step` to it.",
    ),
)


def _expect_count(count_up: Answer, start: int, stop: int, step: int) -> None:
    result = count_up(start, stop, step)
    due = list(range(start, stop, step))
    if isinstance(result, int):
        cause = "`return` gives one value and ends the function. `yield` gives one and goes on."
        fail(cause, expected=Words(f"a generator of {due}"), got=result)
    beyond = [*due, start + step * len(due)]
    early = "The first number is `start` itself. Is `step` added before the `yield`?"
    expect(
        drain(result),
        due,
        (beyond, "Every number must be below `stop`. Test that before you yield."),
        (beyond[1:], early),
        (due[1:], early),
        (due[:1], "Only one number came. Is the `yield` inside the loop?"),
        (list(range(start, stop)), "The numbers go up by 1, and not by `step`."),
        promise="Each number is the one before it plus `step`, and all are below `stop`.",
    )


@count_checks.add("counts from start to just below stop")
def counts(count_up: Answer, rng: Rng) -> None:
    start = int(rng.integers(-20, 20))
    for bounds in (0, 3), (4, 5), (-2, 2), (start, start + int(rng.integers(5, 12))):
        _expect_count(count_up, *bounds, 1)


@count_checks.add("goes up by step")
def takes_steps(count_up: Answer, rng: Rng) -> None:
    for stop in 6, 7, 8:
        _expect_count(count_up, 0, stop, 3)
    _expect_count(count_up, *map(int, rng.integers([-9, 40, 4], [9, 60, 9])))


@count_checks.add("yields nothing if start is not below stop")
def counts_nothing(count_up: Answer, rng: Rng) -> None:
    for start, stop in (3, 3), (5, 2), (0, 0):
        _expect_count(count_up, start, stop, 1)


@count_checks.add("makes each number only when it is asked for")
def counts_lazily(count_up: Answer, rng: Rng) -> None:
    first(count_up(0, 3, 1), 3)  # Whatever the answer imports is not counted below.
    cause = "Only three numbers were pulled, but much memory was used. Make no list of the numbers."
    expect_cheap_start(lambda: first(count_up(0, 50_000, 1), 3), cause)
    expect(first(count_up(0, 10**15, 1), 3), [0, 1, 2], promise="`stop` may be huge.")


left_over = Question(
    "left_over",
    digest="371d8a7131aa3c29",
    form="a list of numbers",
    hints=(
        "Write down all that `count_up(0, 20, 3)` yields. Cross out each number as it is pulled.",
        "`next` pulls one number, and `islice(numbers, 2)` pulls two. Nothing is ever put back.",
    ),
    mistakes={
        "[0, 3, 6, 9, 12, 15, 18]": "A generator does not start again. What was pulled is gone.",
        "[3, 6, 9, 12, 15, 18]": "`islice` pulls from the same generator, so it uses numbers up.",
        "[6, 9, 12, 15, 18]": "`islice` goes on from where `next` left off. How many are gone?",
        "[]": "Only three numbers have been pulled, so the generator is not exhausted yet.",
    },
)

skip_checks = Checks(
    basics.skip,
    hints=(
        "`take` counts the elements as they go by. So can you. Which ones do you yield?",
        "A stream cannot jump, so the first `count` elements must be read and dropped. "
        "`enumerate(elements)` gives each element with its position, counted from 0.",
        "Loop over the positions, counted from 0, and the elements. Yield an element if its "
        "position is at least `count`. Or loop over an `islice` from `count` to `None`.",
    ),
)


@skip_checks.add("yields all but the first count elements")
def skips(skip: Answer, rng: Rng) -> None:
    drawn = rng.permutation(50)[:11].tolist(), int(rng.integers(3, 9))
    for elements, count in (list("abcde"), 2), (list("abc"), 1), (list("ab"), 0), drawn:
        due = elements[count:]
        first_kept = "Counted from 0, position `count` is the first to keep."
        expect(
            drain(skip(list(elements), count)),
            due,
            (elements[:count], "Those are the elements to leave out. Yield the others."),
            (elements[count + 1 :], f"Off by one. {first_kept}"),
            (elements[count - 1 :], f"Off by one. {first_kept}"),
            ([due], "All the elements came in one list. Yield them one at a time."),
            (list(enumerate(elements))[count:], "Yield the element without its position."),
            promise="Drop `count` elements, then yield each of the others, in order.",
        )


@skip_checks.add("yields nothing if too few elements come")
def skips_everything(skip: Answer, rng: Rng) -> None:
    for elements, count in ([7, 8], 2), ([7, 8], 5), ([], 1), ([], 0):
        expect(drain(skip(elements, count)), [], promise="All of these are to be skipped.")


@skip_checks.add("takes any values from any iterable, and leaves it unchanged")
def skips_anything(skip: Answer, rng: Rng) -> None:
    expect_untouched(lambda elements: skip(elements, 1), slice(1, None))
    expect_untouched(lambda elements: skip(elements, 3), slice(3, None))


@skip_checks.add("reads only what is asked for")
def skips_lazily(skip: Answer, rng: Rng) -> None:
    source, count = CountingSource(), int(rng.integers(2, 9))
    expect_pulls(skip(source, count), source, range(count + 1, count + 5))


@skip_checks.add("keeps no elements in memory")
def skips_and_forgets(skip: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: skip(elements, 200))


concatenate_checks = Checks(
    basics.concatenate,
    hints=(
        "How would you print every element of `first`, and then every element of `second`?",
        "A generator may have more than one loop. When the first ends, it goes on to the second.",
        "Loop over `first` and yield each element. After that loop, do the same for `second`.",
    ),
)


@concatenate_checks.add("yields all of first, then all of second")
def joins(concatenate: Answer, rng: Rng) -> None:
    drawn = rng.permutation(50).tolist()
    for one, two in ([1, 2], [8, 9]), ([5], [3, 5, 1]), (drawn[:6], drawn[6:9]):
        whole = "A whole input came out as one element. Loop over it, or use `yield from`."
        expect(
            drain(concatenate(list(one), list(two))),
            one + two,
            *((wrong, whole) for wrong in ([one, two], [*one, two], [one, *two], [one + two])),
            (one, "`second` never came. Does the function end before it gets there?"),
            promise="Finish `first` before you begin `second`.",
        )


@concatenate_checks.add("allows either input to be empty")
def joins_nothing(concatenate: Answer, rng: Rng) -> None:
    promise = "An empty input adds nothing, and the other comes out whole."
    expect(drain(concatenate([], [1, 2])), [1, 2], promise=promise)
    expect(drain(concatenate([1, 2], [])), [1, 2], promise=promise)
    expect(drain(concatenate([], [])), [], promise=promise)


@concatenate_checks.add("takes any values from any iterables, and leaves them unchanged")
def joins_anything(concatenate: Answer, rng: Rng) -> None:
    one, two = [1], [2]
    drain(concatenate(one, two))
    promise = "An input list was changed. `+=` and `extend` change a list; only read from it."
    expect([one, two], [[1], [2]], of="what the inputs hold after the call", promise=promise)
    expect_untouched(lambda elements: concatenate(elements, iter([])))
    expect_untouched(lambda elements: concatenate(iter([]), elements))


@concatenate_checks.add("reads only what is asked for")
def joins_lazily(concatenate: Answer, rng: Rng) -> None:
    endless = CountingSource()
    expect_pulls(concatenate(endless, [7]), endless, [1, 2, 3])
    endless = CountingSource()
    expect_pulls(concatenate([7, 8], endless), endless, [0, 0, 1, 2])


@concatenate_checks.add("keeps no elements in memory")
def joins_and_forgets(concatenate: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: concatenate(elements, elements))

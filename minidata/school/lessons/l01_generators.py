"""Lesson 01: generators that count, cut and join."""

from minidata.ops import basics
from minidata.school.checks.expectations import drain, expect, fail, first
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.probes.streams import (
    expect_cheap_start,
    expect_forgetting,
    expect_pulls,
    expect_untouched,
    stream_mistakes,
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
    got = drain(result)
    if got and not due:
        cause = "`start` is not below `stop`, so nothing is due. Test before you yield."
    elif got[:1] != due[:1]:
        cause = "The first number is `start` itself. Do you add `step` before you yield?"
    elif got[:-1] == due:
        cause = "One too many. Every number must be below `stop`, and `stop` itself is not."
    elif got == due[: len(got)]:
        cause = "It ends too soon. Is the `yield` inside a loop that goes on as far as `stop`?"
    else:
        cause = "Each number is the one before it plus `step`."
    expect(got, equals=due, cause=cause)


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
    cause = "Only three numbers were pulled. Do you make them all beforehand, in a list?"
    expect_cheap_start(lambda: first(count_up(0, 50_000, 1), 3), cause)
    cause = "`stop` may be huge. Yield each number as soon as you have it."
    expect(first(count_up(0, 10**15, 1), 3), equals=[0, 1, 2], cause=cause)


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
        "[]": "Only three numbers have been pulled, so the generator is not spent yet.",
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
@stream_mistakes()
def skips(skip: Answer, rng: Rng) -> None:
    drawn = rng.permutation(50)[:11].tolist(), int(rng.integers(3, 9))
    for elements, count in (list("abcde"), 2), (list("abc"), 1), (list("ab"), 0), drawn:
        got, due = drain(skip(list(elements), count)), elements[count:]
        if got == elements[:count]:
            cause = "Those are the elements to leave out. Yield the others."
        elif abs(len(got) - len(due)) == 1:
            cause = (
                "Off by one. Counted from 0, position `count` is the first to keep. With "
                "`start=1`, keep those above `count`."
            )
        elif len(got) == 1:
            cause = "Only one thing came out. Yield the elements one at a time, in a loop."
        else:
            cause = "Drop `count` elements, then yield each of the others, in order."
        expect(got, equals=due, cause=cause)


@skip_checks.add("yields nothing if too few elements come")
@stream_mistakes()
def skips_everything(skip: Answer, rng: Rng) -> None:
    for elements, count in ([7, 8], 2), ([7, 8], 5), ([], 1), ([], 0):
        expect(drain(skip(elements, count)), equals=[], cause="All of these are to be skipped.")


@skip_checks.add("takes any values from any iterable, and leaves it unchanged")
@stream_mistakes()
def skips_anything(skip: Answer, rng: Rng) -> None:
    expect_untouched(lambda elements: skip(elements, 1), slice(1, None))
    expect_untouched(lambda elements: skip(elements, 3), slice(3, None))


@skip_checks.add("reads only what is asked for")
@stream_mistakes()
def skips_lazily(skip: Answer, rng: Rng) -> None:
    source, count = CountingSource(), int(rng.integers(2, 9))
    expect_pulls(skip(source, count), source, range(count + 1, count + 5))


@skip_checks.add("keeps no elements in memory")
@stream_mistakes()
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
@stream_mistakes()
def joins(concatenate: Answer, rng: Rng) -> None:
    drawn = rng.permutation(50).tolist()
    for one, two in ([1, 2], [8, 9]), ([5], [3, 5, 1]), (drawn[:6], drawn[6:9]):
        got = drain(concatenate(list(one), list(two)))
        if one in got or two in got:
            cause = "A whole input came out as one element. Loop over it, or use `yield from`."
        elif got == one:
            cause = "`second` never came. Is there a `return` before you get to it?"
        else:
            cause = "Finish `first` before you begin `second`: two loops, one after the other."
        expect(got, equals=one + two, cause=cause)


@concatenate_checks.add("allows either input to be empty")
@stream_mistakes()
def joins_nothing(concatenate: Answer, rng: Rng) -> None:
    cause = "An empty input adds nothing, and the other comes out whole."
    expect(drain(concatenate([], [1, 2])), equals=[1, 2], cause=cause)
    expect(drain(concatenate([1, 2], [])), equals=[1, 2], cause=cause)
    expect(drain(concatenate([], [])), equals=[], cause=cause)


@concatenate_checks.add("takes any values from any iterables, and leaves them unchanged")
@stream_mistakes()
def joins_anything(concatenate: Answer, rng: Rng) -> None:
    one, two = [1], [2]
    drain(concatenate(one, two))
    cause = "An input list was changed. `+=` and `extend` change a list; only read from it."
    expect([one, two], equals=[[1], [2]], cause=cause)
    expect_untouched(lambda elements: concatenate(elements, iter([])))
    expect_untouched(lambda elements: concatenate(iter([]), elements))


@concatenate_checks.add("reads only what is asked for")
@stream_mistakes()
def joins_lazily(concatenate: Answer, rng: Rng) -> None:
    endless = CountingSource()
    expect_pulls(concatenate(endless, [7]), endless, [1, 2, 3])
    endless = CountingSource()
    expect_pulls(concatenate([7, 8], endless), endless, [0, 0, 1, 2])


@concatenate_checks.add("keeps no elements in memory")
@stream_mistakes()
def joins_and_forgets(concatenate: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: concatenate(elements, elements))

"""Lesson 06: epochs, and the three parts of a batch: grouping, stacking and padding."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from minidata.errors import DataLossError, InvalidArgumentError
from minidata.ops import batching, padding, repeating
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
)
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes.streams import expect_few_alive, expect_pace
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Repeat and batch"

MAX_EMPTY_PASSES = 1_000
MAX_GROUPS = 200

repeat_checks = Checks(
    repeating.repeat,
    hints=(
        "`twice` shows how to yield one pass. After that inner loop has ended, how could you "
        "know whether its body ever ran?",
        "Set a flag such as `empty = True` before each pass, and make it `False` in the loop. "
        "An empty pass ends the generator only when `count` is `None`.",
        "Set the flag. For each element of `dataset`: make it `False`, and yield the element. "
        "After that loop, `return` if it is still `True` and `count is None`.",
    ),
)


class _Passes:
    """A re-iterable whose passes hold these values in turn, and nothing after that."""

    def __init__(self, *passes: list[Any]) -> None:
        self.passes, self.made = passes, 0

    def __iter__(self) -> Iterator[Any]:
        self.made += 1
        if self.made > len(self.passes) + MAX_EMPTY_PASSES:
            fail("Your code starts one empty pass after another. When should it give up?")
        return iter(self.passes[self.made - 1] if self.made <= len(self.passes) else [])

    def __repr__(self) -> str:
        return f"<passes of {', then '.join(map(show, self.passes))}, then empty ones>"


@repeat_checks.add("yields count passes, one after another")
def makes_the_passes(repeat: Answer, rng: Rng) -> None:
    drawn = rng.integers(100, size=rng.integers(2, 9)).tolist(), int(rng.integers(3, 9))
    for values, count in ([1, 2], 2), ([1, 2], 1), drawn:
        cause = "Yield each element by itself, in every pass. Is the number of passes right?"
        expect(drain(repeat(values, count)), equals=values * count, cause=cause)
    cause = "A count of 0 means no pass. `if not count` is true of 0 too: test `count is None`."
    expect(first(repeat([1, 2], 0), 5), equals=[], cause=cause)


@repeat_checks.add("goes on for ever when count is None")
def goes_on(repeat: Answer, rng: Rng) -> None:
    for passes in 3, int(rng.integers(1_100, 1_500)):
        cause = "That many elements came, and then the output ended. `None` sets no limit."
        output = first(repeat([1, 2], None), 2 * passes)
        expect(len(output), equals=2 * passes, cause=cause)
        expect(output, equals=[1, 2] * passes, cause="Every pass starts from the beginning.")


@repeat_checks.add("starts each pass afresh, with one iter(dataset)")
def starts_afresh(repeat: Answer, rng: Rng) -> None:
    passes = [rng.integers(100, size=size).tolist() for size in (2, 1, 3)]
    due = [x for values in passes for x in values]
    cause = (
        "Each pass may hold other values. Do you keep the first pass and replay it, or start an "
        "extra pass to see whether it is empty?"
    )
    expect(drain(repeat(source := _Passes(*passes), 3)), equals=due, cause=cause)
    expect(source.made, equals=3, cause="That many passes were started. Start none in advance.")
    expect(first(repeat(_Passes(*passes), None), 6), equals=due, cause=cause)


@repeat_checks.add("ends at an empty pass, but only when count is None")
def ends_when_empty(repeat: Answer, rng: Rng) -> None:
    cause = "An endless repeat ends at the first empty pass. Is your flag set anew for each pass?"
    expect(drain(repeat(_Passes([], [1]), None)), equals=[], cause=cause)
    expect(drain(repeat(_Passes([1], [2], [], [3]), None)), equals=[1, 2], cause=cause)
    cause = "With a count, an empty pass is a pass like any other, and the run goes on."
    expect(drain(repeat(_Passes([1], [], [2], [3]), 3)), equals=[1, 2], cause=cause)


@repeat_checks.add("reads only what it yields, and keeps nothing")
def repeats_lazily(repeat: Answer, rng: Rng) -> None:
    for count in 2, None:
        source = CountingSource(range(4))
        cause = "That many had been read when output {k} came. Yield each as you read it."
        expect_pace(repeat(source, count), source, range(1, 9), cause)
        tracked = TrackedSource(300)
        cause = "That many elements were in memory at once. A flag is enough: keep no list."
        expect_few_alive(islice(repeat(tracked, count), 600), tracked, at_most=10, cause=cause)


@repeat_checks.add("takes any values")
def repeats_anything(repeat: Answer, rng: Rng) -> None:
    cause = "Elements may be `None`, falsy or arrays. Do not test an element to find the end."
    for values in [None], [0], awkward_elements():
        expect(first(repeat(values, None), 2 * len(values)), equals=values * 2, cause=cause)
        expect(drain(repeat(values, 2)), equals=values * 2, cause=cause)


chunk_checks = Checks(
    batching.chunk,
    hints=(
        "Look again at the two lines of `islice` above. Which of them moves on, and how does it "
        "show that the input has ended?",
        "Call `iter` once, before your loop. Then take lists of up to `size` from that iterator "
        "until one is empty. Only the last can be short.",
        "Make the iterator. In a loop: take a list with `islice`; if it is empty, end; yield it "
        "if it is full, or if the remainder is to be kept.",
    ),
)


def _groups(result: Any) -> list[Any]:
    groups = first(result, MAX_GROUPS)
    if len(groups) == MAX_GROUPS:
        cause = (
            "The output never ends. Do you call `iter` once, before the loop, and stop at an "
            "empty list?"
        )
        fail(cause, got=Words(f"{show(groups[:3])} and so on"))
    if len(set(map(id, groups))) < len(groups):
        fail("The same list was yielded twice. Make a new list for each group.", got=groups)
    return groups


def _rows(stop: int, size: int) -> list[list[int]]:
    """Return the numbers from 0 up to `stop` as the rows of a full table."""
    return [row.tolist() for row in np.arange(stop).reshape(-1, size)]


@chunk_checks.add("yields lists of size elements, and never an empty one")
def makes_groups(chunk: Answer, rng: Rng) -> None:
    drawn = int(rng.integers(3, 9)), int(rng.integers(3, 9))
    for count, size in (2, 2), (3, 1), (1, 3), (0, 2), drawn:
        for drop in False, True:
            groups = _groups(chunk(range(count * size), size, drop_remainder=drop))
            cause = "Each group is a list of the next `size` elements."
            if [] in groups:
                cause = "An empty list came out. Look at a group's length before you yield it."
            expect(groups, equals=_rows(count * size, size), cause=cause)


@chunk_checks.add("keeps the short last list")
def keeps_the_remainder(chunk: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    for full, width, left in (4, 2, 1), (0, 5, 2), (3 * size, size, size - 1):
        due = [*_rows(full, width), list(range(full, full + left))]
        cause = "The last elements came out wrongly, or not at all. What is left when a loop ends?"
        expect(_groups(chunk(range(full + left), width, drop_remainder=False)), due, cause=cause)


@chunk_checks.add("drops the short last list when asked to")
def drops_the_remainder(chunk: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    for full, width, left in (4, 2, 1), (0, 5, 2), (3 * size, size, size - 1):
        groups = _groups(chunk(range(full + left), width, drop_remainder=True))
        cause = "With `drop_remainder`, only lists of exactly `size` come out."
        expect(groups, equals=_rows(full, width), cause=cause)


@chunk_checks.add("reads only what each list needs, and keeps nothing")
def chunks_lazily(chunk: Answer, rng: Rng) -> None:
    for size, drop in (3, False), (1, True), (int(rng.integers(4, 20)), True):
        source = CountingSource()
        output = chunk(source, size, drop_remainder=drop)
        cause = "That many had been read when list {k} came. Yield a list once it is full."
        expect_pace(output, source, [size, 2 * size, 3 * size], cause)
    tracked = TrackedSource(500)
    groups = iterator(chunk(tracked, 5, drop_remainder=False))
    cause = "That many elements were in memory at once. Do you keep those already yielded?"
    expect_few_alive(islice(groups, 100), tracked, at_most=25, cause=cause)


@chunk_checks.add("takes any values from any iterable, and leaves it unchanged")
def chunks_anything(chunk: Answer, rng: Rng) -> None:
    values = awkward_elements()
    given = list(values)
    cause = "Elements may be `None`, falsy or arrays. Judge a group by its length alone."
    for source in given, iter(given):
        groups = _groups(chunk(source, 3, drop_remainder=False))
        expect(groups, equals=[values[:3], values[3:6], values[6:9], values[9:]], cause=cause)
        expect(given, equals=values, cause="The input list was changed. Only read from it.")


stack_checks = Checks(
    batching.stack,
    hints=(
        "There are three cases: shapes that differ, strings, and all the rest. The cells above "
        "show what `np.array` does with each.",
        "Compare every tensor's `shape_of` with the first one's before you join anything. All "
        "have one type, so the first tells you whether they are `bytes`.",
        "Note the first shape. Loop over the tensors, and raise at any other shape. If the first "
        "is `bytes`, return `np.array` with `dtype=object`; otherwise plain `np.array`.",
    ),
)


@stack_checks.add("joins tensors along a new first axis")
def adds_an_axis(stack: Answer, rng: Rng) -> None:
    cause = "Row i of the result is tensor i, so it has one axis more than they have."
    for shape in (2, 3), (3,), (1, 2), (1,), (2, 0), (int(rng.integers(3, 9)), 2, 4):
        whole = rng.integers(10, size=shape)
        expect(stack(list(whole.copy())), equals=whole, cause=cause)


@stack_checks.add("keeps the type, in a new array")
def keeps_the_type(stack: Answer, rng: Rng) -> None:
    cause = "The batch has the type of its tensors. Do you go through Python numbers, or zeros?"
    for dtype in np.float32, np.uint8, np.bool_, np.int32, np.float64:
        for shape in (3,), (2, 2), (1, 2):
            whole = rng.integers(9, size=shape).astype(dtype)
            tensors = list(whole.copy())
            expect(batch := stack(tensors), equals=whole, cause=cause)
            if np.shares_memory(batch, tensors[0]):
                fail("The result is a view: changing it would change the input. Make a new array.")


@stack_checks.add("keeps strings whole, in an array of objects")
def keeps_strings(stack: Answer, rng: Rng) -> None:
    cause = (
        "Strings go in an array of `dtype=object`, made so from the start. Do you test "
        "`tensors[0]` for `bytes`, and not the list?"
    )
    for words in [b"a", b"bc"], [b""], [rng.bytes(3) + b"\0\0", b"\0"]:
        expect(stack(list(words)), equals=np.array(words, dtype=object), cause=cause)
    table = np.array([[b"a\0", b"b"], [b"", b"cd"]], dtype=object)
    expect(stack(list(table.copy())), equals=table, cause="Arrays of strings stack as others do.")


@stack_checks.add("refuses different shapes, and names both")
def refuses_misfits(stack: Answer, rng: Rng) -> None:
    size = int(rng.integers(11, 50))
    for usual, odd, place in (
        ((2,), (3,), 1),
        ((size,), (1,), 3),
        ((4, 5), (4, 6), 2),
        ((7,), (), 0),
    ):
        tensors = [np.zeros(odd if k == place else usual, np.int32) for k in range(4)]
        _expect_refusal(stack, tensors, usual, odd)
    _expect_refusal(stack, [np.zeros((2, 3)), np.zeros((3, 2))], (2, 3), (3, 2))


def _expect_own_error(kind: type[Exception], action: Callable[[], Any], cause: str) -> Exception:
    """Fail unless `action()` raises `kind`. A `ValueError` means that it left the test to NumPy."""
    try:
        return expect_raises(kind, action, cause=cause)
    except ValueError:
        fail(cause, expected=Words(kind.__name__), got=Words("ValueError"))


def _expect_refusal(stack: Answer, tensors: list[Any], *shapes: tuple[int, ...]) -> None:
    cause = "Compare the whole shape of every tensor with the first one's."
    message = str(_expect_own_error(InvalidArgumentError, partial(stack, tensors), cause))
    if not all(str(size) in message for shape in shapes for size in shape):
        due = Words(f"a message with {shapes[0]} and {shapes[1]}")
        fail("Put both shapes in the message, with an f-string.", expected=due, got=message)


batch_counts = Question(
    "batch_counts",
    digest="79a6680da305535e",
    form="a pair of whole numbers",
    hints=(
        "In the first, each epoch is batched by itself. In the second, `batch` sees one stream.",
        "How many batches do 50 elements make, if the short one counts? And 150 elements?",
    ),
    mistakes={
        "[19, 21]": "Right numbers, wrong order. Which pipeline has a short batch in every epoch?",
        "[18, 18]": "Nothing is dropped here: a short batch counts as a batch.",
        "[21, 18]": "The second pipeline ends with a short batch too.",
        "[21, 21]": "After `repeat`, a batch is filled up from the next epoch.",
    },
)

pad_checks = Checks(
    padding.pad,
    hints=(
        "The two cells above do it for one shape. Which of their numbers come from `shape`, and "
        "which from `tensor.shape`?",
        "`zip(tensor.shape, shape)` pairs each size with the room for it. The corner is a tuple "
        "with one `slice(size)` for each size in `tensor.shape`.",
        "Raise if any size is more than its room. Make an empty array of `shape` and the tensor's "
        "dtype, and `fill` it. Build the tuple of slices, assign the tensor there, and return.",
    ),
)


@pad_checks.add("puts the value after a row")
@diagnosing(IndexError, "valid indices", cause="The index must be a tuple: use `tuple(...)`.")
def pads_a_row(pad: Answer, rng: Rng) -> None:
    drawn = rng.integers(1, 9, size=rng.integers(3, 7)).tolist(), 4, int(rng.integers(10, 99))
    cause = "The row comes first, and `value` fills the rest, if there is any."
    for row, extra, value in ([1, 2], 1, 0), ([1, 2], 2, -1), ([5], 0, 0), ([], 2, 7), drawn:
        padded = pad(np.array(row, np.int64), (len(row) + extra,), value)
        expect(padded, equals=np.array(row + [value] * extra, np.int64), cause=cause)


@pad_checks.add("pads every axis")
def pads_every_axis(pad: Answer, rng: Rng) -> None:
    cause = "The tensor keeps its own rows and columns, in the corner where every index is 0."
    due = np.array([[1, 2, 0], [3, 4, 0], [0, 0, 0]])
    expect(pad(np.array([[1, 2], [3, 4]]), (3, 3), 0), equals=due, cause=cause)
    for rank in 2, 3, 4:
        tensor = rng.integers(1, 9, size=rng.integers(1, 4, size=rank))
        shape = tuple(size + int(rng.integers(3)) for size in tensor.shape)
        padded = pad(tensor.copy(), shape, -1)
        expect(np.shape(padded), equals=shape, cause="That is the shape of your result.")
        expect(np.argwhere(padded != -1), equals=np.argwhere(tensor), cause=cause)
        expect(padded[padded != -1], equals=tensor.ravel(), cause=cause)


@pad_checks.add("keeps the type, and strings whole")
def pads_any_type(pad: Answer, rng: Rng) -> None:
    cause = "The result has the tensor's type. Pass `tensor.dtype` when you make it."
    for dtype in np.float32, np.uint8, np.int32:
        expect(pad(np.array([3], dtype), (2,), 1), equals=np.array([3, 1], dtype), cause=cause)
    cause = "`np.full` takes zero bytes off the end of a string. `array.fill(value)` does not."
    for value in b"", b"-\0":
        due = np.array([b"a\0", value], dtype=object)
        expect(pad(due[:1].copy(), (2,), value), equals=due, cause=cause)


@pad_checks.add("returns a new array, even if there is nothing to add")
def makes_a_copy(pad: Answer, rng: Rng) -> None:
    for shape in (2,), (3,):
        tensor = np.array([1, 2])
        if np.shares_memory(pad(tensor, shape, 0), tensor):
            fail("The result is the input itself, so changing one would change the other.")
        expect(tensor, equals=np.array([1, 2]), cause="The input was changed. Only read from it.")


@pad_checks.add("refuses a tensor that is too long on any axis")
def refuses_to_cut(pad: Answer, rng: Rng) -> None:
    cause = "Compare the sizes axis by axis. `>` on two tuples stops at their first difference."
    size = int(rng.integers(3, 9))
    for has, room in ((3,), (2,)), ((1, size), (9, size - 1)), ((size, 1), (size - 1, 9)):
        _expect_own_error(DataLossError, partial(pad, np.ones(has), room, 0), cause)

"""Lesson 06: epochs, and the three parts of a batch: grouping, stacking and padding."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from minidata.errors import DataLossError, InvalidArgumentError
from minidata.ops import batching, padding, repeating
from minidata.school.checks.expectations import (
    Endless,
    Slip,
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
    same,
)
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes.streams import expect_few_alive, expect_pace
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.wording import counted

TITLE = "Repeat and batch"

MANY_PASSES = 25_000
MAX_GROUPS = 200

repeat_checks = Checks(
    repeating.repeat,
    hints=(
        "`twice` shows how to yield one pass. After that inner loop has ended, how could you "
        "know whether its body ever ran?",
        "Set a flag such as `empty = True` before each pass, and make it `False` in the loop. "
        "An empty pass ends the generator only when `count` is `None`.",
        "Set the flag to `True`. For each element of `dataset`: set the flag to `False`, and yield "
        "the element. After that loop, `return` if the flag is still `True` and `count is None`.",
    ),
)


@repeat_checks.add("yields count passes, one after another")
def makes_the_passes(repeat: Answer, rng: Rng) -> None:
    drawn = rng.permutation(100)[: rng.integers(2, 9)].tolist(), int(rng.integers(3, 9))
    for values, count in ([1, 2], 3), ([1, 2], 1), drawn:
        got = first(repeat(values, count), 100)
        if len(got) == 100:
            raise Endless(
                "The output does not end. Is `passes += 1` still there, inside the `while`?",
                got=f"{show(got[:6])} and so on",
            )
        expect(
            got,
            values * count,
            ([values] * count, "The whole dataset came out. Yield each element by itself."),
            (values, "Only one pass came. Does it end, or keep one iterator, after that pass?"),
            (values[-1:] * count, "Only the last of each pass came. Is `yield` in the `for`?"),
            (sorted(values * count, key=values.index), "Repeat whole passes, not each element."),
            promise=f"There must be {counted(count, 'pass', 'passes')}, each with every element.",
        )
    as_none = "A count of 0 means no pass. `not count` is true for 0 too: test `count is None`."
    got = first(repeat([1, 2], 0), 5)
    expect(got, [], ([1, 2, 1, 2, 1], as_none), promise="A count of 0 means no pass.")


@repeat_checks.add("goes on for ever when count is None")
def goes_on(repeat: Answer, rng: Rng) -> None:
    once = "It ended after a pass that was not empty. Does the loop change your flag?"
    promise = "`None` sets no limit, so only an empty pass ends the output."
    expect(first(repeat([1, 2], None), 6), [1, 2] * 3, ([1, 2], once), promise=promise)
    came = len(first(repeat([1], None), MANY_PASSES))
    expect(came, at_least=MANY_PASSES, of="the number of elements that came", promise=promise)


@repeat_checks.add("starts each pass anew, with one iter(dataset)")
def starts_anew(repeat: Answer, rng: Rng) -> None:
    passes = [part.tolist() for part in np.split(rng.permutation(100)[:6], [2, 3])]
    due = [x for values in passes for x in values]
    for count in 3, None:
        source = CountingSource(*passes, [100])
        got = first(repeat(source, count), 7 if count else 6)
        if source.passes == 1 and got[:4] == passes[0] * 2:
            cause = "It stored the first pass, and replays it. Each pass may hold other values."
            fail(cause, expected=due, got=got)
        promise = "Each `for`, `iter` or `list` starts one. Start no extra pass."
        of = "the number of passes that were started for the first three"
        expect(source.passes, at_most=3, of=of, promise=promise)
        expect(got, due, promise="This stream gives one of its lists on each pass.")


@repeat_checks.add("ends at an empty pass, but only when count is None")
def ends_when_empty(repeat: Answer, rng: Rng) -> None:
    promise = "With no count, the output ends at the first empty pass."
    for source, due, advice in (
        (CountingSource([], [1], []), [], promise),
        (
            CountingSource([1], [2], [], [3], []),
            [1, 2],
            "It does end if the first pass is empty. Is your flag set again before each pass?",
        ),
    ):
        try:
            expect(first(repeat(source, None), 5), due, promise=promise)
        except Endless:
            cause = f"Your code starts one empty pass after another, and never ends. {advice}"
            raise Endless(cause) from None
    ended = "It ended at the empty pass. With a count, it must go on."
    got = drain(repeat(CountingSource([1], [], [2], [3]), 3))
    expect(got, [1, 2], ([1], ended), promise="With a count, an empty pass counts like any other.")


@repeat_checks.add("reads only what it yields, and keeps nothing")
def repeats_lazily(repeat: Answer, rng: Rng) -> None:
    for count in 2, None:
        source = CountingSource(range(4))
        expect_pace(repeat(source, count), source, range(1, 9), "Yield each as you read it.")
        tracked = TrackedSource(300)
        cause = "A flag is enough: keep no list."
        expect_few_alive(islice(repeat(tracked, count), 600), tracked, at_most=10, cause=cause)


@repeat_checks.add("takes any values")
def repeats_anything(repeat: Answer, rng: Rng) -> None:
    promise = "An element may be `None`, 0 or an array, so its value cannot show the end."
    for values in [None], [0], awkward_elements():
        expect(first(repeat(values, None), 2 * len(values)), values * 2, promise=promise)
        expect(drain(repeat(values, 2)), values * 2, promise=promise)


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
        cause = "The output never ends."
        if same(groups[-1], []):
            cause += " It goes on with empty lists. An empty list means that the input has ended."
        elif same(groups[-1], groups[0]):
            cause += " The first group comes again and again. Do you call `iter` once, at the top?"
        raise Endless(cause, got=f"{show(groups[:3])} and so on")
    lists = [group for group in groups if isinstance(group, list)]
    if len(set(map(id, lists))) < len(lists):
        fail("The same list was yielded twice. Make a new list for each group.", got=groups)
    if any(isinstance(group, Iterator) for group in groups):
        fail("A group is an iterator. Turn it into a list, with `list(...)`.", got=groups)
    return groups


def _rows(stop: int, size: int) -> list[list[int]]:
    """Return the numbers from 0 up to `stop` as the rows of a full table."""
    return [row.tolist() for row in np.arange(stop).reshape(-1, size)]


@chunk_checks.add("yields lists of size elements, and never an empty one")
def makes_groups(chunk: Answer, rng: Rng) -> None:
    drawn = int(rng.integers(3, 9)), int(rng.integers(3, 9))
    lost = "The element after each full list is lost. It is read, but put in no list."
    for count, size in (3, 2), (3, 1), (1, 3), (0, 2), drawn:
        n, due = count * size, _rows(count * size, size)
        for drop in False, True:
            starts = range(0, n, size + 1)
            expect(
                _groups(chunk(range(n), size, drop_remainder=drop)),
                due,
                ([*due, []], "An empty list came out. Look at a list's length before you yield."),
                (list(range(n)), "The elements came one by one. Yield each whole list."),
                ([due], "All the groups came in one list. Yield each one by itself."),
                ([], "Is the `yield` reached when a list is full?"),
                (due[:-1], "The last list is full, so it must come in any case."),
                (due[:1], "Only the first list came. Is there a loop that goes on to the next?"),
                *(
                    ([list(range(n))[start : start + size] for start in part], lost)
                    for part in (starts, starts[:-1])
                ),
                promise="Each group is a list of the next `size` elements.",
            )


@chunk_checks.add("keeps the short last list")
def keeps_the_remainder(chunk: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    dropped = "The short list did not come. It must, because `drop_remainder` is false here."
    for full, width, left in (4, 2, 1), (0, 5, 2), (3 * size, size, size - 1):
        expect(
            _groups(chunk(range(full + left), width, drop_remainder=False)),
            [*_rows(full, width), list(range(full, full + left))],
            (_rows(full, width), dropped),
            promise="The elements that are left at the end make one shorter list.",
        )


@chunk_checks.add("drops the short last list when asked to")
def drops_the_remainder(chunk: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    for full, width, left in (4, 2, 1), (0, 5, 2), (3 * size, size, size - 1):
        groups = _groups(chunk(range(full + left), width, drop_remainder=True))
        promise = "With `drop_remainder`, all lists of exactly `size` come out, and no other."
        expect(groups, _rows(full, width), promise=promise)


@chunk_checks.add("reads only what each list needs, and keeps nothing")
def chunks_lazily(chunk: Answer, rng: Rng) -> None:
    for size, drop in (3, False), (1, True), (int(rng.integers(4, 20)), True):
        source = CountingSource()
        output = chunk(source, size, drop_remainder=drop)
        promise = "Yield a list as soon as it is full."
        expect_pace(output, source, [size, 2 * size, 3 * size], promise)
    tracked = TrackedSource(500)
    groups = iterator(chunk(tracked, 5, drop_remainder=False))
    cause = "Do not keep a list after you have yielded it."
    expect_few_alive(islice(groups, 100), tracked, at_most=25, cause=cause)


@chunk_checks.add("takes any values from any iterable, and leaves it unchanged")
def chunks_anything(chunk: Answer, rng: Rng) -> None:
    values = awkward_elements()
    given = list(values)
    promise = "An element may be `None`, 0 or an array, and the input may be an iterator."
    for source in given, iter(given):
        groups = _groups(chunk(source, 3, drop_remainder=False))
        expect(groups, [values[:3], values[3:6], values[6:9], values[9:]], promise=promise)
        expect(given, values, of="the input list after the call", promise="Only read from it.")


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


def _other_dtypes(due: Any) -> list[Slip]:
    """List what comes of the usual ways to lose a dtype."""
    return [
        (due.astype(object), "Only `bytes` need `dtype=object`. Numbers keep their own dtype."),
        (due.astype(float), "`np.zeros` and `np.empty` make float64, unless you give a dtype."),
    ]


@stack_checks.add("joins tensors along a new first axis")
def adds_an_axis(stack: Answer, rng: Rng) -> None:
    for shape in (2, 3), (3,), (1, 2), (1,), (2, 0), (int(rng.integers(3, 9)), 2, 4):
        whole = rng.integers(10, size=shape)
        expect(
            stack(list(whole.copy())),
            whole,
            (whole.ravel(), "They were joined end to end. The result needs one axis more."),
            (whole.T, "The new axis is the last one. It must be the first."),
            *_other_dtypes(whole),
            promise="Row i of the result is tensor i, with its own shape and dtype.",
        )


@stack_checks.add("keeps the type, in a new array")
def keeps_the_type(stack: Answer, rng: Rng) -> None:
    promise = "The result has the dtype of its tensors. Python numbers have none."
    for dtype in np.float32, np.uint8, np.bool_, np.int32, np.float64:
        for shape in (3,), (2, 2), (1, 2):
            whole = rng.integers(9, size=shape).astype(dtype)
            tensors = list(whole.copy())
            expect(batch := stack(tensors), whole, promise=promise)
            if np.shares_memory(batch, tensors[0]):
                fail("The result is a view: changing it would change the input. Make a new array.")


@stack_checks.add("keeps strings whole, in an array of objects")
@diagnosing(
    AttributeError,
    "'bytes' object has no attribute 'shape'",
    "'bytes' object has no attribute 'dtype'",
    cause="`bytes` is not an array. Use `shape_of(x)`, and `isinstance(x, bytes)` to detect it.",
)
def keeps_strings(stack: Answer, rng: Rng) -> None:
    own_type = (
        "That is NumPy's own string type, so `dtype=object` was not given. Give it when "
        "`isinstance(tensors[0], bytes)` is true."
    )
    late = "NumPy's own string type removed the zero bytes. Use `dtype=object` from the start."
    for words in [b"a", b"bc"], [b""], [rng.bytes(3) + b"\0\0", b"\0"]:
        expect(
            stack(list(words)),
            np.array(words, dtype=object),
            (np.array(words), own_type),
            (np.array(words).astype(object), late),
            promise="Strings go in an array of `dtype=object`, as they are.",
        )
    table = np.array([[b"a\0", b"b"], [b"", b"cd"]], dtype=object)
    expect(stack(list(table.copy())), table, promise="Arrays of strings stack as others do.")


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
    """Fail unless `action()` raises `kind`. `cause` says why it must."""
    left = f"This error is NumPy's. Raise `{kind.__name__}` before NumPy gets that far. {cause}"
    with diagnosing(ValueError, "inhomogeneous", "same shape", "broadcast", "negative", cause=left):
        return expect_raises(kind, action, cause=f"It did not `raise` an error. {cause}")


def _expect_refusal(stack: Answer, tensors: list[Any], *shapes: tuple[int, ...]) -> None:
    cause = "Compare the whole shape of every tensor with the first one's."
    message = str(_expect_own_error(InvalidArgumentError, partial(stack, tensors), cause))
    if not all(str(size) in message for shape in shapes for size in shape):
        due = Words(f"a message with {shapes[0]} and {shapes[1]}")
        fail(
            "The message must hold both shapes. An f-string can put them in.",
            expected=due,
            got=message,
        )


batch_counts = Question(
    "batch_counts",
    digest="79a6680da305535e",
    form="a pair of whole numbers",
    hints=(
        "In the first, each epoch is batched by itself. In the second, `batch` sees one stream.",
        "How many batches do 50 elements make, if the short one counts? And 150 elements?",
    ),
    mistakes={
        "[19, 21]": "It is `batch` before `repeat` that gives a short batch in every epoch.",
        "[18, 18]": "Nothing is dropped here: a short batch counts as a batch.",
        "[21, 18]": "The second pipeline ends with a short batch too.",
        "[19, 19]": "With `batch` first, no batch is filled up from the next epoch.",
        "[18, 19]": "A short batch counts as a batch, in the first pipeline too.",
        "[7, 19]": "`repeat` after `batch` repeats the batches. Count those of all three epochs.",
        "[21, 21]": "After `repeat`, a batch is filled up from the next epoch.",
    },
)

pad_checks = Checks(
    padding.pad,
    hints=(
        "The two cells above do it for one shape. Which of their numbers come from `shape`, and "
        "which from `tensor.shape`?",
        "`zip(tensor.shape, shape)` pairs each size with its limit. The corner is a tuple "
        "with one `slice(size)` for each size in `tensor.shape`.",
        "Raise if any size is above its limit. Make an empty array of `shape` and the tensor's "
        "dtype, and `fill` it. Build the tuple of slices, assign the tensor there, and return.",
    ),
)


finding_the_corner = diagnosing(
    ValueError,
    "could not broadcast",
    cause="The part that you assign to has another shape than the value. The corner must have "
    "exactly `tensor.shape`.",
)


@pad_checks.add("puts the value after a row")
@finding_the_corner
@diagnosing(IndexError, "valid indices", cause="The index must be a tuple of `slice` objects.")
def pads_a_row(pad: Answer, rng: Rng) -> None:
    drawn = rng.integers(1, 9, size=rng.integers(3, 7)).tolist(), 4, int(rng.integers(10, 99))
    for row, extra, value in ([1, 2], 2, -1), ([1, 2], 1, 0), ([5], 0, 0), ([], 2, 7), drawn:
        due = np.array(row + [value] * extra, np.int64)
        expect(
            pad(np.array(row, np.int64), due.shape, value),
            due,
            (np.array(row + [0] * extra), "The padding is 0, but `value` must fill it."),
            (np.roll(due, extra), "The padding is at the start. It must come after the row."),
            (np.full_like(due, value), "All is `value`. Copy the tensor in, after you `fill`."),
            *_other_dtypes(due),
            promise="The row comes first, and `value` fills the rest, if there is any.",
        )


@pad_checks.add("pads every axis")
@finding_the_corner
def pads_every_axis(pad: Answer, rng: Rng) -> None:
    promise = "The tensor keeps its own rows and columns, in the corner where every index is 0."
    due = np.array([[1, 2, 0], [3, 4, 0], [0, 0, 0]])
    expect(pad(np.array([[1, 2], [3, 4]]), (3, 3), 0), due, promise=promise)
    for rank in 2, 3, 4:
        tensor = rng.integers(1, 9, size=rng.integers(1, 4, size=rank))
        shape = tuple(size + int(rng.integers(3)) for size in tensor.shape)
        padded = pad(tensor.copy(), shape, -1)
        expect(np.shape(padded), shape, of="the shape of the result", promise="It must be `shape`.")
        of = "the index of each value in the result that is not padding"
        expect(np.argwhere(padded != -1), np.argwhere(tensor), of=of, promise=promise)
        of = "the result without its padding"
        expect(padded[padded != -1], tensor.ravel(), of=of, promise=promise)


@pad_checks.add("keeps the type, and strings whole")
def pads_any_type(pad: Answer, rng: Rng) -> None:
    promise = "The result must have `tensor.dtype`."
    for dtype in np.float32, np.uint8, np.int32:
        expect(pad(np.array([3], dtype), (2,), 1), np.array([3, 1], dtype), promise=promise)
    cut = "`value` lost its zero byte. `np.full` and `np.pad` lose it, but not `array.fill`."
    for value in b"", b"-\0":
        due = np.array([b"a\0", value], dtype=object)
        slip = np.array([b"a\0", b"-"], dtype=object), cut
        expect(pad(due[:1].copy(), (2,), value), due, slip, promise="Strings stay as they are.")


@pad_checks.add("returns a new array, even if there is nothing to add")
def makes_a_copy(pad: Answer, rng: Rng) -> None:
    for shape in (2,), (3,):
        tensor = np.array([1, 2])
        if np.shares_memory(pad(tensor, shape, 0), tensor):
            fail("The result is the input itself, or a view of it. Make a new array in any case.")
        of = "`tensor` after the call"
        expect(tensor, np.array([1, 2]), of=of, promise="Only read from it.")


@pad_checks.add("refuses a tensor that is too long on any axis")
def refuses_to_cut(pad: Answer, rng: Rng) -> None:
    size = int(rng.integers(3, 9))
    later = "Axis 0 fits, but axis 1 is too long. Compare axis by axis, not two tuples with `>`."
    for has, room, cause in (
        ((3,), (2,), "The tensor is longer than `shape`, so values would be lost."),
        ((1, size), (9, size - 1), later),
        ((size, 1), (size - 1, 9), "Axis 1 fits, but axis 0 is too long. One such axis is enough."),
    ):
        _expect_own_error(DataLossError, partial(pad, np.ones(has), room, 0), cause)

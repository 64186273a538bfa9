"""Lesson 03: cutting a nest of tensors into elements, and describing them."""

from functools import partial
from typing import Any

import numpy as np

from minidata.elements.specs import TensorSpec
from minidata.elements.structure import flatten, outline
from minidata.ops import slicing
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
)
from minidata.school.checks.probes.nests import Pair, numbered_nest, seeds
from minidata.school.checks.probes.streams import expect_cheap_start
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Slices"

NESTED = "`tensors` may be a tuple, a dict, both, or one array. Work on its leaves."
opening_nests = diagnosing(
    AttributeError,
    *(
        f"'{kind}' object has no attribute '{name}'"
        for kind in ("tuple", "dict", "Pair")
        for name in ("shape", "dtype")
    ),
    cause=NESTED,
)

count_checks = Checks(
    slicing.count_slices,
    hints=(
        "Each shape is a tuple. Which of its numbers is the length of the first axis?",
        "Put `shape[0]` of every shape in a set. If all the lengths agree, the set holds exactly "
        "one value. How many does it hold if there is no tensor?",
        "Make the set of first sizes. If its `len` is not 1, raise a `ValueError` with a message. "
        "Otherwise return its one value, which `pop()` takes out.",
    ),
)


@count_checks.add("gives the length of the first axis")
def counts_rows(count_slices: Answer, rng: Rng) -> None:
    for shape in (3,), (4, 2), (1, 5), (int(rng.integers(9, 99)), 8, 8):
        expect(
            count_slices(np.zeros(shape)),
            shape[0],
            ({shape[0]}, "That is the set. Return the one value that is in it."),
            promise="Return one number: the first in the tensor's shape.",
        )


@count_checks.add("takes any nest whose tensors agree in their first axis")
@diagnosing(
    ValueError, cause="This nest is no error. Only the first axis of its tensors must agree."
)
def counts_nests(count_slices: Answer, rng: Rng) -> None:
    got = count_slices((np.zeros((3, 4)), np.zeros(3)))
    expect(got, 3, (2, "That is the number of tensors. Count the rows that each one has."))
    for seed in seeds(rng):
        nest = numbered_nest(seed, lambda i: np.zeros((7, i + 1)))
        expect(count_slices(nest), 7, promise="Every tensor here has 7 rows.")


@count_checks.add("gives 0 for tensors with no rows")
@diagnosing(ValueError, cause="No rows is no error: it makes an empty dataset.")
def counts_no_rows(count_slices: Answer, rng: Rng) -> None:
    expect(count_slices((np.zeros((0, 8)), np.zeros(0))), 0, promise="There are no rows.")


@count_checks.add("refuses lengths that differ")
def refuses_unequal(count_slices: Answer, rng: Rng) -> None:
    cause = "The lengths differ, so some rows have no partner. That must `raise` the error."
    for lengths in (3, 2), (2, 3), (2, 2, 3), (2, 3, 2), (0, 1), (1, 2, 3):
        nest = tuple(np.zeros(length) for length in lengths)
        expect_raises(ValueError, partial(count_slices, nest), cause=cause)


@count_checks.add("refuses a scalar, and a nest with no tensor")
def refuses_no_axis(count_slices: Answer, rng: Rng) -> None:
    def refuses(nest: Any, cause: str) -> None:
        with diagnosing(LookupError, cause=f"{cause} Raise `ValueError` before you look for one."):
            expect_raises(ValueError, lambda: count_slices(nest), cause=cause)

    for nest in np.int64(3), (np.zeros(2), np.float32(1)), (np.zeros(2), b"ab"):
        refuses(nest, "A scalar has no first axis. A string is a scalar, whatever its `len`.")
    for empty in (), {"a": ()}:
        refuses(empty, "With no tensor there is no length.")


slices_checks = Checks(
    slicing.slices,
    hints=(
        "Look at `pairs` again. What would you change so that it works for any nest, and not just "
        "for two arrays?",
        "Element i is the same nest with row i at each leaf. `flatten` gives you the arrays, and "
        "`pack(tensors, rows)` turns a list of their rows into an element.",
        "Flatten `tensors`. For each i below `count_slices(tensors)`: make a list of "
        "`copy_tensor(tensor[i])` for each array, pack it like `tensors`, and yield that.",
    ),
)


def _expect_slices(slices: Answer, tensors: Any, due: list[Any]) -> None:
    got = drain(slices(tensors))
    if len(got) != len(due):
        promise = "There is one element for each row, and `count_slices(tensors)` counts the rows."
    elif list(map(outline, got)) != list(map(outline, due)):
        promise = "Each element has the structure of `tensors`. `pack` gives it that."
    else:
        promise = "Element i holds `tensor[i]` of each array, in that array's own dtype."
    expect(got, due, promise=promise)


@slices_checks.add("cuts a pair of arrays into pairs")
@opening_nests
def cuts_pairs(slices: Answer, rng: Rng) -> None:
    for length in 3, 1, int(rng.integers(4, 8)):
        x, y = rng.integers(9, size=(length, 2), dtype=np.uint8), np.arange(length)
        _expect_slices(slices, (x, y), [(x[i].copy(), y[i]) for i in range(length)])


@slices_checks.add("cuts a single array of any rank, or none of its rows")
def cuts_one_array(slices: Answer, rng: Rng) -> None:
    for shape in (3,), (2, 3), (2, 3, 4), (0, 2):
        array = rng.integers(9, size=shape).astype(np.float32)
        _expect_slices(slices, array, list(array.copy()))


@slices_checks.add("keeps the structure of any nest")
@opening_nests
def cuts_nests(slices: Answer, rng: Rng) -> None:
    x, y = np.array([1, 2, 3]), np.array([0.5, 1.5, 2.5])
    _expect_slices(slices, {"y": y, "x": x}, [{"y": y[i], "x": x[i]} for i in range(3)])
    _expect_slices(slices, Pair(x, y), [Pair(x[i], y[i]) for i in range(3)])
    for seed in seeds(rng, 3):
        due = [numbered_nest(seed, np.int64), numbered_nest(seed, lambda i: np.int64(-i))]
        _expect_slices(slices, numbered_nest(seed, lambda i: np.array([i, -i], np.int64)), due)


@slices_checks.add("yields copies, of strings too")
@diagnosing(
    AttributeError,
    "'bytes' object has no attribute 'copy'",
    cause="A string has no `.copy()`. Use `copy_tensor(row)`.",
)
def cuts_copies(slices: Answer, rng: Rng) -> None:
    data = np.ones((2, 2), np.int32)
    for (row,) in drain(slices((data,))):
        row[...] = 0
    of = "the data after we wrote zeros into the elements"
    promise = "A row is a view of the data. Yield `copy_tensor(row)`."
    expect(data, np.ones((2, 2), np.int32), of=of, promise=promise)
    _expect_slices(slices, np.array([b"ab", b""], object), [b"ab", b""])


@slices_checks.add("cuts each row only when it is asked for")
def cuts_lazily(slices: Answer, rng: Rng) -> None:
    data = np.zeros((5_000, 16))
    first(slices(data[:2]), 2)  # Whatever the answer imports is not counted below.
    cause = "Only two rows were pulled, but much memory was used. Cut and copy one row at a time."
    expect_cheap_start(lambda: first(slices(data), 2), cause)


spec_checks = Checks(
    slicing.slice_spec,
    hints=(
        "Solve it for one array first. Its shape is `(5, 8, 8)`: what is the shape of one row?",
        "A shape is a tuple, so `[1:]` drops its first number. Do not cut a row to look at it: "
        "there may be none. `map_structure` takes a function for one array to a whole nest.",
        "Define a small function that takes an array and returns a `TensorSpec` of its "
        "`shape[1:]` and its `dtype`. Return `map_structure` of that function and `tensors`.",
    ),
)


def _expect_spec(slice_spec: Answer, tensors: Any, due: Any) -> None:
    got = slice_spec(tensors)
    if outline(got) != outline(due) or not all(isinstance(s, TensorSpec) for s in flatten(got)):
        cause = "Return the structure of `tensors`, with a `TensorSpec` in place of each array."
        fail(cause, expected=due, got=got)
    if [spec.shape for spec in flatten(got)] != [spec.shape for spec in flatten(due)]:
        fail("A row has its array's shape without the first number.", expected=due, got=got)
    expect(got, due, promise="A row has its array's dtype. `TensorSpec` takes that too.")


@spec_checks.add("describes a row of one array")
def describes_one(slice_spec: Answer, rng: Rng) -> None:
    drawn = tuple(rng.integers(2, 9, size=3).tolist())
    for row, dtype in ((2,), "int64"), ((), "float32"), ((1, 3), "uint8"), (drawn, "float64"):
        _expect_spec(slice_spec, np.zeros((5, *row), dtype), TensorSpec(row, dtype))


@spec_checks.add("keeps the structure of any nest")
@opening_nests
def describes_nests(slice_spec: Answer, rng: Rng) -> None:
    pair = np.zeros((3, 2), "uint8"), np.zeros(3, "int64")
    _expect_spec(slice_spec, pair, (TensorSpec([2], "uint8"), TensorSpec([], "int64")))
    for seed in seeds(rng):
        nest = numbered_nest(seed, lambda i: np.zeros((2, i + 1), "int32"))
        _expect_spec(slice_spec, nest, numbered_nest(seed, lambda i: TensorSpec([i + 1], "int32")))
    named = {"x": pair[0]}
    slice_spec(named)
    promise = "The nest was changed. Build a new one."
    expect(named, {"x": pair[0]}, of="`tensors` after the call", promise=promise)


@spec_checks.add("needs no row to look at")
@diagnosing(IndexError, cause="There is no row 0 here. The array's own shape tells you enough.")
@diagnosing(StopIteration, cause="There is no first element. The array's shape tells you enough.")
def describes_no_rows(slice_spec: Answer, rng: Rng) -> None:
    _expect_spec(slice_spec, np.zeros((0, 8, 8), "uint8"), TensorSpec([8, 8], "uint8"))
    _expect_spec(slice_spec, np.array([b"ab"], object), TensorSpec([], "string"))


clip_slices = Question(
    "clip_slices", digest="4ceddfecd5694e14", form="a pair", hints=(), retired=True
)

second_slice = Question(
    "second_slice",
    digest="d42475c89ca49b8e",
    form="the element, with lists in place of its arrays",
    hints=(
        "Find the leaves first: tuples and dicts are structure, and each list is one tensor.",
        "There are three leaves. Take row 1 of each, and keep the structure around them.",
    ),
    mistakes={
        "[[3, 4], {'a': [7, 8]}]": "The two lists under `a` are in a tuple, so each is a leaf.",
        "[[2, 4], {'a': [6, 8]}]": "The first leaf is one tensor. Its rows are its inner lists.",
        "[[1, 2], {'a': [5, 7]}]": "That is the first element. The second has row 1 of each leaf.",
        "[[3, 4], [6, 8]]": "The structure stays, and the dict is part of it.",
        "{'a': [[5, 6], [7, 8]]}": "The outer tuple is not cut. Each leaf in it is.",
    },
)

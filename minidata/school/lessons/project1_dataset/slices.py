"""Stage 3: a dataset cut from arrays."""

import contextlib
from typing import Any

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import expect
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset import shared

own_slices = Contract(
    "own_slices",
    ("Dataset",),
    asks="Stage 3: Dataset.from_tensor_slices(data).",
    adds=("Dataset.from_tensor_slices",),
    hints=(
        "Two things happen at two times. Which must happen at the call, and which in each pass?",
        "At the call, find the length of every leaf, and compare them. In a pass, element `i` has "
        "the structure of `data`, with a copy of row `i` at each leaf. Lessons 02 and 03 did both.",
        "Write a recursive helper that applies a function to each leaf of a nest; `batch` can use "
        "it later, if it takes several nests. Collect the leaves' lengths in a set, and raise "
        "unless it holds one. Then return a dataset that loops over the row numbers.",
    ),
)


def _slices(bench: Bench, data: str, due: list[Any], *slips: tuple[Any, str]) -> None:
    bench.begin(f"data = {data}")
    bench.expect("list(Dataset.from_tensor_slices(data))", due, *slips)


@own_slices.add("cuts an array along its first axis")
def cuts_an_array(bench: Bench, rng: Rng) -> None:
    shared.has_stage_1(bench)
    _slices(bench, "np.array([4, 5, 6])", [4, 5, 6])
    _slices(bench, "np.array([[1, 2], [3, 4], [5, 6]])", list(np.arange(1, 7).reshape(3, 2)))
    _slices(bench, "np.zeros((0, 2))", [])
    n = int(rng.integers(4, 9))
    _slices(
        bench, f"np.arange({n * 6}).reshape({n}, 2, 3)", list(np.arange(n * 6).reshape(n, 2, 3))
    )


@own_slices.add("cuts each array of a tuple or a dict, and keeps the structure")
def cuts_a_nest(bench: Bench, rng: Rng) -> None:
    whole = "The arrays came out whole, one after the other. Element 0 holds row 0 of each."
    due: list[Any] = [(1, 4), (2, 5), (3, 6)]
    arrays = [np.array([1, 2, 3]), np.array([4, 5, 6])]
    _slices(bench, "(np.array([1, 2, 3]), np.array([4, 5, 6]))", due, (arrays, whole))
    _slices(bench, "(np.array([1, 2]),)", [(1,), (2,)])
    due = [{"y": 1, "x": 0.5}, {"y": 2, "x": 1.5}]
    _slices(bench, '{"y": np.array([1, 2]), "x": np.array([0.5, 1.5])}', due)


@own_slices.add("cuts nests of any depth")
def cuts_deep_nests(bench: Bench, rng: Rng) -> None:
    n = int(rng.integers(3, 6))
    due: list[Any] = [({"x": i}, i + 10) for i in range(n)]
    _slices(bench, f'({{"x": np.arange({n})}}, np.arange({n}) + 10)', due)
    due = [{"a": (i, {"b": np.eye(3)[i]})} for i in range(3)]
    _slices(bench, '{"a": (np.arange(3), {"b": np.eye(3)})}', due)


@own_slices.add("keeps each array's dtype")
def keeps_dtypes(bench: Bench, rng: Rng) -> None:
    bench.begin("data = np.ones((2, 3), np.float32), np.ones(2, np.uint8)")
    bench.run("row, number = next(iter(Dataset.from_tensor_slices(data)))")
    got = bench.value("np.asarray(row).dtype.name, np.asarray(number).dtype.name")
    expect(got, ("float32", "uint8"), promise="Each row keeps the dtype of its array.")


@own_slices.add("raises `ValueError` at the call if the lengths differ")
def refuses_unequal(bench: Bench, rng: Rng) -> None:
    for data in (
        "(np.arange(3), np.arange(2))",
        "(np.arange(2), np.arange(3))",
        '{"x": np.arange(2), "y": np.arange(2), "z": np.arange(3)}',
        '({"x": np.arange(2), "y": np.arange(3)}, np.arange(2))',
    ):
        bench.begin()
        cause = (
            "The call raised nothing. It must compare the lengths of all the leaves, and `raise`. "
            "Do that in the method itself: code inside a generator runs only in a pass."
        )
        bench.raises(f"Dataset.from_tensor_slices({data})", "ValueError", cause)


@own_slices.add("starts again in each pass")
def starts_again(bench: Bench, rng: Rng) -> None:
    shared.starts_again(bench, "Dataset.from_tensor_slices(np.array([4, 5]))", [4, 5])
    chain = "Dataset.from_tensor_slices((np.arange(2), np.arange(2)))"
    shared.starts_again(bench, chain, [(0, 0), (1, 1)])


@own_slices.add("lets no change to an element reach a later pass")
def protects_the_data(bench: Bench, rng: Rng) -> None:
    cause = (
        "The change has reached the next pass. A row such as `array[0]` is a view of the array's "
        "own memory. Yield a new copy each time."
    )
    zeros, changed = np.zeros(2, int), np.array([9, 0])
    for data, change, due, wrong in (
        ("rows", "element[0] = 9", zeros, changed),
        ('{"x": rows}', 'element["x"][0] = 9', {"x": zeros}, {"x": changed}),
        ("(rows, rows)", "element[1][0] = 9", (zeros, zeros), (changed, changed)),
    ):
        bench.begin("rows = np.zeros((1, 2), int)", f"dataset = Dataset.from_tensor_slices({data})")
        bench.run("element = next(iter(dataset))")
        with contextlib.suppress(ValueError):  # A read-only row keeps the promise too.
            bench.run(change)
        bench.expect("list(dataset)", [due], ([wrong], cause))
    bench.begin('dataset = Dataset.from_tensor_slices({"x": np.arange(1)})')
    bench.run('next(iter(dataset))["x"] = 9')
    cause = "The next pass gave the same dict again. Build a new element in each pass."
    bench.expect("list(dataset)", [{"x": 0}], ([{"x": 9}], cause))

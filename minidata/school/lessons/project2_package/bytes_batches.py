"""Stage 1: the class of project 1 is here, and batches bytes."""

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import expect, fail
from minidata.school.checks.tasks import Contract, Rng

own_class = Contract(
    "own_class",
    ("Dataset",),
    asks='Stage 1: your class. Put lesson.bring("Dataset") in place of all the lines here.',
    points=2,
    hints=(
        "Find the one place in your class where the values of a leaf become an array. What does "
        "NumPy do there with `bytes`?",
        "NumPy picks the dtype `S`, which drops zeros at the end. With `dtype=object` an array "
        "holds the `bytes` themselves. That must be said when the array is made: afterwards the "
        "zeros are gone.",
        "Where you stack a leaf, test whether the first value is `bytes`, with `isinstance`. If it "
        "is, make the array with `np.array` and `dtype=object`. If not, stack as before.",
    ),
)
AS_BEFORE = "Project 1 has the contract of each method, and checks that say more."


@own_class.add("has the methods of project 1")
def has_its_methods(bench: Bench, rng: Rng) -> None:
    stop = int(rng.integers(5, 9))
    for line, due in (
        (f"list(Dataset.range({stop}))", list(range(stop))),
        ("list(Dataset.from_tensor_slices(np.arange(3)))", [0, 1, 2]),
        ("list(Dataset.range(4).map(lambda x: x * 10).filter(lambda x: x > 10))", [20, 30]),
        ("list(Dataset.range(9).skip(2).take(2).repeat(2))", [2, 3, 2, 3]),
        ("list(Dataset.range(3).batch(2))", [np.array([0, 1]), np.array([2])]),
        ("Dataset.range(3).make_one_shot_iterator().get_next()", 0),
        (f"sorted(Dataset.range({stop}).shuffle(3, seed=0))", list(range(stop))),
    ):
        bench.begin()
        bench.expect(line, due, promise=AS_BEFORE)


@own_class.add("`batch` keeps `bytes` whole, in an array of objects")
def keeps_bytes(bench: Bench, rng: Rng) -> None:
    cause = "The zeros at the end are lost. Give `dtype=object` when the array is first made."
    for records in [b"a\0", b"bc"], [b"", rng.bytes(2) + b"\0\0"], [b"\0"]:
        bench.begin(f"records = Dataset.range({len(records)}).map(lambda i: {records}[i])")
        bench.run("batch = next(iter(records.batch(2)))")
        if not isinstance(bench.names["batch"], np.ndarray):
            fail("A batch of `bytes` is an array too.", got=bench.value("batch"))
        bench.expect("batch.tolist()", records, ([r.rstrip(b"\0") for r in records], cause))
        expect(bench.value("batch.dtype.name"), "object", of="the dtype of the batch")


@own_class.add("`batch` does so at every leaf, and stacks other leaves as before")
def keeps_other_leaves(bench: Bench, rng: Rng) -> None:
    element = r'(np.float32(i), {"name": b"a\0", "tags": np.array([b"b\0"], object)})'
    bench.begin(f"elements = Dataset.range(2).map(lambda i: {element})")
    bench.run("numbers, strings = next(iter(elements.batch(2)))")
    promise = "Only `bytes` need `dtype=object`. Numbers keep their own dtype."
    expect(bench.value("numbers.dtype.name"), "float32", promise=promise)
    cause = "The zeros are lost inside a tuple or a dict. Test for `bytes` at each leaf."
    bench.expect('strings["name"].tolist()', [b"a\0"] * 2, ([b"a"] * 2, cause))
    bench.expect('strings["tags"].tolist()', [[b"b\0"]] * 2)

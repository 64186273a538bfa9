"""Stage 5: batches and epochs."""

from typing import Any

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import Endless, expect
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset import shared

own_batches = Contract(
    "own_batches",
    ("Dataset",),
    asks="Stage 5: batch(size, drop_remainder=False) and repeat(count=None).",
    adds=("Dataset.batch", "Dataset.repeat"),
    hints=(
        "`batch` makes one pass over its parent, and `repeat` makes many. Where does each call "
        "`iter`? And how can `repeat()` know that a pass gave nothing?",
        "`batch` is two jobs: gather `size` elements in a list, then turn the list of nests into "
        "one nest of arrays. `repeat` is a loop around a loop over `self`. Lesson 06 has both.",
        "`batch`: start one iterator; while `islice` gives a list that is not empty, yield it "
        "stacked, unless it is short and is to be dropped. Stack with `np.stack` at each leaf, by "
        "recursion. `repeat`: for each epoch set a flag, loop over `self`, and clear the flag at "
        "each element. If `count is None` and the flag is still set, return.",
    ),
)


def _arrays(*batches: list[int]) -> list[Any]:
    return [np.array(batch) for batch in batches]


def _batches(stop: int, size: int, drop: bool = False) -> list[Any]:
    starts = range(0, stop - size + 1 if drop else stop, size)
    return [np.arange(start, min(stop, start + size)) for start in starts]


@own_batches.add("`batch` stacks consecutive elements into arrays")
def batches(bench: Bench, rng: Rng) -> None:
    shared.has_stage_1(bench)
    bench.expect(
        "list(Dataset.range(4).batch(2))",
        _batches(4, 2),
        ([[0, 1], [2, 3]], "The batches are lists. Stack each into an array."),
        (_arrays([0, 1], [0, 1, 2, 3]), "The list is not emptied after a batch."),
    )
    for stop, size in (2, 1), (0, 2), (12, int(rng.choice([3, 4, 6]))):
        bench.begin()
        bench.expect(f"list(Dataset.range({stop}).batch({size}))", _batches(stop, size))


@own_batches.add("`batch` keeps a short last batch, unless `drop_remainder` is set")
def handles_the_remainder(bench: Bench, rng: Rng) -> None:
    for stop, size in (5, 2), (2, 3), (4, 2), (13, int(rng.integers(3, 7))):
        kept, dropped = _batches(stop, size), _batches(stop, size, drop=True)
        cause = "The short last batch never came out. What is left over when the input ends?"
        bench.begin()
        bench.expect(f"list(Dataset.range({stop}).batch({size}))", kept, (dropped, cause))
        bench.begin()
        line = f"list(Dataset.range({stop}).batch({size}, drop_remainder=True))"
        bench.expect(line, dropped, (kept, "The short last batch came out, but must be dropped."))


@own_batches.add("`batch` stacks each leaf, and keeps the structure")
def stacks_leaves(bench: Bench, rng: Rng) -> None:
    x, y = np.arange(3), np.arange(3) * 10
    rows = np.stack([x, y], axis=1)
    cause = "The tuples became rows of one array. A batch of tuples is one tuple of arrays."
    joined = "The rows were joined end to end. Stack them along a new first axis."
    for element, due, *slips in (
        ("np.array([x, x * 10])", rows, ([rows.ravel()], joined)),
        ("(x, x * 10)", (x, y), ([rows], cause)),
        ('{"y": x * 10, "x": x}', {"y": y, "x": x}),
        ('({"a": (x, x * 10)}, x)', ({"a": (x, y)}, x)),
    ):
        bench.begin(f"elements = Dataset.range(3).map(lambda x: {element})")
        bench.expect("list(elements.batch(3))", [due], *slips)
    bench.begin("elements = Dataset.range(2).map(lambda x: (np.float32(x), np.ones(3, np.uint8)))")
    got = bench.value("[leaf.dtype.name for leaf in next(iter(elements.batch(2)))]")
    expect(got, ["float32", "uint8"], promise="Each leaf keeps its dtype.")


@own_batches.add("`repeat(count)` gives `count` passes")
def repeats(bench: Bench, rng: Rng) -> None:
    cause = (
        "Only the first pass came. A second loop over the same iterator gives nothing. For each "
        "epoch, start a new pass over the parent dataset."
    )
    each = "Each element came twice in a row. The loop over the epochs is the outer one."
    line = "list(Dataset.range(3).repeat(2))"
    bench.expect(line, [0, 1, 2] * 2, ([0, 1, 2], cause), ([0, 0, 1, 1, 2, 2], each))
    for stop, count in (2, 1), (0, 2), (1, int(rng.integers(3, 12))):
        bench.begin()
        bench.expect(f"list(Dataset.range({stop}).repeat({count}))", list(range(stop)) * count)


@own_batches.add("`repeat(0)` gives nothing, and `repeat()` has no end")
def repeats_none_or_all(bench: Bench, rng: Rng) -> None:
    cause = (
        "With 0 it does not stop. Is 0 treated as `None`? (`not 0` is true as well.) Or is the "
        "count tested only after a pass?"
    )
    bench.expect("list(islice(Dataset.range(2).repeat(0), 5))", [], ([0, 1, 0, 1, 0], cause))
    for call, count in ("repeat()", 5), ("repeat(None)", 5), ("repeat()", 2400):
        bench.begin()
        due = [n % 2 for n in range(count)]
        bench.expect(f"list(islice(Dataset.range(2).{call}, {count}))", due)


@own_batches.add("`repeat()` ends when a pass is empty")
def ends_when_empty(bench: Bench, rng: Rng) -> None:
    try:
        bench.expect("list(Dataset.range(0).repeat())", [])
    except Endless as failure:
        failure.cause = "This never ends. `repeat()` must stop after a pass that gave no element."
        raise


@own_batches.add("`repeat` runs its parent again in each epoch")
def keeps_nothing(bench: Bench, rng: Rng) -> None:
    cause = (
        "The parent ran once, and its elements were kept. Then a shuffle before `repeat` could "
        "not give a new order. Start a new pass for each epoch."
    )
    for line in "list(numbers.repeat(2))", "list(islice(numbers.repeat(), 4))":
        shared.spied(bench, 2, line)
        bench.expect("read", [0, 1, 0, 1], ([0, 1], cause))


@own_batches.add("reads nothing early, and no further than it must")
def is_lazy(bench: Bench, rng: Rng) -> None:
    for call, count in ("batch(2)", 2), ("repeat(2)", 1), ("repeat()", 1):
        shared.reads_nothing_yet(bench, call)
        bench.run("next(iterator)")
        shared.has_read(bench, count, stop=6)


@own_batches.add("leaves the parent as it was, and starts again in each pass")
def starts_again(bench: Bench, rng: Rng) -> None:
    for call, due in ("batch(2)", _batches(3, 2)), ("repeat(2)", [0, 1, 2] * 2):
        shared.leaves_its_parent(bench, call)
        shared.starts_again(bench, f"Dataset.range(3).{call}", due)


@own_batches.add("lets `batch` and `repeat` follow each other")
def chains(bench: Bench, rng: Rng) -> None:
    bench.expect("list(Dataset.range(3).batch(2).repeat(2))", _arrays([0, 1], [2]) * 2)
    bench.begin()
    bench.expect("list(Dataset.range(3).repeat(2).batch(2))", _arrays([0, 1], [2, 0], [1, 2]))

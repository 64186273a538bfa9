"""Stage 2: methods that return new datasets, and do no work."""

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import diagnosing
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset import shared

own_chaining = Contract(
    "own_chaining",
    ("Dataset",),
    asks="Stage 2: map(function), filter(predicate), take(count) and skip(count).",
    adds=("Dataset.map", "Dataset.filter", "Dataset.take", "Dataset.skip"),
    hints=(
        "`numbers.take(2)` must not loop. So who loops, and when? And what does the new dataset "
        "need to remember until then?",
        "The new dataset remembers its parent, `self`, and the argument. When a pass over it "
        "starts, it starts a pass over the parent. A closure remembers both for you.",
        "Each method defines a generator function with no arguments, which loops over `self` and "
        "yields. It returns a `Dataset` made from that function, without calling it. `islice` "
        "does the work of `take` and `skip`. Write one helper that calls a function on an "
        "element, as `function(*element)` if it is a tuple. Use it in `map` and in `filter`.",
    ),
)
CALLS = {
    "map(lambda x: x * 10)": [0, 10, 20, 30],
    "filter(lambda x: x != 1)": [0, 2, 3],
    "take(2)": [0, 1],
    "skip(2)": [2, 3],
}


@own_chaining.add("`map` gives the function's result for each element")
def maps(bench: Bench, rng: Rng) -> None:
    shared.has_stage_1(bench)
    for stop, factor in (3, 10), (0, 10), rng.integers(4, 12, size=2):
        bench.begin()
        bench.expect(
            f"list(Dataset.range({stop}).map(lambda x: x * {factor}))",
            [x * int(factor) for x in range(stop)],
            (list(range(stop)), "The elements came out unchanged. Is the function's result used?"),
        )


@own_chaining.add("`filter` keeps the elements for which the predicate is true")
def filters(bench: Bench, rng: Rng) -> None:
    bench.expect(
        "list(Dataset.range(5).filter(lambda x: x % 2 == 0))",
        [0, 2, 4],
        ([1, 3], "These are the elements for which the predicate is false."),
        ([0], "It ended at the first element that failed. Skip that one, and continue."),
        ([True] * 3, "These are the predicate's answers. Yield the elements themselves."),
    )
    bench.begin()
    step = int(rng.integers(3, 7))
    bench.expect(
        f"list(Dataset.range(20).filter(lambda x: np.int64(x) % {step} == 1))",
        list(range(1, 20, step)),
        ([], "The predicate gave NumPy's `True`, and nothing passed. Use `if`, with no `is True`."),
    )


@own_chaining.add("`take` gives the first elements, and `skip` the rest")
def takes_and_skips(bench: Bench, rng: Rng) -> None:
    for stop, count in (5, 2), (3, 0), (3, 3), (3, 5), (11, int(rng.integers(3, 10))):
        numbers = list(range(stop))
        for method, due in ("take", numbers[:count]), ("skip", numbers[count:]):
            bench.begin()
            bench.expect(f"list(Dataset.range({stop}).{method}({count}))", due)


@own_chaining.add("lets the calls chain, in the order written")
def chains(bench: Bench, rng: Rng) -> None:
    for chain, due in {
        "map(lambda x: x + 1).map(lambda x: x * 10)": [10, 20, 30, 40],
        "skip(1).take(2)": [1, 2],
        "take(2).skip(1)": [1],
        "skip(1).skip(2)": [3],
        "take(2).take(3)": [0, 1],
        "filter(lambda x: x > 0).filter(lambda x: x < 3)": [1, 2],
        "filter(lambda x: x > 0).take(2)": [1, 2],
        "map(lambda x: x * 10).filter(lambda x: x > 10).skip(1)": [30],
    }.items():
        bench.begin()
        bench.expect(f"list(Dataset.range(4).{chain})", due)


@own_chaining.add("leaves the parent as it was")
def leaves_parent(bench: Bench, rng: Rng) -> None:
    for call in CALLS:
        shared.leaves_its_parent(bench, call)


@own_chaining.add("starts again in each pass")
def starts_again(bench: Bench, rng: Rng) -> None:
    for call, due in CALLS.items():
        shared.starts_again(bench, f"Dataset.range(4).{call}", due)


@own_chaining.add("runs nothing until an element is asked for")
def is_lazy(bench: Bench, rng: Rng) -> None:
    for call in CALLS:
        shared.reads_nothing_yet(bench, call)


@own_chaining.add("reads no further than it must")
def reads_little(bench: Bench, rng: Rng) -> None:
    for line, count in {
        "next(iter(numbers))": 1,
        "next(iter(numbers.filter(lambda x: x > 1)))": 3,
        "next(iter(numbers.skip(2)))": 3,
        "next(iter(numbers.take(4)))": 1,
        "list(numbers.take(2))": 2,
        "list(numbers.take(0))": 0,
    }.items():
        shared.spied(bench, 6, line)
        shared.has_read(bench, count, stop=6)


@own_chaining.add("unpacks a tuple into arguments, and nothing else")
def unpacks(bench: Bench, rng: Rng) -> None:
    cause = "The function was given the tuple as one argument. Call `function(*element)`."
    with diagnosing(TypeError, "required positional argument", cause=cause):
        bench.begin("pairs = Dataset.range(3).map(lambda x: (x, x * 10))")
        bench.expect("list(pairs.map(lambda x, y: x + y))", [0, 11, 22])
        bench.begin("pairs = Dataset.range(3).map(lambda x: (x, x * 10))")
        bench.expect("list(pairs.filter(lambda x, y: y > 10))", [(2, 20)])
    cause = "The element was unpacked, but it is not a tuple. Pass it as one argument."
    with diagnosing(TypeError, "were given", "unexpected keyword", cause=cause):
        for make, use in ('{"a": x, "b": 5}', 'e["a"] + e["b"]'), ("np.array([x, 5])", "e.sum()"):
            bench.begin(f"elements = Dataset.range(2).map(lambda x: {make})")
            bench.expect(f"list(elements.map(lambda e: {use}))", [5, 6])

"""Stage 1: a dataset that can be looped over again and again."""

from minidata.school.checks.bench import Bench
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset.shared import EXHAUSTED

own_passes = Contract(
    "own_passes",
    ("Dataset",),
    asks="Stage 1: the class Dataset, with Dataset.range(stop) and __iter__.",
    hints=(
        "What must a dataset remember, so that it can start a pass at any time? Not a position: "
        "that belongs to one pass. Think ahead, too: what will `map` need to remember?",
        "One design that works for all seven stages: a dataset keeps a function with no "
        "arguments. Each call of that function gives a new iterator.",
        "`__init__` takes that function and keeps it on `self`. `__iter__` calls it and returns "
        "the result. `range` has `@staticmethod` above it. It defines a small function that gives "
        "an iterator over the numbers, and returns a `Dataset` made from that function.",
    ),
)


@own_passes.add("counts from 0 up to `stop`, without `stop`")
def counts(bench: Bench, rng: Rng) -> None:
    for stop in 3, 1, 0, int(rng.integers(4, 12)), int(rng.integers(2000, 3000)):
        bench.begin()
        bench.expect(
            f"list(Dataset.range({stop}))",
            list(range(stop)),
            (list(range(1, stop + 1)), "Each number is one too high. The first one is 0."),
            (list(range(stop + 1)), "`stop` itself came out. The last number is `stop - 1`."),
            ([range(stop)], "The whole range came as one element. Yield its numbers one by one."),
        )


@own_passes.add("starts again in each pass")
def starts_again(bench: Bench, rng: Rng) -> None:
    bench.begin("numbers = Dataset.range(3)", "list(numbers)")
    bench.expect("list(numbers)", [0, 1, 2], ([], EXHAUSTED))
    bench.begin("numbers = Dataset.range(3)", "next(iter(numbers))")
    cause = "The new pass went on where the old one had stopped. Each `iter` must start at 0."
    bench.expect("list(numbers)", [0, 1, 2], ([1, 2], cause))


@own_passes.add("gives each pass a position of its own")
def has_own_position(bench: Bench, rng: Rng) -> None:
    bench.begin("numbers = Dataset.range(5)", "a, b = iter(numbers), iter(numbers)")
    cause = (
        "`a` and `b` share one position. Is it kept on the dataset? Each call of `__iter__` must "
        "make a new iterator, which holds its own."
    )
    bench.expect("[next(a), next(a), next(b), next(a)]", [0, 1, 0, 2], ([0, 1, 2, 3], cause))


@own_passes.add("keeps two datasets apart")
def keeps_apart(bench: Bench, rng: Rng) -> None:
    bench.begin("short = Dataset.range(2)", "long = Dataset.range(4)")
    cause = (
        "Making `long` changed `short`. Is something kept on the class, or in a global name? "
        "Keep it on the object, through `self`."
    )
    bench.expect("list(short)", [0, 1], ([0, 1, 2, 3], cause))

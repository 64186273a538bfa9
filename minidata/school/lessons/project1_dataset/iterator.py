"""Stage 4: TensorFlow 1's way through a dataset."""

from minidata.school.checks.bench import Bench
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset import shared

own_iterator = Contract(
    "own_iterator",
    ("Dataset",),
    asks="Stage 4: make_one_shot_iterator(), its get_next(), and OutOfRangeError.",
    adds=("Dataset.make_one_shot_iterator",),
    hints=(
        "`get_next` must know where the last call stopped. Which object should remember that: the "
        "dataset, or another one?",
        "Write a second class. Each of its objects holds one pass, which `iter(dataset)` starts.",
        "`OutOfRangeError` is a subclass of `Exception`. The iterator's `__init__` "
        "keeps `iter(dataset)`. `get_next` returns `next` of that, inside a `try` that turns "
        "`StopIteration` into your error. `make_one_shot_iterator` returns a new such object.",
    ),
)
NO_BASE = "Only an exception can be raised. Write `class OutOfRangeError(Exception):`."
OTHER_ENDINGS = (
    ("TypeError: OutOfRangeError() takes no arguments", NO_BASE),
    ("TypeError: exceptions must derive", NO_BASE),
)


@own_iterator.add("gives one element for each `get_next()`")
def gives_elements(bench: Bench, rng: Rng) -> None:
    shared.has_stage_1(bench)
    cause = "Every call started a new pass. Start one pass when the iterator is made, and keep it."
    for stop in 3, int(rng.integers(4, 12)):
        bench.begin(f"iterator = Dataset.range({stop}).make_one_shot_iterator()")
        bench.expect(
            f"[iterator.get_next() for _ in range({stop})]",
            list(range(stop)),
            ([0] * stop, cause),
            ([None] * stop, "`get_next` gave nothing back. Is a `return` missing?"),
        )


@own_iterator.add("raises `OutOfRangeError` at the end, and every time after it")
def ends(bench: Bench, rng: Rng) -> None:
    for stop in 1, 0:
        bench.begin(f"iterator = Dataset.range({stop}).make_one_shot_iterator()")
        bench.run(*["iterator.get_next()"] * stop)
        cause = "There is no element left, and `get_next` returned. It must `raise` the error."
        bench.raises("iterator.get_next()", "OutOfRangeError", cause, *OTHER_ENDINGS)
        for _ in range(2):
            bench.note("# After that error:")
            cause = "The iterator had ended, and now it gives something. It holds only one pass."
            bench.raises("iterator.get_next()", "OutOfRangeError", cause)


@own_iterator.add("gives each iterator a position of its own")
def has_own_position(bench: Bench, rng: Rng) -> None:
    bench.begin("numbers = Dataset.range(4)")
    bench.run("a, b = numbers.make_one_shot_iterator(), numbers.make_one_shot_iterator()")
    cause = "`a` and `b` share one position. Each call must make a new object, with its own pass."
    bench.expect("[a.get_next(), b.get_next(), a.get_next()]", [0, 0, 1], ([0, 1, 2], cause))
    bench.expect("list(numbers)", [0, 1, 2, 3], promise="An iterator leaves its dataset as it was.")


@own_iterator.add("reads an element only when it is asked for")
def is_lazy(bench: Bench, rng: Rng) -> None:
    shared.spied(bench, 6, "iterator = numbers.make_one_shot_iterator()")
    shared.has_read(bench, 0, stop=6)
    bench.run("iterator.get_next()")
    shared.has_read(bench, 1, stop=6)


@own_iterator.add("does not hide another error as the end")
def lets_errors_through(bench: Bench, rng: Rng) -> None:
    bench.begin("iterator = Dataset.range(2).map(lambda x: 1 / int(x)).make_one_shot_iterator()")
    cause = "The function raised `ZeroDivisionError`, and it was lost. Catch only `StopIteration`."
    bench.raises("iterator.get_next()", "ZeroDivisionError", cause, ("OutOfRangeError", cause))

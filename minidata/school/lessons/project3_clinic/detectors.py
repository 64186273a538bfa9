"""The tests that a learner writes before four of the mends."""

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project3_clinic import reading
from minidata.wording import error_text

SOUND = "passes sound pipelines"
FAULTY = "fails pipelines that have the fault of the case"


def _test(case: int, freedom: str, hints: tuple[str, str, str]) -> Contract:
    """`freedom` says in which ways the sound pipelines of this case differ from each other."""
    name, asks = f"test_{case}", f"A test that fails on case_{case}, and passes once it is fixed."
    contract = reading.contract(name, asks, hints)

    @contract.add(SOUND)
    def passes_sound_ones(bench: Bench, rng: Rng) -> None:
        for seed in _seeds(rng):
            try:
                _run(bench, f"{name}(clinic.sound({case}, seed={seed}))")
            except AssertionError as error:
                cause = (
                    "Your test rejects a sound pipeline. Does it call `pipeline`, and demand only "
                    f"what is promised? {freedom}"
                )
                fail(cause, expected=Words("no error"), got=Words(error_text(error).rstrip(": ")))

    @contract.add(FAULTY)
    def fails_faulty_ones(bench: Bench, rng: Rng) -> None:
        for number, seed in enumerate(_seeds(rng)):
            try:
                result = _run(bench, f"{name}(clinic.faulty({case}, seed={seed}))")
            except AssertionError:
                continue
            if result is not None:
                cause = "Your test returns a value. A test fails by `assert`."
            elif number:
                cause = "Your test caught one faulty pipeline, but not this one. Measure this one."
            else:
                cause = (
                    f"Your test lets this pipeline pass. Try it on `case_{case}`: does it measure "
                    "what is wrong, on sizes at which that shows?"
                )
            fail(cause, expected=Words("AssertionError"), got=Words("no error"))

    return contract


def _seeds(rng: Rng) -> range:
    """Draw some seeds in a row, from an even one. Odd and even ones give unlike pipelines."""
    first = 2 * int(rng.integers(500))
    return range(first, first + int(rng.integers(2, 5)))


def _run(bench: Bench, line: str) -> object:
    reading.begin(bench)
    return bench.value(line)


test_4 = _test(
    4,
    "Test batches may come in any order, and the last may be short.",
    (
        "Measure first. What differs between two batch sizes, apart from the size?",
        "Find the smallest store and batch size at which it shows. Which promise of test batches "
        "is broken there?",
        "The remainder is dropped. Choose a batch size that does not divide the store, join the "
        "ids of all batches, and assert that, sorted, they are all the ids of the store.",
    ),
)
test_5 = _test(
    5,
    "The order is free, and a batch may straddle two epochs.",
    (
        "Go through the promises of training batches, and measure each. Which one is broken?",
        "`store.read(ids)` tells you what a batch should hold. There are two things to compare.",
        "The columns are shuffled apart. For each batch, assert that its images and its labels are "
        "both those of `store.read(ids)`. `np.array_equal` compares two arrays.",
    ),
)
test_8 = _test(
    8,
    "The order is free, and a batch may straddle two epochs.",
    (
        "Counted over all the epochs, everything is right. So what must a test count?",
        "A batch may belong to two epochs, so join all the ids, and cut them where an epoch ends.",
        "This is repeat before shuffle, so the epochs blend. Ask for two epochs or more, and "
        "assert that the first `len(store)` ids are all different.",
    ),
)
test_11 = _test(
    11,
    "Any fifth may be held out, and a batch may straddle two epochs.",
    (
        "What must be true of the two parts, for a test accuracy to mean anything?",
        "Make a set of the ids of each part. Their sizes are not enough: compare their members.",
        "The split comes after a shuffle, so test data leaks. Collect the ids of `train` and of "
        "`test`, and assert that the two sets share nothing.",
    ),
)

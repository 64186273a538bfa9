"""Stages 6 and 7: the learner's tests, judged by the planted faults that they catch."""

from minidata.school.checks.bench import Bench
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project2_package import suite

own_dataset_tests = Contract(
    "own_dataset_tests",
    ("test_dataset_*",),
    asks="Stage 6: functions whose names start with test_dataset_.",
    seconds=30,
    hints=(
        "Take one promise. How would you break it by mistake? Which small call would then give "
        "a different result?",
        "To see what is read, `map` a function that appends to a list. To test a shuffle without "
        "knowing its order, compare two orders with each other, or sort one. Use 50 elements, so "
        "that two orders are not the same by chance.",
        "A helper `raises(kind, function)` calls the function inside `try`, returns `True` under "
        "`except kind`, and returns `False` after that. Then write `assert raises(ValueError, "
        "lambda: ...)`. Compare arrays as lists, with `tolist()`.",
    ),
)
own_record_tests = Contract(
    "own_record_tests",
    ("test_record_*",),
    asks="Stage 7: functions whose names start with test_record_.",
    seconds=30,
    hints=(
        "If the writer and the reader make the same mistake, what does a round trip show? And "
        "which inputs does a sound writer never make?",
        "Compare with the numbers and bytes that stages 2, 4 and 7 show. For damage, start from a "
        "good file. You need not choose where to harm it: a loop can try every place.",
        "For each position: copy the file's bytes into a `bytearray`, change one with `^= 1`, "
        "write them, and demand `DataLossError` from `list(TFRecordDataset(path))`. Do the same "
        "for each cut. `gzip.decompress` raises an error for bytes that are not compressed.",
    ),
)

# The trait that plants a fault: the promise that it breaks, and where a test must look.
DATASET_FAULTS = {
    "one pass": ("a second pass gives the elements again", "Is any dataset read twice?"),
    "eager": (
        "`map` and `filter` call their function only when an element is asked for",
        "Does a test look at what has been called before the dataset is read?",
    ),
    "reads ahead": (
        "`take` reads no more elements than it gives",
        "Does a test count what is read from a longer dataset, and not only what comes out?",
    ),
    "any lengths": (
        "`from_tensor_slices` raises `ValueError` if the lengths differ",
        "Does your test fail when no error comes?",
    ),
    "views": (
        "a change to a row from `from_tensor_slices` changes no later pass",
        "Does a test change a row of an array with two axes? Compare with values that you write "
        "out, since the array itself may have changed too.",
    ),
    "ends once": (
        "`get_next` raises `OutOfRangeError` at every call after the end",
        "Does a test ask again after the first error, and fail when none comes?",
    ),
    "no short batch": (
        "`batch` keeps a short last batch",
        "Does a test use a size that leaves a remainder?",
    ),
    "repeats once": ("`repeat(0)` gives nothing", "Is it tried on a dataset that has elements?"),
    "loses one": (
        "`shuffle` gives every element once",
        "Does a test compare all that comes out, in any order, with all that went in?",
    ),
    "one order": (
        "`shuffle` gives a new order in each pass",
        "Does a test compare two passes over one dataset?",
    ),
    "0 is no seed": (
        "a seed of 0 fixes the order",
        "Does a test compare two datasets that both have the seed 0?",
    ),
}
SHARED = "Its reader has the same fault as its writer, so a round trip passes."
RECORD_FAULTS = {
    "no mask": ("`masked_crc` gives TensorFlow's numbers", SHARED),
    "big-endian": ("the writer's frames are TensorFlow's, byte for byte", SHARED),
    "never compresses": ('`"GZIP"` writes a file that `gzip` can read', SHARED),
    "skips empty": ("an empty record comes back", 'Does a test write `b""`, and read it?'),
    "first file": ("all the files of a list are read", "Does a test read two files at once?"),
    "trusts data": (
        "a changed bit in a record's data raises `DataLossError`",
        "The data starts at byte 12 of a frame. Does your test fail when no error comes?",
    ),
    "trusts lengths": (
        "a changed bit in the checksum of a length raises `DataLossError`",
        "That checksum is bytes 8 to 11 of a frame.",
    ),
    "quiet cut": (
        "a file that is cut inside a header raises `DataLossError`",
        "A header is the first 12 bytes of a frame.",
    ),
    "no sign": ("negative integers come back", "Does a test parse an Example that holds one?"),
    "strips": (
        "`bytes` in an Example keep the zeros at their end",
        "Does a test parse such a value? Compare Python's lists: an array of dtype `S` would lose "
        "the zeros of what you expect, too.",
    ),
    "only packed": (
        "numbers that are not packed are parsed",
        "A writer need never make those, so give the parser bytes that you write by hand.",
    ),
}


def _add_properties(contract: Contract, faults: dict[str, tuple[str, str]]) -> None:
    @contract.add("passes on sound packages")
    def is_sound(bench: Bench, rng: Rng) -> None:
        suite.passes_on_sound_packages(bench)

    for fault, (promise, advice) in faults.items():

        @contract.add(f"tests that {promise}")
        def catches(bench: Bench, rng: Rng, fault: str = fault, advice: str = advice) -> None:
            suite.catches(bench, fault, advice)


_add_properties(own_dataset_tests, DATASET_FAULTS)
_add_properties(own_record_tests, RECORD_FAULTS)

"""Lesson 00: a first slice, and batches by hand."""

import numpy as np

from minidata.recipes import by_hand
from minidata.school.checks.expectations import expect, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Start here"

MANY = 20_011
UNCHANGED = "The images must stay as they are."
STOP = "A slice should stop `size` places after its own start."


def _images(count: int) -> np.ndarray:
    return np.arange(count * 64, dtype=np.float32).reshape(count, 8, 8)


def _unordered(count: int, rng: Rng) -> np.ndarray:
    return rng.random((count, 8, 8), dtype=np.float32)


def _expect_array(value: object, rule: str) -> None:
    if not isinstance(value, np.ndarray):
        fail(rule, expected=Words("a NumPy array"), got=Words(f"a {type(value).__name__}"))


def _places(result: np.ndarray, images: np.ndarray) -> list[int]:
    """Tell which of `images` each image of `result` is."""
    expect(result.dtype.name, images.dtype.name, of="the dtype", promise=UNCHANGED)
    index = {image.tobytes(): i for i, image in enumerate(images)}
    for image in result:
        if image.tobytes() not in index:
            fail(f"This is not one of the images that were passed in. {UNCHANGED}", got=image)
    return [index[image.tobytes()] for image in result]


first_checks = Checks(
    by_hand.first_images,
    hints=(
        "An array is sliced like a list.",
        "`letters[:2]` is the first two letters. Here the number to take is `count`.",
        "One line: `return`, then `images` with a slice that stops at `count`.",
    ),
)


@first_checks.add("returns as many whole images as were asked for")
def takes_enough(first_images: Answer, rng: Rng) -> None:
    drawn = int(rng.integers(4, 19))
    for n, count in (10, 3), (10, 1), (40, drawn), (4, 9), (4, 0), (MANY, MANY - 2):
        result = first_images(_images(n), count)
        _expect_array(result, "A slice of `images` is already an array: return it as it is.")
        slips = [
            ((8, 8), "One number in square brackets picks one image. A slice has a colon."),
            ((n, count, 8), "That cuts each image. The first axis counts the images."),
            ((n, 8, count), "That cuts each image. The first axis counts the images."),
            (
                (count - 1, 8, 8),
                "One is missing. A slice starts at 0, and stops just before its second number.",
            ),
            (
                (count + 1, 8, 8),
                "There is one too many. Indices 0 to `count` are `count + 1` images.",
            ),
            ((n - count, 8, 8), "That leaves out `count` images. It should keep that many."),
        ]
        promise = "It must hold `count` whole images, or all of them if there are fewer."
        known = slips if (n, count) == (10, 3) else []  # Elsewhere, two slips may look alike.
        expect(result.shape, (min(n, count), 8, 8), *known, of="its shape", promise=promise)


@first_checks.add("takes them from the start, in order and unchanged")
def takes_the_first(first_images: Answer, rng: Rng) -> None:
    for images, count in (_images(20), 3), (_unordered(20, rng), int(rng.integers(4, 19))):
        expect(
            _places(first_images(images.copy(), count), images),
            list(range(count)),
            (list(range(1, count + 1)), "It starts at image 1. Counting starts at 0."),
            (list(range(20 - count, 20)), "These are the last images. The first is at 0."),
            of="the index of each image that came out",
            promise="They must be the first images, in their order.",
        )


batches_checks = Checks(
    by_hand.list_batches,
    hints=(
        "With `size` 4, `start` is 0, then 4, then 8. Where does each batch stop?",
        "A batch is a slice of `images`. It stops `size` places after it starts. A slice that "
        "goes past the end is not an error: it is only shorter.",
        "Slice `images` from `start` to `start` plus `size`, and `append` that to `batches`.",
    ),
)


@batches_checks.add("makes batches of the right sizes")
def has_sizes(list_batches: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    cases: tuple[tuple[int, int, list[int]], ...]
    cases = (8, 4, [4, 4]), (10, 4, [4, 4, 2]), (3, 5, [3]), (2, 1, [1, 1]), (0, 3, [])
    drawn, large = (3 * size + 1, size, [size, size, size, 1]), (MANY, 10_000, [10_000, 10_000, 11])
    for n, each, due in (*cases, drawn, large):
        batches, starts = list_batches(_images(n), each), range(0, n, each)
        if not isinstance(batches, list):
            fail("The result must be a list of batches.", expected=Words("a list"), got=batches)
        for batch in batches:
            _expect_array(batch, "Each batch must be an array, as a slice of `images` is.")
            if batch.shape[1:] != (8, 8):
                cause = "A batch must hold whole images."
                if batch.shape == (8, 8) and len(batches) == n:
                    cause = "Each image was added alone. Add a whole slice, with `append`."
                elif batch.shape == (8, 8):
                    cause = "This is one image. A batch is a slice, which has a colon."
                due_shape = Words("a batch of the shape (its size, 8, 8)")
                fail(cause, expected=due_shape, got=Words(f"one of the shape {batch.shape}"))
        slips = [
            ([max(min(each, n) - s, 0) for s in starts], STOP),
            ([n - s for s in starts], f"Each slice runs to the end. {STOP}"),
            ([min(each - 1, n - s) for s in starts], f"Each batch lacks one image. {STOP}"),
            ([min(each + 1, n - s) for s in starts], f"A batch has one image too many. {STOP}"),
            ([each] * (n // each), "The shorter last batch is missing."),
            ([*due, 0], "The last batch is empty. No batch may be empty."),
            (due[:1], "There is only one batch. Is `return` or `append` indented wrongly?"),
        ]
        expect(
            [len(batch) for batch in batches],
            due,
            *(slips if due[1:] else slips[-3:-1]),
            of="the size of each batch",
            promise="Each batch must have `size` images. Only the last may have fewer.",
        )


@batches_checks.add("uses every image once, in order")
def keeps_order(list_batches: Answer, rng: Rng) -> None:
    for images, size in (_images(6), 2), (_unordered(int(rng.integers(20, 40)), rng), 7):
        indices = range(len(images))
        expect(
            [i for batch in list_batches(images.copy(), size) for i in _places(batch, images)],
            list(indices),
            ([i % size for i in indices], "Each batch begins at 0. It should begin at `start`."),
            of="the index of each image that came out",
            promise="Each batch must begin where the one before it ended.",
        )


batch_count = Question(
    "batch_count",
    digest="f0e266a622cc4a50",
    form="a whole number",
    hints=("How many full batches are there, and are any images left?",),
    mistakes={
        "15": "That counts only the full batches. What happens to the images that are left?",
        "15.625": "That is the division. A shorter batch still counts as a whole batch.",
        "40": "That is the size of the last batch. The question asks how many batches there are.",
        "64": "That is the size of a full batch. The question asks how many batches there are.",
    },
)

"""Lesson 00: a first slice, and batches by hand."""

import numpy as np

from minidata.recipes import by_hand
from minidata.school.checks.expectations import expect, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Start here"


def _images(count: int, rng: Rng) -> np.ndarray:
    return rng.random((count, 8, 8), dtype=np.float32)


def _expect_array(value: object, cause: str) -> None:
    if not isinstance(value, np.ndarray):
        fail(cause, expected=Words("a NumPy array"), got=Words(f"a {type(value).__name__}"))


def _places(result: np.ndarray, images: np.ndarray) -> list[int | None]:
    """Tell which of `images` each image of `result` is."""
    index = {image.tobytes(): i for i, image in enumerate(images)}
    return [index.get(image.tobytes()) for image in result]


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
    for n, count in (10, 3), (10, 1), (40, int(rng.integers(4, 19))), (4, 9), (4, 0):
        result = first_images(_images(n, rng), count)
        _expect_array(result, "A slice of `images` is already an array: return it as it is.")
        cause = (
            "These are the shapes. A slice stops just before its second number."
            if result.shape[1:] == (8, 8)
            else "These are the shapes. One number in square brackets picks one image; with a "
            "colon it picks several."
        )
        expect(result.shape, equals=(min(n, count), 8, 8), cause=cause)


@first_checks.add("takes them from the start, in order and unchanged")
def takes_the_first(first_images: Answer, rng: Rng) -> None:
    for count in 3, int(rng.integers(4, 19)):
        images = _images(20, rng)
        result = first_images(images.copy(), count)
        cause = "These are the indices of the images. Counting starts at 0."
        expect(_places(result, images), equals=list(range(count)), cause=cause)


batches_checks = Checks(
    by_hand.list_batches,
    hints=(
        "With `size` 4, `start` is 0, then 4, then 8. Where does each batch stop?",
        "A batch is a slice of `images`. It stops `size` places after it starts. A slice that "
        "runs past the end is no error: it is just shorter.",
        "Slice `images` from `start` to `start` plus `size`, and `append` that to `batches`.",
    ),
)


@batches_checks.add("makes batches of the right sizes")
def has_sizes(list_batches: Answer, rng: Rng) -> None:
    size = int(rng.integers(5, 12))
    cases: tuple[tuple[int, int, list[int]], ...]
    cases = (8, 4, [4, 4]), (10, 4, [4, 4, 2]), (3, 5, [3]), (2, 1, [1, 1]), (0, 3, [])
    for n, each, due in (*cases, (3 * size + 1, size, [size, size, size, 1])):
        batches = list_batches(_images(n, rng), each)
        if not isinstance(batches, list):
            fail("Return the list of batches.", expected=Words("a list"), got=batches)
        for batch in batches:
            _expect_array(batch, "Each batch is a slice of `images`, which is an array.")
            cause = "This is one batch's shape. Is it a slice, and added with `append`?"
            if batch.shape[1:] != (8, 8):
                fail(cause, expected=Words("(its size, 8, 8)"), got=batch.shape)
        cause = "These are the sizes. Does each slice stop `size` places after its own start?"
        expect([len(batch) for batch in batches], equals=due, cause=cause)


@batches_checks.add("uses every image once, in order")
def keeps_order(list_batches: Answer, rng: Rng) -> None:
    for n, size in (6, 2), (int(rng.integers(20, 40)), 7):
        images = _images(n, rng)
        places = [i for batch in list_batches(images.copy(), size) for i in _places(batch, images)]
        cause = "These are the indices of the images. Does each batch begin at `start`?"
        expect(places, equals=list(range(n)), cause=cause)


batch_count = Question(
    "batch_count",
    digest="f0e266a622cc4a50",
    form="a whole number",
    hints=("How many full batches are there, and is anything left over?",),
    mistakes={"15": "That counts the full batches. What becomes of the 40 images left over?"},
)

"""Lesson 14: fixed-length records, CIFAR-10's layout, images in Examples, and augmentation."""

import contextlib
import io
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.dataset import Dataset
from minidata.errors import DataLossError
from minidata.io import fixed_length
from minidata.io.record_writer import TFRecordWriter
from minidata.recipes import images
from minidata.school.checks.expectations import drain, expect, fail, first, iterator
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.train import Example

TITLE = "Images"


class Stream:
    """Bytes that offer only `read`, and know how many were asked for."""

    def __init__(self, data: bytes) -> None:
        self._data, self._file = data, io.BytesIO(data)
        self.given = 0

    def read(self, size: int = -1) -> bytes:
        piece = self._file.read(size)
        self.given += len(piece)
        return piece

    def __repr__(self) -> str:
        return f"<a stream of {show(self._data[:40])}{'...' if len(self._data) > 40 else ''}>"


def _image(rng: Rng, *shape: int) -> NDArray[np.uint8]:
    return rng.integers(1, 256, shape, dtype=np.uint8)


cut_checks = Checks(
    fixed_length.cut_records,
    hints=(
        "`stream.read(record_bytes)` can give three things: a whole record, nothing, or a part.",
        "Nothing means a clean end. A part means that the file was cut short.",
        "If `record` is shorter than `record_bytes`, raise `DataLossError`. Otherwise yield it.",
    ),
)


@cut_checks.add("yields each record")
def cuts(cut_records: Answer, rng: Rng) -> None:
    size = int(rng.integers(4, 40))
    for due in [b"ab", b"cd"], [b"\0", b" ", b"\n"], [], [rng.bytes(size) for _ in range(4)]:
        got = drain(cut_records(Stream(b"".join(due)), len(due[0]) if due else 3))
        expect(got, due, cause="Yield every `record_bytes` bytes, and stop when `read` gives none.")


@cut_checks.add("yields the whole records, then refuses what is left over")
def refuses_a_part(cut_records: Answer, rng: Rng) -> None:
    for whole, extra in (1, 1), (0, 2), (int(rng.integers(2, 6)), 2):
        records = cut_records(Stream(b"abc" * whole + b"x" * extra), 3)
        expect(first(records, whole), [b"abc"] * whole, cause="The whole records come first.")
        cause = "A part of a record means that data was lost. Neither yield it nor drop it."
        with contextlib.suppress(DataLossError):
            came = [b"abc"] * whole + drain(records)
            due = Words(f"{show(came[:whole])}, then DataLossError")
            fail(cause, expected=due, got=Words(f"{show(came)}, then no error"))


@cut_checks.add("reads one record at a time")
def reads_little(cut_records: Answer, rng: Rng) -> None:
    stream = Stream(b"abcd" * 100)
    records = iterator(cut_records(stream, 4))
    for count in 1, 2, 3:
        next(records)
        cause = f"That many bytes were read for {count} record(s). A file may not fit in memory."
        expect(stream.given, at_most=4 * count, cause=cause)


cifar_checks = Checks(
    images.parse_cifar,
    hints=(
        "`reshape` never moves a number: it only says where the rows end. Which axis changes "
        "slowest in the record?",
        "Reshape to the order in which the bytes are stored, (3, height, width). Then move the "
        "axes with `transpose`.",
        "Leave out the first number, and reshape the rest to three planes. `transpose` takes the "
        "old axes in their new order: rows are axis 1, columns axis 2, and colour axis 0.",
    ),
)


def _parsed(parse_cifar: Answer, image: NDArray[Any], label: int) -> tuple[Any, Any]:
    height, width, _ = image.shape
    record = bytes([label]) + b"".join(image[:, :, colour].tobytes() for colour in range(3))
    got = parse_cifar(record, height, width)
    if not (isinstance(got, tuple) and len(got) == 2 and isinstance(got[0], np.ndarray)):
        fail("Return two things, the array first.", expected=Words("(image, label)"), got=got)
    return got


@cifar_checks.add("gives the first byte as an int64 label")
def reads_label(parse_cifar: Answer, rng: Rng) -> None:
    for label in 7, 0, int(rng.integers(128, 256)):
        _, got = _parsed(parse_cifar, _image(rng, 1, 1, 3), label)
        expect(got, np.int64(label), cause="The label is byte 0, turned into an `np.int64`.")


@cifar_checks.add("gives a uint8 image of shape (height, width, 3)")
def has_shape(parse_cifar: Answer, rng: Rng) -> None:
    got, _ = _parsed(parse_cifar, _image(rng, 2, 4, 3), 1)
    expect(got.shape, (2, 4, 3), cause="The axes are rows, then columns, then colour.")
    expect(got.dtype.name, "uint8", cause="Leave the pixels as the bytes that they are.")


@cifar_checks.add("puts each value in its pixel and channel")
def places_pixels(parse_cifar: Answer, rng: Rng) -> None:
    small = np.array([[[10, 20, 30], [11, 21, 31]]], np.uint8)
    for image in small, _image(rng, 2, 3, 3), _image(rng, *rng.integers(4, 9, 2), 3):
        cause = (
            "The record holds three whole planes, each row by row. Reshape to that order first, "
            "and only then move the colour axis to the end."
        )
        expect(_parsed(parse_cifar, image, 1)[0], image, cause=cause)


blue_byte = Question(
    "blue_byte",
    digest="bf9117885ee5f97b",
    form="a whole number",
    hints=(
        "Before it come the label, two whole planes, some whole rows, and a few values more.",
        "A plane has 32 × 32 bytes, and a row has 32.",
    ),
    mistakes={
        "2117": "One short. The label comes first.",
        "210": "That is where it would be if each pixel's three colours were stored together.",
        "2211": "Rows and columns are swapped. A plane is stored row by row.",
    },
)


example_checks = Checks(
    images.image_to_example,
    hints=(
        "This is `example_to_image` backwards. Which five features does that ask for?",
        "`Feature(int64_list=Int64List(value=[3]))` is one feature. A dict of them goes into "
        "`Example(features=Features(feature=...))`.",
        "Unpack `image.shape`. Make a dict with an int64 feature for each of the three sizes and "
        "the label, and a bytes feature for `[image.tobytes()]`. Wrap the dict in an Example, and "
        "return its `SerializeToString()`.",
    ),
)


def _stored(image_to_example: Answer, image: NDArray[Any], label: int) -> dict[str, Any]:
    record = image_to_example(image, label)
    if not isinstance(record, bytes):
        fail("Return `bytes`: call `SerializeToString()` on the Example.", got=record)
    return dict(Example.FromString(record).features.feature)


def _values(features: dict[str, Any], name: str, kind: str) -> list[Any]:
    if name not in features or features[name].WhichOneof("kind") != kind:
        fail(f"There must be a feature {name!r} with a `{kind}`.", got=sorted(features))
    return list(getattr(features[name], kind).value)


@example_checks.add("has the five features")
def has_features(image_to_example: Answer, rng: Rng) -> None:
    got = sorted(_stored(image_to_example, _image(rng, 1, 1, 1), 7))
    due = ["channels", "height", "label", "pixels", "width"]
    expect(got, due, cause="A reader asks for features by name, so these must match exactly.")


@example_checks.add("stores the shape and the label")
def stores_numbers(image_to_example: Answer, rng: Rng) -> None:
    names = "height", "width", "channels", "label"
    for *shape, label in (2, 4, 1, 0), (*map(int, rng.integers(5, 20, 2)), 3, 300):
        features = _stored(image_to_example, _image(rng, *shape), label)
        for name, due in zip(names, (*shape, label), strict=True):
            cause = (
                f"That is the value of {name!r}. The image's shape is (height, width, channels)."
            )
            expect(_values(features, name, "int64_list"), [due], cause=cause)


@example_checks.add("stores the pixels as one value")
def stores_pixels(image_to_example: Answer, rng: Rng) -> None:
    for image in np.array([[[7], [0]]], np.uint8), _image(rng, 2, 4, 3)[:, ::-1]:
        got = _values(_stored(image_to_example, image, 1), "pixels", "bytes_list")
        expect(got, [image.tobytes()], cause="Store the image as it is, in a list of one `bytes`.")


dataset_checks = Checks(
    images.image_dataset,
    hints=(
        "Go from the pattern to names, from names to records, and from records to pairs.",
        "Write a small function that turns one record into `(image, label)`, and `map` it. Only "
        "the shuffle depends on `training`.",
        "Make a `TFRecordDataset` of the matched names. If training, shuffle it, and keep the "
        "result. Map a function that calls `example_to_image`, resizes the image to (8, 8), "
        "divides it by 255, and returns it with the label.",
    ),
)


def _write(name: str, pairs: list[tuple[NDArray[Any], int]]) -> None:
    with TFRecordWriter(name) as writer:
        for image, label in pairs:
            writer.write(images.image_to_example(image, label))


def _pairs(dataset: Any, count: int) -> list[Any]:
    if not isinstance(dataset, Dataset):
        fail("Return the dataset itself.", expected=Words("a Dataset"), got=dataset)
    pairs = first(iter(dataset), count + 1)
    for pair in pairs:
        if not (isinstance(pair, tuple) and len(pair) == 2 and np.ndim(pair[1]) == 0):
            fail("Each element is one `(image, label)`. Do not batch.", got=pair)
    return pairs


def _labels(dataset: Any, count: int) -> list[int]:
    return [int(label) for _, label in _pairs(dataset, count)]


@dataset_checks.add("reads every matching file once, in order")
def reads_in_order(image_dataset: Answer, rng: Rng) -> None:
    due = rng.permutation(8).tolist()
    for index, name in enumerate(["a-0", "a-1", "a-2", "a-3", "b-0"]):
        labels = [*due, 8, 9][2 * index : 2 * index + 2]
        _write(f"{name}.tfrecord", [(_image(rng, 8, 8, 1), label) for label in labels])
    cause = "These are the labels. Without `training`, neither shuffle nor repeat."
    expect(_labels(image_dataset("a-*.tfrecord", False, 0), 8), due, cause=cause)


@dataset_checks.add("gives 8 by 8 float32 images from 0 to 1")
def prepares(image_dataset: Answer, rng: Rng) -> None:
    large = _image(rng, 16, 16, 3)
    _write("c.tfrecord", [(large, 1)])
    for training in False, True:
        image, label = _pairs(image_dataset("c.tfrecord", training, 0), 1)[0]
        expect(np.shape(image), (8, 8, 3), cause="Resize every image, for training and for tests.")
        expect(image.dtype.name, "float32", cause="`resize` gives float32. Keep it so.")
        expect(label, np.int64(1), cause="Pass the label on as it is.")
        blended = large.reshape(8, 2, 8, 2, 3).mean(axis=(1, 3)) / 255
        cause = "These are the first row's red values. Resize bilinearly, and divide by 255."
        expect(image[0, :, 0], near=blended[0, :, 0], within=1e-5, cause=cause)
        expect(image, near=blended, within=1e-5, cause="Change nothing else about the image.")


@dataset_checks.add("shuffles for training, with the seed and a buffer of 2,000")
def shuffles(image_dataset: Answer, rng: Rng) -> None:
    seed = int(rng.integers(1, 1000))
    _write("d.tfrecord", [(_image(rng, 1, 1, 1), label) for label in range(12)])
    cause = "These are the labels. Do you keep what `shuffle(2000, seed=seed)` returns?"
    due = [int(label) for label in Dataset.range(12).shuffle(2000, seed)]
    expect(_labels(image_dataset("d.tfrecord", True, seed), 12), due, cause=cause)
    stages = image_dataset("d.tfrecord", True, seed).stage.walk()
    sizes = [stage.arguments["buffer_size"] for stage in stages if stage.name == "shuffle"]
    cause = "These are your buffer sizes. The files are sorted by label, so it must hold them all."
    expect(sizes, [2000], cause=cause)


shift_checks = Checks(
    images.shift_and_flip,
    hints=(
        "Lay the image on a larger sheet of zeros. Now move a window of the old size over it.",
        "`np.pad(image, [(m, m), (m, m), (0, 0)])` adds a margin of `m` zeros to rows and columns. "
        "To move the picture down, move the window up.",
        "Pad by the larger of `abs(down)` and `abs(right)`. The window starts at row `m - down` "
        "and column `m - right`, and has the old height and width. If `flip`, reverse axis 1.",
    ),
)


def _expect_moved(answer: Answer, image: NDArray[Any], move: tuple[Any, ...], cause: str) -> None:
    """Follow each pixel to where it must land."""
    (down, right, flip), (height, width, _) = move, image.shape
    due, given = np.zeros_like(image), image.copy()
    for row, column in product(range(height), range(width)):
        if 0 <= row + down < height and 0 <= column + right < width:
            across = width - 1 - (column + right) if flip else column + right
            due[row + down, across] = image[row, column]
    got = answer(given, down, right, flip)
    expect(given, image, cause="The image that you were given has changed. Make a new one.")
    expect(got, due, cause=cause)


_SMALL = np.arange(1, 7, dtype=np.uint8).reshape(2, 3, 1)


@shift_checks.add("moves the image, and lets zeros in")
def moves(shift_and_flip: Answer, rng: Rng) -> None:
    for down, right in (0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, -2), (-1, 2):
        cause = (
            "Positive means down and to the right. What leaves at one edge does not come back at "
            "the other, and the shape and dtype stay."
        )
        _expect_moved(shift_and_flip, _SMALL, (down, right, False), cause)


@shift_checks.add("mirrors left and right, after moving")
def mirrors(shift_and_flip: Answer, rng: Rng) -> None:
    _expect_moved(shift_and_flip, _SMALL, (0, 0, True), "Reverse the columns, which are axis 1.")
    _expect_moved(shift_and_flip, _SMALL, (0, 1, True), "Move first, and mirror the result.")


@shift_checks.add("takes any image and any distance")
def takes_any(shift_and_flip: Answer, rng: Rng) -> None:
    cause = "A move larger than the image leaves only zeros."
    for down, right in (3, 0), (0, -4), (-9, 1), (1, 9):
        _expect_moved(shift_and_flip, _SMALL, (down, right, False), cause)
    for flip in False, True, False, True:
        image = _image(rng, *rng.integers(4, 8, 2), 3).astype(np.float32) / 256
        move = (*rng.integers(-3, 4, 2).tolist(), flip)
        _expect_moved(shift_and_flip, image, move, "Keep the dtype, and leave the channels alone.")

"""Lesson 14: fixed-length records, CIFAR-10's layout, images in Examples, and augmentation."""

import contextlib
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.dataset import Dataset
from minidata.errors import DataLossError
from minidata.image import resize
from minidata.io import fixed_length
from minidata.io.record_writer import TFRecordWriter
from minidata.io.tfrecord import frame_record
from minidata.recipes import images
from minidata.school.checks.expectations import diagnosing, drain, expect, fail, first, iterator
from minidata.school.checks.probes.byte_streams import ByteStream
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.train import Example

TITLE = "Images"


def _image(rng: Rng, *shape: int) -> NDArray[np.uint8]:
    return rng.integers(1, 256, shape, dtype=np.uint8)


cut_checks = Checks(
    fixed_length.cut_records,
    hints=(
        "`stream.read(record_bytes)` can give three things: a whole record, nothing, or a part.",
        "Nothing means the normal end. A part means that the end of the file was cut off.",
        "If `record` is shorter than `record_bytes`, raise `DataLossError`. Otherwise yield it.",
    ),
)


@cut_checks.add("yields each record")
@diagnosing(
    DataLossError,
    cause="No bytes are left over here. Raise only for a record that is shorter than "
    "`record_bytes`, and not empty.",
)
def cuts(cut_records: Answer, rng: Rng) -> None:
    size = int(rng.integers(4, 40))
    for due in [b"ab", b"cd"], [b"\0", b" ", b"\n"], [], [rng.bytes(size) for _ in range(4)]:
        expect(
            drain(cut_records(ByteStream(b"".join(due)), len(due[0]) if due else 3)),
            due,
            ([*due, b""], "An empty `read` is the end, not a record: stop when it comes."),
            (list(b"".join(due)), "These are single bytes. Use `yield`, not `yield from`."),
            promise="Each call of `read` takes the next piece, and every piece must come out.",
        )


@cut_checks.add("yields the whole records, then refuses what is left over")
def refuses_a_part(cut_records: Answer, rng: Rng) -> None:
    for whole, extra in (1, 1), (0, 2), (int(rng.integers(2, 6)), 2):
        records = cut_records(ByteStream(b"abc" * whole + b"x" * extra), 3)
        promise = "The whole records come first, and the error only after them."
        with diagnosing(DataLossError, cause=promise):
            expect(first(records, whole), [b"abc"] * whole, promise=promise)
        cause = "A part of a record means that data was lost. Raise the error, and do not yield it."
        with contextlib.suppress(DataLossError):
            came = [b"abc"] * whole + first(records, 1)
            due = Words(f"{show(came[:whole])}, then DataLossError")
            fail(cause, expected=due, got=came)


@cut_checks.add("reads one record at a time")
def reads_little(cut_records: Answer, rng: Rng) -> None:
    stream = ByteStream(b"abcd" * 100_000, "b'abcd' * 100_000")
    records = iterator(cut_records(stream, 4))
    for count in 1, 2, 3:
        next(records)
        of = f"the number of bytes that had been read when record {count} came"
        expect(stream.position, at_most=4 * count, of=of, promise="A file may not fit in memory.")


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


def _record(image: NDArray[Any], label: int) -> bytes:
    return bytes([label]) + b"".join(image[:, :, colour].tobytes() for colour in range(3))


def _parsed(parse_cifar: Answer, image: NDArray[Any], label: int) -> tuple[Any, Any]:
    height, width, _ = image.shape
    record = _record(image, label)
    cause = (
        f"The pixels are the {image.size} numbers after the label, `numbers[1:]`. The sizes in "
        "`reshape` must multiply to that: 3, `height` and `width`."
    )
    with diagnosing(ValueError, "cannot reshape", cause=cause):
        got = parse_cifar(record, height, width)
    if not (isinstance(got, tuple) and len(got) == 2 and isinstance(got[0], np.ndarray)):
        fail("Return two things, the array first.", expected=Words("(image, label)"), got=got)
    return got


@cifar_checks.add("gives the first byte as an int64 label")
def reads_label(parse_cifar: Answer, rng: Rng) -> None:
    for label in 7, 0, int(rng.integers(128, 256)):
        _, got = _parsed(parse_cifar, _image(rng, 1, 1, 3), label)
        expect(got, np.int64(label), of="the label", promise="It must be byte 0, as an `np.int64`.")


@cifar_checks.add("gives a uint8 image of shape (height, width, 3)")
def has_shape(parse_cifar: Answer, rng: Rng) -> None:
    got, _ = _parsed(parse_cifar, _image(rng, 2, 4, 3), 1)
    promise = "The axes must be rows, then columns, then colour."
    expect(
        got.shape,
        (2, 4, 3),
        ((3, 2, 4), f"The colour axis is first. {promise} Keep what `transpose` returns."),
        ((4, 2, 3), f"Height and width are swapped. {promise}"),
        ((4, 3, 2), f"`transpose` takes the old axes in their new order. {promise}"),
        of="the image's shape",
        promise=promise,
    )
    expect(got.dtype.name, "uint8", of="the image's dtype", promise="Do not convert the pixels.")


@cifar_checks.add("puts each value in its pixel and channel")
def places_pixels(parse_cifar: Answer, rng: Rng) -> None:
    small = np.array([[[10, 20, 30], [11, 21, 31]]], np.uint8)
    for image in small, _image(rng, 2, 3, 3), _image(rng, *rng.integers(4, 9, 2), 3):
        height, width, _ = image.shape
        stored = np.frombuffer(_record(image, 1), np.uint8)
        promise = "The record holds three whole planes, each row by row."
        expect(
            _parsed(parse_cifar, image, 1)[0],
            image,
            (
                stored[1:].reshape(image.shape),
                f"The values are still in the stored order. {promise} Reshape to that order, "
                "and then move the colour axis with `transpose`.",
            ),
            (stored[1:].reshape(3, width, height).T, f"It was read column by column. {promise}"),
            (
                stored[:-1].reshape(3, height, width).transpose(1, 2, 0),
                "The label is in the image. The pixels start at byte 1.",
            ),
            promise=promise,
        )


blue_byte = Question(
    "blue_byte",
    digest="bf9117885ee5f97b",
    form="a whole number",
    hints=(
        "Before it come the label, two whole planes, some whole rows, and a few values more.",
        "A plane has 32 × 32 bytes, and a row has 32.",
    ),
    mistakes={
        "2117": "A record does not start with its pixels. The label comes first.",
        "210": "That is where it would be if each pixel's three colours were stored together.",
        "1094": "That is in the green plane. The order is red, green, blue.",
        "2085": "Rows and columns are counted from 0, so two whole rows come before row 2.",
        "3142": "Blue is the third plane, so only two whole planes come before it.",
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
        cause = "Return `bytes`: call `SerializeToString()` on the Example, with the parentheses."
        fail(cause, got=Words(f"an object of the class {type(record).__name__}"))
    form = "It must be `Example(features=Features(feature=a_dict))`."
    with diagnosing(ValueError, cause=f"These bytes are no Example. {form}"):
        features = dict(Example.FromString(record).features.feature)
    if not features:
        fail(f"No feature can be read from the result. {form}", got=record)
    return features


def _values(features: dict[str, Any], name: str, kind: str) -> list[Any]:
    got = features[name].WhichOneof("kind") if name in features else None
    promise = "The pixels are a `bytes_list`, and each number is an `int64_list`."
    expect(got, kind, of=f"the kind of list in the feature {name!r}", promise=promise)
    return list(getattr(features[name], kind).value)


@example_checks.add("has the five features")
def has_features(image_to_example: Answer, rng: Rng) -> None:
    got = sorted(_stored(image_to_example, _image(rng, 1, 1, 1), 7))
    due = ["channels", "height", "label", "pixels", "width"]
    promise = "A reader asks for features by name, so these must match exactly."
    expect(got, due, of="the sorted list of your features' names", promise=promise)


@example_checks.add("stores the shape and the label")
def stores_numbers(image_to_example: Answer, rng: Rng) -> None:
    names = "height", "width", "channels", "label"
    for *shape, label in (2, 4, 1, 0), (*map(int, rng.integers(5, 20, 2)), 3, 300):
        features = _stored(image_to_example, np.zeros(shape, np.uint8), label)
        for name, due in zip(names, (*shape, label), strict=True):
            promise = "`image.shape` is (height, width, channels), and `label` is stored as it is."
            got = _values(features, name, "int64_list")
            expect(got, [due], of=f"the list in the feature {name!r}", promise=promise)


@example_checks.add("stores the pixels as one value")
def stores_pixels(image_to_example: Answer, rng: Rng) -> None:
    for image in np.array([[[7], [0]]], np.uint8), _image(rng, 2, 4, 3)[:, ::-1]:
        got = _values(_stored(image_to_example, image, 1), "pixels", "bytes_list")
        promise = "Store the image as it is, in a list of one value: `[image.tobytes()]`."
        expect(got, [image.tobytes()], of="the list in the feature 'pixels'", promise=promise)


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
        if isinstance(pair, bytes):
            cause = "The elements are still records. `map` returns a new dataset: keep that."
        elif not (isinstance(pair, tuple) and len(pair) == 2):
            cause = "Each element must be a tuple of two: the image and its label."
        elif np.ndim(pair[0]) == 4:
            cause = "Each element is a batch. Do not batch."
        elif np.ndim(pair[1]):
            cause = "The second item is not a single number. The image comes first, then the label."
        else:
            continue
        fail(cause, expected=Words("(image, label)"), got=pair)
    return pairs


def _labels(dataset: Any, count: int) -> list[int]:
    return [int(label) for _, label in _pairs(dataset, count)]


@dataset_checks.add("reads every matching file once, in order")
def reads_in_order(image_dataset: Answer, rng: Rng) -> None:
    due = rng.permutation(8).tolist()
    for index, name in enumerate(["a-0", "a-1", "a-2", "a-3", "b-0"]):
        labels = [*due, 8, 9][2 * index : 2 * index + 2]
        _write(f"{name}.tfrecord", [(_image(rng, 8, 8, 1), label) for label in labels])
    got = _labels(image_dataset("a-*.tfrecord", False, 0), 8)
    mixed = sorted(got) == sorted(due)
    expect(
        got,
        due,
        (due[:2], "Only the first file was read. `TFRecordDataset` takes the whole list of names."),
        ([*due, due[0]], "It starts again after the last file. Do not repeat."),
        of="the list of labels, from four files of two images each",
        promise="They are in another order. Without `training`, do not shuffle."
        if mixed
        else "Each record of each matching file must come once, with its label as it is.",
    )


@dataset_checks.add("gives 8 by 8 float32 images from 0 to 1")
def prepares(image_dataset: Answer, rng: Rng) -> None:
    large = _image(rng, 16, 16, 3)
    _write("c.tfrecord", [(large, 1)])
    for training in False, True:
        pairs = _pairs(image_dataset("c.tfrecord", training, 0), 1)
        promise = "The file has one image. Do not repeat."
        expect(len(pairs), 1, of="the number of elements in the first two pulls", promise=promise)
        image, label = pairs[0]
        promise = "The file's image is 16 by 16. Resize it, for training and for tests."
        expect(np.shape(image), (8, 8, 3), of="the image's shape", promise=promise)
        promise = "`resize` gives float32, and `/ 255` keeps that."
        expect(image.dtype.name, "float32", of="the image's dtype", promise=promise)
        expect(label, np.int64(1), of="the label", promise="Pass the label on as it is.")
        blended = large.reshape(8, 2, 8, 2, 3).mean(axis=(1, 3)) / 255
        if not np.allclose(image, blended, rtol=0, atol=1e-5):
            slips = (
                (blended * 255, "The values still go up to 255: divide by 255."),
                (blended * 255 / 256, "The values were divided by 256. The largest byte is 255."),
                (blended * 255 / 16, "The values were divided by 16. These pixels go up to 255."),
                (blended / 255, "The values were divided by 255 twice."),
                (blended * 255 // 255, "`//` rounds down. Divide with `/`."),
                (resize(large, (8, 8), "nearest") / 255, "That is `nearest`. Use bilinear."),
            )
            known = (why for wrong, why in slips if np.allclose(image, wrong, rtol=1e-4, atol=0))
            cause = next(known, "Resize bilinearly, divide by 255, and change nothing else.")
            row, column, _ = np.argwhere(~np.isclose(image, blended, rtol=0, atol=1e-5))[0]
            due, got = blended[row, column].round(4), image[row, column].round(4)
            fail(f"This is the pixel at row {row}, column {column}. {cause}", expected=due, got=got)


def _numbered_file(count: int) -> bytes:
    pixel = np.zeros((1, 1, 1), np.uint8)
    return b"".join(frame_record(images.image_to_example(pixel, label)) for label in range(count))


@dataset_checks.add("shuffles for training, with the seed and a buffer of 2,000")
def shuffles(image_dataset: Answer, rng: Rng) -> None:
    seed = int(rng.integers(1, 1000))

    def order(count: int, seed: int) -> list[int]:
        return [int(label) for label in Dataset.range(count).shuffle(2000, seed).take(30)]

    Path("d.tfrecord").write_bytes(_numbered_file(12))
    expect(
        _labels(image_dataset("d.tfrecord", True, seed), 12),
        order(12, seed),
        (list(range(12)), "They are not shuffled. `shuffle` returns a new dataset: keep that."),
        (order(12, 0), "That is the order for the seed 0. Use the argument `seed`."),
        of="the list of labels, from a file with the labels 0 to 11",
        promise="Shuffle the records once, with `shuffle(2000, seed=seed)`.",
    )
    Path("e.tfrecord").write_bytes(_numbered_file(100) * 21)
    expect(
        _labels(image_dataset("e.tfrecord", True, seed), 29),
        [place % 100 for place in order(2100, seed)],
        of="the list of the first labels, from a file with the labels 0 to 99, 21 times",
        promise="A short file was right. This one needs a buffer size of 2,000.",
    )


shift_checks = Checks(
    images.shift_and_flip,
    hints=(
        "Put zeros all around the image. Now move a window of the old size over it.",
        "`np.pad(image, [(m, m), (m, m), (0, 0)])` adds a margin of `m` zeros to rows and columns. "
        "To move the picture down, move the window up.",
        "Pad by `m`, the larger of `abs(down)` and `abs(right)`. The window starts at row "
        "`m - down` and column `m - right`, and has the old height and width. If `flip`, reverse "
        "the window's axis 1.",
    ),
)


def _moved(image: NDArray[Any], down: int, right: int, flip: bool) -> NDArray[Any]:
    """Follow each pixel to where it must land."""
    (height, width, _), moved = image.shape, np.zeros_like(image)
    for row, column in product(range(height), range(width)):
        if 0 <= row + down < height and 0 <= column + right < width:
            across = width - 1 - (column + right) if flip else column + right
            moved[row + down, across] = image[row, column]
    return moved


def _expect_moved(answer: Answer, image: NDArray[Any], move: tuple[Any, ...], promise: str) -> None:
    (down, right, flip), given = move, image.copy()
    got, due = answer(given, down, right, flip), _moved(image, *move)
    changed = "It has changed. Make a new array, and only read this one."
    expect(given, image, of="`image` after the call", promise=changed)
    unflipped = _moved(image, down, right, False)
    rolled = _moved(np.roll(image, (down, right), (0, 1)), 0, 0, flip)
    expect(
        got,
        due,
        (unflipped, "It is not mirrored. `x[:, ::-1]` gives a new array: keep that."),
        (unflipped[:, ::-1], "It is mirrored, but `flip` is false."),
        (unflipped[::-1], "It is upside down. Reverse the columns, which are axis 1."),
        (_moved(image, down, -right, flip) if flip else None, "Move first, and then mirror."),
        (image, "The image did not move."),
        (
            _moved(image, -down, -right, flip),
            "It moved the opposite way. Positive is down or right.",
        ),
        (_moved(image, right, down, flip), "`down` is for axis 0, and `right` is for axis 1."),
        (rolled, "What leaves at one edge came back at the other. Zeros must come in."),
        (due.astype(np.float64), "`np.zeros` makes float64, unless you give it `image.dtype`."),
        promise=promise,
    )


_SMALL = np.arange(1, 7, dtype=np.uint8).reshape(2, 3, 1)


@shift_checks.add("moves the image, and lets zeros in")
def moves(shift_and_flip: Answer, rng: Rng) -> None:
    for down, right in (0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, -2), (-1, 2):
        promise = (
            "The pixel at `[r, c]` goes to `[r + down, c + right]`, and the shape and dtype stay. "
            "A move may be 0 or negative."
        )
        _expect_moved(shift_and_flip, _SMALL, (down, right, False), promise)


@shift_checks.add("mirrors left and right, after moving")
def mirrors(shift_and_flip: Answer, rng: Rng) -> None:
    for move in (0, 0, True), (0, 1, True):
        _expect_moved(shift_and_flip, _SMALL, move, "The mirror reverses the columns: axis 1.")


@shift_checks.add("takes any image and any distance")
def takes_any(shift_and_flip: Answer, rng: Rng) -> None:
    promise = "A move larger than the image leaves only zeros, in the image's shape."
    for down, right in (3, 0), (0, -4), (-9, 1), (1, 9), (-150, 1), (0, 150):
        _expect_moved(shift_and_flip, _SMALL, (down, right, False), promise)
    for flip in False, True, False, True:
        shape = (*rng.integers(4, 8, 2), 3)
        image = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        move = (*rng.integers(-3, 4, 2).tolist(), flip)
        _expect_moved(shift_and_flip, image, move, "The dtype and each pixel's channels stay.")
    fractions = np.array([[[0.5], [0.25]]], np.float32)
    _expect_moved(shift_and_flip, fractions, (0, 1, False), "The values stay as they are.")

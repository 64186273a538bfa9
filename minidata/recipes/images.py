"""Images into a pipeline: from CIFAR-10's records or a folder per label, to a model's input."""

from pathlib import Path
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.errors import NotFoundError
from minidata.exercise import exercise
from minidata.image import resize
from minidata.io.features import FixedLenFeature
from minidata.io.images import decode_image
from minidata.io.matching import match_filenames_once
from minidata.io.parsing import parse_single_example
from minidata.io.raw import decode_raw
from minidata.io.record_dataset import TFRecordDataset
from minidata.recipes.shard_writing import deal_records
from minidata.train import BytesList, Example, Feature, Features, Int64List


@exercise
def parse_cifar(record: bytes, height: int, width: int) -> tuple[np.ndarray, np.int64]:
    """Return the `(image, label)` in a record with CIFAR-10's layout.

    Byte 0 is the label, which becomes an `np.int64`. The red, green and blue planes follow, each
    row by row. The image is uint8, with the shape (height, width, 3).

    >>> image, label = parse_cifar(bytes([7, 10, 11, 20, 21, 30, 31]), height=1, width=2)
    >>> image.tolist(), label
    ([[[10, 20, 30], [11, 21, 31]]], np.int64(7))
    """
    numbers = decode_raw(record, np.uint8)
    label = np.int64(numbers[0])
    image = numbers[1:].reshape(3, height, width).transpose(1, 2, 0)
    return image, label


def example_to_image(record: bytes) -> tuple[np.ndarray, np.int64]:
    """Return the `(image, label)` in a serialized Example that holds the image's own shape."""
    spec = {
        name: FixedLenFeature([], np.int64) for name in ("height", "width", "channels", "label")
    }
    spec["pixels"] = FixedLenFeature([], object)  # One `bytes` value.
    found = parse_single_example(record, spec)
    shape = found["height"], found["width"], found["channels"]
    return decode_raw(found["pixels"], np.uint8).reshape(shape), found["label"]


@exercise
def image_to_example(image: np.ndarray, label: int) -> bytes:
    """Return a serialized Example for a uint8 image of shape (height, width, channels).

    It has five features. "pixels" is a `BytesList` of one value, `image.tobytes()`. "height",
    "width", "channels" and "label" are each an `Int64List` of one value.

    >>> image, label = example_to_image(image_to_example(np.zeros((2, 3, 1), np.uint8), 7))
    >>> image.shape, int(label)
    ((2, 3, 1), 7)
    """
    height, width, channels = image.shape
    numbers = {"height": height, "width": width, "channels": channels, "label": label}
    feature = {name: Feature(int64_list=Int64List(value=[n])) for name, n in numbers.items()}
    feature["pixels"] = Feature(bytes_list=BytesList(value=[image.tobytes()]))
    return Example(features=Features(feature=feature)).SerializeToString()


def folders_to_records(folder: Path, shards: int) -> list[str]:
    """Deal the PNGs and JPEGs in `folder/LABEL/` out to `folder-0.tfrecord` and so on.

    Labels are numbered in the order of their names. Return the names in that order.
    """
    images = [
        path
        for path in sorted(folder.glob("*/*"))
        if path.suffix.lower() in (".png", ".jpg", ".jpeg") and not path.name.startswith(".")
    ]
    if not images:
        raise NotFoundError(f"{folder} has no folder with a PNG or JPEG file in it.")
    names = sorted({path.parent.name for path in images})
    records = (
        image_to_example(decode_image(path.read_bytes()), names.index(path.parent.name))
        for path in images
    )
    deal_records(records, folder, shards)
    return names


@exercise
def image_dataset(pattern: str, training: bool, seed: int) -> Dataset:
    """Return a dataset of the `(image, label)` pairs in all the files that match `pattern`.

    Read each record with `example_to_image`. `resize` its image to (8, 8), and divide it by 255.
    Only if `training`, shuffle with a buffer of 2,000 and this `seed`. Do not batch or repeat.

    >>> list(image_dataset("no-such-folder/*.tfrecord", training=False, seed=0))
    []
    """

    def prepare(record: bytes) -> Any:
        image, label = example_to_image(record)
        return resize(image, (8, 8)) / 255, label

    records: Dataset = TFRecordDataset(match_filenames_once(pattern))
    if training:
        records = records.shuffle(2000, seed=seed)
    return records.map(prepare)


@exercise
def shift_and_flip(image: np.ndarray, down: int, right: int, flip: bool) -> np.ndarray:
    """Return the image moved by whole pixels, and then mirrored left to right if `flip`.

    `down` and `right` may be negative, or larger than the image. What moves over the edge is
    lost, and zeros come in. Keep the shape, (height, width, channels), and the dtype. Do not
    change `image` itself.

    >>> image = np.array([[1, 2, 3], [4, 5, 6]]).reshape(2, 3, 1)
    >>> shift_and_flip(image, down=0, right=1, flip=False)[:, :, 0].tolist()
    [[0, 1, 2], [0, 4, 5]]
    >>> shift_and_flip(image, down=-1, right=1, flip=True)[:, :, 0].tolist()
    [[5, 4, 0], [0, 0, 0]]
    """
    height, width, _ = image.shape
    margin = max(abs(down), abs(right))
    padded = np.pad(image, [(margin, margin), (margin, margin), (0, 0)])
    top, left = margin - down, margin - right
    moved = padded[top : top + height, left : left + width]
    return moved[:, ::-1] if flip else moved

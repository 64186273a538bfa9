import io
from functools import partial

import numpy as np

from minidata.errors import DataLossError
from minidata.image import resize
from minidata.io.example import encode_feature, encode_map
from minidata.io.matching import match_filenames_once
from minidata.io.record_dataset import TFRecordDataset
from minidata.io.wire import encode_field
from minidata.recipes.images import example_to_image
from minidata.train import BytesList, Example, Feature, Features, Int64List
from tests.school.lessons.samples import equivalent, right, wrong

LEFT_OVER = "yields the whole records, then refuses what is left over"
PIXELS = "puts each value in its pixel and channel"
PREPARED = "gives 8 by 8 float32 images from 0 to 1"
SHUFFLED = "shuffles for training, with the seed and a buffer of 2,000"
MOVES = "moves the image, and lets zeros in"
MIRRORS = "mirrors left and right, after moving"


equivalent(
    "shift_and_flip",
    "max(abs(down), abs(right)) -> max(abs(right), abs(down))",
    because="The order of max's arguments does not matter.",
)


def pieces(stream, size):
    return iter(partial(stream.read, size), b"")


@right("cut_records")
def maps_a_check(stream, record_bytes):
    def whole(record):
        if len(record) != record_bytes:
            raise DataLossError("cut short")
        return record

    return map(whole, pieces(stream, record_bytes))


@right("cut_records")
def a_byte_at_a_time(stream, record_bytes):
    record = b""
    for byte in pieces(stream, 1):
        record += byte
        if len(record) == record_bytes:
            yield record
            record = b""
    if record:
        raise DataLossError("cut short")


@wrong("cut_records", fails=LEFT_OVER, says="data was lost")
def yields_the_part(stream, record_bytes):
    return pieces(stream, record_bytes)


@wrong("cut_records", fails=LEFT_OVER, says="data was lost")
def drops_the_part(stream, record_bytes):
    return (record for record in pieces(stream, record_bytes) if len(record) == record_bytes)


@wrong("cut_records", fails="yields each record", says="stop when")
def yields_the_end(stream, record_bytes):
    yield from maps_a_check(stream, record_bytes)
    yield b""


@wrong("cut_records", fails="yields each record", says="fit in memory")
def reads_all(stream, record_bytes):
    data = stream.read()
    for start in range(0, len(data), record_bytes):
        if start + record_bytes > len(data):
            raise DataLossError("cut short")
        yield data[start : start + record_bytes]


def pixels(record):
    return np.frombuffer(record, np.uint8)[1:]


@right("parse_cifar")
def stacks_planes(record, height, width):
    planes = [plane.reshape(height, width) for plane in np.split(pixels(record), 3)]
    return np.dstack(planes), np.int64(record[0])


@right("parse_cifar")
def by_index(record, height, width):
    row, column, colour = np.indices((height, width, 3))
    return pixels(record)[(colour * height + row) * width + column], np.array(record[0], np.int64)


@wrong("parse_cifar", fails=PIXELS, says="three whole planes")
def reshapes_alone(record, height, width):
    return pixels(record).reshape(height, width, 3), np.int64(record[0])


@wrong("parse_cifar", fails=PIXELS, says="row by row")
def reads_columns_first(record, height, width):
    return pixels(record).reshape(3, width, height).T, np.int64(record[0])


@wrong("parse_cifar", fails="gives a uint8 image of shape (height, width, 3)", says="then colour")
def leaves_planes(record, height, width):
    return pixels(record).reshape(3, height, width), np.int64(record[0])


@wrong("parse_cifar", fails="gives the first byte as an int64 label", says="np.int64")
def label_as_a_byte(record, height, width):
    return stacks_planes(record, height, width)[0], np.uint8(record[0])


def example(data, **numbers):
    feature = {"pixels": Feature(bytes_list=BytesList(value=data))}
    for name, number in numbers.items():
        feature[name] = Feature(int64_list=Int64List(value=[number]))
    return Example(features=Features(feature=feature))


@right("image_to_example")
def through_a_helper(image, label):
    sizes = dict(zip(["height", "width", "channels"], image.shape, strict=True))
    return example([bytes(image.flat)], label=label, **sizes).SerializeToString()


@right("image_to_example")
def on_the_wire(image, label):
    entries = {"pixels": encode_feature("bytes_list", [image.tobytes()])}
    for name, n in zip(
        ["label", "height", "width", "channels"], [label, *image.shape], strict=True
    ):
        entries[name] = encode_feature("int64_list", [n])
    return encode_field(1, encode_map(entries))


@wrong("image_to_example", fails="has the five features", says="SerializeToString")
def returns_the_message(image, label):
    return Example.FromString(through_a_helper(image, label))


@wrong("image_to_example", fails="has the five features", says="by name")
def leaves_out_the_shape(image, label):
    return example([image.tobytes()], label=label).SerializeToString()


@wrong("image_to_example", fails="stores the shape and the label", says="'height'")
def width_first(image, label):
    w, h, c = image.shape
    return example(
        [image.tobytes()], label=label, height=h, width=w, channels=c
    ).SerializeToString()


@wrong("image_to_example", fails="stores the pixels as one value", says="as it is")
def stores_planes(image, label):
    return through_a_helper(image.transpose(2, 0, 1).reshape(image.shape), label)


def prepared(pattern, method="bilinear", scale=255):
    pairs = TFRecordDataset(match_filenames_once(pattern)).map(example_to_image)
    return pairs.map(lambda image, label: (resize(image, (8, 8), method) / scale, label))


def shuffles_last(pattern, training, seed):
    """Right too, but it decodes a whole buffer, so `test_records.py` judges it on one seed."""
    return prepared(pattern).shuffle(2000, seed) if training else prepared(pattern)


@right("image_dataset")
def file_by_file(pattern, training, seed):
    records = TFRecordDataset([])
    for name in match_filenames_once(pattern):
        records = records.concatenate(TFRecordDataset(name))
    pairs = (records.shuffle(2000, seed) if training else records).map(example_to_image)
    return pairs.map(lambda image, label: (resize(image, (8, 8)) / 255, label))


@right("image_dataset")
def scales_first(pattern, training, seed):
    records = TFRecordDataset(list(match_filenames_once(pattern)))
    if training:
        records = records.shuffle(buffer_size=2_000, seed=seed)
    pairs = records.map(example_to_image)
    return pairs.map(lambda image, label: (resize(image / 255.0, [8, 8]), label))


@wrong("image_dataset", fails="reads every matching file once, in order", says="do not shuffle")
def always_shuffles(pattern, training, seed):
    return prepared(pattern).shuffle(2000, seed)


@wrong("image_dataset", fails="reads every matching file once, in order", says="Do not batch")
def batches(pattern, training, seed):
    return prepared(pattern).batch(32)


@wrong("image_dataset", fails=PREPARED, says="divide by 255")
def does_not_scale(pattern, training, seed):
    return prepared(pattern, scale=1)


@wrong("image_dataset", fails=SHUFFLED, says="not shuffled")
def drops_the_shuffle(pattern, training, seed):
    pairs = prepared(pattern)
    if training:
        pairs.shuffle(2000, seed)
    return pairs


@wrong("image_dataset", fails=SHUFFLED, says="buffer size of 2,000")
def small_buffer(pattern, training, seed):
    return prepared(pattern).shuffle(100, seed) if training else prepared(pattern)


@right("shift_and_flip")
def by_masks(image, down, right, flip):
    rows, columns = np.indices(image.shape[:2])
    rows, columns = rows - down, columns - right
    inside = (rows >= 0) & (rows < image.shape[0]) & (columns >= 0) & (columns < image.shape[1])
    moved = np.zeros_like(image)
    moved[inside] = image[rows[inside], columns[inside]]
    return np.fliplr(moved) if flip else moved


@right("shift_and_flip")
def rolls_and_wipes(image, down, right, flip):
    moved = np.roll(image, (down, right), (0, 1))
    moved[slice(down) if down >= 0 else slice(down, None)] = 0
    moved[:, slice(right) if right >= 0 else slice(right, None)] = 0
    return np.flip(moved, 1) if flip else moved


@wrong("shift_and_flip", fails=MOVES, says="came back at the other")
def wraps_round(image, down, right, flip):
    return by_masks(np.roll(image, (down, right), (0, 1)), 0, 0, flip)


@wrong("shift_and_flip", fails=MOVES, says="opposite way")
def moves_the_window(image, down, right, flip):
    return by_masks(image, -down, -right, flip)


@wrong("shift_and_flip", fails=MOVES, says="has changed")
def in_place(image, down, right, flip):
    image[:] = by_masks(image, down, right, flip)
    return image


@wrong("shift_and_flip", fails=MIRRORS, says="axis 1")
def upside_down(image, down, right, flip):
    return by_masks(image, down, right, False)[:: -1 if flip else 1]


@wrong("shift_and_flip", fails=MIRRORS, says="Move first")
def mirrors_first(image, down, right, flip):
    return by_masks(by_masks(image, 0, 0, flip), down, right, False)


@wrong("cut_records", fails="reads one record at a time", says="when record 1 came")
def reads_large_blocks(stream, record_bytes):
    for block in pieces(stream, 4096 * record_bytes):
        yield from maps_a_check(io.BytesIO(block), record_bytes)


@wrong("image_dataset", fails=SHUFFLED, says="seed 0")
def ignores_the_seed(pattern, training, seed):
    return shuffles_last(pattern, training, 0)


@wrong("shift_and_flip", fails=MOVES, says="`image.dtype`")
def starts_from_float_zeros(image, down, right, flip):
    return np.zeros(image.shape) + by_masks(image, down, right, flip)


@wrong("cut_records", fails=LEFT_OVER, says="do not yield it")
def yields_the_part_and_then_raises(stream, record_bytes):
    for record in pieces(stream, record_bytes):
        yield record
        if len(record) < record_bytes:
            raise DataLossError("cut short")

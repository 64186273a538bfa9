"""What lessons 09 to 11, 13 and 14 claim. nbval holds the stored outputs to the code."""

import re
from pathlib import Path

import nbformat

import minidata as md
from minidata.datasets import digit_record_files
from minidata.io.tfrecord import frame_record
from minidata.io.wire import encode_varint
from minidata.recipes.images import parse_cifar
from minidata.school.lessons import l09_bytes, l10_tfrecord, l11_example, l13_text, l14_images
from minidata.viz.record_maps import verdicts
from tests.io.records import example, until_error
from tests.school.lessons.judging import judge_here
from tests.school.lessons.samples import answers_to

SOLUTIONS = Path(__file__).parents[2] / "solutions"


def test_lesson_09_opens_with_real_bytes():
    record = next(iter(md.TFRecordDataset(digit_record_files()[0], "GZIP")))
    assert record[:28].hex(" ") in (SOLUTIONS / "09_bytes" / "lesson.md").read_text("utf-8")


def test_no_flipped_byte_of_the_words_goes_unnoticed():
    words = [b"zero", b"one", b"", b"three"]
    file = b"".join(map(frame_record, words))
    for place in range(len(file)):
        damaged = file[:place] + bytes([file[place] ^ 1]) + file[place + 1 :]
        assert "DataLossError" in verdicts(damaged, words)


def test_the_graded_questions_have_the_answers_that_the_library_gives(tmp_path):
    assert l09_bytes.varint_bytes.is_right(
        sum(len(encode_varint(n)) for n in (100, 200, 20_000, -5))
    )
    (tmp_path / "f").write_bytes((frame_record(bytes(34)) * 50)[:990])
    found, error = until_error(md.TFRecordDataset(tmp_path / "f"))
    assert error and l10_tfrecord.surviving_records.is_right(len(found))

    def size(record):
        try:
            spec = {"size": md.io.FixedLenFeature([], md.int64, 30)}
            return md.io.parse_single_example(record, spec)["size"]
        except md.errors.InvalidArgumentError:
            return "error"

    empty = md.train.Example(features={"feature": {"size": {"int64_list": {}}}}).SerializeToString()
    records = example(size=[0]), example(size=None), empty, example(Size=[12])
    assert l11_example.filled_records.is_right(list(map(size, records)))
    assert l11_example.example_size.is_right(len(example(size=[300, 5, 20_000])))

    (tmp_path / "t").write_bytes(b"note\n" + b'"a\nb\nc"\n' * 3 + b"d\n" * 47)
    readers = md.TextLineDataset(tmp_path / "t"), md.CsvDataset(tmp_path / "t", [""], header=True)
    assert l13_text.lines_and_records.is_right([len(list(reader)) for reader in readers])

    marked = bytearray(3073)
    marked[2118] = 1
    assert parse_cifar(bytes(marked), 32, 32)[0][2, 5, 2] and l14_images.blue_byte.is_right(2118)


def test_images_may_be_shuffled_after_they_are_prepared():
    report = judge_here("image_dataset", answers_to("14_images").shuffles_last)
    assert report.passed, report


def test_lesson_11_ends_above_90_percent():
    notebook = nbformat.read(SOLUTIONS / "11_example" / "11_example.ipynb", as_version=4)
    printed = "".join(o.get("text", "") for cell in notebook.cells for o in cell.get("outputs", []))
    [accuracy] = re.findall(r"360 held-out digits, test accuracy (\d+)%", printed)
    assert int(accuracy) > 90

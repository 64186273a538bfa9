"""What the package promises."""

import gzip

import numpy as np

from mydata import (
    DataLossError,
    Dataset,
    OutOfRangeError,
    TFRecordDataset,
    TFRecordWriter,
    masked_crc,
    parse_example,
    serialize_example,
)


def raises(kind, function, *arguments):
    """Tell whether a call raises this kind of error."""
    try:
        function(*arguments)
    except kind:
        return True
    return False


def test_dataset_gives_its_elements_in_every_pass():
    evens = Dataset.range(5).filter(lambda x: x % 2 == 0)
    assert list(evens) == list(evens) == [0, 2, 4]


def test_dataset_reads_only_what_is_asked_for():
    read = []
    first_two = Dataset.range(9).map(read.append).take(2)
    assert read == []
    list(first_two)
    assert read == [0, 1]


def test_dataset_refuses_arrays_of_unequal_lengths():
    assert raises(ValueError, Dataset.from_tensor_slices, (np.zeros(2), np.zeros(3)))


def test_dataset_is_not_changed_through_a_row():
    rows = Dataset.from_tensor_slices(np.zeros((1, 2)))
    next(iter(rows))[0] = 9
    assert next(iter(rows)).tolist() == [0, 0]


def test_dataset_iterator_stays_at_its_end():
    iterator = Dataset.range(1).make_one_shot_iterator()
    assert iterator.get_next() == 0
    assert raises(OutOfRangeError, iterator.get_next)
    assert raises(OutOfRangeError, iterator.get_next)


def test_dataset_keeps_a_short_batch_unless_told_to_drop_it():
    assert [batch.tolist() for batch in Dataset.range(3).batch(2)] == [[0, 1], [2]]
    assert len(list(Dataset.range(3).batch(2, drop_remainder=True))) == 1


def test_dataset_repeats_as_often_as_asked():
    for count in range(3):
        assert list(Dataset.range(2).repeat(count)) == [0, 1] * count


def test_dataset_shuffles_all_its_elements_again_in_each_pass():
    mixed = Dataset.range(50).shuffle(20, seed=1)
    first, second = list(mixed), list(mixed)
    assert sorted(first) == sorted(second) == list(range(50))
    assert first != second


def test_dataset_order_is_fixed_by_any_seed():
    numbers = Dataset.range(50)
    for seed in 0, 1:
        assert list(numbers.shuffle(20, seed=seed)) == list(numbers.shuffle(20, seed=seed))


# What TensorFlow writes for the record b"hi".
HI_FRAME = bytes.fromhex("0200000000000000 78270b34 6869 13d60856")


def written(path, records, compression_type=None):
    """Write a file of records, and return its path."""
    with TFRecordWriter(path, compression_type) as writer:
        for record in records:
            writer.write(record)
    return path


def is_refused(path, data):
    """Tell whether a file of these bytes is found to be damaged."""
    path.write_bytes(data)
    try:
        list(TFRecordDataset(path))
    except DataLossError:
        return True
    return False


def test_record_checksum_is_tensorflows():
    assert masked_crc(b"123456789") == 0xC78AB0E5


def test_record_file_is_tensorflows(tmp_path):
    assert written(tmp_path / "plain", [b"hi"]).read_bytes() == HI_FRAME
    assert gzip.decompress(written(tmp_path / "small", [b"hi"], "GZIP").read_bytes()) == HI_FRAME


def test_record_files_are_read_whole_and_in_order(tmp_path):
    paths = [written(tmp_path / "a", [b"", b"one"]), written(tmp_path / "b", [b"two"])]
    assert list(TFRecordDataset(paths)) == [b"", b"one", b"two"]


def test_record_with_any_byte_changed_is_refused(tmp_path):
    for position in range(len(HI_FRAME)):
        damaged = bytearray(HI_FRAME)
        damaged[position] ^= 1
        assert is_refused(tmp_path / "damaged", damaged)


def test_record_that_is_cut_anywhere_is_refused(tmp_path):
    for size in range(1, len(HI_FRAME)):
        assert is_refused(tmp_path / "cut", HI_FRAME[:size])


def test_record_gives_back_every_kind_of_feature():
    features = {"ints": [-1, 0, 2**63 - 1], "floats": [0.5], "strings": [b"a\0", b""]}
    parsed = parse_example(serialize_example(features))
    assert {name: array.tolist() for name, array in parsed.items()} == features


def test_record_may_hold_numbers_that_are_not_packed():
    one_by_one = bytes.fromhex("0a0e 0a0c 0a016e 1207 1a05 0801 08ac02")
    assert parse_example(one_by_one)["n"].tolist() == [1, 300]

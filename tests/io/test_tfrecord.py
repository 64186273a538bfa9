import gc
import struct
import zlib

import numpy as np
import pytest

import minidata as md
from minidata import exercise
from minidata.io import checksum, tfrecord
from tests.io.records import ABC, COMPRESS, RECORDS, until_error, write


def read(path, data, compression=""):
    path.write_bytes(data)
    return until_error(md.TFRecordDataset(path, compression))


@pytest.mark.parametrize("compression", COMPRESS)
def test_any_bytes_come_back(tmp_path, compression):
    records = [b"", b"\x01\0\0\0", ABC, bytes(200_000), b"\n"]
    for path in tmp_path / "données 数据", "memory://round-trip":
        dataset = md.TFRecordDataset(write(path, records, compression), compression.lower())
        assert list(dataset) == list(dataset) == records
        assert next(iter(dataset.batch(9))).tolist() == records


def test_a_plain_file_cut_at_every_byte(tmp_path):
    for size in range(len(ABC) + 1):
        found, error = read(tmp_path / "abc", ABC[:size])
        whole = size // 20
        assert found == RECORDS[:whole]
        if size % 20:
            assert f"abc: record {whole + 1} (byte {20 * whole}) ends early." in error
        else:
            assert error is None


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_a_compressed_file_cut_at_every_byte(tmp_path, compression):
    stored = COMPRESS[compression](ABC)
    for size in range(1, len(stored)):
        found, error = read(tmp_path / "abc", stored[:size], compression)
        whole = len(zlib.decompressobj(47).decompress(stored[:size])) // 20
        assert found == RECORDS[:whole]
        assert f"abc: record {whole + 1} (byte {20 * whole}" in error
        assert "ends early" in error


def flips(data):
    for bit in range(8 * len(data)):
        damaged = bytearray(data)
        damaged[bit // 8] ^= 1 << bit % 8
        yield bit // 8, bytes(damaged)


def test_every_flipped_bit_of_a_plain_file_is_found(tmp_path):
    for place, damaged in flips(ABC):
        found, error = read(tmp_path / "abc", damaged)
        assert found == RECORDS[: place // 20]
        assert f"abc: record {place // 20 + 1} (byte {place // 20 * 20}) is damaged" in error


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_no_flipped_bit_of_a_compressed_file_loses_data_silently(tmp_path, compression):
    stored = COMPRESS[compression](ABC)
    for place, damaged in flips(stored):
        found, error = read(tmp_path / "abc", damaged, compression)
        assert found == RECORDS[: len(found)]
        assert error or found == RECORDS  # GZIP does not guard the date in its header.
        if place >= len(stored) - 4:
            assert found == RECORDS and "damaged" in error


def test_damage_in_the_second_file_is_placed_there(tmp_path):
    (tmp_path / "two").write_bytes(ABC.replace(b"bbbb", b"bbbc"))
    found, error = until_error(
        md.TFRecordDataset([write(tmp_path / "one", RECORDS), tmp_path / "two"])
    )
    assert found == [*RECORDS, b"aaaa"]
    assert "two: record 2 (byte 20)" in error


@pytest.mark.parametrize(
    ("actual", "asked"), [(a, b) for a in COMPRESS for b in COMPRESS if a != b]
)
def test_a_wrong_compression_names_the_file_and_the_right_one(tmp_path, actual, asked):
    found, error = read(tmp_path / "abc", COMPRESS[actual](ABC), asked)
    assert found == []
    assert "abc: " in error and f'compression_type="{actual}"' in error


@pytest.mark.parametrize("size", [0x8B1F, 0x088B1F, 0x9C78, 0x0178])
def test_a_length_that_looks_like_compression_is_a_length(tmp_path, size):
    assert read(tmp_path / "f", tfrecord.frame_record(bytes(size))) == ([bytes(size)], None)


@pytest.mark.parametrize(
    "text", [b"label,pixels\n7,0 0 16 4 0 0 1\n", b"hi\n", "数据\n".encode() * 9]
)
def test_a_text_file_is_called_what_it_is(tmp_path, text):
    found, error = read(tmp_path / "f", text)
    assert found == []
    assert "Not a TFRecord file" in error and repr(text[:24]) in error


def test_a_length_past_the_limit_is_refused_by_reader_and_writer(tmp_path, monkeypatch):
    length = struct.pack("<Q", 2**63)
    header = length + struct.pack("<I", checksum.masked_crc(length))
    found, error = read(tmp_path / "f", ABC + header)
    assert found == RECORDS
    assert "record 4" in error and "the limit is 268,435,456" in error
    monkeypatch.setattr(tfrecord, "MAX_RECORD_BYTES", 100)
    assert list(md.TFRecordDataset(write(tmp_path / "f", [bytes(100)]))) == [bytes(100)]
    with pytest.raises(md.errors.InvalidArgumentError, match="101 bytes, and the limit is 100"):
        write(tmp_path / "f", [bytes(101)])


@pytest.mark.parametrize("compression", COMPRESS)
def test_repeating_an_empty_file_ends(tmp_path, compression):
    path = write(tmp_path / "f", [], compression)
    assert list(md.TFRecordDataset(path, compression).repeat()) == []


def test_names_come_in_many_forms(tmp_path):
    names = [str(write(tmp_path / name, [f"{name}1", f"{name}2"])) for name in "ab"]
    due = [b"a1", b"a2", b"b1", b"b2"]
    listed = md.Dataset.list_files(str(tmp_path / "*"), shuffle=False)
    for form in names, tuple(names), np.array([names]), listed:
        assert list(md.TFRecordDataset(form)) == due
        assert list(md.TFRecordDataset(form, num_parallel_reads=2)) == [b"a1", b"b1", b"a2", b"b2"]
    assert list(listed.flat_map(md.TFRecordDataset)) == due
    fed = md.placeholder(md.string, shape=[None])
    iterator = md.TFRecordDataset(fed).make_initializable_iterator()
    iterator.initializer(feed_dict={fed: names[::-1]})
    assert iterator.get_next() == b"b1"


def test_a_file_is_opened_only_when_reached(tmp_path):
    dataset = md.TFRecordDataset([write(tmp_path / "f", RECORDS), tmp_path / "missing"])
    assert dataset.element_spec == md.TensorSpec((), md.string)
    assert list(dataset.take(3)) == RECORDS
    with pytest.raises(md.errors.NotFoundError, match="missing"):
        list(dataset)


def test_the_writer_takes_text_and_refuses_the_rest(tmp_path):
    writer = md.io.TFRecordWriter(tmp_path / "f", md.io.TFRecordOptions("GZIP", 9))
    for record in "é", bytearray(b"b"), np.array(b"c\0", object):
        writer.write(record)
    with pytest.raises(TypeError, match="SerializeToString"):
        writer.write(md.train.Example())
    writer.flush()
    found, error = until_error(md.TFRecordDataset(tmp_path / "f", "GZIP"))
    assert found == ["é".encode(), b"b", b"c\0"] and "writer not closed" in error
    writer.close()
    writer.close()
    assert list(md.TFRecordDataset(tmp_path / "f", "GZIP")) == found
    with pytest.raises(md.errors.FailedPreconditionError, match="closed"):
        writer.write(b"late")


def test_bad_options_leave_an_existing_file_alone(tmp_path):
    path = write(tmp_path / "f", RECORDS)
    with pytest.raises(ValueError, match="'bz2'"):
        md.io.TFRecordWriter(path, "bz2")
    with pytest.raises(ValueError, match="not 10"):
        md.io.TFRecordWriter(path, md.io.TFRecordOptions("GZIP", 10))
    assert path.read_bytes() == ABC


def test_a_dropped_writer_finishes_its_file(tmp_path):
    md.io.TFRecordWriter(tmp_path / "f", "GZIP").write(b"a")
    gc.collect()
    assert list(md.TFRecordDataset(tmp_path / "f", "GZIP")) == [b"a"]


def test_the_compiled_crc_runs_only_in_place_of_the_provided_one(monkeypatch):
    due = checksum.masked_crc(ABC)
    exercise.plug("crc32c", lambda data: 0)
    assert checksum.masked_crc(ABC) == checksum.mask_crc(0)
    exercise.restore()
    monkeypatch.setattr(checksum, "compiled_crc32c", None)
    assert checksum.masked_crc(ABC) == due
    monkeypatch.setattr(checksum, "compiled_crc32c", lambda data: 1)
    assert checksum.masked_crc(ABC) == checksum.mask_crc(1)

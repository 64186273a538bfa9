"""Inputs that trip people up, each put to every reader, and to the commands that read files.

What only a pipeline can meet (a leaking split, unequal shapes, a spent generator) is in
test_dataset.py, and each reader's own corners are beside its other tests.
"""

import _thread
import gzip
import json
import os
import re
import zlib
from functools import partial
from pathlib import Path

import pytest

import minidata as md
from minidata.cli import main
from minidata.errors import DataLossError, InvalidArgumentError, NotFoundError
from minidata.io.tfrecord import frame_record
from minidata.tables import convert
from tests.io.records import ABC, COMPRESS, RECORDS, example, until_error, write

NULS = b"\x01\0\0\0"
ODD_NAME = "données 数据 [1]"


def csv_column(name, **options):
    return md.CsvDataset(name, [""], **options).map(lambda field: field)


def lines(records):
    return b"".join(record + b"\n" for record in records)


# For each reader: how it is called, how four-byte records are stored, and how it names a place.
READERS = {
    "TFRecord": (md.TFRecordDataset, lambda rs: b"".join(map(frame_record, rs)), ": record"),
    "fixed": (partial(md.FixedLengthRecordDataset, record_bytes=4), b"".join, ": record"),
    "lines": (md.TextLineDataset, lines, ", line"),
    "CSV": (csv_column, lines, ", line"),
}
every_reader = pytest.mark.parametrize(("read", "store", "unit"), READERS.values(), ids=READERS)
compressed = pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
any_spelling = pytest.mark.parametrize("spell", [str, os.fsencode, Path])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(data, name="data"):
    Path(name).write_bytes(data)
    return name


def converted(data, out="out"):
    done = convert(saved(data), out)
    return list(
        md.TFRecordDataset(done.files).map(lambda r: md.io.parse_single_example(r, done.spec))
    )


@every_reader
@compressed
def test_the_wrong_compression_names_the_file_and_the_right_one(read, store, unit, compression):
    plain = store(RECORDS)
    with pytest.raises(DataLossError, match=f'^data.*compression_type="{compression}"'):
        list(read(saved(COMPRESS[compression](plain))))
    with pytest.raises(DataLossError, match=r'^data.*compression_type=""'):
        list(read(saved(plain), compression_type=compression))


@every_reader
@compressed
def test_a_cut_gives_the_whole_records_and_then_its_place(read, store, unit, compression):
    packed = COMPRESS[compression](store(RECORDS))
    for cut in range(1, len(packed)):
        whole = len(zlib.decompressobj(47).decompress(packed[:cut])) // len(store(RECORDS[:1]))
        found, error = until_error(read(saved(packed[:cut]), compression_type=compression))
        assert found == RECORDS[:whole]
        assert error.startswith(f"data{unit} {whole + 1}") and "ends early" in error


@every_reader
def test_a_flipped_bit_in_the_second_file_is_placed_there(read, store, unit):
    packed = gzip.compress(store(RECORDS))
    flipped = packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]
    names = [saved(packed, "first"), saved(flipped, "second")]
    found, error = until_error(read(names, compression_type="GZIP"))
    assert found == RECORDS * 2 and error.startswith(f"second{unit} 4") and "damaged" in error


def test_a_cut_plain_file_of_fixed_records_is_refused_with_its_size():
    with pytest.raises(InvalidArgumentError, match=r"^data: its 11 bytes.*4-byte records"):
        next(iter(md.FixedLengthRecordDataset(saved(b"".join(RECORDS)[:-1]), 4)))


@compressed
def test_convert_finds_the_compression_and_places_a_cut(compression, capsys):
    packed = COMPRESS[compression](b"n\n1\n2\n")
    assert converted(packed) == [{"n": 1}, {"n": 2}]
    for cut in range(3, len(packed)):
        assert main(["convert", saved(packed[:cut]), "--out", "cut"]) == 2
        assert "minidata convert: data" in capsys.readouterr().err
        assert not Path("cut").exists()


@pytest.mark.parametrize("compression", COMPRESS)
def test_inspect_finds_every_cut(compression, capsys):
    packed = COMPRESS[compression](ABC)
    for cut in range(1, len(packed)):
        status = main(["inspect", saved(packed[:cut]), "--json"])
        found = json.loads(capsys.readouterr().out)
        if compression or cut % 20:
            whole = found["record_count"]
            assert status == 1
            assert (found["damage"]["record"], found["damage"]["offset"]) == (whole + 1, whole * 20)


def test_a_file_of_another_kind_is_called_that(capsys):
    text = saved(b"species,island\nAdelie,Dream\n")
    with pytest.raises(DataLossError, match=r"(?i)not a TFRecord file.*species,isl"):
        list(md.TFRecordDataset(text))
    assert main(["inspect", text]) == 1 and "species,isl" in capsys.readouterr().out
    assert main(["convert", saved(ABC), "--out", "out"]) == 2
    assert "not UTF-8 text" in capsys.readouterr().err
    with pytest.raises(InvalidArgumentError, match=r"^data, line 1"):
        list(md.CsvDataset(saved(ABC), [0, 0]))


@every_reader
@pytest.mark.parametrize("compression", COMPRESS)
def test_repeating_an_empty_file_ends(read, store, unit, compression):
    for data in b"", COMPRESS[compression](b""):
        assert list(read(saved(data), compression_type=compression).repeat()) == []


@every_reader
def test_a_filter_that_passes_nothing_can_be_interrupted(read, store, unit):
    seen = []

    def never(record):
        seen.append(record)
        if len(seen) == 10:
            _thread.interrupt_main()
        assert len(seen) < 1000
        return False

    with pytest.raises(KeyboardInterrupt):
        next(iter(read(saved(store(RECORDS))).repeat().filter(never)))


@pytest.mark.parametrize(
    "parse",
    [
        md.io.parse_single_example,
        lambda record, spec: md.io.parse_example([record] * 40, spec),
        md.io.parse_single_sequence_example,
    ],
)
def test_a_wrong_name_or_shape_says_what_the_record_has(parse):
    record = example(label=[1, 2, 3])
    with pytest.raises(InvalidArgumentError, match=r"Label.*label"):
        parse(record, {"Label": md.io.FixedLenFeature([3], md.int64)})
    with pytest.raises(InvalidArgumentError, match=r"label.*3.*4|label.*4.*3"):
        parse(record, {"label": md.io.FixedLenFeature([4], md.int64)})


@every_reader
def test_trailing_nuls_are_read_and_batched(read, store, unit):
    records = read(saved(store([NULS] * 40)))
    assert list(records) == list(records.batch(20).unbatch()) == [NULS] * 40


@pytest.mark.parametrize("count", [1, 40])
def test_trailing_nuls_are_written_parsed_and_converted(count):
    path = write("nuls", md.io.serialize_examples({"x": [NULS] * count}))
    [batch] = md.TFRecordDataset(path).batch(count)
    parsed = md.io.parse_example(batch, {"x": md.io.FixedLenFeature([], md.string)})
    assert list(parsed["x"]) == list(md.io.decode_csv([NULS] * count, [""])[0]) == [NULS] * count
    assert converted(b"name\n" + lines([NULS] * count)) == [{"name": NULS}] * count


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("last_endings", [0, 1, 2])
def test_a_table_reads_alike_however_it_was_saved(mark, ending, last_endings):
    data = mark + ending.join([b"n,note", b'1,"a\nb"', b"2,c"]) + ending * last_endings
    assert converted(data) == [{"n": 1, "note": b"a\nb"}, {"n": 2, "note": b"c"}]
    assert list(md.CsvDataset("data", [0, ""], header=True)) == [(1, b"a\nb"), (2, b"c")]
    assert list(md.TextLineDataset("data"))[:4] == [b"n,note", b'1,"a', b'b"', b"2,c"]


def test_a_bad_field_is_shown_with_its_file_and_line(capsys):
    table = saved(b'n,note\n1,"a\nb"\n2\tx,c\n')
    with pytest.raises(InvalidArgumentError, match=r"^data, line 4.*'2\\tx'"):
        list(md.CsvDataset(table, [0, ""], header=True))
    assert main(["convert", table, "--out", "out", "--type", "n=int64", "--delimiter", ","]) == 2
    assert re.search(r"data, line 4.*'2\\tx'", capsys.readouterr().err)


@every_reader
@any_spelling
def test_an_odd_name_is_read_and_is_readable_in_errors(read, store, unit, spell):
    with pytest.raises(NotFoundError, match=re.escape(ODD_NAME)):
        list(read(spell(ODD_NAME)))
    saved(store(RECORDS), ODD_NAME)
    assert list(read(spell(ODD_NAME))) == RECORDS
    assert list(read(md.Dataset.list_files(spell("données 数据*")))) == RECORDS
    with pytest.raises(DataLossError, match=re.escape(ODD_NAME)):
        list(read(spell(ODD_NAME), compression_type="GZIP"))


@any_spelling
def test_an_odd_name_is_written_converted_and_inspected(spell, capsys):
    with pytest.raises(NotFoundError, match=re.escape(ODD_NAME)):
        md.io.TFRecordWriter(spell(f"{ODD_NAME}/below"))
    assert list(md.TFRecordDataset(write(spell(ODD_NAME), RECORDS))) == RECORDS
    assert main(["inspect", ODD_NAME]) == 0 and ODD_NAME in capsys.readouterr().out
    done = convert(spell(saved(b"n\n1\n", ODD_NAME)), spell(f"{ODD_NAME} out"))
    exec(done.code, names := {})
    assert list(names["dataset"]) == [{"n": 1}]

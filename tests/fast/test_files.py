"""Records, lines and CSV come out as from the plain code, and so does each error."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.fast import csv
from minidata.io import checksum, files, tfrecord
from minidata.io.csv_layout import csv_layout
from tests.fast.comparing import assert_alike, edited, edits, exactly, fuzz
from tests.io.records import COMPRESS

compressions, chunk_sizes = st.sampled_from(list(COMPRESS)), st.sampled_from([1, 7, 50, 1 << 16])


@pytest.fixture(autouse=True)
def fast_path_for_any_batch(monkeypatch):
    monkeypatch.setattr(csv, "MIN_BATCH", 1)


def assert_read_alike(reader, path, content, compression="", chunk_bytes=1 << 16):
    path.write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk_bytes)
        return assert_alike(lambda: iter(reader(path, compression)))


def framed(records):
    return b"".join(map(tfrecord.frame_record, records))


@fuzz
@given(st.lists(st.binary(max_size=9), max_size=12), compressions, chunk_sizes, edits, edits)
def test_records(tmp_path, records, compression, chunk_bytes, inside, outside):
    content = edited(COMPRESS[compression](edited(framed(records), inside)), outside)
    assert_read_alike(md.TFRecordDataset, tmp_path / "f", content, compression, chunk_bytes)


def test_records_cut_or_damaged_at_every_byte(tmp_path):
    whole = framed([b"", b"aa", b"bb", b"", b"ccc"])
    for place, byte in enumerate(whole):
        for content in (whole[:place], edited(whole, [(place, 1, bytes([byte ^ 4]))])):
            assert_read_alike(md.TFRecordDataset, tmp_path / "f", content)


def test_the_limit_on_a_record_holds_inside_a_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(tfrecord, "MAX_RECORD_BYTES", 60)
    found = assert_read_alike(md.TFRecordDataset, tmp_path / "f", framed([b"a"] * 9 + [bytes(61)]))
    assert len(found) == 10 and "the limit is 60" in found[-1][1]


def test_records_without_the_compiled_checksum(tmp_path, monkeypatch):
    monkeypatch.setattr(checksum, "compiled_crc32c", None)
    found = assert_read_alike(md.TFRecordDataset, tmp_path / "f", framed([b"a"] * 3))
    assert found == [exactly(b"a")] * 3


pieces = st.sampled_from([b"a", b"\n", b"\r", b"\r\n", b"\xef\xbb\xbf", b"\x0b\x85 "])


@fuzz
@given(st.lists(pieces, max_size=20), compressions, chunk_sizes, edits)
def test_lines(tmp_path, parts, compression, chunk_bytes, changes):
    content = edited(COMPRESS[compression](b"".join(parts)), changes)
    assert_read_alike(md.TextLineDataset, tmp_path / "f", content, compression, chunk_bytes)


FIELDS = [
    *(
        b"",
        b"NA",
        b"-1",
        b"007",
        b" 5 ",
        b"+3",
        b"1.5",
        b"-0.0",
        b"1e39",
        b"1e999",
        b"nan",
        b"-inf",
    ),
    *(
        b"1_0",
        b"0x1p3",
        b"2147483648",
        b"9" * 20,
        b"9" * 5000,
        b"16777217.0000001",
        b"1\0",
        b"\xff",
    ),
    *(b'"7"', b'""', b'"a,b"', b'"a""b"', b'a"b', b'"a', b'"a\nb"', b"\n", b"1\r", b"1,2", b","),
]
FIELDS += [b"-", b".", b"5.", b"-.5", b"1.2.3", b"1-2", b"--1", b"-0", b"-2147483648", b"9" * 15]
FIELDS += [
    b"9" * 16,
    b"-." + b"9" * 13,
    b"\0",
    b"a\0b",
    b"w" * 32,
    b"w" * 33,
    b"w" * 40 + b'""',
    b"1" * 257,
]
DEFAULTS = [0, np.int64(-5), 0.5, np.float64(2), "none", [], np.array([], np.int32)]


@pytest.mark.parametrize("default", DEFAULTS, ids=repr)
def test_every_field_in_every_type(default):
    for field in FIELDS:
        for lines in ([b"1,1", b"2," + field], [field + b",2", b"1,1"]):
            assert_alike(lambda lines=lines: md.io.decode_csv(lines, [default] * 2, na_value="NA"))


@st.composite
def tables(draw):
    width, delimiter = draw(st.integers(1, 3)), draw(st.sampled_from([b",", b"\t", b"1"]))
    field = st.sampled_from(FIELDS[:6]) | st.sampled_from(FIELDS[2:6]) | st.sampled_from(FIELDS)
    line = st.lists(field, min_size=width, max_size=width).map(delimiter.join)
    lines = draw(line | st.lists(line, max_size=4) | st.lists(line.map(lambda x: [x]), max_size=2))
    chosen = draw(st.none() | st.sets(st.integers(0, width), min_size=1).map(sorted))
    defaults = [draw(st.sampled_from(DEFAULTS)) for _ in chosen or range(width)]
    na_value = draw(st.sampled_from(["", "NA", "-1"]))
    return lines, defaults, delimiter, draw(st.booleans()), na_value, chosen


@fuzz
@given(tables())
def test_csv(arguments):
    assert_alike(lambda: md.io.decode_csv(*arguments))


decimals = st.from_regex(rb"-?[0-9]{0,12}\.?[0-9]{0,9}", fullmatch=True)


@fuzz
@given(st.lists(decimals, min_size=1, max_size=3), st.sampled_from(DEFAULTS[:4]))
def test_decimals_are_rounded_alike(fields, default):
    assert_alike(lambda: md.io.decode_csv([b"," + field for field in fields], [default] * 2))


def test_rows_whose_widths_only_add_up():
    [(kind, _)] = assert_alike(lambda: md.io.decode_csv(["a,b", "a", "a,b,c"], ["", ""]))
    assert kind is md.errors.InvalidArgumentError


def test_quotes_and_gaps_are_decoded_by_the_fast_path_itself():
    lines = np.array([b'1,"a,b",NA', b",c,2.5"], object)
    columns = csv.decode_csv(lines, csv_layout([9, "", -1.0], ",", True, "NA"))
    assert [column.tolist() for column in columns] == [[1, 9], [b"a,b", b"c"], [-1.0, 2.5]]

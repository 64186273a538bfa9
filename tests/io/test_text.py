import csv
import gzip
import io
import os
import subprocess
import sys
import tempfile
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.datasets import penguins_csv
from minidata.errors import DataLossError, InvalidArgumentError, NotFoundError
from minidata.io import lines
from minidata.io.lines import MAX_LINE_BYTES
from tests.fuzzing import fuzzing

BOM = b"\xef\xbb\xbf"
CLEAN = b'n,note\n1,"a\nb"\n2,c\n'
READERS = {
    "lines": lambda name, **options: md.TextLineDataset(name, **options),
    "csv": lambda name, **options: md.CsvDataset(name, [""], **options).map(lambda x: x),
    "fixed": lambda name, **options: md.FixedLengthRecordDataset(name, 4, **options),
}
every_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)
fuzz = fuzzing(100)
awkward = st.lists(st.sampled_from([bytes([b]) for b in b'a1,,"" \r\n\n\0\xff'])).map(b"".join)


@pytest.fixture
def file(tmp_path):
    def write(content, name="données 数据.csv"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def until_error(dataset):
    found = []
    try:
        for element in dataset:
            found.append(element)
    except md.errors.OpError as error:
        return found, error
    return found, None


def test_three_endings_end_a_line_and_only_a_leading_mark_is_dropped(file):
    content = BOM + b"a\rb\r\n\n" + BOM + b"c"
    assert list(md.TextLineDataset([file(content)] * 2)) == [b"a", b"b", b"", BOM + b"c"] * 2


def test_an_ending_may_straddle_two_chunks(file):
    assert list(md.TextLineDataset(file(b"a" * 65_535 + b"\r\nb"))) == [b"a" * 65_535, b"b"]


@pytest.mark.parametrize(
    "content",
    [CLEAN, BOM + CLEAN, CLEAN[:-1], CLEAN + b"\n\r\n", b'"n",note\r\n1,"a\nb"\r\n2,c\r\n'],
)
def test_a_saved_csv_reads_as_the_clean_one(file, content):
    assert list(md.CsvDataset(file(content), [0, ""], header=True)) == [(1, b"a\nb"), (2, b"c")]


def test_one_column_has_blank_records_inside_but_not_at_the_end(file):
    assert list(md.CsvDataset(file(b"1\n\n\n2\n\n"), [9])) == [(1,), (9,), (9,), (2,)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + b"1.5 ,x\n", "line 5: field 0: b'1.5 ' is not a valid int32"),
        (CLEAN + b"\n3,x\n", "line 5: expected 2 fields, but b'' has 1."),
        (CLEAN + b"  \n3,x\n", "The line is blank"),
        (CLEAN + b"n,note\n", "a second header"),
        (CLEAN + b"3;x\n", "Should field_delim be ';'?"),
        (CLEAN + b'3,"x\n4,y\n', "line 5: b'\"x\\n4,y\\n' opens a quote"),
        (CLEAN + b'3,5" nail\n4,y\n', "use_quote_delim=False"),
        (CLEAN + b'3,"x"y\n', "goes on after its closing quote"),
    ],
)
def test_an_error_gives_file_line_and_field(file, content, message):
    found, error = until_error(md.CsvDataset(file(content), [0, ""], header=True))
    assert len(found) == 2 and isinstance(error, InvalidArgumentError)
    assert "données 数据.csv" in str(error) and message in str(error)


@pytest.mark.parametrize(
    ("content", "message"), [(CLEAN, "header=True"), ("1,a".encode("utf-16"), "UTF-16")]
)
def test_a_bad_first_line_names_its_cause(file, content, message):
    with pytest.raises(InvalidArgumentError, match=message):
        list(md.CsvDataset(file(content), [0, ""]))


@every_reader
def test_every_way_to_name_a_file(file, read):
    path = file(b"abc\n")
    due = list(read(str(path)))
    assert len(due) == 1
    named = md.Dataset.list_files(str(path))
    for name in path, os.fsencode(path), [path], md.io.match_filenames_once(path), named:
        assert list(read(name)) == due
    fed = md.placeholder(md.string, [None])
    iterator = read(fed).make_initializable_iterator()
    iterator.initializer(feed_dict={fed: [str(path)]})
    assert [iterator.get_next()] == due


@every_reader
def test_a_missing_file_and_an_empty_one(file, read):
    found, error = until_error(read([file(b"abc\n"), "missing.txt"]))
    assert len(found) == 1 and isinstance(error, NotFoundError)
    assert list(read(file(b"")).repeat()) == []


@every_reader
@pytest.mark.parametrize(("kind", "compress"), [("gzip", gzip.compress), ("zlib", zlib.compress)])
def test_compression_is_read_or_named(file, read, kind, compress):
    plain = b"abc\n" * 3
    due = list(read(file(plain)))
    with pytest.raises(DataLossError, match='compression_type=""'):
        list(read(file(plain), compression_type=kind))
    packed = compress(plain)
    assert list(read(file(packed), compression_type=kind)) == due
    with pytest.raises(DataLossError, match=f'compression_type="{kind.upper()}"'):
        list(read(file(packed)))
    for cut in range(1, len(packed)):
        found, error = until_error(read(file(packed[:cut]), compression_type=kind))
        assert isinstance(error, DataLossError) and found == due[: len(found)]


@every_reader
def test_a_reader_holds_a_small_part_of_its_file(file, read):
    dataset = read(file(gzip.compress((b"x" * 999 + b"\n") * 20_000, 1)), compression_type="GZIP")
    tracemalloc.start()
    count = sum(1 for _ in dataset.take(5_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 5_000 and peak < 2_000_000


@pytest.mark.parametrize(
    ("reader", "start", "filler"),
    [("lines", b"", b"x"), ("csv", b"", b","), ("csv", b'"', b"x" * 1023 + b"\n")],
)
def test_a_compressed_gigabyte_is_refused_at_the_limit(file, reader, start, filler):
    member = gzip.compress(filler * ((1 << 20) // len(filler)))
    bomb = file(gzip.compress(b"ok\n" + start) + member * 1024)
    tracemalloc.start()
    found, error = until_error(READERS[reader](bomb, compression_type="GZIP"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [b"ok"] and f"limit of {MAX_LINE_BYTES:,} bytes" in str(error)
    assert peak < 3 * MAX_LINE_BYTES


def test_a_line_of_exactly_the_limit_is_read(file, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 100_000)
    content = b"a\r\n" + b"x" * 100_000 + b"\r\n" + b"x" * 100_001 + b"\n"
    found, error = until_error(md.TextLineDataset(file(content)))
    assert list(map(len, found)) == [1, 100_000] and "at byte 100,005" in str(error)


def test_a_cut_fixed_length_file_says_where(file):
    cut = file(gzip.compress(b"Habcde"))
    found, error = until_error(md.FixedLengthRecordDataset(cut, 2, 1, compression_type="GZIP"))
    assert found == [b"ab", b"cd"] and ".csv: record 3 (byte 5): the last record" in str(error)
    found, error = until_error(md.FixedLengthRecordDataset(cut, 2, 5, 5, compression_type="GZIP"))
    assert found == [] and "shorter than its header and footer" in str(error)


def test_a_header_and_a_footer_may_span_chunks(file):
    path = file(b"H" * 70_000 + b"a\0b\0" + b"F" * 140_000)
    assert list(md.FixedLengthRecordDataset(path, 2, 70_000, 140_000)) == [b"a\0", b"b\0"]


def test_decode_raw_gives_an_array_of_its_own():
    numbers = md.io.decode_raw(b"ab", md.uint8)
    numbers += 1
    assert numbers.tolist() == [98, 99]


def test_the_penguins_read_as_pandas_reads_them():
    frame = pd.read_csv(penguins_csv(raw=True))[["Stage", "Body Mass (g)"]].fillna(-1)
    defaults = ["", np.float64(-1)]
    ours = md.CsvDataset(
        penguins_csv(raw=True), defaults, header=True, na_value="NA", select_cols=[5, 12]
    )
    theirs = md.Dataset.from_tensor_slices((frame["Stage"], frame["Body Mass (g)"]))
    assert list(ours) == list(theirs) and len(theirs) == 344


def test_frames_and_series_are_sliced_by_position():
    frame = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]}, index=[9, 0])
    assert [row.tolist() for row in md.Dataset.from_tensor_slices(frame)] == [[1, 0.5], [2, 1.5]]
    assert list(md.Dataset.from_tensor_slices(frame["a"])) == [1, 2]
    rows = md.Dataset.from_tensor_slices(dict(frame.assign(c=["x", "é"])))
    assert list(rows)[1] == {"a": 2, "b": 1.5, "c": "é".encode()}
    assert rows.output_types == {"a": md.int64, "b": md.float64, "c": md.string}


def test_neither_pandas_nor_pillow_is_imported():
    program = (
        "import sys, minidata as md; md.io.decode_image, md.CsvDataset, md.image.resize;"
        "list(md.Dataset.from_tensor_slices({'a': [1]}));"
        "sys.exit('pandas' in sys.modules or 'PIL' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@fuzz
@given(st.lists(awkward))
def test_lines_do_not_depend_on_the_chunks(chunks):
    found = lines.split_lines(lines.checked_chunks(chunks, "name"))
    assert list(found) == b"".join(chunks).splitlines(keepends=True)


def read_as_csv(content, defaults):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.csv").write_bytes(content)
        return until_error(md.CsvDataset(Path(folder, "t.csv"), defaults))


@fuzz
@given(st.lists(st.tuples(awkward, st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False))))
def test_what_the_csv_module_writes_comes_back(rows):
    text = io.StringIO()
    csv.writer(text).writerows((note.decode("latin-1"), *numbers) for note, *numbers in rows)
    found = read_as_csv(text.getvalue().encode("latin-1"), ["", md.int64, md.float64])
    assert found == (rows, None)


@fuzz
@given(awkward)
def test_any_file_reads_as_the_csv_module_reads_it_or_is_refused(content):
    found, error = read_as_csv(content, ["", ""])
    text = io.StringIO(content.decode("latin-1"), newline="")
    theirs = [tuple(cell.encode("latin-1") for cell in row) for row in csv.reader(text) if row]
    assert found == (theirs[: len(found)] if error else theirs)
    assert error is None or isinstance(error, InvalidArgumentError)


@fuzz
@given(
    st.one_of(awkward, st.text("01.e-+x_ p,naif").map(str.encode)), st.sampled_from(["", 0, 0.0])
)
def test_any_record_decodes_as_the_csv_module_reads_it_or_is_refused(record, default):
    try:
        [value] = md.io.decode_csv(record, [default])
    except InvalidArgumentError:
        return
    [[cell]] = csv.reader([record.decode("latin-1")])
    if default == "":
        assert value == cell.encode("latin-1")
    else:
        number = float.fromhex(cell) if "x" in cell else float(cell or 0)
        with np.errstate(over="ignore"):
            np.testing.assert_equal(value, value.dtype.type(number))


def test_defaults_that_python_calls_equal_are_kept_apart():
    found = [md.io.decode_csv(",", [default, ""])[0] for default in (0, 0.0, -0.0, [0])]
    assert [str(value) for value in found] == ["0", "0.0", "-0.0", "0"]


@pytest.mark.parametrize("read", [READERS["lines"], READERS["fixed"], md.TFRecordDataset])
def test_a_bad_num_parallel_reads_is_refused_by_that_name(read):
    with pytest.raises(InvalidArgumentError, match="num_parallel_reads must be at least 1"):
        read("any.txt", num_parallel_reads=0)

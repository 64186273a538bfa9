import csv
import gzip
import io
import math
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.cli import main
from minidata.datasets import CLICK_LOG_FIELDS, click_log_lines, penguins_csv
from minidata.errors import OpError, UsageError
from minidata.tables import convert, output, reading
from tests.fuzzing import fuzzing
from tests.tables.helpers import rows_in, typed

CLEAN = 'id,zip,size,name\n1,007,1.5,Zoë\n2,120,,"a, ""b""\nc"\n3,,2,\n'
ROWS = [
    {"id": 1, "zip": b"007", "size": 1.5, "name": "Zoë".encode()},
    {"id": 2, "zip": b"120", "name": b'a, "b"\nc'},
    {"id": 3, "size": 2.0},
]
fuzz = fuzzing(60)


def run(folder, content, **options):
    path = Path(folder) / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return convert(path, Path(folder) / "out", **options)


def resaved(rows=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows or csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": resaved(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF": resaved(),
    "CR": resaved(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last newline": CLEAN[:-1],
    "empty rows": "\n,,,\n" + CLEAN.replace("Zoë\n", "Zoë\n\n") + ",,,\n\n",
    "semicolons": resaved(delimiter=";"),
    "decimal comma": resaved(delimiter=";").replace("1.5", "1,5"),
    "pipes": resaved(delimiter="|"),
    "sep line": "sep=;\n" + resaved(delimiter=";"),
    "title": "Stock, 2024;;;\n;;;\n" + resaved(delimiter=";"),
    "bare title": "Stock\n\n" + CLEAN,
    "empty columns": resaved([[*row, "", ""] for row in csv.reader(io.StringIO(CLEAN))]),
    "spaces": 'id, zip, size, name\n1, 007, 1.5, Zoë\n2, 120, , "a, ""b""\nc"\n3, , 2,\n',
    "header again": CLEAN.replace("\n3,", "\nid,zip,size,name\n3,"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_records(tmp_path, way):
    assert typed(rows_in(run(tmp_path, SAVED[way]).files)) == typed(ROWS)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        (CLEAN.partition("\n")[2], {"columns": ["id", "zip", "size", "name"]}),
        ("Made on,Monday\n" + CLEAN, {"skip_rows": 1}),
        (CLEAN.replace("3,,2,", "3,NA,2,-"), {"na": ["NA", "-"]}),
        (CLEAN.replace("1.5", '"1,5"'), {"decimal": ","}),
        (resaved(delimiter=":"), {"delimiter": ":"}),
    ],
)
def test_an_option_reads_what_cannot_be_guessed(tmp_path, content, options):
    assert typed(rows_in(run(tmp_path, content, **options).files)) == typed(ROWS)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "-2", " 3 ", "−4", str(2**63 - 1), str(-(2**63))], "int64"),
        (["1"] * 3000 + ["0.5"], "float"),
        (["1"] * 3000 + ["x"], "bytes"),
        (["1e3", ".5", "NaN", "-inf"], "float"),
        (["Nan", "inf"], "bytes"),
        (["1", "007"], "bytes"),
        (["1.5", "01.5"], "bytes"),
        ([str(2**63)], "bytes"),
        (["1e60"], "bytes"),
        (["1_000"], "bytes"),
        (["١٢"], "bytes"),
        (["1,2,3", "4,5"], "bytes"),
        ([""], "bytes"),
    ],
)
def test_a_kind_is_inferred_from_all_the_rows(tmp_path, cells, kind):
    done = run(tmp_path, resaved([["n", "x"], *(["1", cell] for cell in cells)]))
    assert done.columns["x"].kind == kind


def test_types_overrule_inference(tmp_path):
    done = run(tmp_path, CLEAN, types={"id": "float", "zip": "int64", "size": "bytes"})
    due = ROWS[0] | {"id": 1.0, "zip": 7, "size": b"1.5"}
    assert typed(rows_in(done.files)[:1]) == typed([due])


def test_thousands_are_read_when_named(tmp_path):
    done = run(tmp_path, "a;b\n1.234;1.234,5\n", thousands=".")
    assert typed(rows_in(done.files)) == typed([{"a": 1234, "b": 1234.5}])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("a,b\n1,2\nNA,3\n", "because of 'NA' ("),
        ("a,b\n007,2\n", "to keep '007'"),
        ("a,b\n$5,2\n", "'$5' ("),
        ("a,b\n5 mm,2\n", "'5 mm' ("),
        ("a,b\n３９．１,2\n", "not only a number"),
        ("a,b\nx,2\ny,3\nTotal,5\n", "line 4: the last row, 'Total'"),
        (",b\n0,2\n", "column 1 has no name"),
        ("a,b\n1,2\n,\n", "skipped 1 empty row."),
        ("Stock\na,b\n1,2\n", "skipped the title 'Stock'"),
    ],
)
def test_what_was_skipped_or_kept_as_text_is_said(tmp_path, content, note):
    [said] = run(tmp_path, content).notes
    assert note in said


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "holds no table"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n1,2\n3\n", {}, "line 3: the row has 1 cells"),
        ("a,b\n1,2\n3,4,5\n", {}, "line 3: the row has 3 cells"),
        ("a\nx,y\nz,w\n", {}, "line 2: the row has 2 cells"),
        ('a,b\n1,"2\n3,4\n', {}, "line 2: a quote is not closed"),
        pytest.param("a" + "," * 100_000, {"delimiter": ","}, "100,000 columns", id="wide"),
        ("a,a\n1,2\n", {}, "2 columns are called 'a'"),
        ("x,1.5\ny,2\n", {}, "--columns"),
        ("Stock,,\na,b,c\nx,y,z\n", {}, "--skip-rows"),
        ('a,b\n"1,234",2\n', {}, "'1,234' .*line 2.*--thousands"),
        ("Who,,Size,,,When\na,b,c,d,e,f\nx,y,1,2,3,4\n", {}, "--skip-rows"),
        ("a;b\n1,234;2\n", {}, "--decimal"),
        ("a;b\n1.234;2,5\n", {}, "'1.234'"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "line 2.*--encoding cp1252"),
        (b"a,b\n1,\x81\x8d!", {}, "--encoding"),
        pytest.param(
            b"a\n" + b"x\n" * 99_999 + b"\xe9\n", {}, "line 100001.*--encoding", id="late"
        ),
        (b"PK\x03\x04....", {}, "workbook"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "ends early"),
        (CLEAN, {"types": {"size": "int64"}}, "line 2: '1.5' in column 'size'"),
        (CLEAN, {"types": {"Size": "float"}}, "no column 'Size'. Try 'size'"),
        (CLEAN, {"types": {"size": "real"}}, "int64, float or bytes"),
        (CLEAN, {"shards": 0}, "--shards"),
        (CLEAN, {"master": "local[2]"}, "--engine spark"),
        (CLEAN, {"engine": "spark", "master": "local[two]"}, "--master must be"),
        (CLEAN, {"encoding": "base64"}, "Unknown encoding"),
        (CLEAN, {"delimiter": "::"}, "one character"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(tmp_path, content, options, cause):
    with pytest.raises((UsageError, OpError), match=cause):
        run(tmp_path, content, **options)
    assert not (tmp_path / "out").exists()


def test_an_endless_quoted_cell_is_refused_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE_BYTES", 1000)
    with pytest.raises(UsageError, match=r"line 2.*limit of 1,000"):
        run(tmp_path, 'a,b\n1,"' + "x\n" * 5000)


def test_a_cell_may_be_longer_than_the_csv_module_allows_by_default(tmp_path):
    assert rows_in(run(tmp_path, "a\n" + "x" * 200_000).files) == [{"a": b"x" * 200_000}]


@pytest.mark.parametrize("shards", [1, 3, 7, 9])
def test_shards_share_the_rows_of_all_files_evenly_and_in_order(tmp_path, shards):
    (tmp_path / "1.csv").write_text("n,x\n0,1\n1,1\n")
    (tmp_path / "2.csv").write_text("n,x\n")
    (tmp_path / "3.csv").write_text("x\tn\n" + "".join(f"0.5\t{n}\n" for n in range(2, 7)))
    done = convert(tmp_path / "*.csv", tmp_path / "out", shards=shards)
    assert sorted(map(str, (tmp_path / "out").iterdir())) == done.files
    assert typed(rows_in(done.files)) == typed({"n": n, "x": 0.5 + (n < 2) / 2} for n in range(7))
    sizes = [len(rows_in([file])) for file in done.files]
    assert len(sizes) == shards and max(sizes) - min(sizes) <= 1


def test_files_with_other_columns_are_refused(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,2\n")
    (tmp_path / "2.csv").write_text("a,c\n1,2\n")
    with pytest.raises(UsageError, match="'b' is in only one"):
        convert(tmp_path / "*.csv", tmp_path / "out")


def test_nothing_is_overwritten(tmp_path):
    before = rows_in(run(tmp_path, CLEAN).files)
    with pytest.raises(UsageError, match="exists already"):
        run(tmp_path, "a\n1\n", shards=2)
    assert rows_in((tmp_path / "out").iterdir()) == before


def test_no_shard_has_its_name_until_all_are_whole(tmp_path):
    def interrupt(stage, done, total):
        if (stage, done) == ("Writing", 1000):
            assert len(list(tmp_path.glob("out/*.partial"))) > 1
            assert not list(tmp_path.glob("out/*.tfrecord"))
            raise KeyboardInterrupt

    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "mine.txt").touch()
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, "a\n" + "1\n" * 1500, shards=4, progress=interrupt)
    assert os.listdir(tmp_path / "out") == ["mine.txt"]


def test_a_failure_while_naming_the_shards_removes_those_named(tmp_path, monkeypatch):
    def rename(old, new):
        if "part-00001" in new:
            raise OSError("No space left on device")
        os.rename(old, new)

    monkeypatch.setattr(output, "rename", rename)
    with pytest.raises(OSError, match="No space"):
        run(tmp_path, CLEAN, shards=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("changed", ["a\n1\n", "a\n1\n2\n3\n"])
def test_a_file_that_changes_between_the_passes_is_refused(tmp_path, changed):
    def change(stage, done, total):
        if stage == "Writing":
            (tmp_path / "table.csv").write_text(changed)

    with pytest.raises(UsageError, match="changed while"):
        run(tmp_path, "a\n1\n2\n", progress=change)


def test_urls_and_compression(tmp_path):
    import fsspec

    root = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe(f"{root}/t.csv", CLEAN.encode())
    done = convert(f"{root}/t.csv", f"{root}/out", shards=2, compression_type="gzip")
    assert rows_in(done.files, "GZIP") == ROWS
    assert len(fsspec.filesystem("memory").ls(f"{root}/out")) == 2


def test_click_logs_keep_their_json(tmp_path):
    lines = list(click_log_lines(50))
    rows = rows_in(run(tmp_path, "\n".join(lines), columns=CLICK_LOG_FIELDS).files)
    assert [row["context"].decode() for row in rows] == [line.split("\t")[-1] for line in lines]


def test_the_printed_program_reads_the_shards(tmp_path, capsys):
    out = tmp_path / "manchots [é] 企鹅"
    arguments = [str(penguins_csv()), "--out", str(out), "--shards", "3", "--na", "NA"]
    assert main(["convert", *arguments, "--type", "year=bytes"]) == 0
    printed, scope = capsys.readouterr(), {}
    assert "Wrote 344 rows to 3 shards" in printed.err and "(100%)" in printed.err
    exec(printed.out, scope)
    rows = list(scope["dataset"])
    assert len(rows) == 344
    assert rows[0]["bill_length_mm"] == np.float32(39.1) and rows[0]["year"] == b"2007"
    assert math.isnan(rows[3]["bill_length_mm"]) and rows[3]["sex"] == b""


def test_a_name_stays_text_in_the_program(tmp_path):
    name = "x'\"): 1 / 0,\n#"
    done, scope = run(tmp_path, resaved([[name, "b"], [1, 2]])), {}
    exec(done.code, scope)
    [record] = scope["records"]
    assert list(scope["dataset"]) == [md.io.parse_single_example(record, done.spec)]
    assert list(scope["spec"]) == [name, "b"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["no.csv"], "no such file"), (["."], "folder"), (["no.csv", "--type", "a"], "COLUMN=KIND")],
)
def test_a_mistake_is_one_line(tmp_path, capsys, arguments, cause):
    assert main(["convert", *arguments, "--out", str(tmp_path / "out")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@fuzz
@given(st.lists(st.tuples(st.integers(-(2**63), 2**63 - 1), st.text('x,;\t" \r\né')), min_size=1))
def test_what_the_csv_module_writes_comes_back(rows):
    with tempfile.TemporaryDirectory() as folder:
        found = rows_in(run(folder, resaved([("n", "text"), *rows])).files)
    assert found == [{"n": n} | ({"text": text.encode()} if text else {}) for n, text in rows]


@fuzz
@given(st.lists(st.sampled_from([*(bytes([b]) for b in b'ab10.,;\t" \r\n\0\xff\xfe'), b"a,b\n"])))
def test_any_file_converts_whole_or_is_refused(pieces):
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = run(folder, b"".join(pieces))
        except (UsageError, OpError):
            assert os.listdir(folder) == ["table.csv"]
        else:
            assert len(rows_in(done.files)) == done.rows > 0

"""A table that can be read in two ways gets a note or a refusal, whose option then works."""

import csv
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import fsspec
import pytest

import minidata as md
from minidata.errors import UsageError
from minidata.tables import conversion, convert
from minidata.tables.engines import Engine
from tests.tables.helpers import rows_in

X_IS = {kind: {"types": {"x": kind}} for kind in ("int64", "bytes")}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def converted(text, out="out", **options):
    with open("t.csv", "w", newline="") as file:
        file.write(text)
    return convert("t.csv", out, **options)


@pytest.mark.parametrize(
    ("text", "words", "options", "values"),
    [
        ("x\n123456789.0\n123456790.0\n", "'x=int64'", X_IS["int64"], [123456789, 123456790]),
        ("x\n16777217\nNaN\n", "--na", {"na": "NaN"}, [16777217, None]),
        ("x\n1700000001.5\n", "'x=bytes'", X_IS["bytes"], [b"1700000001.5"]),
        ("x\n1234567.89\n", "'1234567.89'", X_IS["bytes"], [b"1234567.89"]),
        ("x\n0.5\n1e-60\n", "'1e-60' (t.csv, line 3)", X_IS["bytes"], [b"0.5", b"1e-60"]),
        ("x\n12E3\n1404\n", "'12E3'", X_IS["bytes"], [b"12E3", b"1404"]),
        ("a;x\nA;1.200\nB;950\n", "--thousands .", {"thousands": "."}, [1200, 950]),
        ("a\tx\nA\t12.500\n", "--decimal .", {"decimal": "."}, [12.5]),
        ('a\tx\n1\t"b\n2\tc\n3\td"\n', "--no-quotes", {"quotes": False}, [b'"b', b"c", b'd"']),
        ('x,a\r\n"b,1\r\nc",2\r\n', "line 2", {"quotes": False}, [b'"b', b'c"']),
        ("x,2019,2020\nA,5,6\n", "--columns", {"skip_rows": 0}, [b"A"]),
    ],
)
def test_a_doubt_gets_one_note_whose_option_settles_it(text, words, options, values):
    [note] = converted(text).notes
    assert words in note
    done = converted(text, "again", **options)
    assert [row.get("x") for row in rows_in(done.files)] == values
    assert done.notes == []


@pytest.mark.parametrize(
    "text",
    [
        "x\n0.1234567890123456\n59.913868\n250000.5\n0.0\n",
        "x\n123456789\n123456790\n",
        "x\n1e5\n2.5\n",
        "a,x\nA,1.200\n",
        "a;x\nA;1.200\nB;0.5\n",
        'a,x\n1,"two\nlines"\n',
        "id,2019\n1,5\n",
    ],
)
def test_an_ordinary_table_gets_no_note(text):
    assert converted(text).notes == []


@pytest.mark.parametrize("first", ["1,Alpha,12", "Alpha,12,34", "Alpha,7", "2019,Alpha"])
def test_a_first_row_that_is_like_the_others_is_no_header(first):
    text = f"{first}\n{first.replace('Alpha', 'Beta')}\n"
    with pytest.raises(UsageError, match=r"--columns.*--skip-rows 0"):
        converted(text)
    assert converted(text, skip_rows=0).rows == 1
    assert converted(text, "named", columns="abc"[: first.count(",") + 1]).rows == 2


@pytest.mark.parametrize("name", ["run[1]", "run*", "run[^1]"])
@pytest.mark.parametrize("scheme", ["", "file://", "memory://"])
def test_a_folder_with_a_wildcard_in_its_name_is_not_overwritten(scheme, name, tmp_path):
    if "*" in name and os.name == "nt":
        name = "run[]"
    folder = f"{scheme}{tmp_path.as_posix()}/{name}"
    done = converted("x\n1\n", folder)
    with pytest.raises(UsageError, match="exists already"):
        converted("x\n2\n", folder)
    assert rows_in(md.io.match_filenames_once(done.pattern).astype(str)) == [{"x": 1}]
    system, path = fsspec.core.url_to_fs(folder)
    assert len(system.ls(path)) == 1


def test_two_attempts_at_one_shard_have_a_draft_each(monkeypatch):
    def twice(job, tasks, tick):
        attempts = [(job(task, tick), job(task, tick)) for task in tasks]
        drafts.append(len(os.listdir("out")))
        return [second for _, second in attempts]

    drafts = []
    monkeypatch.setattr(
        conversion, "local_engine", contextmanager(lambda: iter([Engine(twice, 2)]))
    )
    done = converted("x\n1\n2\n", shards=2)
    assert drafts == [0, 4]
    assert len(os.listdir("out")) == 2 and rows_in(done.files) == [{"x": 1}, {"x": 2}]


def test_the_limit_of_pythons_csv_module_is_left_alone():
    before = csv.field_size_limit(100)
    try:
        assert rows_in(converted(f"x\n{'a' * 200_000}\n").files) == [{"x": b"a" * 200_000}]
        assert csv.field_size_limit() == 100
    finally:
        csv.field_size_limit(before)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal that a process can answer")
@pytest.mark.parametrize(("name", "drafts"), [("SIGTERM", 0), ("SIGKILL", 1)])
def test_a_killed_runs_drafts_go_at_once_or_with_the_next_run(name, drafts):
    program = f"""
import os, signal
from minidata.cli import main
from minidata.io import TFRecordWriter
TFRecordWriter.write = lambda *_: os.kill(os.getpid(), signal.{name})
main(["convert", "t.csv", "--out", "out"])
"""
    converted("x\n1\n", "first")
    os.mkdir("out")
    open("out/mine.partial", "w").close()
    status = subprocess.run([sys.executable, "-c", program], capture_output=True).returncode
    assert status in (128 + signal.SIGTERM, -signal.SIGKILL)
    assert len(os.listdir("out")) == 1 + drafts
    converted("x\n1\n")
    assert sorted(os.listdir("out")) == ["mine.partial", "part-00000-of-00001.tfrecord"]

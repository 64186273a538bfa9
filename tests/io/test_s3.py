"""Everything that takes a URL, on s3:// against SeaweedFS."""

import json
import os
import uuid

import fsspec
import numpy as np
import psutil
import pytest

import minidata as md
from minidata import cli
from minidata.datasets import penguins_csv
from minidata.errors import DataLossError, FailedPreconditionError, NotFoundError, UsageError
from minidata.io.files import OutputFile
from minidata.tables import convert
from tests import needs
from tests.io.loopback import HOST, KEY, SECRET, CuttingProxy, seaweed

pytestmark = pytest.mark.slow

PATIENCE = {"connect_timeout": 300, "read_timeout": 300}  # s3fs's own are short for a busy machine.
WIDTH = 1000
# Over one 8 MiB block, and noisy enough to stay large when compressed.
NOISE = np.random.default_rng(0).bytes(4500 * WIDTH).hex().encode()
ROWS = [NOISE[start : start + WIDTH] for start in range(0, len(NOISE), WIDTH)]
READERS = {
    "records": lambda url, kind: md.TFRecordDataset(url, kind),
    "lines": lambda url, kind: md.TextLineDataset(url, kind),
    "csv": lambda url, kind: md.CsvDataset(url, [""], kind).map(lambda field: field),
    "fixed": lambda url, kind: md.FixedLengthRecordDataset(url, WIDTH, compression_type=kind),
}


def settings(port, secret=SECRET):
    return {
        "key": KEY,
        "secret": secret,
        "endpoint_url": f"http://{HOST}:{port}",
        "client_kwargs": {"region_name": "us-east-1"},
        "config_kwargs": {"retries": {"max_attempts": 0}, **PATIENCE},
    }


def make_bucket(patch):
    """SeaweedFS makes room at a bucket's first write, and can fail a write that comes meanwhile.

    So the first is too small to be sent in pieces. And since `settings` turns botocore's retries
    off, s3fs is told to heed the server's "please try again".
    """
    patch.setattr("s3fs.core.CUSTOM_ERROR_HANDLER", lambda error: "InternalError" in str(error))
    s3 = fsspec.filesystem("s3")
    s3.mkdir("bucket")
    s3.pipe("bucket/first", b"first")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The proxy of a running server. No setting of this machine's user is in force."""
    weed, folder = needs.program("weed"), tmp_path_factory.mktemp("s3")
    pytest.importorskip("s3fs", reason="needs s3fs: pip install s3fs")
    with (
        pytest.MonkeyPatch.context() as patch,
        seaweed(weed, folder) as (process, port),
        CuttingProxy(port) as proxy,
    ):
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", str(folder / "none"))
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(folder / "none"))
        patch.setitem(fsspec.config.conf, "s3", settings(proxy.port))
        patch.delitem(fsspec.config.conf, "s3a", raising=False)
        make_bucket(patch)
        yield proxy
        connections = psutil.Process(process.pid).net_connections("tcp")
        assert {end.ip for c in connections for end in (c.laddr, c.raddr) if end} == {HOST}


@pytest.fixture
def folder(server):
    server.arm(0)
    return f"s3://bucket/{uuid.uuid4().hex}"


def put(url, data, kind=""):
    file = OutputFile(url, kind, level=1)
    file.write(data)
    file.close()
    return url


def put_records(url, records, kind=""):
    with md.io.TFRecordWriter(url, kind) as writer:
        for record in records:
            writer.write(record)
    return url


@pytest.fixture(
    scope="module", params=[*((r, "") for r in READERS), ("records", "GZIP"), ("lines", "ZLIB")]
)
def rows(server, request):
    """A dataset that should give `ROWS`."""
    server.arm(0)
    reader, kind = request.param
    url = f"s3://bucket/{reader}{kind}"
    if reader == "records":
        put_records(url, ROWS, kind)
    else:
        put(url, NOISE if reader == "fixed" else b"\n".join(ROWS), kind)
    return READERS[reader](url, kind)


def test_every_reader_reads_what_was_written(server, rows):
    server.arm(0)
    assert list(rows) == ROWS


def test_a_cut_that_a_retry_mends_loses_nothing(server, rows):
    server.arm(1)
    got = list(rows)
    assert server.cuts == 1 and got == ROWS


@pytest.mark.parametrize("whole_blocks", [0, 1])
def test_a_lasting_cut_is_an_error(server, rows, whole_blocks, monkeypatch):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    monkeypatch.setattr("minidata.io.files._REMOTE_BLOCK_BYTES", 1 << 20)
    server.arm(10**9, spare=whole_blocks)
    got = []
    with pytest.raises(DataLossError, match=r"^s3://bucket/.*reading failed at byte"):
        got.extend(rows.prefetch(2))
    assert server.cuts and bool(got) == bool(whole_blocks)
    assert got == ROWS[: len(got)]


def test_a_reader_streams(server, folder):
    url = put(f"{folder}/long", NOISE * 3)
    server.arm(0, after=9 << 20)  # Notes every reply of more than a block.
    assert next(iter(md.FixedLengthRecordDataset(url, WIDTH))) == ROWS[0]
    assert server.spare == 0


def test_shards_are_listed_and_interleaved(folder):
    names = [f"{folder}/part {n} é.tfrecord" for n in range(3)]
    for number, name in enumerate(names[:2]):
        put_records(name, [b"%da" % number, b"%db" % number])
    put(f"{folder}/notes.txt", b"not a shard")
    assert len(md.Dataset.list_files(f"{folder}/*.tfrecord")) == 2
    put_records(names[2], [])
    files = md.Dataset.list_files(f"{folder}/*.tfrecord", shuffle=False)
    assert [name.decode() for name in files] == names
    assert list(md.io.match_filenames_once(f"{folder}/*.tfrecord")) == list(files)
    assert list(md.TFRecordDataset(files, num_parallel_reads=3)) == [b"0a", b"1a", b"0b", b"1b"]


def test_a_file_that_is_replaced_is_read_anew(folder):
    lines = md.TextLineDataset(url := put(f"{folder}/a", b"one"))
    assert list(lines) == [b"one"]
    fsspec.filesystem("s3", skip_instance_cache=True).pipe(url, b"two\nthree")
    assert list(lines) == [b"two", b"three"]


def test_a_file_that_is_replaced_while_it_is_read_is_an_error(folder):
    url = put(f"{folder}/a", NOISE * 2)
    next(rows := iter(md.FixedLengthRecordDataset(url, WIDTH)))
    put(url, NOISE[::-1] * 2)
    with pytest.raises(DataLossError):
        list(rows)


def test_what_is_not_there_is_named(folder):
    put(f"{folder}/inner/a", b"a")
    for url in f"{folder}/absent", "s3://no-such-bucket/a":
        with pytest.raises(NotFoundError, match=url):
            list(md.TFRecordDataset(url))
    with pytest.raises(FailedPreconditionError, match="a folder, not a file"):
        list(md.TextLineDataset(f"{folder}/inner"))
    with pytest.raises(md.errors.InvalidArgumentError, match="no file matches"):
        md.Dataset.list_files(f"{folder}/*.csv")


def test_a_wrong_password_is_not_an_empty_folder(server, folder, monkeypatch):
    url = put_records(f"{folder}/a.tfrecord", [b"a"])
    monkeypatch.setitem(fsspec.config.conf, "s3", settings(server.port, secret="mistyped"))
    for attempt in (
        lambda: list(md.TFRecordDataset(url)),
        lambda: put_records(url, [b"b"]),
        lambda: md.io.match_filenames_once(f"{folder}/*.tfrecord"),
    ):
        with pytest.raises(FailedPreconditionError, match=f"{folder}.*PermissionError"):
            attempt()


def test_convert_and_inspect(folder, tmp_path, capsys):
    with open(penguins_csv(), "rb") as file:
        table = put(f"{folder}/penguins.csv", file.read())
    command = ["convert", f"{folder}/*.csv", "--out", f"{folder}/out", "--shards", "3"]
    assert not cli.main([*command, "--na", "NA"])
    stored = sorted(f"s3://{name}" for name in fsspec.filesystem("s3").find(f"{folder}/out"))
    local = convert(penguins_csv(), tmp_path, shards=3, na="NA")
    assert len(stored) == 3
    assert list(md.TFRecordDataset(stored)) == list(md.TFRecordDataset(local.files))
    with pytest.raises(UsageError, match="nothing is overwritten"):
        convert(table, f"{folder}/out")
    reports = []
    for name in stored[0], local.files[0]:
        capsys.readouterr()
        assert not cli.main(["inspect", name, "--json"])
        reports.append(json.loads(capsys.readouterr().out.replace(name, "FILE")))
    assert reports[0] == reports[1] and reports[0]["record_count"] > 100


def test_a_cut_fails_convert_and_inspect(server, folder, monkeypatch, capsys):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    table = put(f"{folder}/t.csv", b"\n".join([b"text", *ROWS[:500]]))
    records = put_records(f"{folder}/r.tfrecord", ROWS[:500])
    for spare in 0, 1:  # In the pass that infers the types, and in the one that writes.
        server.arm(10**9, spare=spare)
        assert cli.main(["convert", table, "--out", f"{folder}/out"])
        assert "reading failed" in capsys.readouterr().err
        assert fsspec.filesystem("s3").find(f"{folder}/out") == []
    server.arm(10**9)
    assert cli.main(["inspect", records])
    assert "reading failed" in "".join(capsys.readouterr())

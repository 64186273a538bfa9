"""The drivers are hidden, so nothing here can reach a network even where they are installed."""

import importlib
import sys

import pytest

import minidata as md
from minidata import cli
from minidata.datasets import penguins_csv
from minidata.errors import FailedPreconditionError

DRIVERS = {"gs": "gcsfs", "hdfs": "pyarrow", "s3": "s3fs"}
USES = {
    "records": lambda url: list(md.TFRecordDataset(url)),
    "lines": lambda url: list(md.TextLineDataset(url)),
    "csv": lambda url: list(md.CsvDataset(url, [""])),
    "fixed": lambda url: list(md.FixedLengthRecordDataset(url, 4)),
    "writer": md.io.TFRecordWriter,
    "list_files": md.Dataset.list_files,
}


@pytest.fixture(params=DRIVERS)
def missing(request, monkeypatch):
    """A URL whose driver cannot be imported, and the advice that is due."""
    scheme, driver = request.param, DRIVERS[request.param]
    monkeypatch.setitem(sys.modules, driver, None)
    monkeypatch.setitem(sys.modules, f"{driver}.fs", None)
    registry = importlib.import_module("fsspec.registry")._registry
    monkeypatch.delitem(registry, scheme, raising=False)
    advice = f"the driver for {scheme}:// is not installed. Run: pip install {driver}"
    return f"{scheme}://127.0.0.1/data", advice


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_the_library_names_the_driver(missing, use):
    url, advice = missing
    with pytest.raises(FailedPreconditionError) as raised:
        use(url)
    assert str(raised.value) == f"{url}: {advice}"


def test_the_commands_name_the_driver(missing, tmp_path, capsys):
    url, advice = missing
    for command in (
        ["inspect", url],
        ["convert", url, "--out", str(tmp_path)],
        ["convert", str(penguins_csv()), "--out", url],
    ):
        assert cli.main(command)
        assert advice in capsys.readouterr().err

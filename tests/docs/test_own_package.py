"""The reference package is what `export --own` makes of the solutions, and it stands alone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from minidata import datasets
from minidata.school.judge import saved
from minidata.school.workspace import storage
from tests import needs
from tests.docs.pages import ROOT, commands, run, run_here, runs
from tools.export_reference import REFERENCE, solve

EXPORT = r"minidata export mydata --own"
STALE = "Make it again, with `python tools/export_reference.py`."
USE = """
import importlib.util, sys
import mydata
from mydata import TFRecordDataset, TFRecordWriter, parse_example, serialize_example, train

assert "site-packages" in mydata.__file__ and not importlib.util.find_spec("minidata")
digits = next(iter(TFRecordDataset(sys.argv[2], "GZIP").map(parse_example).batch(360)))
print((train(sys.argv[1])(digits["pixels"]) == digits["label"][:, 0]).mean())
for compression in "", "GZIP":
    with TFRecordWriter(f"mine{compression}", compression) as writer:
        for n in -1, 2**40:
            writer.write(serialize_example({"n": n, "halves": [0.5, -1.5], "text": b"a\\0"}))
"""
READ_IN_TENSORFLOW = """
import json
import tensorflow as tf

spec = {
    "n": tf.io.FixedLenFeature([], tf.int64),
    "halves": tf.io.FixedLenFeature([2], tf.float32),
    "text": tf.io.FixedLenFeature([], tf.string),
}
records = [r for kind in ("", "GZIP") for r in tf.data.TFRecordDataset(f"mine{kind}", kind)]
parsed = [tf.io.parse_single_example(record, spec) for record in records]
rows = [[int(p["n"]), p["halves"].numpy().tolist(), p["text"].numpy().decode()] for p in parsed]
print(json.dumps(rows))
"""


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in paths
        if not any(part.endswith(("cache", "cache__")) for part in path.relative_to(folder).parts)
    }


@pytest.fixture(autouse=True)
def solved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solve(storage.DEFAULT)


@runs(EXPORT)
def test_the_reference_is_the_export_if_every_stage_passes(line, monkeypatch):
    """The slow test below runs the checks too."""
    monkeypatch.setattr(saved, "verdict", lambda judge, job: saved.Verdict("judged", "", True))
    assert run_here(line) == 0
    assert files("mydata") == files(REFERENCE), STALE


@pytest.mark.slow
@pytest.mark.tensorflow
@runs(EXPORT)
def test_the_export_works_with_only_numpy_and_pytest(line, tmp_path):
    tensorflow = needs.tensorflow()
    assert run_here(line) == 0
    assert files("mydata") == files(REFERENCE), STALE

    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    install, test = (c for c in commands(files("mydata")["README.md"]) if "export" not in c)
    run(install, "--constraint", ROOT / "requirements.txt", folder="mydata", python=python)
    assert " passed" in run(test, folder="mydata", python=python)

    accuracy = run("python -I -c", USE, *datasets.digit_record_files(), python=python)
    assert float(accuracy) > 0.9
    rows = json.loads(run("python -c", READ_IN_TENSORFLOW, python=Path(tensorflow)))
    assert rows == [[-1, [0.5, -1.5], "a\0"], [2**40, [0.5, -1.5], "a\0"]] * 2

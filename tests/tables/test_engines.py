import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from minidata.datasets import penguins_csv
from minidata.errors import UsageError
from minidata.tables import convert
from minidata.tables.engines import spark_settings
from tests import needs
from tests.tables.helpers import rows_in

ON_SPARK = """
import sys
from minidata.cli import main
from minidata.tables.engines import spark_engine

table, bad = sys.argv[1:]
spark = ["--engine", "spark", "--master", "local[2]", "--na", "NA", "--shards", "5"]
assert main(["convert", table, table, "--out", "spark", *spark]) == 0
with spark_engine("local[2]", show_progress=False) as engine:
    import os, pyspark
    context = pyspark.SparkContext.getOrCreate()
    assert context.uiWebUrl is None
    assert context.getConf().get("spark.driver.bindAddress") == "127.0.0.1"
    assert os.getpid() not in engine.run(lambda task, tick: os.getpid(), [1, 2], None)

    from minidata.tables import survey, shards
    shards.TFRecordWriter = survey.open_table = None  # The driver neither reads nor writes.
    assert main(["convert", bad, "--out", "bad", "--type", "a=int64", *spark]) == 2
    assert main(["convert", table, "--out", "again", *spark]) == 0
"""
IN_TENSORFLOW = """
import json, sys
import tensorflow as tf
rows = []
for record in tf.data.TFRecordDataset(sys.argv[1:]):
    features = tf.train.Example.FromString(record.numpy()).features.feature
    rows.append({k: repr(getattr(f, f.WhichOneof("kind")).value[0]) for k, f in features.items()})
print(json.dumps(rows))
"""


@pytest.mark.slow
def test_spark_writes_the_same_bytes_as_the_local_engine(tmp_path):
    pytest.importorskip("pyspark", reason="needs the spark extra")
    needs.program("java")
    table = penguins_csv(raw=True)
    (tmp_path / "bad.csv").write_text("a\n" + "1\n" * 20 + "x\n")
    done = subprocess.run(
        [sys.executable, "-c", ON_SPARK, table, "bad.csv"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "line 22: 'x' in column 'a'" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "bad").exists()
    local = convert([table, table], tmp_path / "local", shards=5, na="NA")
    assert sorted(os.listdir(tmp_path / "spark")) == [Path(file).name for file in local.files]
    for file in map(Path, local.files):
        assert (tmp_path / "spark" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.tensorflow
def test_tensorflow_reads_the_shards(tmp_path):
    python = needs.tensorflow()
    files = convert(penguins_csv(raw=True), tmp_path, shards=3, na="NA").files
    done = subprocess.run([python, "-c", IN_TENSORFLOW, *files], capture_output=True, check=True)
    rows = json.loads(done.stdout)
    assert rows == [{name: repr(value) for name, value in row.items()} for row in rows_in(files)]
    assert len(rows) == 344 and rows[0]["Stage"] == "b'Adult, 1 Egg Stage'"


def test_only_a_cluster_elsewhere_may_call_the_driver():
    for master in "local", "local[*]", "spark://127.0.0.1:7077":
        assert spark_settings(master, False)["spark.driver.host"] == "127.0.0.1"
    assert "spark.driver.host" not in spark_settings("yarn", False)
    assert spark_settings("yarn", False)["spark.ui.enabled"] == "false"


def test_without_pyspark_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(UsageError, match="pip install pyspark"):
        convert(penguins_csv(), tmp_path / "out", engine="spark")
    assert not (tmp_path / "out").exists()

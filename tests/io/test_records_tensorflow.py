"""Real TensorFlow reads what minidata writes, and confirms the recorded corners."""

import ast
import random
import subprocess
from pathlib import Path

import pytest

import minidata as md
from tests import needs
from tests.io.example_cases import CASES
from tests.io.records import COMPRESS, example, write

pytestmark = pytest.mark.tensorflow

PROGRAM = """
import sys
import tensorflow as tf
sys.path.append(sys.argv[1])
from example_cases import CASES, outcome
sys.path.pop()

spec = {
    "ints": tf.io.VarLenFeature(tf.int64),
    "floats": tf.io.VarLenFeature(tf.float32),
    "é": tf.io.VarLenFeature(tf.string),
}
found = {"cases": {code: outcome(tf, code) for code in CASES}}
for compression in "", "GZIP", "ZLIB":
    found[compression] = rows = []
    for record in tf.data.TFRecordDataset(f"{sys.argv[2]}/file{compression}", compression):
        parsed = tf.io.parse_single_example(record, spec)
        message = tf.train.Example.FromString(record.numpy())
        row = {name: parsed[name].values.numpy().tolist() for name in spec}
        rows.append((row, message.SerializeToString(deterministic=True)))
print(ascii(found))
"""


def random_row(seed):
    rng = random.Random(seed)
    sizes = [range(rng.choice([1, 2, 200])) for _ in range(3)]
    return {
        "ints": [rng.randrange(-(2**63), 2**63) >> rng.randrange(64) for _ in sizes[0]],
        "floats": [rng.randrange(-(2**20), 2**20) / 64 for _ in sizes[1]],
        "é": [rng.randbytes(rng.randrange(200)) + b"\0" for _ in sizes[2]],
    }


ROWS = list(map(random_row, range(50)))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    python, folder = needs.tensorflow(), tmp_path_factory.mktemp("records")
    for compression in COMPRESS:
        write(folder / f"file{compression}", [example(**row) for row in ROWS], compression)
    command = [python, "-c", PROGRAM, Path(__file__).parent, folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return ast.literal_eval(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("compression", COMPRESS)
def test_tensorflow_reads_what_minidata_wrote(found, compression):
    assert [row for row, _ in found[compression]] == ROWS


def test_protobuf_writes_the_same_bytes(found):
    for row, (_, rewritten) in zip(ROWS, found[""], strict=True):
        assert rewritten == example(**row)
        assert md.train.Example.FromString(rewritten).SerializeToString() == rewritten


def test_tensorflow_gives_the_recorded_corners(found):
    assert found["cases"] == CASES

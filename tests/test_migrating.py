"""Every column of docs/migrating.md prints the text that stands under it."""

import contextlib
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import minidata as md
from tests import needs

PAGE = (Path(__file__).parents[1] / "docs" / "migrating.md").read_text(encoding="utf-8")
PROGRAMS = {
    section.partition("\n")[0]: re.findall(r"^```\w+\n(.*?)^```", section, re.M | re.S)
    for section in PAGE.split("\n## ")[1:]
}
[SAMPLE_FILES] = PROGRAMS.pop("Sample files")
RUNNER = """
import contextlib, io, json, sys
import numpy as np, tensorflow as tf
printed = {}
for title, program in json.load(sys.stdin).items():
    tf.compat.v1.reset_default_graph()
    with contextlib.redirect_stdout(io.StringIO()) as out:
        exec(program, {"tf": tf, "np": np, "json": json})
    printed[title] = out.getvalue()
print(json.dumps(printed))
"""


@pytest.fixture
def sample_files(tmp_path):
    with contextlib.chdir(tmp_path):
        exec(SAMPLE_FILES, {})
        yield


@pytest.mark.parametrize("title", PROGRAMS)
def test_the_minidata_column(title, sample_files, capsys):
    _, _, program, output = PROGRAMS[title]
    exec(program, {"md": md, "np": np, "json": json})
    assert capsys.readouterr().out == output


@pytest.mark.tensorflow
@pytest.mark.parametrize("version", [1, 2])
def test_a_tensorflow_column(version, sample_files):
    column = json.dumps({title: blocks[version - 1] for title, blocks in PROGRAMS.items()})
    command = [needs.tensorflow(version), "-c", RUNNER]
    done = subprocess.run(command, input=column, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    due = {title: blocks[3] for title, blocks in PROGRAMS.items()}
    assert json.loads(done.stdout.splitlines()[-1]) == due

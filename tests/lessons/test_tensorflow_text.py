"""Each lesson ends with its pipeline in real `tf.data`, and with what that prints."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from minidata.school import catalogue
from tests import needs

SOLUTIONS = Path(__file__).parents[2] / "solutions"
LINES = r"((?:(?!~~~).*\n)*)"
PROGRAM = re.compile(rf"^~~~python\n{LINES}~~~\n\nIt prints:\n\n~~~text\n{LINES}~~~", re.M)
RUNNER = """
import contextlib, io, json, os, sys, tempfile, traceback
import tensorflow as tf
printed = {}
for program in json.load(sys.stdin):
    os.chdir(tempfile.mkdtemp(dir=sys.argv[1]))
    tf.compat.v1.reset_default_graph()
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            exec(program, {"__name__": "__main__"})
        except Exception:
            print(traceback.format_exc())
    printed[program] = out.getvalue()
print(json.dumps(printed))
"""


def programs(lesson):
    text = (SOLUTIONS / lesson / "lesson.md").read_text(encoding="utf-8")
    found = [(code, out) for code, out in PROGRAM.findall(text) if "import tensorflow" in code]
    assert len(found) == text.count("import tensorflow"), "a program lacks its output"
    return found


def version_of(program):
    return 1 if "# TensorFlow 1" in program else 2


@cache
def printed_by(version):
    codes = [code for lesson in catalogue.lesson_names() for code, _ in programs(lesson)]
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            [needs.tensorflow(version), "-c", RUNNER, folder],
            input=json.dumps([code for code in codes if version_of(code) == version]),
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("lesson", catalogue.lesson_names())
def test_a_lesson_shows_tf_data(lesson):
    assert programs(lesson)


@pytest.mark.tensorflow
@pytest.mark.parametrize("lesson", catalogue.lesson_names())
def test_tensorflow_prints_what_the_lesson_says(lesson):
    for code, output in programs(lesson):
        assert printed_by(version_of(code))[code].strip() == output.strip()

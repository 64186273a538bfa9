"""Every recorded case gives TensorFlow's result."""

import json
import subprocess

import pytest

import minidata as md
from tests import needs
from tests.conformance import run_cases

CASES = [
    case
    for path in run_cases.case_files("minidata")
    for case in json.loads(path.read_text(encoding="utf-8"))
]


@pytest.mark.filterwarnings("ignore:take and skip")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    actual = run_cases.run_case(case["code"], md, seconds=60)
    assert run_cases.difference(case["expected"], actual) is None


@pytest.mark.parametrize("wrong", ["[1, 3]", "[1.0, 2.0]", "[[1], [2]]", "[1]", "1", "([1, 2],)"])
def test_a_wrong_result_is_noticed(wrong):
    right, other = (
        run_cases.run_case(f"result = md.Dataset.from_tensor_slices({data})", md, seconds=60)
        for data in ("[1, 2]", wrong)
    )
    assert run_cases.difference(right, other)


@pytest.mark.slow
@pytest.mark.tensorflow
@pytest.mark.parametrize(("version", "backend"), [(2, "tensorflow"), (1, "tensorflow1")])
def test_tensorflow_still_gives_what_was_recorded(version, backend):
    command = [needs.tensorflow(version), run_cases.__file__, "--backend", backend, "--timeout=60"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]

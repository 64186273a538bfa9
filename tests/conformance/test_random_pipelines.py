"""Random pipelines give the same elements, specs and cardinalities as in real TensorFlow."""

import json
import subprocess

import pytest

import minidata as md
from tests import needs
from tests.conformance import random_pipelines, run_cases

COUNT = 2000


@pytest.mark.slow
@pytest.mark.tensorflow
@pytest.mark.filterwarnings("ignore:take and skip")
def test_random_pipelines_match_tensorflow(tmp_path, capsys):
    path = tmp_path / "random.json"
    path.write_text(json.dumps([random_pipelines.case(n) for n in range(COUNT)]), encoding="utf-8")
    options = ["--backend=tensorflow", "--record", "--timeout=120", "--cases", path]
    done = subprocess.run(
        [needs.tensorflow(), run_cases.__file__, *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]

    cases = json.loads(path.read_text(encoding="utf-8"))
    problems = []
    for case in cases:
        actual = run_cases.run_case(case["code"], md, seconds=60)
        if problem := run_cases.difference(case["expected"], actual):
            problems.append(f"{case['code']}\n{problem}")
    passes = [case["expected"].get("list", [{}])[0] for case in cases]
    with_elements = sum(bool(first.get("dataset")) for first in passes)
    with capsys.disabled():
        print(f"\n{len(cases) - len(problems)}/{len(cases)} random pipelines match TensorFlow")
        print(f"{with_elements} of them yield elements")
    assert not problems, "\n\n".join(sorted(problems, key=len)[:10])
    assert with_elements > COUNT * 0.7

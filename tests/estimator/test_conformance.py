import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import minidata as md
from tests import needs
from tests.estimator import cases, models

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "recorded.json").read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("ignore:model_fn takes no `variables`")
@pytest.mark.parametrize("name", cases.CASES)
def test_it_does_what_tensorflow_did(name, tmp_path):
    backend = SimpleNamespace(Dataset=md.Dataset, estimator=md.estimator)
    backend.metrics = md.estimator.metrics
    backend.summing, backend.saved_steps = models.summing, models.saved_steps
    assert cases.outcome(name, backend, str(tmp_path)) == RECORDED[name]


def test_only_the_mistakes_were_recorded_as_errors():
    errors = {name for name, got in RECORDED.items() if list(got) == ["error"]}
    assert errors == set(cases.MISTAKES)


@pytest.mark.tensorflow
def test_tensorflow_still_does_what_was_recorded(tmp_path):
    script, output = HERE.parents[1] / "tools" / "record_estimator.py", tmp_path / "now.json"
    subprocess.run([needs.tensorflow(1), script, output], check=True, capture_output=True)
    assert json.loads(output.read_text(encoding="utf-8")) == RECORDED

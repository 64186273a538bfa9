"""No twin ever stands in for a learner's answer or a blank, and the library needs none."""

import importlib
import pkgutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import minidata as md
from minidata import exercise, fast, twins
from minidata.tutor import judge
from minidata.tutor.workspace.rewriting import rewrite
from tests.conformance import run_cases
from tests.conformance.test_cases import CASES
from tests.io.records import example, write

TWINS = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(fast.__path__)
    for name, value in vars(importlib.import_module(f"minidata.fast.{module.name}")).items()
    if hasattr(value, "slots")
}


@pytest.fixture
def uses(tmp_path):
    """Map each twin to a use of the public API that reaches it. The datasets are built already."""
    rows = md.Dataset.from_tensor_slices((np.eye(9), {"n": np.arange(9)}))
    pairs = md.Dataset.range(4).map(lambda n: (n, {"n": n}))
    record = example(n=[300, -1], x=[0.5], s=[b"a"])
    spec = {
        "n": md.io.FixedLenFeature([2], md.int64),
        "x": md.io.VarLenFeature(md.float32),
        "s": md.io.FixedLenFeature([], md.string),
    }
    (tmp_path / "lines").write_bytes(b"a\nb\n")
    datasets = {
        "shuffling.shuffle": md.Dataset.range(5).shuffle(2, 1),
        "rows.batch": rows.skip(1).shard(2, 0).shuffle(3, 1).repeat(2).take(7).batch(2),
        "elements.slices": rows,
        "elements.map_elements": pairs,
        "elements.batch": pairs.batch(2),
        "records.read_runs": md.TFRecordDataset(write(tmp_path / "records", [b"a"] * 5)),
        "lines.bare_lines": md.TextLineDataset(tmp_path / "lines"),
    }
    return {name: lambda d=dataset: list(iter(d)) for name, dataset in datasets.items()} | {
        "csv.decode_csv": lambda: md.io.decode_csv(["1,a", "2,b"] * 4, [0, ""]),
        "parsing.parse_single_example": lambda: md.io.parse_single_example(record, spec),
        "batch_parsing.parse_example": lambda: md.io.parse_example([record] * 16, spec),
        "writing.serialize_examples": lambda: md.io.serialize_examples({"n": np.arange(3)}),
    }


def calls(use, answered=None):
    """Count the calls of each exercise, with a right answer plugged into one slot."""
    counts = Counter()

    class Slots(dict):
        def get(self, name, provided):
            counts[name] += 1
            return provided

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exercise, "_plugged", Slots({answered: None}))
        use()
    return counts


def test_every_twin_has_a_use_here(uses):
    assert uses.keys() == TWINS.keys()


@pytest.mark.parametrize("name", TWINS)
def test_an_answer_is_called_as_often_as_without_twins(uses, name):
    with twins.switched_off():
        slots = calls(uses[name]).keys() | set(TWINS[name].slots)
        due = {slot: calls(uses[name], slot)[slot] for slot in slots}
    assert {slot: calls(uses[name], slot)[slot] for slot in slots} == due
    assert all(due.values()), "the twin names a slot that the plain code does not call"
    assert calls(uses[name]).total() < sum(due.values()), "the twin did not run"


@pytest.mark.parametrize(
    ("name", "slot"), [(name, slot) for name, twin in TWINS.items() for slot in twin.slots]
)
def test_a_blank_stops_the_twin_and_the_pass(uses, name, slot):
    uses[name]()
    exercise.blank(slot)
    assert twins.attempt(name) is None  # Called with no arguments, it would raise.
    with pytest.raises(exercise.UnsolvedError, match=slot):
        uses[name]()


def test_an_answer_that_calls_a_twin_fails():
    def slices(tensors):
        from minidata.fast import elements

        return elements.slices(tensors)

    report = judge("slices", slices)
    assert not report.passed and "minidata.fast is off" in str(report)


@pytest.mark.filterwarnings("ignore:take and skip")
@pytest.mark.parametrize("group", sorted({case["id"].split("/")[0] for case in CASES}))
def test_the_plain_code_gives_tensorflows_results_too(group):
    for case in CASES:
        if case["id"].split("/")[0] == group:
            with twins.switched_off():
                actual = run_cases.run_case(case["code"], md, seconds=60)
            assert run_cases.difference(case["expected"], actual) is None, case["id"]


def test_the_library_works_without_the_folder(tmp_path):
    rewrite(tmp_path / "minidata", {}, leave_out=["fast", "tutor", "viz", "classroom"])
    code = (
        "import minidata as md, sys\n"
        "records = md.io.serialize_examples({'n': range(10)})\n"
        "batches = md.Dataset.from_tensor_slices(records).shuffle(3, 42).batch(10)\n"
        "spec = {'n': md.io.FixedLenFeature([], md.int64)}\n"
        "print(*batches.map(lambda b: md.io.parse_example(b, spec)['n']))\n"
        "print([name for name in sys.modules if name.startswith('minidata.fast')])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["[0 3 4 2 1 5 8 6 7 9]", "[]"]

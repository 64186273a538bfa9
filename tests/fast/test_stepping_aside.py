"""No fast path ever stands in for a learner's answer or a blank, and the library needs none."""

import importlib
import pkgutil
from collections import Counter

import numpy as np
import pytest

import minidata as md
from minidata import exercise, fast
from minidata.io.inspection import summarize
from minidata.runtime import fast_path
from minidata.tutor import judge
from tests.conformance import run_cases
from tests.conformance.test_cases import CASES
from tests.io.records import example, write

for module in pkgutil.iter_modules(fast.__path__):
    importlib.import_module(f"minidata.fast.{module.name}")
FAST_PATHS = {
    f"{path.__module__.removeprefix('minidata.fast.')}.{path.__name__}": path
    for path in fast.FAST_PATHS.values()
}
# One fast path may hand over to another, which steps aside for these slots too.
SLOTS = {name: path.slots for name, path in FAST_PATHS.items()}
SLOTS["rows.gathered"] = (*SLOTS["elements.batched"], "slices", "count_slices")


@pytest.fixture
def uses(tmp_path):
    """Map each fast path to a public call that reaches it. The datasets are built already."""
    rows = md.Dataset.from_tensor_slices((np.eye(9), {"n": np.arange(9)}))
    pairs = md.Dataset.range(4).map(lambda n: (n, {"n": n}))
    record = example(n=[300, -1], x=[0.5], s=[b"a"])
    spec = {
        "n": md.io.FixedLenFeature([2], md.int64),
        "x": md.io.VarLenFeature(md.float32),
        "s": md.io.FixedLenFeature([], md.string),
    }
    numbers = md.train.Feature(int64_list={"value": range(100)})
    long_lists = example(n=list(range(100)), x=[0.5] * 100)
    examples = write(tmp_path / "examples", [record] * 5)
    (tmp_path / "lines").write_bytes(b"a\nb\n")
    datasets = {
        "shuffling.shuffled": md.Dataset.range(50).shuffle(20, 1),
        "rows.gathered": rows.skip(1).shard(2, 0).shuffle(30, 1).repeat(2).take(7).batch(2),
        "elements.slices": rows,
        "elements.mapped": pairs,
        "elements.batched": pairs.batch(2),
        "records.read_runs": md.TFRecordDataset(write(tmp_path / "records", [b"a"] * 5)),
        "lines.bare_lines": md.TextLineDataset(tmp_path / "lines"),
    }
    return {name: lambda d=dataset: list(iter(d)) for name, dataset in datasets.items()} | {
        "csv.decode_csv": lambda: md.io.decode_csv(["1,a", "2,b"] * 4, [0, ""]),
        "parsing.parse_single_example": lambda: md.io.parse_single_example(record, spec),
        "batch_parsing.parse_example": lambda: md.io.parse_example([record] * 16, spec),
        "writing.serialize_examples": lambda: md.io.serialize_examples({"n": np.arange(3)}),
        "lists.encode_list": numbers.SerializeToString,
        "lists.decode_list": lambda: md.train.Example.FromString(long_lists),
        "inspection.add_features": lambda: summarize(examples),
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


def test_every_fast_path_has_a_use_here(uses):
    assert uses.keys() == SLOTS.keys()


@pytest.mark.parametrize("name", SLOTS)
def test_an_answer_is_called_as_often_as_without_fast_paths(uses, name):
    with fast_path.switched_off():
        slots = calls(uses[name]).keys() | set(SLOTS[name])
        due = {slot: calls(uses[name], slot)[slot] for slot in slots}
    assert {slot: calls(uses[name], slot)[slot] for slot in slots} == due
    assert all(due.values()), "the fast path names a slot that the plain code does not call"
    assert calls(uses[name]).total() < sum(due.values()), "the fast path did not run"


@pytest.mark.parametrize(("name", "slot"), [(name, slot) for name in SLOTS for slot in SLOTS[name]])
def test_a_blank_stops_the_fast_path_and_the_pass(uses, name, slot):
    uses[name]()
    exercise.blank(slot)
    if name in FAST_PATHS:
        with pytest.raises(fast_path.UnusualError):
            FAST_PATHS[name]()
    with pytest.raises(exercise.UnsolvedError, match=slot):
        uses[name]()


def test_an_answer_that_calls_a_fast_path_fails():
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
            with fast_path.switched_off():
                actual = run_cases.run_case(case["code"], md, seconds=60)
            assert run_cases.difference(case["expected"], actual) is None, case["id"]

"""What project 2 claims, and that the packages for the learner's tests are what they say."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from minidata.io.checksum import masked_crc
from minidata.io.tfrecord import frame_record
from minidata.school import catalogue
from minidata.school.judge.admission import refusal, subjects_of
from minidata.school.lessons.project2_package import own_tests, planted, suite
from minidata.school.rewriting import rewrite
from minidata.school.workspace.code import binds
from tests.school.lessons.designs import SOLUTIONS, load, references, run, whole
from tests.school.lessons.judging import judge_here

FIRST, PROJECT = "project1_dataset", "project2_package"
TEXT = (SOLUTIONS / PROJECT / "lesson.md").read_text(encoding="utf-8")
CONTRACTS = catalogue.contracts(FIRST) | catalogue.contracts(PROJECT)
FAULTS = own_tests.DATASET_FAULTS | own_tests.RECORD_FAULTS
PLANTED = Path(planted.__file__).parent
OF_A_PACKAGE = [*catalogue.contracts(FIRST), *list(catalogue.contracts(PROJECT))[:5]]
# No promise that a learner must test is about speed or memory.
BEYOND_TESTS = "runs at most 8 lines", "never reads it whole"


def definitions(text):
    """Map each function, class and part of `Dataset` to its text, with its comments."""
    lines, found = text.split("\n"), {}
    for top in (node for node in ast.parse(text).body if hasattr(node, "name")):
        for node in top.body if top.name == "Dataset" else [top]:
            start = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            found[getattr(node, "name", "__doc__")] = lines[start - 1 : node.end_lineno]
    return found


def test_the_provided_class_is_project_1s_with_two_lines_for_bytes():
    old, new = definitions(whole(FIRST)), definitions(references(PROJECT)["own_class"])
    del new["stack"][2:4]
    assert new == old


def broken(traits, stages):
    """List the properties of the stages that the package with these traits does not have."""
    reports = [
        judge_here(name, subjects_of(CONTRACTS[name], planted.package(traits))) for name in stages
    ]
    titles = (outcome.title for report in reports for outcome in report.failures)
    return [title for title in titles if not any(words in title for words in BEYOND_TESTS)]


@pytest.fixture
def admitted(monkeypatch):
    monkeypatch.setattr("tests.school.lessons.judging.refusal", lambda task, answer: None)
    monkeypatch.setattr(planted.datasets, "MAX_ELEMENTS", 10**9)


@pytest.mark.parametrize("traits", suite.SOUND, ids=str)
def test_a_sound_package_passes_the_stages(admitted, traits):
    assert broken(traits, OF_A_PACKAGE) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_breaks_a_contract_and_its_promise_is_in_the_text(admitted, fault):
    is_dataset = fault in own_tests.DATASET_FAULTS
    stages = OF_A_PACKAGE[:6] if is_dataset else OF_A_PACKAGE[8:]
    assert any(broken([fault], [stage]) for stage in stages)
    promise = FAULTS[fault][0]
    assert re.search(rf"(?im)^\d+\. {re.escape(promise)}\.$", TEXT)


def test_the_planted_packages_are_no_answer():
    texts = [path.read_text(encoding="utf-8") for path in PLANTED.glob("*.py")]
    theirs = {line.strip() for text in texts for line in text.split("\n")}
    provided = (line.strip() for line in whole(PROJECT).split("\n"))
    code = {line for line in provided if re.match(r"(return|yield|while|[\w.]+ =) .{20}", line)}
    assert len(code) > 50 and not code & theirs
    for name in "own_class", "own_checksum", "own_reader", "own_parser", "own_writer":
        assert refusal(CONTRACTS[name], subjects_of(CONTRACTS[name], planted.package()))


def test_a_kit_of_earlier_lessons_can_leave_them_out(tmp_path):
    inside = PLANTED.relative_to(SOLUTIONS.parent / "minidata")
    rewrite(tmp_path / "minidata", {}, [str(inside)])
    (tmp_path / "minidata" / inside).mkdir()
    (tmp_path / "minidata" / inside / "__init__.py").touch()
    program = "from minidata.school import catalogue as c; c.lesson_of('own_training'); print(c)"
    assert tmp_path.name in subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, text=True
    )


@pytest.mark.parametrize("name", catalogue.contracts(PROJECT))
def test_a_stage_is_judged_with_every_slot_blank(name, monkeypatch):
    slots = {n: "" for lesson in catalogue.lesson_names() for n in catalogue.exercises(lesson)}
    monkeypatch.setattr(catalogue, "later_exercises", lambda lesson: slots)
    assert judge_here(name, load(name, whole(PROJECT))).passed


@pytest.mark.parametrize("name", ["own_dataset_tests", "own_record_tests"])
def test_the_tests_need_no_package_of_the_learners_and_leave_theirs_in_place(name):
    alone = "import numpy as np\n" + references(PROJECT)[name]
    names = run(alone + "\nDataset = 'mine'")
    assert judge_here(name, subjects_of(CONTRACTS[name], names)).passed
    assert names["Dataset"] == "mine" and "TFRecordDataset" not in names


@pytest.mark.parametrize(
    "body", ["assert False", "assert Dataset.range(1)._start", "assert vars(Dataset.range(1))"]
)
def test_a_test_that_always_fails_or_looks_inside_catches_nothing(body):
    name = "own_dataset_tests"
    report = judge_here(name, load(name, f"def test_dataset_a(): {body}"))
    assert len(report.failures) == len(report.outcomes)


def test_the_numbers_and_bytes_in_the_text_are_right():
    names = run(whole(PROJECT))
    steps = names["eight_steps"]
    assert all(steps(r) == steps(r & 0xFF) ^ (r >> 8) for r in range(0, 2**32, 9_999_991))
    assert f"0x{masked_crc(b'123456789'):X}" in TEXT
    assert names["HI_FRAME"] == frame_record(b"hi")
    assert TEXT.count(re.search(r"HI_FRAME = (.*)", TEXT)[1]) == 2
    for spelt in re.findall(r'(?m)^(?:packed|one_by_one) = bytes.fromhex\("(.*)"\)', TEXT):
        assert names["parse_example"](bytes.fromhex(spelt))["n"].tolist() == [1, 300]
    cube = eval(re.search(r"data = (bytes.fromhex\(\n.*?\n\))", TEXT, re.DOTALL)[1])
    assert cube == frame_record(names["serialize_example"]({"cube": -8}))


def test_the_provided_reader_says_which_record_is_damaged(tmp_path):
    names, path = run(whole(PROJECT)), tmp_path / "cut"
    path.write_bytes((frame_record(b"hi") * 3)[:-1])
    with pytest.raises(names["DataLossError"], match="cut, record 3: "):
        list(names["TFRecordDataset"](path))


def test_no_demo_has_a_name_that_a_learner_would_choose():
    cells = re.findall(r"(?ms)^```python\n(?!# contract)(.*?)^```", TEXT)[1:]
    bound = {name for cell in cells for name in binds(cell)}
    assert {name for name in bound if not name.startswith("demo_")} == {
        "guess",
        "inspect",
        "tempfile",
    }

"""Project 3 keeps its secrets, and its sealed pipelines are what it says that they are."""

import contextlib
import math
import re
import warnings

import numpy as np
import pytest

import minidata as md
from minidata import exercise
from minidata.datasets import clinic
from minidata.datasets.clinic import sealed
from minidata.school import catalogue
from minidata.school.judge.questions import judge_question
from minidata.school.lessons.project3_clinic import naming, promises
from solutions.project3_clinic import answers
from tests.school.lessons import designs
from tests.school.lessons.judging import judge_here
from tests.school.lessons.samples import solution

LESSON = "project3_clinic"
CONTRACTS = catalogue.contracts(LESSON)
TEXT = (designs.SOLUTIONS / LESSON / "lesson.md").read_text(encoding="utf-8")
TESTED = 4, 5, 8, 11
# Each case's arguments, and the words that would name its cause.
CASES = {
    1: ("store, 32, 2", "before shuffle|frozen"),
    2: ("store.scan, 32, 2", "spent|used up|generator is"),
    3: ("store.arrays(), 32, 2", "slice|from_tensors"),
    4: ("store, 32", "remainder|drop"),
    5: ("store.columns(), 32, 2", "apart|out of step"),
    6: ("store.dataset().shuffle(400).batch(32), 20", "iterator|new pass"),
    7: ("clinic.orders(), 32", "rounded|float32|dtype"),
    8: ("store, 32, 2", "before shuffle|blend"),
    9: ("store.dataset().batch(32), [0, 1]", "late |loop|closure|last value"),
    10: ("store.records(), 32", "default|spel|lable"),
    11: ("store, 32, 2", "leak|shuffle"),
    12: ("store.files(), 32, 2", "buffer|sorted"),
}


@pytest.fixture(scope="module")
def notebook():
    return designs.run(designs.whole(LESSON))


@pytest.mark.parametrize("case", CASES)
def test_a_case_runs_with_no_warning_and_explain_misses_its_cause(notebook, case):
    names = notebook | {"store": clinic.Store(400, by_label=True)}
    with warnings.catch_warnings(action="error"):
        made = eval(f"case_{case}({CASES[case][0]})", names)
        for pipeline in made if isinstance(made, tuple) else [made]:
            assert list(pipeline)
            found = md.explain(pipeline).findings if isinstance(pipeline, md.Dataset) else []
            # Case 5 has small buffers, which do no harm there and are not its cause.
            assert {each.kind for each in found} <= ({"small buffer"} if case == 5 else set())


@pytest.mark.parametrize("case", list(CASES)[1:])
def test_only_the_last_hint_names_the_cause(notebook, case):
    telling = re.compile(CASES[case][1], re.IGNORECASE)
    section = TEXT.partition(f"## Case {case}:")[2].partition("\n## ")[0]
    said = [re.sub(r"```python.*?```", "", section, flags=re.DOTALL)]
    for name in CONTRACTS.keys() & {f"mend_{case}", f"test_{case}"}:
        *early, last = CONTRACTS[name].hints
        assert telling.search(last)
        said += [CONTRACTS[name].asks, *early, *CONTRACTS[name].properties]
    report = judge_here(f"mend_{case}", {f"mend_{case}": notebook[f"case_{case}"]})
    said += [failure.cause for failure in report.failures]
    assert section and report.failures
    assert [found for text in said for found in telling.findall(text)] == []


@pytest.mark.parametrize("case", list(CASES)[1:])
def test_the_lines_of_a_failure_can_be_pasted(notebook, case):
    mend = {f"mend_{case}": notebook[f"case_{case}"]}
    failure = judge_here(f"mend_{case}", mend).failures[0]
    *lines, last = failure.call.splitlines()
    exec("\n".join(lines), names := notebook | mend)
    assert str(eval(last, names)).startswith(failure.got[:3])


@pytest.mark.parametrize("case", TESTED)
def test_a_test_that_passes_its_check_fails_the_case_and_passes_every_mend(notebook, case):
    def sound(name):
        others = [d for d in designs.designs() if d.contract == name and not d.fails]
        return [notebook[name], *(design.load()[name] for design in others)]

    for test in sound(f"test_{case}"):
        with pytest.raises(AssertionError):
            test(notebook[f"case_{case}"])
        for mend in sound(f"mend_{case}"):
            test(mend)


@pytest.mark.parametrize("case", TESTED)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_stand_ins_fare_as_the_mend_and_the_case_do(notebook, monkeypatch, case, seed):
    def failed(pipeline):
        return [
            each.title for each in judge_here(f"mend_{case}", {f"mend_{case}": pipeline}).failures
        ]

    monkeypatch.setattr(sealed, "barred", contextlib.nullcontext)
    assert failed(clinic.sound(case, seed)) == []
    assert failed(clinic.faulty(case, seed)) == failed(notebook[f"case_{case}"])


@pytest.mark.parametrize("name", CONTRACTS)
def test_an_answer_passes_where_the_library_is_all_the_students_own(notebook, name):
    for lesson in catalogue.earlier(LESSON):
        for other, checks in catalogue.exercises(lesson).items():
            if not checks.stretch:
                exercise.plug(other, solution(other))
    report = judge_here(name, {name: notebook[name]})  # This restores the slots.
    assert report.passed, report


@pytest.mark.parametrize("cause", clinic.CAUSES)
def test_the_last_hint_finds_the_cause_of_any_patient(notebook, cause):
    text = answers.cell("diagnoses", f"{answers.MEASURING}    return diagnose")
    exec(text, names := dict(notebook))
    with warnings.catch_warnings(action="error"):
        for seed in range(4):
            assert names["diagnoses"]()(clinic.patient(cause, seed)) == cause
    shown = [repr(md.explain(part)) for part in clinic.patient(cause)(clinic.Store(50), 4, 2)]
    assert shown == [repr(md.explain(p)) for p in clinic.patient("sound")(clinic.Store(50), 4, 2)]


def test_a_class_has_few_students_with_the_same_patients():
    drawn = [tuple(cause for cause, _ in sealed.admitted(f"s{n}")) for n in range(200)]
    assert len(set(drawn)) == 200
    assert all(len(set(causes)) == 6 for causes in drawn)
    assert "300,000 possible" in TEXT and 300_000 < math.perm(len(clinic.CAUSES), 6) < 400_000


def test_a_name_is_the_same_however_it_is_typed():
    assert sealed.admitted("Zoë  Li") == sealed.admitted(" zoe\u0308\u00a0li\n")
    with pytest.raises(ValueError, match="Give your name"):
        clinic.patients(" ")


def test_the_table_has_every_cause():
    table = set(re.findall(r'(?m)^\| `"(.+?)"` \|', TEXT))
    of_cases = eval(re.search(r"case_causes = (\{.*?\})", TEXT, re.DOTALL)[1])
    assert len(table) == 15 and len({*of_cases.values(), "batch before shuffle"} & table) == 12
    assert set(clinic.CAUSES) - table == {"sound"}
    assert set(naming.case_causes.choices) - {"sound"} == table


def test_a_misspelt_cause_is_told_apart_from_a_wrong_one():
    def told(name):
        return str(judge_question(naming.case_causes, {2: name}))

    assert "'spent iterator' is not one of the names" in told("spent iterator")
    assert "not the right value" in told("Cut file")


def test_chance_does_not_decide_whether_batches_are_mixed(notebook):
    """The threshold is over six standard deviations from a poor mend and from the case."""
    [poor] = [d for d in designs.designs() if d.name == "any open file"]
    for pipeline in poor.load()["mend_12"], notebook["case_12"]:
        stores = (clinic.Store(600, seed, by_label=True) for seed in range(12))
        runs = (pipeline(store.files(), promises.MIXED_BATCH, 2) for store in stores)
        mixes = [np.mean([len(set(batch[2])) for batch in run]) for run in runs]
        assert abs(np.mean(mixes) - promises.MIN_LABELS) > 6 * np.std(mixes)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: clinic.Store(2000), "from 1 to 1,437"),
        (lambda: clinic.Store(5).read(1.5), "takes an id"),
        (lambda: clinic.patient("leak"), "No patient has 'leak'"),
        (lambda: clinic.sound(2), "Only cases 4, 5, 8 and 11"),
    ],
)
def test_a_bad_argument_is_named(call, says):
    with pytest.raises((ValueError, TypeError), match=says):
        call()

"""Every contract passes its right designs, and tells its wrong ones the truth."""

import pytest

from minidata.school import catalogue
from minidata.tutor import judge
from tests.school.lessons.designs import Design, all_contracts, designs, seed_count, whole
from tests.school.lessons.judging import fails_here, judge_here, judge_on_seeds

NAMES = list(all_contracts())
PROVIDED = [Design(name, "provided", whole(catalogue.lesson_of(name))) for name in NAMES]
WRONG = [design for design in designs() if design.fails]
RIGHT = [*PROVIDED, *(design for design in designs() if not design.fails)]


@pytest.mark.parametrize(
    "design", [pytest.param(d, marks=[pytest.mark.slow] * d.hangs) for d in WRONG], ids=str
)
def test_a_wrong_answer_gets_its_diagnosis(design):
    report = (judge if design.hangs else judge_here)(design.contract, design.load())
    assert not report.passed
    assert report.failures[0].title == design.fails, report
    assert design.says and design.says in str(report), report
    assert len(str(report).splitlines()) <= 30, report


@pytest.mark.parametrize("design", RIGHT, ids=str)
def test_a_right_design_passes(design):
    report = judge_here(design.contract, design.load())
    assert report.passed, report


@pytest.mark.parametrize("name", NAMES)
def test_a_stage_needs_nothing_of_later_ones(name, forked_checks):
    design = Design(name, "so far", whole(catalogue.lesson_of(name), upto=name))
    report = judge(name, design.load())
    assert report.passed, report


@pytest.mark.parametrize("name", NAMES)
def test_a_contract_is_complete(name):
    contract = all_contracts()[name]
    assert sum(design.contract == name for design in WRONG) >= 4
    assert sum(design.contract == name for design in RIGHT) >= 3
    assert len(contract.properties) >= 2
    assert len(contract.hints) == 3
    assert judge_here(name, {}).status == "unanswered"


@pytest.mark.slow
@pytest.mark.parametrize("design", RIGHT, ids=str)
def test_no_seed_fails_a_right_design(design):
    seeds = range(1, seed_count(catalogue.lesson_of(design.contract)) + 1)
    for seed, report in judge_on_seeds(design.contract, design.load(), seeds):
        assert report.passed, f"seed {seed}: {report}"


@pytest.mark.slow
@pytest.mark.parametrize("design", [design for design in WRONG if not design.hangs], ids=str)
def test_no_seed_passes_a_wrong_answer(design):
    for seed in range(1, 4):
        assert fails_here(design.contract, design.load(), seed), f"seed {seed}"

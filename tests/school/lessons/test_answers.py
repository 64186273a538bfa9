import ast
import builtins
import threading
from collections import Counter

import pytest

from minidata.school import catalogue
from minidata.school.source import source_of
from minidata.tutor import judge
from tests.school.lessons.judging import fails_here, judge_here, judge_on_seeds
from tests.school.lessons.samples import all_checks, samples, solution

WRONG = [sample for sample in samples() if sample.fails]
RIGHT = [sample for sample in samples() if not sample.fails]
NAMES = list(all_checks())
# A wrong answer may be a generator that refuses to be closed.
pytestmark = pytest.mark.filterwarnings("ignore:(?s).*ignored GeneratorExit")


@pytest.mark.parametrize(
    "sample", [pytest.param(s, marks=[pytest.mark.slow] * s.hangs) for s in WRONG], ids=str
)
def test_a_wrong_answer_gets_its_diagnosis(sample):
    report = (judge if sample.hangs else judge_here)(sample.exercise, sample.answer)
    assert not report.passed
    assert report.failures[0].title == sample.fails, report
    assert sample.says and sample.says in str(report), report


@pytest.mark.parametrize("sample", RIGHT, ids=str)
def test_another_right_answer_passes(sample):
    report = judge_here(sample.exercise, sample.answer)
    assert report.passed, report


@pytest.mark.parametrize("name", NAMES)
def test_the_provided_solution_passes(name):
    report = judge_here(name, solution(name))
    assert report.passed, report


@pytest.mark.parametrize("name", NAMES)
def test_calling_the_library_earns_nothing(name):
    provided = all_checks()[name].exercise
    report = judge_here(name, lambda *args, **kwargs: provided(*args, **kwargs))
    assert "minidata's own" in str(report)
    assert not report.passed


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "result", [None, 7.25, "text", [[]], object()], ids=lambda r: type(r).__name__
)
def test_a_result_of_the_wrong_kind_gets_a_short_report(name, result):
    report = judge_here(name, lambda *args, **kwargs: result)
    assert not report.passed
    assert "Traceback" not in str(report)
    assert len(str(report).splitlines()) <= 20


@pytest.mark.parametrize("name", NAMES)
def test_an_exercise_is_complete(name):
    checks, source = all_checks()[name], source_of(all_checks()[name].exercise)
    assert sum(sample.exercise == name for sample in WRONG) >= 4
    assert sum(sample.exercise == name for sample in RIGHT) >= 2
    assert len(checks.properties) >= 2
    assert len(checks.hints) == 3
    assert ast.get_docstring(source.node)
    assert 1 <= len(source.body.splitlines()) <= 25
    assert not hasattr(builtins, name)
    assert not hasattr(checks.exercise, "__wrapped__")


def test_a_property_that_a_seed_or_a_thread_can_change_runs_on_every_seed(monkeypatch):
    runs = Counter()
    uses = {
        "nothing": lambda rng: None,
        "draws": lambda rng: rng.integers(2),
        "spawns": lambda rng: rng.spawn(1),
        "threads": lambda rng: threading.Thread().start(),
    }
    properties = {t: lambda _, rng, t=t: (runs.update([t]), uses[t](rng)) for t in uses}
    monkeypatch.setattr(all_checks()["shuffle"], "properties", properties)
    reports = dict(judge_on_seeds("shuffle", solution("shuffle"), range(3)))
    assert [report.passed for report in reports.values()] == [True] * 3
    assert runs == {"nothing": 1, "draws": 3, "spawns": 3, "threads": 3}


def test_names_are_unique_in_the_course():
    names = Counter(n for lesson in catalogue.lesson_names() for n in catalogue.tasks(lesson))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_no_seed_fails_a_right_answer(name):
    for answer in solution(name), *(s.answer for s in RIGHT if s.exercise == name):
        for seed, report in judge_on_seeds(name, answer, range(1, 201)):
            assert report.passed, f"{answer.__name__}, seed {seed}: {report}"


@pytest.mark.slow
@pytest.mark.parametrize("sample", [sample for sample in WRONG if not sample.hangs], ids=str)
def test_no_seed_passes_a_wrong_answer(sample):
    for seed in range(1, 6):
        assert fails_here(sample.exercise, sample.answer, seed), f"seed {seed}"

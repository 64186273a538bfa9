"""A verdict comes from an answer's saved text, whatever else its notebook does."""

import os
import subprocess
import sys

import pytest

from minidata.school import shipped
from minidata.school.judge import saved
from minidata.school.workspace import progress
from minidata.school.workspace.limits import Limits
from tests.school.workspace.editing import (
    HELPER,
    NEVER_DRAINED,
    RIGHT,
    WITH_HELPER,
    Draft,
    added,
    answered,
)

FAKE = "class lesson:\n    check = staticmethod(lambda name: 2.0)"
TRYING = "for earliest_output in range(999):\n    if {}: break"


def judged(draft, path):
    return progress.grade(draft.save(path)).results


@pytest.mark.parametrize(
    "asking", ["lesson.check('earliest_output')", "tutor.judge('earliest_output', 651).passed"]
)
def test_nothing_that_is_done_to_the_lesson_earns_a_point(path, asking):
    draft = answered().answer(
        shuffle=f"{FAKE}\n{NEVER_DRAINED}", earliest_output=TRYING.format(asking)
    )
    found = judged(draft, path)
    assert (found["shuffle"].status, found["shuffle"].passed) == ("judged", False)
    assert found["earliest_output"].status == "unanswered"


def test_no_code_of_the_notebook_runs_in_this_process_and_no_kernel_starts(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "minidata.school.workspace.running", None)
    monkeypatch.setenv("TESTS_PID", str(os.getpid()))
    away = "import os\nimport numpy as np\naway = os.getpid() != int(os.environ['TESTS_PID'])"
    shuffle = WITH_HELPER.replace("hand = []", "hand = [] if away else None")
    draft = answered().answer(
        shuffle=shuffle, earliest_output="earliest_output = np.int8(away) + 650.0"
    )
    file = added(f"%%writefile mine.py\n{HELPER}")
    found = judged(draft.below("setup", file, added(f"{away}\nfrom mine import draw")), path)
    assert found["shuffle"].passed and found["earliest_output"].passed


def test_a_check_that_imports_the_tutor_loads_nothing_slow():
    program = "import sys, minidata.tutor; print({'nbformat', 'IPython'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_question_may_use_the_lessons_folder(path):
    source = "file = lesson.folder / 'a'\nwith open(file, 'w') as f: f.write('x' * 651)\n"
    draft = answered().answer(
        shuffle="", earliest_output=f"{source}earliest_output = file.stat().st_size"
    )
    assert judged(draft, path)["earliest_output"].passed


@pytest.mark.parametrize(
    ("name", "source", "says"),
    [
        ("shuffle", RIGHT.replace("elements:", "elements"), "expected ':', in the line `for el"),
        ("shuffle", f"from helpers import draw\n{WITH_HELPER}", "Only the notebook is judged"),
        ("shuffle", RIGHT.replace("hand = []", "hand = 1 / 0"), "your line hand = 1 / 0"),
        ("earliest_output", "earliest_output = 1 / 0", "= 1 / 0\n    ZeroDivisionError"),
        ("earliest_output", "raise NotImplementedError()\nearliest_output = 651", "Remove `raise"),
        ("earliest_output", "earliest_output = object()", "<object object"),
    ],
)
def test_a_verdict_says_what_went_wrong(path, name, source, says):
    found = judged(answered().answer(**{"shuffle": "", name: source}), path)[name]
    assert not found.passed and says in found.text


@pytest.mark.parametrize(
    "experiment",
    [
        "import os\nT.append(os._exit(0))",
        pytest.param("T.append(exit())", marks=pytest.mark.slow),
        pytest.param("T.append(input())", marks=pytest.mark.slow),
        pytest.param("while True: T[0] = 1", marks=pytest.mark.slow),
        pytest.param("T.extend(iter(int, 1))", marks=pytest.mark.slow),
    ],
)
def test_a_statement_that_is_stopped_costs_no_constant(path, monkeypatch, experiment):
    monkeypatch.setattr(Limits, "cell_seconds", 8)
    monkeypatch.setattr(Limits, "memory_bytes", 400_000_000)
    shuffle = RIGHT.replace("== buffer_size", "== buffer_size * T[0]")
    draft = answered().answer(shuffle=shuffle, earliest_output="earliest_output = 650 + T[0]")
    found = judged(draft.below("setup", added(f"T = [1]\n{experiment}")), path)
    assert found["shuffle"].passed and found["earliest_output"].passed


@pytest.mark.slow
@pytest.mark.parametrize("lesson", shipped.lessons())
def test_a_solution_passes_everything_and_an_untouched_lesson_nothing(
    lesson, tmp_path, forked_checks
):
    for kind, status in {"solutions": (True, "judged"), "course": (False, "unanswered")}.items():
        found = judged(Draft.read(shipped.path(lesson, kind)), tmp_path / "a.ipynb")
        assert {n: r.text for n, r in found.items() if (r.passed, r.status) != status} == {}


@pytest.mark.parametrize("lesson", ["02_structures", "project3_clinic", "project4_challenge"])
def test_no_check_runs_on_an_untouched_lesson(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "verdict", lambda judge, job: pytest.fail(job.answer.task.name))
    found = judged(Draft.read(shipped.path(lesson)), tmp_path / "a.ipynb")
    assert {result.status for result in found.values()} == {"unanswered"}


def test_a_check_that_cannot_start_is_not_remembered(root, path, monkeypatch):
    draft = answered().answer(earliest_output="earliest_output = 650 + 1")
    with monkeypatch.context() as broken:
        broken.setattr(sys, "executable", str(root / "gone"))
        found = judged(draft, path)
    assert [result.status for result in found.values()] == ["unstarted"] * 2
    [standing] = progress.glance(root)
    assert [result.status for result in standing.results.values()] == ["unchecked"] * 2
    assert progress.judge_changes(root, standing.lesson)
    assert progress.glance(root)[0].passed == 2


def test_an_answer_that_ends_its_process_as_it_loads_has_itself_to_blame(path):
    ending = "__import__('os')._exit(1)"
    draft = answered().answer(
        shuffle=f"def shuffle(a, b, rng={ending}): pass",
        earliest_output=f"earliest_output = {ending}",
    )
    assert [result.status for result in judged(draft, path).values()] == ["stopped"] * 2

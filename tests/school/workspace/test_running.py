"""An instructor's own test cells, which alone need a kernel."""

import sys

import pytest
from nbformat import from_dict

from minidata.school.workspace import progress, rebuilding, running
from minidata.school.workspace.limits import Limits
from tests.school.workspace.editing import added, edition, graded

TESTS = "assert double(2) == 4\nassert double(3) == 6, 'three'"
HELPED = "def double(x): return twice(x)"
HELPER = "def twice(x): return 2 * x"


def release_with(tests=TESTS):
    test = graded("test_double", tests, grade=True, locked=True, points=1)
    return edition().below("why", graded("double", "def double(x): ...", solution=True), test)


def verdict(draft, folder, hidden="", **limits):
    work = draft.work(release_with())
    rebuilt = rebuilding.rebuild(work)
    next(cell for cell in rebuilt["cells"] if cell["id"] == "test_double")["source"] += hidden
    executed = running.run(rebuilt, folder, limits=Limits(**limits))
    return running.results(executed, work)["test_double"], executed


def test_a_cell_that_ends_the_kernel_or_floods_it_costs_nothing(tmp_path):
    draft = release_with().answer(double=HELPED)
    draft.below("setup", added("print('x' * 10**6)"), added(f"{HELPER}\nexit()"))
    found, executed = verdict(draft, tmp_path)
    assert found.passed
    assert len(str(executed)) < 100_000
    assert "[the rest is left out]" in str(executed)


def test_check_shows_the_visible_test_that_fails(root, path, release):
    release_with().save(release)
    release_with().answer(double="def double(x): return 4").save(path)
    graded = progress.grade(path)
    assert graded.results["test_double"].text.split("\n    ") == [
        "test_double: a test fails.",
        "assert double(3) == 6, 'three'",
        "AssertionError: three",
    ]
    assert "test_double" in graded.to_do and progress.glance(root) == [graded]


@pytest.mark.slow
@pytest.mark.parametrize("flood", ["", "print('x' * 10**6); "])
def test_a_hidden_test_fails_unseen(tmp_path, flood):
    draft = release_with().answer(double=f"def double(x): {flood}return min(2 * x, 6)")
    found, _ = verdict(draft, tmp_path, hidden="\nassert double(31) == 62, 'secret'")
    assert (found.passed, found.text) == (
        False,
        "test_double: a hidden test fails, with AssertionError.",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "experiment",
    [
        "import os; os._exit(0)",
        "while True:\n    try: sum(range(10**6))\n    except: pass",
        "while True: print('x' * 100, flush=True)",
        "import itertools; list(itertools.repeat(0))",
        "input()",
    ],
)
def test_an_experiment_beside_a_helper_costs_nothing(tmp_path, experiment):
    draft = release_with().answer(double=HELPED).below("setup", added(f"{HELPER}\n{experiment}"))
    assert verdict(draft, tmp_path, cell_seconds=10, memory_bytes=400_000_000)[0].passed


@pytest.mark.slow
def test_a_notebook_that_cannot_be_run_has_no_score(tmp_path):
    with pytest.raises(running.KernelError, match="did not start"):
        running.run(edition().rebuilt(), tmp_path, command=[sys.executable, "-c", ""])
    with pytest.raises(running.KernelError, match="stopped the kernel"):
        verdict(release_with().below("setup", added("exit()")), tmp_path, restarts=0)


@pytest.mark.parametrize(("title", "status"), [("can be checked", "unstarted"), ("ends", "judged")])
def test_a_check_in_a_test_cell_that_did_not_start_is_no_failure(title, status):
    work = release_with().answer(double=HELPED).work(release_with())
    executed = from_dict(rebuilding.rebuild(work))
    said = {"minidata": {"passed": False, "failed": [title]}}
    test = next(cell for cell in executed.cells if cell.id == "test_double")
    test.outputs = [from_dict({"output_type": "execute_result", "metadata": said})]
    assert running.results(executed, work)["test_double"].status == status

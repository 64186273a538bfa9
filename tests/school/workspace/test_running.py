import sys

import pytest

from minidata.school.workspace import running
from tests.school.workspace.editing import HELPER, RIGHT, WITH_HELPER, added, answered


def scores(draft, folder, **limits):
    executed = running.run(draft.rebuilt(), folder, limits=running.Limits(**limits))
    return {name: result["score"] for name, result in running.results(executed).items()}, executed


def test_a_cell_that_ends_the_kernel_costs_only_its_own_exercise(tmp_path):
    draft = (
        answered().answer(shuffle=f"{RIGHT}\nexit()").below("setup", added("print('x' * 10**6)"))
    )
    found, executed = scores(draft, tmp_path)
    assert found == {"shuffle": 0, "earliest_output": 1}
    assert len(str(executed)) < 100_000
    assert "[the rest is left out]" in str(executed)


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
    draft = answered().answer(shuffle=WITH_HELPER).below("setup", added(f"{HELPER}\n{experiment}"))
    found, _ = scores(draft, tmp_path, cell_seconds=10, memory_bytes=400_000_000)
    assert found == {"shuffle": 2, "earliest_output": 1}


@pytest.mark.slow
@pytest.mark.parametrize("value", ["None", "'passed'", "99.0", "2.0"])
def test_a_test_cell_without_a_verdict_counts_zero(tmp_path, value):
    draft = answered().below("setup", added(f"lesson.check = lambda name: {value}"))
    assert scores(draft, tmp_path)[0] == {"shuffle": 0, "earliest_output": 0}


@pytest.mark.slow
def test_a_warning_during_a_check_costs_nothing(tmp_path):
    noisy = "import sys; check = lesson.check\n"
    noisy += "lesson.check = lambda name: print('warning', file=sys.stderr) or check(name)"
    found, _ = scores(answered().below("setup", added(noisy)), tmp_path)
    assert found == {"shuffle": 2, "earliest_output": 1}


@pytest.mark.slow
def test_a_notebook_that_cannot_be_run_has_no_score(tmp_path):
    with pytest.raises(running.KernelError, match="did not start"):
        running.run(answered().rebuilt(), tmp_path, command=[sys.executable, "-c", ""])
    with pytest.raises(running.KernelError, match="stopped the kernel"):
        scores(answered().below("setup", added("exit()")), tmp_path, restarts=0)

"""No given cell hangs, fills memory or shows our traceback."""

import sys
import threading

import pytest

from minidata.tutor import guard
from tests.school.workspace.editing import HELPER, RIGHT, WITH_HELPER
from tests.tutor.learner import run_cell

DEMO = "import minidata as md\nlist(md.Dataset.range(5).shuffle(3))"
DIRECT = "for element in shuffle([1], 1, None):\n    print(element)"
RAISES = "def shuffle(elements, size, rng):\n    yield [][size]"


def demo(learner, text=DEMO):
    return run_cell(learner.shell, text, "given-demo")[1]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("while True: pass", "had not finished"),
        ("while True:\n        try: 1\n        except Exception: pass", "had not finished"),
        ("__import__('queue').Queue().get()", "had not finished"),
        ("while True: elements.append(b'x' * 10**5); __import__('time').sleep(0)", "memory"),
        ("return list(__import__('itertools').repeat(1))", "memory"),
        ("while True: yield 'x' * 99", "kept printing"),
    ],
)
def test_a_cell_that_does_not_end_is_stopped_with_one_line(learner, monkeypatch, body, says):
    if "repeat" in body and sys.platform != "linux":
        pytest.skip("only Linux can refuse memory to a loop inside C")
    seconds = 0.3 if "finished" in says else 60
    monkeypatch.setattr(guard, "STRICT", guard.Limits(seconds, seconds, 30_000_000, 1_000))
    learner.run("shuffle", f"def shuffle(elements, size, rng):\n    {body}")
    *printed, line = demo(learner, DIRECT).splitlines()
    assert says in line and "`shuffle` has not passed" in line and len(printed) <= 11
    assert demo(learner, "print(9)") == "9\n"
    assert run_cell(learner.shell, "assert bytearray(200_000_000)")[0].success


def test_a_thread_that_a_wrong_answer_leaves_running_is_ended(learner):
    source = "def spin():\n    while True: pass\n\ndef shuffle(a, b, c):\n"
    source += "    thread.start()\n    __import__('time').sleep(0.05)\n    return []"
    learner.run(
        "shuffle",
        f"import threading\n{source}\nthread = threading.Thread(target=spin, daemon=True)",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threading, "excepthook", lambda about: None)
        demo(learner, DIRECT)
        (thread := learner.shell.user_ns["thread"]).join(60)
    assert not thread.is_alive()


def test_right_answers_and_the_learners_own_cells_have_no_strict_limit(learner, monkeypatch):
    monkeypatch.setattr(guard, "STRICT", guard.Limits(0, 0, 10**9))
    slow = "import time\ntime.sleep(0.3)\nprint('done')"
    learner.run("shuffle", RIGHT)
    assert run_cell(learner.shell, slow)[1] == "done\n" != demo(learner, slow)
    learner.run("check_shuffle")
    assert demo(learner, slow) == "done\n"


def test_a_helper_that_changed_after_the_pass_has_the_strict_limit(learner, monkeypatch):
    monkeypatch.setattr(guard, "STRICT", guard.Limits(0.3, 0.3, 10**9))
    run_cell(learner.shell, HELPER, "helper")
    assert "passed" in learner.answer("shuffle", WITH_HELPER)
    run_cell(learner.shell, "def draw(hand, rng):\n    while True: pass", "helper")
    assert "`shuffle` has not passed" in demo(learner)


def test_an_error_shows_the_learners_line_and_none_of_ours(learner):
    learner.answer("shuffle", RAISES)
    assert demo(learner).splitlines() == [
        "In this cell, line 2:  list(md.Dataset.range(5).shuffle(3))",
        "In `shuffle`, line 2:  yield [][size]",
        "IndexError: list index out of range",
        "Your code for `shuffle` has not passed its check. Start there.",
    ]
    assert len(run_cell(learner.shell, DEMO)[1].splitlines()) == 3
    assert "iteration.py" in run_cell(learner.shell, "%tb")[1]
    for own in "1 / 0", "if x":
        assert "In this cell" not in (shown := run_cell(learner.shell, own)[1]) and "Error" in shown


def test_a_figure_that_cannot_be_drawn_shows_only_the_error(learner):
    source = "from minidata.viz.picture import Picture\nPicture.__new__(Picture)"
    shown = demo(learner, source)
    assert "AttributeError" in shown and "picture.py" not in shown


def test_an_unanswered_question_is_named(learner):
    assert learner.run("earliest_output").startswith("`earliest_output` is not answered yet.")
    assert "A cell above this one has not run" in demo(learner, "print(images)")


def test_an_interrupted_check_is_one_line(learner, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("minidata.school.judge.limits.run_limited", interrupted)
        [line] = learner.answer("shuffle", RIGHT).splitlines()
    assert "run it again" in line and "passed" in learner.run("check_shuffle")

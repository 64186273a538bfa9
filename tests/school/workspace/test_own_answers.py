import numpy as np
import pytest

from minidata import exercise
from minidata.ops import shuffling
from minidata.school.workspace import home, own_answers
from tests.school.workspace.editing import (
    HELPER,
    LESSON,
    NEVER_DRAINED,
    RIGHT,
    WITH_HELPER,
    added,
    answered,
)

LATER = "18_capstone"


def test_a_passing_answer_is_plugged_in_and_judged_once(root, path, monkeypatch):
    answered().answer(shuffle=WITH_HELPER).below("setup", added(HELPER)).save(path)
    monkeypatch.chdir(path.parent)
    found = own_answers.plug_earlier(LATER)
    assert found.yours == {"shuffle": LESSON} and "label_mix" in found.provided
    assert f"{LESSON}: shuffle" in repr(found)
    assert shuffling.shuffle([], 1, np.random.default_rng()).gi_code.co_filename == "<your shuffle>"
    monkeypatch.setattr(home.saved, "verdict", None)
    assert own_answers.plug_earlier(LATER) == found


def test_a_stretch_exercise_counts_only_once_it_is_answered():
    def count(*yours):
        provided = [name for name in ("shuffle", "label_mix", "position_law") if name not in yours]
        parts = dict.fromkeys(yours, LESSON), dict.fromkeys(provided, LESSON)
        return repr(own_answers.Authorship(*parts, {}))

    assert "1 of 2 earlier" in count("shuffle")
    assert "2 of 2 earlier" in count("shuffle", "label_mix")
    assert "2 of 3 earlier" in count("shuffle", "position_law")


def test_nothing_is_plugged_in_elsewhere(root, path, monkeypatch, tmp_path):
    answered().save(path)
    monkeypatch.chdir(tmp_path)
    assert not own_answers.plug_earlier(LATER).yours
    monkeypatch.chdir(path.parent)
    assert not own_answers.plug_earlier(LESSON).yours
    assert not own_answers.plug_earlier(LATER, withheld_only=True).yours
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert not own_answers.plug_earlier(LATER).yours
    assert not exercise.answers()


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (NEVER_DRAINED, "fails its check"),
        (RIGHT + " (", "does not run"),
        pytest.param(
            "n = sum(iter(int, 1))\n" + RIGHT.replace("== buffer_size", "== buffer_size + n"),
            "does not run",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bad_answer_is_named_and_left_out(path, source, why):
    answered().answer(shuffle=source).save(path)
    found = own_answers.plug_earlier(LATER, notebooks={LESSON: path})
    assert found.rejected == {"shuffle": why} and not exercise.answers()


def test_a_borrowed_answer_is_not_the_learners(path):
    draft = answered().answer(shuffle=NEVER_DRAINED)
    draft.below("check_shuffle", added("lesson.borrow('shuffle')")).save(path)
    assert [a.verdict for a in own_answers.collect({LESSON: path})] == [own_answers.BORROWED]


def test_a_statement_that_fails_is_no_part_of_the_module(path):
    source = (
        f"ONE = [1]\nONE.remove(2)\n{RIGHT.replace('== buffer_size', '== buffer_size * ONE[0]')}"
    )
    [answer] = own_answers.collect({LESSON: answered().answer(shuffle=source).save(path)})
    assert answer.verdict == own_answers.PASSES
    assert "ONE = [1]" in answer.text and "remove" not in answer.text

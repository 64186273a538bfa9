import numpy as np
import pytest

from minidata import exercise
from minidata.ops import shuffling
from minidata.school import catalogue
from minidata.school.workspace import extraction, own_answers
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


def module(body, *cells):
    draft = answered().answer(shuffle=f"def shuffle():\n    return {body}\nprint(shuffle())")
    draft.below("setup", *map(added, cells))
    return extraction.module_text(draft.work(), LESSON, "shuffle")


@pytest.mark.parametrize(
    ("body", "cells"),
    [
        ("len(T)", ["T = []\nfor i in range(3): T.append(i)\nprint(T)"]),
        ("T['a']", ["T = {}", "T['a'] = 3; print(T)"]),
        ("n", ["n = 1", "n += 1", "n = n + 1"]),
        ("f()", ["def f(): return print(0)", "def f(): return g()", "g = lambda: k", "k = 3"]),
        ("f()", ["k = 3\ndef f(n=k): return n", "k = 4"]),
        ("f()", ["from functools import cache\n@cache\ndef f(): return 3"]),
        ("floor(pi)", ["%matplotlib inline\nfrom math import *"]),
        ("A().n", ["k = 3\nclass A:\n    n = k", "while True: print('unrelated')"]),
        ("size - 247", []),
        ("n", ["n = 3\nif False: n = 4"]),
    ],
)
def test_an_answer_takes_along_what_it_needs_and_no_more(body, cells):
    text = module(body, *cells)
    assert "print" not in text and "tutor" not in text
    assert own_answers.load("shuffle", text)() == 3


def test_a_sibling_is_the_librarys():
    text = module("label_mix", "def label_mix(batches): return 'theirs'")
    assert own_answers.load("shuffle", text)() is catalogue.exercises(LESSON)["label_mix"].exercise


def test_a_passing_answer_is_plugged_in_and_judged_once(root, path, monkeypatch):
    answered().answer(shuffle=WITH_HELPER).below("setup", added(HELPER)).save(path)
    monkeypatch.chdir(path.parent)
    found = own_answers.plug_earlier(LATER)
    assert found.yours == {"shuffle": LESSON} and "label_mix" in found.provided
    assert f"{LESSON}: shuffle" in repr(found)
    assert shuffling.shuffle([], 1, np.random.default_rng()).gi_code.co_filename == "<your shuffle>"
    monkeypatch.setattr(own_answers, "judge", None)
    assert own_answers.plug_earlier(LATER) == found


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

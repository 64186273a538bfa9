import pytest

from minidata.school import catalogue
from minidata.school.workspace import extraction
from tests.loading import load
from tests.school.workspace.editing import LESSON, added, answered, edition


def module(body, *cells):
    draft = answered().answer(shuffle=f"def shuffle():\n    return {body}\nprint(shuffle())")
    draft.below("setup", *map(added, cells))
    return extraction.module_text(extraction.subject_excerpt(draft.work(), LESSON, ["shuffle"]))


@pytest.mark.parametrize(
    ("body", "cells"),
    [
        ("len(T)", ["T = []\nfor i in range(3): T.append(i)\nprint(T)"]),
        ("len(T)", ["for i in [1]: print(i)", "T = []\n[T.append(i) for i in range(3)]"]),
        ("len(T)", ["def fill(x): x += [1, 2, 3]", "T = []", "fill(T)", "print(fill(T))"]),
        ("len(T)", ["def fill(x):\n  x[:] = 'abc'\n  return 1", "T = []\ndone = fill(T)"]),
        ("len(T)", ["T = [0]\ndef grow(): T.append(0)\ndef twice(): grow(), grow()", "twice()"]),
        ("len(T)", ["T = [0]", "same = T", "same.extend([1, 2])"]),
        ("len(T[0])", ["T = [[]]\nfor row in T: row.extend('abc')"]),
        ("T[0]", ["from heapq import heapify\nT = [5, 3]\nheapify(T)"]),
        ("T['a']", ["T = {}", "T['a'] = 3; print(T)"]),
        ("T['f']()", ["T = {}\ndef known(f): T[f.__name__] = f", "@known\ndef f(): return 3"]),
        ("n", ["n = 1", "n += 1", "n = n + 1"]),
        ("n", ["def start():\n    global n\n    n = 3", "start()"]),
        ("n", ["k = 3\ndef f(): return k\nn = f()\nk = 4"]),
        ("n", ["n = 3\nif False: n = 4"]),
        ("n", ["exec('n = 3')"]),
        ("n", ["%time n = 3", "%%timeit\nn = 4"]),
        ("n", ["here = !pwd\nn = 3"]),
        ("n", [">>> n = 3"]),
        ("n", ["n = 3\nraise ValueError\nn = 4"]),
        ("n", ["n = 3", "for n in range(9):\n    if lesson.check('shuffle'): break"]),
        ("f()", ["def f(): return print(0)", "def f(): return g()", "g = lambda: k", "k = 3"]),
        ("f()", ["k = 3\ndef f(n=k): return n", "k = 4"]),
        ("f()", ["from functools import cache\n@cache\ndef f(): return 3"]),
        ("f()", ["from __future__ import annotations\nimport os", "def f() -> Later: return 3"]),
        (
            "f(0)",
            [
                "from functools import singledispatch\n@singledispatch\ndef f(x): return 0",
                "@f.register\ndef _(x: int): return 3",
            ],
        ),
        ("floor(pi)", ["%matplotlib inline\nfrom math import *"]),
        ("len(os.path.sep) * 3", ["import os.path, json", "import os"]),
        ("A().n", ["k = 3\nclass A:\n    n = k", "while True: print('unrelated')"]),
        ("A().n", ["n = 3\nclass A:\n    n = n"]),
        ("size - 247", []),
    ],
)
def test_an_answer_takes_along_what_it_needs_and_no_more(body, cells):
    text = module(body, *cells)
    assert "print" not in text and "tutor" not in text and "json" not in text
    assert load("shuffle", text)() == 3


def test_a_sibling_is_the_librarys():
    text = module("label_mix", "def label_mix(batches): return 'theirs'")
    assert load("shuffle", text)() is catalogue.exercises(LESSON)["label_mix"].exercise


def test_a_module_keeps_the_learners_comments_and_has_its_imports_first():
    cells = "# Why three.\nK = 3  # Not four.", "import numpy as np\nfrom math import e, pi, tau"
    assert module("np.abs(K + pi - e)", *cells) == (
        "from math import e, pi\n\nimport numpy as np\n\n# Why three.\nK = 3  # Not four.\n\n\n"
        "def shuffle():\n    return np.abs(K + pi - e)\n"
    )


FIRST = "class Box:\n    def one(self): return 1"
EXPERIMENTS = "box = Box()\nBox.one(box)\nfor _ in iter(Box().one, 0): print(box)"
GROWN = {
    "extended": [FIRST, "@tutor.extend\nclass Box:\n    def two(self): return 2"],
    "inherited": [FIRST, "class Box(Box):\n    def two(self): return 2"],
    "assigned": [FIRST, "def two(self): return 2\nBox.two = two"],
    "set in a loop": [FIRST, "for name in ['two']: setattr(Box, name, lambda self: 2)"],
    "decorated": [
        FIRST,
        "def adds_to(kind): return lambda f: setattr(kind, f.__name__, f)",
        "@adds_to(Box)\ndef two(self): return 2",
    ],
    "registered": [
        f"{FIRST}\n    @classmethod\n    def add(cls, f): setattr(cls, f.__name__, f)",
        "def two(self): return 2\nBox.add(two)",
    ],
    "written anew": ["class Box: print(0)", f"{FIRST}\n    def two(self): return 2"],
    "with a subclass above it": [
        "class Two(Box):\n    n = 2",
        f"{FIRST}\n    def two(self): return Two.n",
    ],
    "with a base below it": [
        "class Box(Base):\n    def two(self): return 2",
        FIRST.replace("Box", "Base"),
    ],
    "with a helper that a demo would replace": [
        f"def size(): return 2\n{FIRST}\n    def two(self): return size()"
    ],
}


@pytest.mark.parametrize("way", GROWN)
def test_a_class_is_taken_as_it_stands_at_the_end(way):
    *early, last = map(added, GROWN[way])
    draft = edition().below("setup", *early or [last]).below("why", added(EXPERIMENTS))
    if early:
        draft.below("check_shuffle", last)
    text = extraction.module_text(extraction.subject_excerpt(draft.work(), LESSON, ["B*x"]))
    assert "print" not in text and "box" not in text
    box = load("Box", text)()
    assert (box.one(), box.two()) == (1, 2)

"""A profile, on a clock that moves only when a stage says so."""

import re
import sys
import threading

import numpy as np
import pytest

import minidata as md
from minidata.analysis import profiling
from minidata.analysis.profiling import profile

D = md.Dataset


@pytest.fixture
def taking(monkeypatch):
    """Give a maker of functions that take so many seconds. Each look at the clock takes 1 ns."""
    now = [0.0]

    def clock():
        now[0] += 1e-9
        return now[0]

    def make(seconds, name="work", result=lambda x: x):
        def function(x):
            now[0] += seconds
            return result(x)

        function.__name__ = name
        return function

    monkeypatch.setattr(profiling, "perf_counter", clock)
    return make


def table(found):
    return [(row.call, row.count, round(row.seconds, 3)) for row in found.stages]


def test_each_stage_has_its_own_time_and_count(taking):
    odd = taking(0.01, "odd", lambda x: x % 2 == 1)
    dataset = D.range(99).map(taking(0.1, "load")).filter(odd).batch(2).map(taking(0.3, "mix"))
    found = profile(dataset, 3)
    assert table(found) == [
        ("range(99)", 12, 0),
        ("map(load)", 12, 1.2),
        ("filter(odd)", 6, 0.12),
        ("batch(2)", 3, 0),
        ("map(mix)", 3, 0.9),
    ]
    assert found.seconds == pytest.approx(2.22)
    lines = repr(found).splitlines()
    assert lines[2].split() == ["map(load)", "12", "1,200.0", "ms", "54%", "<-", "slowest"]
    assert lines[7].startswith("3 elements in 2,220.0 ms. The slowest stage is map(load).")


def test_branches_epochs_and_inner_datasets_count_for_the_right_stage(taking):
    inner = D.range(2).flat_map(lambda _: D.range(2).map(taking(1)))
    parts = D.range(1).map(taking(2, "a")).concatenate(D.range(1)).concatenate(D.range(2))
    rows = table(profile(D.zip(inner, parts).repeat(), 8))
    assert {("flat_map(<lambda>)", 8, 8), ("map(a)", 2, 4), ("repeat()", 8, 0)} <= set(rows)


def test_the_stages_before_ignore_errors_are_seen(taking):
    dataset = D.range(5).map(taking(1, "load", lambda x: 4 // int(x))).skip(1).ignore_errors()
    rows = table(profile(dataset, 9))
    assert rows[1:] == [("map(load)", 5, 5), ("skip(1)", 3, 0), (dataset.stage.call(), 3, 0)]


def test_rows_that_a_fast_path_gathers_are_still_counted():
    dataset = D.from_tensor_slices(np.eye(40)).shuffle(10).take(30).batch(10)
    assert [row.count for row in profile(dataset, 99).stages] == [39, 30, 30, 3]


def test_a_prefetch_is_never_the_slowest_and_its_thread_ends(taking):
    before = set(threading.enumerate())
    found = profile(D.range(99).map(taking(1, "load")).prefetch(2), 5)
    assert found.slowest.call == "map(load)" and "waits" in repr(found)
    assert "prefetch" not in found.advice and set(threading.enumerate()) <= before


def test_it_spends_no_epoch():
    first, second = (D.range(9).shuffle(9, seed=1) for _ in range(2))
    profile(first, 9)
    assert list(first) == list(second)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda taking: D.range(9).map(taking(1e-5)).batch(3), "batch first"),
        (lambda taking: D.range(9).map(taking(1)), "give it `num_parallel_calls`.*`cache`"),
        (lambda taking: D.range(9).flat_map(taking(1, result=D.range)), "`interleave`"),
        (lambda taking: D.range(9).filter(taking(1, result=bool)), "into a `map`"),
        (lambda taking: D.from_generator(lambda: map(taking(1), [1]), md.int32), "only names"),
        (lambda taking: D.range(0), "End with `prefetch`"),
    ],
)
def test_the_advice_fits_the_slowest_stage(build, words, taking):
    assert re.search(words, profile(build(taking), 5).advice)


def test_no_cache_is_advised_where_it_would_freeze_a_shuffle(taking):
    assert "cache" not in profile(D.range(9).shuffle(9).map(taking(1)), 5).advice


def test_a_notebook_gets_a_picture_and_a_terminal_gets_text(taking, monkeypatch):
    found = profile(D.range(9).map(taking(1, "<b>")).batch(2), 2)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert found._repr_mimebundle_() is None
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    data, _ = found._repr_mimebundle_()
    assert "The slowest stage is map(<b>). range(9): 4 elements." in data["text/plain"]
    assert "<code>num_parallel_calls</code>" in data["text/html"] and "<b>" not in data["text/html"]
    bars = found.picture().figure.axes[0].patches
    assert [round(bar.get_width()) for bar in bars] == [0, 4000, 0]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="profile takes minidata's datasets, got a list"):
        profile([1], 1)
    with pytest.raises(md.errors.InvalidArgumentError, match="elements must be at least 1"):
        profile(D.range(1), 0)
    with pytest.raises(ZeroDivisionError):
        profile(D.range(1).map(lambda x: 1 // int(x)), 1)

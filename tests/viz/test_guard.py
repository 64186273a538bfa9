import contextlib
import itertools
import sys
import threading

import pytest

from minidata import exercise, viz
from minidata.viz import guard
from minidata.viz.guard import FigureError, at_most, guarded
from tests.loading import load
from tests.school.lessons.samples import answers_to

replaces_the_slot = answers_to("07_shuffle").replaces_the_slot

FIGURES = [
    lambda: viz.shuffle_steps(8, 3),
    lambda: viz.step_through(8, 3),
    lambda: viz.position_scatter(20, 3),
    lambda: viz.probability_map(20, 3),
    lambda: viz.landing_chances(20, 3, 1),
    lambda: viz.score_curve(20, [3]),
    lambda: viz.shuffle_report(20, 3),
    lambda: viz.shuffle_explorer(20, 3),
    lambda: viz.label_mix_by_buffer([0, 1] * 10, [3]),
]


@pytest.mark.parametrize("figure", FIGURES)
def test_an_unsolved_or_broken_shuffle_gives_one_line(figure):
    exercise.blank("shuffle")
    with pytest.raises(exercise.UnsolvedError):
        figure()
    exercise.plug("shuffle", load("shuffle", "def shuffle(*_):\n    yield [].pop()"))
    with pytest.raises(FigureError) as caught:
        figure()
    assert caught.value._render_traceback_() == [
        "No figure: IndexError: pop from empty list (in `shuffle`, line 2)."
    ]
    exercise.plug("shuffle", lambda *_: itertools.repeat(0))
    with pytest.raises(FigureError, match="Does it ever end"):
        figure()


def test_an_endless_loop_is_stopped_and_its_prints_are_muted(monkeypatch, capsys):
    monkeypatch.setattr(guard, "MAX_CPU_SECONDS", 0.1)
    ended = threading.Event()

    @guarded
    def loop():
        try:
            while True:
                print("again")
        finally:
            ended.set()

    with pytest.raises(FigureError, match="did not finish"):
        loop()
    assert ended.wait(60)
    print("after")
    assert capsys.readouterr().out.endswith("after\n")


def test_a_loop_that_swallows_the_first_stop_is_stopped_too(monkeypatch):
    monkeypatch.setattr(guard, "MAX_CPU_SECONDS", 0.05)
    threads = []

    def stubborn():
        threads.append(threading.current_thread())
        for _ in range(3):
            with contextlib.suppress(BaseException):
                while True:
                    len(threads)

    with pytest.raises(FigureError, match="did not finish"):
        guarded(stubborn)()
    threads[0].join(60)
    assert not threads[0].is_alive()


def test_input_is_refused_only_while_drawing():
    usual = input
    with pytest.raises(FigureError, match="calls `input"):
        guarded(lambda: input("well?"))()
    assert input is usual


def test_a_wait_without_end_is_left_behind(monkeypatch):
    monkeypatch.setattr(guard, "MAX_WALL_SECONDS", 0.05)
    never = threading.Event()
    with pytest.raises(FigureError, match="did not finish"):
        guarded(never.wait)()
    never.set()


def test_a_loop_that_fills_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(guard, "MAX_MEMORY_BYTES", 5_000_000)

    def hoard():
        kept = []
        while True:
            kept.append(str(len(kept)))

    with pytest.raises(FigureError, match="kept taking memory"):
        guarded(hoard)()


def test_prints_and_exit_do_not_reach_the_notebook(capsys):
    assert guarded(lambda: print("noise") or guarded(abs)(-1))() == 1
    assert capsys.readouterr().out == ""
    with pytest.raises(FigureError, match="SystemExit"):
        guarded(sys.exit)()


def test_a_message_of_many_lines_becomes_one():
    with pytest.raises(FigureError, match=r"^No figure: ValueError: .{1,300}$"):
        guarded(float)("a\n" * 1000)


def test_at_most_allows_its_limit_and_no_more():
    assert at_most(range(3), 3) == [0, 1, 2]
    with pytest.raises(FigureError, match="more than 3 elements"):
        at_most(itertools.count(), 3)


def test_an_input_that_is_read_ahead_is_not_counted_in_the_buffer():
    picture = viz.shuffle_steps(10, 4, shuffle=replaces_the_slot)
    assert "At first it holds 0 1 2 3, with 4 waiting." in picture.alt

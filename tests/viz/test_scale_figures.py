import threading

import numpy as np
import pytest

import minidata as md
from minidata import exercise, viz
from minidata.viz import shards, timing
from minidata.viz.guard import FigureError


def texts(picture, panel=0):
    return [text.get_text() for text in picture.figure.axes[panel].texts]


def test_a_timeline_has_a_lane_for_each_loading_thread():
    barrier = threading.Barrier(3, timeout=60)

    def load(number):
        barrier.wait()
        return number

    def parallel(load):
        return md.Dataset.range(6).map(load, 3)

    run = timing.record(parallel, load, abs)
    assert [len(lane) for lane in run.lanes()] == [2, 2, 2]
    loaded = {span.element: span.end for span in run.loads}
    assert all(loaded[step.element] <= step.start <= step.end for step in run.steps)
    picture = viz.timeline("Title", {"three": parallel}, load, abs)
    assert picture.alt.endswith("6 loads, outside the training thread, and steps on 0 1 2 3 4 5.")
    [ax] = picture.figure.axes
    assert [label.get_text() for label in ax.get_yticklabels()] == ["load"] * 3 + ["train"]
    assert len(ax.patches) == 12


def test_times_are_drawn_as_the_clock_gave_them(monkeypatch):
    ticks = iter([0, 1, 3, 4, 7, 0, 5, 0, 2, 0, 9])
    clock = type("Clock", (), {"perf_counter": lambda: next(ticks) / 1000})
    monkeypatch.setattr(timing, "time", clock)
    [ax] = viz.timeline("Title", {"one": lambda load: map(load, [7])}, abs, abs).figure.axes
    assert np.allclose([(box.get_x(), box.get_width()) for box in ax.patches], [(1, 2), (4, 3)])
    [ax] = viz.pass_times("Title", {"three": range(3)}).figure.axes
    assert np.allclose([bar.get_width() for bar in ax.patches], [2])


def test_worker_shares_counts_gaps_and_repeats():
    picture = viz.worker_shares([[0, 1], [1, 1]], 4)
    assert "2 are never read and 1 are read more than once" in picture.alt
    assert texts(picture)[-4:] == ["1×", "3×", "0×", "0×"]


def test_file_turns_draws_the_plugged_interleave():
    assert viz.file_turns([1, 3, 1], 2).alt.endswith("a0 b0 b1 c0 b2.")
    exercise.plug("interleave", lambda files, *_: (read for file in files for read in file))
    try:
        assert texts(viz.file_turns([2, 1], 2))[2:8] == ["a0", "a0", "a1", "a1", "b0", "b0"]
    finally:
        exercise.restore()


def test_mixing_is_plotted_and_measured():
    labels = np.array([0, 0, 1, 1, 2])
    assert shards.mixing(range(5), labels, 2) == pytest.approx((0, 1))
    picture = viz.mixing_compared("Title", {"a": [b"4", b"0", b"1", b"2", b"3"]}, labels, 2)
    assert picture.alt == "Title. a: score 1.00, 2.0 labels a batch."
    points = picture.figure.axes[0].collections[0].get_offsets().tolist()
    assert points == [[4, 0], [0, 1], [1, 2], [2, 3], [3, 4]]


def test_whose_code_marks_answers_and_not_blanks():
    exercise.plug("chunk", abs)
    exercise.blank("stack")
    try:
        picture = viz.whose_code()
    finally:
        exercise.restore()
    assert [text for text in texts(picture) if "✓" in text][:-1] == ["✓ chunk"]
    assert "shuffle and batch 1/3" in picture.alt


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda: viz.timeline("", {"a": lambda _: md.Dataset.range(2).repeat()}, abs, abs), "end"),
        (lambda: viz.timeline("", {"a": lambda _: []}, abs, abs), "no element"),
        (lambda: viz.worker_shares([md.Dataset.range(2).repeat()], 2), "end"),
        (lambda: viz.worker_shares([[0]], 99), "room for"),
        (lambda: viz.file_turns([1] * 7, 2), "room for"),
        (lambda: viz.mixing_compared("", {"a": [0, 0]}, [1, 2]), "rows once"),
    ],
)
def test_what_cannot_be_drawn_gives_one_line(draw, words):
    with pytest.raises(FigureError, match=words):
        draw()

"""The numbers behind the figures of lessons 06 and 08, and what those figures plot."""

import itertools
import math
import random

import numpy as np
import pytest
from matplotlib.colors import to_hex

from minidata import exercise, viz
from minidata.analysis import blended_epochs
from minidata.dataset import Dataset
from minidata.viz import style
from minidata.viz.guard import FigureError
from minidata.viz.split_map import sides
from minidata.viz.strips import ORDERS, run_order, strip_of

REPEAT_FIRST = ("repeat", "shuffle", "batch")


def ids(strip):
    return [[cell.id for cell in batch] for batch in strip.batches]


def boxes(picture):
    """List the text and colour of each filled box that has a label at its centre."""
    [ax] = picture.figure.axes
    found = []
    for patch in (patch for patch in ax.patches if patch.get_fill()):
        x, y = patch.get_center()
        [text] = [t for t in ax.texts if math.dist(t.get_position(), (x, y)) < 0.05]
        found.append((text.get_text(), to_hex(patch.get_facecolor())))
    return found


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("drop", [False, True])
def test_the_line_of_code_gives_the_batches_shown(order, drop):
    strip = run_order(order, 11, 3, 3, buffer_size=7, drop_remainder=drop, seed=5)
    assert ids(strip) == [batch.tolist() for batch in eval(f"Dataset.{strip.code}")]
    cells = [(cell.epoch, cell.id) for batch in strip.batches for cell in batch]
    assert len(set(cells)) == len(cells)
    assert drop or set(cells) == set(itertools.product(range(3), range(11)))


def test_the_counts_of_a_known_stream():
    strip = strip_of([[0, 1, 2], [1, 1, 0], [3, 2]])
    assert [[cell.epoch for cell in batch] for batch in strip.batches] == [
        [0, 0, 0],
        [1, 2, 1],
        [0, 1],
    ]
    counts = {"short": 1, "unmixed": 1, "frozen": 0, "straddling": 2, "with a duplicate": 1}
    assert strip.counts == counts | {"blended": 3, "early": 3}


@pytest.mark.parametrize("order", ORDERS)
def test_each_order_has_the_faults_that_the_lesson_gives_it(order):
    strip = run_order(order, 10, 4, 3, buffer_size=10, seed=1)
    shuffle, batch, repeat = map(order.index, ("shuffle", "batch", "repeat"))
    assert bool(strip.counts["blended"]) == (repeat < shuffle)
    assert bool(blended_epochs(np.concatenate(ids(strip)), 10)) == (repeat < shuffle)
    assert bool(strip.counts["unmixed"]) == (batch < shuffle)
    assert bool(strip.counts["frozen"]) == (batch < shuffle)
    assert bool(strip.counts["straddling"]) == (repeat < batch)
    assert strip.counts["short"] == (3 if batch < repeat else 1)


@pytest.mark.parametrize(
    ("draw", "strips"),
    [
        (viz.six_orders, lambda: [run_order(order, 10, 4, 3, 10, seed=1) for order in ORDERS]),
        (lambda: viz.batch_strips([[1, 1], [0]]), lambda: [strip_of([[1, 1], [0]])]),
    ],
)
def test_every_cell_and_mark_is_drawn(draw, strips):
    picture, strips = draw(), strips()
    cells = [cell for strip in strips for batch in strip.batches for cell in batch]
    drawn = [box for box in boxes(picture) if box[0].isdigit()]
    assert drawn == [(str(cell.id), style.SERIES[cell.epoch]) for cell in cells]
    [ax] = picture.figure.axes
    numbers = [text for text in ax.texts if text.get_text().isdigit()]
    for marker, flag in ("v", "early"), ("_", "doubled"):
        *marked, _key = [line.get_xdata()[0] for line in ax.lines if line.get_marker() == marker]
        due = [t.get_position()[0] for t, c in zip(numbers, cells, strict=True) if getattr(c, flag)]
        assert marked == due
    texts = [text.get_text() for text in ax.texts]
    for mark in "short", "unmixed":
        assert texts.count(mark) == sum(strip.counts[mark] for strip in strips)
    assert all(strip.summary() in texts and strip.summary() in picture.alt for strip in strips)


class Own:
    """The least that a learner's class has, with random numbers of its own."""

    def __init__(self, start):
        self.start = start

    def __iter__(self):
        return iter(self.start())

    @staticmethod
    def range(stop):
        return Own(lambda: range(stop))

    def map(self, function):
        return Own(lambda: map(function, self))

    def repeat(self, count):
        return Own(lambda: (x for _ in range(count) for x in self))

    def batch(self, size, drop_remainder):
        return Own(lambda: np.split(all_ := np.array(list(self)), range(size, len(all_), size)))

    def shuffle(self, size, seed):
        rng = random.Random(seed)
        return Own(lambda: rng.sample(all_ := list(self), len(all_)))


def test_figures_run_on_a_class_of_ones_own():
    exercise.blank("shuffle")
    lines = viz.six_orders(dataset_class=Own, marks=["short", "early"]).alt.splitlines()
    assert lines[1].endswith(".repeat(3) gives 9 batches: 3 short; 0 epochs blended.")
    assert "8 batches: 1 short; 3 epochs blended" in lines[-1]
    mixed = Own.range(8).shuffle(8, 0)
    assert "8 elements, buffer of 8" in viz.position_scatter(mixed, 8).alt
    assert "in 50 runs" in viz.probability_map(mixed, 8, runs=50).alt
    assert "8 labels over 2 batches" in viz.batch_labels(mixed.batch(4, False)).alt
    assert "4 batches" in viz.batch_strips(mixed.batch(4, False).repeat(2)).alt
    assert "also trains on 2" in viz.split_by_epoch(mixed, Own.range(2)).alt


def test_batches_over_epochs_needs_no_shuffle():
    exercise.blank("shuffle")
    drawn = "".join(text for text, _ in boxes(viz.batches_over_epochs(3, 2, 2)) if text.isdigit())
    assert drawn == "012012" + "012012" + "0101" + "012012"


def test_the_playground_follows_its_controls_and_needs_no_detector():
    for name in "blended_epochs", "frozen_batches", "leaked_ids":
        exercise.blank(name)
    playground = viz.order_playground(("batch", "repeat", "shuffle"), n=5, buffer_size=1, epochs=2)
    assert "are: 0 1 2 3 | 4 | 0 1 2 3 | 4." in repr(playground)
    playground.controls["drop_remainder"].value = True
    assert "are: 0 1 2 3 | 0 1 2 3." in repr(playground)
    playground.controls["batch_size"].value = 6
    assert "0 batches" in repr(playground)


def test_the_figures_run_the_code_that_is_plugged_in():
    exercise.plug("shuffle", lambda elements, size, rng: reversed(list(elements)))
    assert ids(run_order(REPEAT_FIRST, 2, 4, 2)) == [[1, 0, 1, 0]]
    exercise.restore()
    exercise.plug("repeat", lambda dataset, count: itertools.cycle(dataset))
    with pytest.raises(FigureError, match="Does it ever end"):
        viz.six_orders()
    exercise.blank("chunk")
    with pytest.raises(exercise.UnsolvedError, match="chunk"):
        viz.batches_over_epochs()


def test_the_split_map_shows_each_pass():
    shuffled = Dataset.range(4).shuffle(4, seed=3)
    with pytest.warns(UserWarning, match="overlap"):
        rows = sides(shuffled.skip(2), shuffled.take(2), 12)
    assert {side for row in rows for side in row.values()} == {"train", "test", "both", "neither"}
    picture = viz.split_by_epoch([0, 1], [1, 2], epochs=2)
    assert boxes(picture)[:6] == [("", style.DATA), ("×", style.BAD), ("t", style.OTHER)] * 2
    assert "Epoch 1 tests on [1, 2], and also trains on 1 of them." in picture.alt


def test_padding_is_set_apart_from_data():
    picture = viz.padded_batches([np.array([[0, 5], [7, 0]]), np.array([[9]])])
    colors = [style.DATA] * 3 + [style.HELD, style.DATA]
    assert boxes(picture)[:5] == list(zip("05709", colors, strict=True))
    assert "1 of 5 cells" in picture.alt


@pytest.mark.parametrize(
    ("draw", "says"),
    [
        (lambda: viz.batch_strips(Dataset.range(5)), "a row of ids"),
        (lambda: viz.batch_strips([[0.5]]), "a row of ids"),
        (lambda: viz.batch_strips([range(99)]), "32 to a batch"),
        (lambda: viz.six_orders(n=0), "from 1 to 400"),
        (lambda: viz.six_orders(batch_size=0), "batch_size"),
        (lambda: viz.split_by_epoch(Dataset.range(3).repeat(), [1]), "ever end"),
        (lambda: viz.padded_batches([[1, 2]]), "must be a table"),
    ],
)
def test_what_cannot_be_drawn_gets_one_line(draw, says):
    with pytest.raises(FigureError, match=says) as caught:
        draw()
    assert "\n" not in str(caught.value)

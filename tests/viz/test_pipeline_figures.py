"""The figures of lessons 01 to 05 draw what the plugged-in code really did."""

import numpy as np
import pytest

import minidata as md
from minidata import exercise, viz
from minidata.datasets import load_digits
from minidata.ops.slicing import slices
from minidata.runtime.iteration import Cursor
from minidata.viz.cursors import take_turns
from minidata.viz.guard import FigureError
from minidata.viz.nests import tree_of
from minidata.viz.pulls import record, spots


def reads_everything(elements, count):
    return iter(list(elements)[count:])


def test_a_recording_has_every_request_and_reply_in_order():
    events = record(md.Dataset.range(2).skip(1)).events
    assert [tuple(event) for event in events] == [
        ("ask", 1, 2, None),
        ("ask", 0, 1, None),
        ("give", 0, 1, 0),
        ("ask", 0, 1, None),
        ("give", 0, 1, 1),
        ("give", 1, 2, 1),
        ("ask", 1, 2, None),
        ("ask", 0, 1, None),
        ("end", 0, 1, None),
        ("end", 1, 2, None),
    ]


def test_an_eager_answer_shows_in_the_trace():
    pipeline = md.Dataset.range(6).skip(2).take(1)
    assert "range(6) gave 0, 1, 2;" in viz.pull_trace(pipeline).alt
    exercise.plug("skip", reads_everything)
    assert "range(6) gave 0, 1, 2, 3, 4, 5;" in viz.pull_trace(pipeline).alt
    assert {event.reader for event in record(pipeline).events if event.stage == 0} == {1}


def test_a_pipeline_too_long_to_draw_is_refused_and_left_as_it_was():
    pipeline = md.Dataset.range(500).skip(1)
    with pytest.raises(FigureError, match="small `take`"):
        viz.pull_trace(pipeline)
    assert len(list(pipeline)) == 499


def test_a_generator_is_no_pipeline():
    with pytest.raises(FigureError, match="needs a Dataset"):
        viz.element_flow(x for x in range(3))


def test_an_element_stays_in_its_column_and_knows_its_input():
    pipeline = md.Dataset.range(3).flat_map(md.Dataset.range)
    assert [tuple(spot) for spot in spots(record(pipeline))] == [
        (0, 0, 0, None),
        (1, 0, 1, None),
        (1, 1, 0, (1, 0)),
        (2, 0, 2, None),
        (2, 1, 0, (2, 0)),
        (3, 1, 1, (2, 0)),
    ]


def test_a_cross_marks_each_dropped_element():
    picture = viz.element_flow(md.Dataset.range(5).filter(lambda x: x % 2 == 1))
    crosses = [text for text in picture.figure.axes[0].texts if text.get_text() == "×"]
    assert [cross.get_position()[0] for cross in crosses] == [0, 2, 4]


def test_a_tree_lists_its_leaves_in_flat_order():
    root = tree_of(({"b": [1, 2], "a": np.zeros(3)}, ()))
    named, empty = root.children
    assert [(n.key, n.text, n.row) for n in named.children] == [
        ("'a'", "float64[3]", 0),
        ("'b'", "[1, 2]", 1),
    ]
    assert (named.row, empty.row, empty.children) == (0.5, 2, [])
    assert viz.nest_tree("Title", a_list=[1], none=()).alt.endswith(
        "a list has [1]; none has none."
    )


def test_a_tree_with_too_many_leaves_is_refused():
    with pytest.raises(FigureError, match="room for 12"):
        viz.nest_tree("Title", nest=tuple(range(13)))


def test_the_cut_shows_the_elements_that_it_is_given():
    images, labels = load_digits()
    few = images[:2], labels[:2]
    right = viz.first_axis_cut(few, slices(few))
    assert right.alt.endswith("2 elements: (float32[8, 8], 0); (float32[8, 8], 1).")
    assert len(right.figure.axes[0].images) == 4
    assert viz.first_axis_cut(few, few).alt.endswith("float32[2, 8, 8]; int64[2].")
    with pytest.raises(FigureError, match="1 to 8 rows"):
        viz.first_axis_cut(images, [])


def test_turns_show_whether_a_position_is_shared():
    items = ["p", "q"]
    a, b = Cursor(items), Cursor(items)
    assert [t.place for t in take_turns(items, {"a": a, "b": b}, "abab")] == [0, 0, 1, 1]
    a = Cursor(items)
    shared = take_turns(items, {"a": a, "b": a}, "aba")
    assert [turn.outcome for turn in shared] == ["element 0", "element 1", "StopIteration"]


def test_an_iterator_that_starts_again_shows_in_the_figure():
    exercise.plug("start_once", lambda self: iter(self.dataset))
    numbers = md.Dataset.range(3)
    a, b = numbers.make_one_shot_iterator(), numbers.make_one_shot_iterator()
    assert viz.two_cursors("Title", numbers, a, b, "aa").alt.endswith("a: element 0; a: element 0.")


@pytest.mark.parametrize("turns", ["", "abc", "a" * 13])
def test_turns_that_cannot_be_drawn_are_refused(turns):
    with pytest.raises(FigureError, match="1 to 12 turns"):
        viz.two_cursors("Title", [1], iter([1]), iter([1]), turns)

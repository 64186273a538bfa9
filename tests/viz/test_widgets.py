"""What a widget's output carries, and what Python can do with a widget."""

import itertools
import json
import re
import subprocess
import sys

import pytest

import minidata as md
from minidata import analysis, exercise, viz
from minidata.viz import explorer, widget
from minidata.viz.guard import FigureError
from tests.school.lessons.samples import answers_to

answers = answers_to("07_shuffle")


def carried(shown):
    return json.JSONDecoder().raw_decode(shown.html().rpartition(".piece, ")[2])[0]


def raises_while_draining(elements, size, rng):
    held = []
    for element in elements:
        held.append(element)
        if len(held) == size:
            yield held.pop(rng.integers(size))
    while True:
        yield held.pop()


def spins_while_draining(elements, size, rng):
    yield from itertools.islice(elements, 5)
    while True:
        try:
            size += 1
        except Exception:
            continue


def yields_for_ever(elements, size, rng):
    yield from itertools.cycle(elements)


@pytest.mark.parametrize(
    ("answer", "yielded", "ending"),
    [
        (raises_while_draining, 8, "Step 9 fails: IndexError: pop from empty list"),
        (spins_while_draining, 5, "Step 6 fails: it runs on, and neither yields nor ends"),
        (yields_for_ever, 17, "Does it ever end?"),
    ],
)
@pytest.mark.parametrize("is_parked", [False, True])
def test_a_shuffle_is_played_up_to_its_fault(answer, yielded, ending, is_parked):
    exercise.plug("shuffle", answer)
    if is_parked:
        exercise.blank("shuffle", attempt=answer)
    *steps, last = carried(viz.step_through(8, 3))["steps"]
    assert len(steps) == yielded
    assert last["is_wrong"] and last["caption"].endswith(ending)
    assert "Fault" in viz.shuffle_steps(8, 3).alt


def test_the_explorer_carries_only_what_the_browser_cannot_compute():
    assert carried(viz.shuffle_explorer(20, 6))["recorded"] == {}
    recorded = carried(viz.shuffle_explorer(20, 6, shuffle=answers.never_drains))["recorded"]
    assert recorded["6"] == analysis.run_shuffle(20, 6, 0, answers.never_drains).tolist()
    assert list(map(int, recorded)) == [1, 2, 3, 4, 5, 6, 7, 10, 15, 20, 40]

    def breaks_at_5(elements, size, rng):
        return md.ops.shuffling.shuffle(elements, size + 0 // (size - 5), rng)

    found = explorer.recorded_orders(20, 6, 0, breaks_at_5)
    assert found.pop(5).startswith("ZeroDivisionError") and set(found.values()) == {None}


def test_only_the_readers_own_code_is_called_theirs():
    def is_marked():
        return [" data-yours>" in w(8, 3).html() for w in (viz.step_through, viz.shuffle_explorer)]

    assert is_marked() == [False, False]
    exercise.plug("shuffle", answers.replaces_the_slot)
    assert is_marked() == [True, True]
    assert " data-yours>" not in viz.step_through([1, 0]).html()


def test_a_recording_says_when_its_answer_has_been_replaced():
    exercise.plug("shuffle", answers.never_drains)
    player = viz.step_through(8, 3)
    assert "Out of date" not in player.html()
    exercise.plug("shuffle", answers.replaces_the_slot)
    player.controls["step"].value = 2
    assert "Out of date: you have changed `shuffle`" in player.html()


def test_setting_a_control_updates_the_output_and_outlives_a_broken_answer(monkeypatch):
    shown = []
    monkeypatch.setattr(
        widget, "display", lambda *what, **how: shown.extend((w, how) for w in what)
    )
    lab = viz.shuffle_explorer(10, 2)
    lab._ipython_display_()
    [(bundle, first)] = shown
    assert set(bundle) == {"text/plain", "text/html", "image/png"}
    assert not re.search(
        r"https?://(?!www\.w3\.org/2000/svg)|\bimport\b|fetch", bundle["text/html"]
    )

    exercise.plug("shuffle", lambda *_: ["<b>"])
    lab.controls["seed"].value = 1
    assert "yielded &#x27;&lt;b&gt;&#x27;" in shown[-1][0]["text/html"]
    assert repr(lab).startswith("No figure")

    exercise.restore()
    lab.controls["buffer_size"].value = 5
    bundle, how = shown[-1]
    assert 'alt="Six views of a shuffle of 10 elements, buffer of 5' in bundle["text/html"]
    assert carried(lab)["values"] == {"data": 10, "buffer_size": 5, "seed": 1}
    assert (how["display_id"], how["update"]) == (first["display_id"], True)


def test_an_errors_text_cannot_end_the_script():
    def rude(elements, size, rng):
        yield next(elements)
        raise ValueError("</script><!-- <img src=x>")

    player = viz.step_through(4, 2, shuffle=rude)
    assert player.html().count("</script>") == 1 and "<!--" not in player.html()
    assert carried(player)["steps"][-1]["caption"].endswith("</script><!-- <img src=x>")


def test_widgets_need_no_ipywidgets():
    program = """
import sys
sys.modules["ipywidgets"] = None
from minidata import viz
print(len(viz.order_playground().html()))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) > 10_000


def test_a_size_with_no_output_is_named_and_the_others_are_drawn():
    exercise.plug("shuffle", answers.never_drains)
    curve = viz.score_curve(20, [1, 5, 50])
    assert "Nothing for a buffer of 50: " in curve.alt and "No score for a buffer of" in curve.alt
    assert "Nothing for a buffer of 50" in curve.figure.get_supxlabel()
    mix = viz.label_mix_by_buffer([0, 1] * 10, [2, 50], batch_size=4)
    assert "with a buffer of 2. Nothing for a buffer of 50: no element came out" in mix.alt
    accuracy = viz.accuracy_by_buffer(lambda size, seed: 1 / (size - 1), [1, 3])
    assert "50% with 3. Nothing for a buffer of 1: ZeroDivisionError" in accuracy.alt


def test_a_band_shows_how_far_one_run_varies():
    report = viz.shuffle_report(10, 10)
    assert report.figure.get_suptitle().endswith("expected 1.000 ± 0.667")
    [band] = report.figure.axes[2].collections
    assert band.get_paths()[0].get_extents().y1 == pytest.approx(5 / 3)


@pytest.mark.parametrize(
    "figure",
    [
        lambda: viz.shuffle_report(10**9, 1000),
        lambda: viz.shuffle_report(md.Dataset.range(10**9).shuffle(1000)),
        lambda: viz.shuffle_explorer(10**9, 1000),
        lambda: viz.position_scatter(10**9, 1000),
        lambda: viz.probability_map(10**9, 1000),
        lambda: viz.score_curve(10**6, [1, 2, 3, 4]),
        lambda: viz.label_mix_by_buffer([0] * 10**5, range(1, 40)),
        lambda: viz.landing_chances(10**9, 1000, 0),
        lambda: viz.shard_mixer(10**9),
    ],
)
def test_too_many_elements_are_refused_before_any_is_shuffled(figure):
    exercise.blank("shuffle")
    with pytest.raises(FigureError, match=r"limit is 3,000,000|to 10,000 pos|to 100,000,"):
        figure()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: viz.shuffle_explorer(seed=None), "a slider needs a number, not None"),
        (lambda: viz.order_playground(epochs=None), "a slider needs a number, not None"),
        (lambda: viz.shard_mixer(1e4), "n must be an integer from 100 to 100,000, not 10000.0"),
        (lambda: viz.shard_mixer(shards="4"), "shards must be an integer from 1 to 10,000"),
    ],
)
def test_a_setting_of_the_wrong_kind_is_named(make, message):
    with pytest.raises(FigureError, match=message):
        make()


def test_a_seed_that_a_browser_would_round_gets_only_the_still():
    assert "<script>" in viz.order_playground(seed=2**53).html()
    assert "<script>" not in viz.order_playground(seed=2**53 + 1).html()


def test_lesson_17s_answers_about_the_mixer():
    def labels(**values):
        return float(re.search(r"([\d.]+) labels a batch", repr(viz.shard_mixer(**values)))[1])

    good = 0.9 * labels(cycle_length=1, buffer_size=10_000)
    assert labels(cycle_length=16) < good < labels(cycle_length=32)
    assert labels(cycle_length=1, buffer_size=1000) == pytest.approx(good, abs=0.2)
    assert round(labels(shards=4, cycle_length=32)) == 4
    assert labels(cycle_length=8, shuffle_files=False) < 2

"""Each of the shuffle's figures, by the data that it plots."""

from collections import defaultdict

import numpy as np
import pytest
from matplotlib.colors import to_hex

import minidata as md
from minidata import analysis, exercise, viz
from minidata.school.checks.chance import exact_law
from minidata.school.lessons.l07_shuffle import gallery_letters
from minidata.viz import gallery, style
from minidata.viz.guard import FigureError
from tests.school.lessons.samples import answers_to

answers = answers_to("07_shuffle")

ORDER = [0, 3, 4, 2, 1, 5, 8, 6, 7, 9]  # TensorFlow's, for a buffer of 3 and seed 42.


def drawn(ax, label):
    [artist] = [each for each in ax.get_children() if each.get_label() == label]
    return artist


def boxes(picture):
    """Return the texts of the boxes, left to right, by their row and colour."""
    [ax] = picture.figure.axes
    texts = {tuple(np.round(text.get_position(), 3)): text.get_text() for text in ax.texts}
    found = defaultdict(list)
    for box in sorted(ax.patches, key=lambda box: box.get_x()):
        x, y = np.round(box.get_center(), 3)
        found[y, to_hex(box.get_facecolor())].append(texts[x, y])
    return {key: " ".join(row) for key, row in found.items()}


def test_the_steps_show_output_buffer_and_input():
    shown = boxes(viz.shuffle_steps(10, 3, seed=42))
    assert shown[3, style.tint(style.DATA)] == "0 3 4"
    assert shown[3, style.DATA] == "2"
    assert shown[3, style.HELD] == "5 1 2"
    assert shown[3, style.tint(style.SOURCE, 0.5)] == "6 7 8 9"
    assert boxes(viz.shuffle_steps(ORDER)) == shown


def test_the_step_through_follows_its_slider():
    player = viz.step_through(10, 3, seed=42)
    assert player.picture.figure.get_suptitle() == "Step 1: read 0 to 2, yield 0"
    player.controls["step"].value = 4
    assert repr(player) == "Step 4: read 5, yield 2. Read: 6 of 10. Buffer: 5 1 2. Output: 0 3 4 2."
    assert boxes(player.picture) == {
        (0, style.tint(style.SOURCE, 0.5)): "6 7 8 9",
        (2, style.HELD): "5 1 2",
        (4, style.tint(style.DATA)): "0 3 4",
        (4, style.DATA): "2",
    }


@pytest.mark.parametrize(
    ("answer", "title", "red"),
    [
        (answers.never_drains, "2 of 8 never came out", 2),
        (answers.reads_everything, "it holds 8, not 3", 5),
        (answers.shuffles_block_by_block, "has room, and input is waiting", 0),
    ],
)
def test_a_wrong_shuffle_looks_wrong(answer, title, red):
    exercise.plug("shuffle", answer)
    picture = viz.shuffle_steps(8, 3)
    assert picture.figure.get_suptitle().endswith(title)
    marked = [row.count("!") for (_, color), row in boxes(picture).items() if color == style.BAD]
    assert max(marked, default=0) == red


def test_the_scatter_plots_the_order_its_edge_and_its_displacements():
    left, right = viz.position_scatter(10, 3, seed=42).figure.axes
    assert drawn(left, "elements").get_xydata().tolist() == [[i, j] for j, i in enumerate(ORDER)]
    assert np.subtract(*drawn(left, "edge").get_data()).tolist() == [2.5, 2.5]
    values, edges, _ = drawn(right, "measured").get_data()
    assert values.tolist() == [0.3, 0, 0.3, 0.3, 0, 0.1, 0, 0, 0, 0]
    assert edges.tolist() == np.arange(-2.5, 8).tolist()
    exact = analysis.displacement_probabilities(10, 3)[7:17]
    assert drawn(right, "exact").get_data().values == pytest.approx(exact)


def test_the_scatter_marks_what_came_too_early():
    picture = viz.position_scatter(ORDER, buffer_size=2)
    crosses = drawn(picture.figure.axes[0], "too early")
    assert crosses.get_xydata().tolist() == [[3, 1], [4, 2], [8, 6]]
    assert picture.figure.get_suptitle().endswith("3 too early")


def tables(axes):
    return [np.array(ax.collections[0].get_array()).T for ax in axes]


def test_the_maps_plot_measured_exact_and_their_difference():
    measured, exact, gap = tables(viz.probability_map([[1, 2, 0], [0, 2, 1]]).figure.axes[:3])
    assert measured.tolist() == [[0.5, 0, 0.5], [0.5, 0, 0.5], [0, 1, 0]]
    assert exact == pytest.approx(analysis.position_probabilities(3, 2))
    assert gap == pytest.approx(measured - exact)


def test_the_maps_tell_a_right_shuffle_from_a_biased_one():
    def largest_gap(data, **options):
        return np.abs(tables(viz.probability_map(data, 3, 500, **options).figure.axes[2:3])).max()

    assert largest_gap(6) < 0.08
    assert largest_gap(md.Dataset.range(6).shuffle(3, seed=0)) < 0.08
    assert largest_gap(6, shuffle=answers.takes_the_lower_of_two_draws) > 0.18


def test_batches_are_one_order_and_not_several():
    batched = viz.shuffle_report([ORDER[:5], ORDER[5:]])
    assert batched.alt == viz.shuffle_report(iter(ORDER)).alt
    assert "10 elements, buffer of 3" in batched.alt


def test_landing_chances_plot_the_plugged_in_law_over_the_counts():
    exercise.plug("position_law", lambda n, size, i: [0.1, 0.2, 0.7])
    [ax] = viz.landing_chances(3, 1, 1, runs=5).figure.axes
    assert [bar.get_height() for bar in ax.patches] == [0, 1, 0]
    assert drawn(ax, "position_law").get_ydata().tolist() == [0.1, 0.2, 0.7]


def test_the_curve_plots_the_plugged_in_score_on_the_expected_one():
    exercise.plug("shuffle_score", lambda order: order[1] / 10)
    [ax] = viz.score_curve(10, [1, 3], seed=42).figure.axes
    assert drawn(ax, "measured").get_xydata().tolist() == [[0.1, 0.1], [0.3, 0.3]]
    line = [[size / 10, analysis.expected_score(10, size)] for size in range(1, 11)]
    assert drawn(ax, "exact").get_xydata().tolist() == line


@pytest.mark.parametrize("name", ["shuffle_score", "label_mix", "position_law"])
@pytest.mark.parametrize("result", [None, float("nan"), np.eye(2)])
def test_a_result_of_the_wrong_kind_names_its_exercise(name, result):
    figures = {
        "shuffle_score": lambda: viz.shuffle_report(ORDER),
        "label_mix": lambda: viz.label_mix_by_buffer(ORDER, [2]),
        "position_law": lambda: viz.landing_chances(5, 2, 0, runs=1),
    }
    exercise.plug(name, lambda *_: result)
    with pytest.raises(FigureError, match=name):
        figures[name]()


def test_each_slider_of_the_explorer_drives_every_panel():
    explorer = viz.shuffle_explorer(1000, 100)
    for name, value in {"data": 2000, "buffer_size": 500, "seed": 3}.items():
        explorer.controls[name].value = value
    scatter, histogram, curve, *maps = explorer.picture.figure.axes
    order = analysis.order_of(md.Dataset.range(2000).shuffle(500, seed=3))
    assert drawn(scatter, "elements").get_xdata().tolist() == order.tolist()
    assert drawn(histogram, "measured").get_data().edges[0] == -499.5
    assert drawn(curve, "measured").get_xydata().tolist() == [[0.25, analysis.shuffle_score(order)]]
    measured, exact, gap = tables(maps)
    whole = analysis.position_probabilities(2000, 500)
    assert exact == pytest.approx(whole.reshape(20, 100, 20, 100).sum(axis=(1, 3)) / 100)
    assert gap == pytest.approx(measured - exact)
    assert np.abs(gap).max() < 0.06


def favours_the_oldest(elements, size, rng):
    tickets = {1: [0], 2: [0] * 5 + [1] * 2, 3: [0] * 25 + [1] * 10 + [2] * 4}
    return answers.with_pick(elements, size, lambda n: tickets[n][rng.integers(len(tickets[n]))])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("right", answers.replaces_the_slot),
        ("block-wise", answers.shuffles_block_by_block),
        ("never drained", answers.never_drains),
    ],
)
def test_a_map_in_the_gallery_is_the_law_of_code_with_that_fault(name, answer):
    table = np.zeros((8, 8))
    for order, chance in exact_law(lambda dice: tuple(answer(range(8), 3, dice))).items():
        table[order, range(len(order))] += float(chance)
    assert gallery.gallery_chances()[name] == pytest.approx(table)


def test_the_other_two_maps_in_the_gallery():
    chances = gallery.gallery_chances()
    assert chances["off by one"] == pytest.approx(analysis.position_probabilities(8, 4))
    biased = analysis.Sample.run(8, 3, 3000, shuffle=favours_the_oldest).positions().measured
    assert chances["biased"] == pytest.approx(biased, abs=0.03)


def test_the_gallery_hangs_as_the_graded_answer_says():
    hung = {
        name: ax.get_title("left")
        for ax in viz.wrong_shuffles().figure.axes
        for name, table in gallery.gallery_chances().items()
        if ax.images and np.array_equal(ax.images[0].get_array().T, table)
    }
    assert hung.pop("right") == "right"
    assert gallery_letters.is_right(hung)


def test_batch_labels_plot_each_labels_share():
    dataset = md.Dataset.from_tensor_slices((range(5), ["b", "b", "a", "b", "a"])).batch(2)
    ax = viz.batch_labels(dataset).figure.axes[0]
    assert ax.images[0].get_array().tolist() == [[0, 0.5, 1], [1, 0.5, 0]]
    assert [text.get_text() for text in ax.get_yticklabels()] == ["a", "b"]


def test_label_mix_is_plotted_for_each_buffer():
    picture = viz.label_mix_by_buffer([0, 0, 0, 1, 1, 1, 2, 2, 2, 2], [1, 3], 3, seed=42)
    _, shares, plain, mixed = picture.figure.axes
    assert [bar.get_height() for bar in plain.patches] == [1, 1, 1, 1]
    assert [bar.get_height() for bar in mixed.patches] == [2, 2, 1, 1]
    assert np.array(shares.images[0].get_array())[:, 0] == pytest.approx([1 / 3, 2 / 3, 0])
    assert picture.alt.endswith("1.0 with a buffer of 1, 1.5 with a buffer of 3.")


def test_accuracy_is_plotted_for_each_seed_and_as_a_mean():
    picture = viz.accuracy_by_buffer(lambda size, seed: size / 8 + seed / 4, [1, 4], seeds=2)
    [ax] = picture.figure.axes
    assert drawn(ax, "one seed").get_ydata().tolist() == [0.125, 0.375, 0.5, 0.75]
    assert drawn(ax, "mean of 2 seeds").get_xydata().tolist() == [[1, 0.25], [4, 0.625]]


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        (lambda: viz.step_through(1000, 10), "1 to 24 elements, not 1,000"),
        (lambda: viz.step_through(8, 0), "buffer_size must be at least 1"),
        (lambda: viz.shuffle_explorer(-1), "n must be at least 0"),
        (lambda: viz.position_scatter(100), "give a buffer size"),
        (lambda: viz.position_scatter([]), "nothing to measure"),
        (lambda: viz.shuffle_report(md.Dataset.range(3).repeat()), "endless"),
        (lambda: viz.probability_map(5, 2, runs=0), "runs must be at least 1"),
        (lambda: viz.landing_chances(5, 2, 5), "i must be from 0 to 4"),
        (lambda: viz.batch_labels([]), "no labels"),
        (lambda: viz.label_mix_by_buffer([1], [1], batch_size=0), "batch_size"),
        (lambda: viz.accuracy_by_buffer(max, []), "at least one buffer size"),
    ],
)
def test_bad_arguments_are_named(figure, message):
    with pytest.raises(FigureError, match=message):
        figure()


@pytest.mark.slow
@pytest.mark.parametrize(
    "figure",
    [
        lambda: viz.shuffle_steps(1, 1),
        lambda: viz.shuffle_steps(12, 4),
        lambda: viz.step_through(24, 30).picture,
        lambda: viz.position_scatter(10_000, 1000),
        lambda: viz.probability_map(20, 5, 100),
        lambda: viz.landing_chances(20, 5, 8, 100),
        lambda: viz.score_curve(100, [1, 10, 100]),
        lambda: viz.shuffle_report(1, 1),
        lambda: viz.shuffle_report(10, 10_000),
        lambda: viz.shuffle_report(10_000, 1),
        lambda: viz.shuffle_report(10_000, 10_000),
        lambda: viz.shuffle_report(50, 10, shuffle=answers.samples_with_replacement),
        lambda: viz.shuffle_report(50, 10, shuffle=answers.never_drains),
        viz.wrong_shuffles,
    ],
)
def test_nothing_is_clipped_and_the_file_is_small(figure):
    picture = figure()
    assert len(picture.png) < 40_000
    used, page = picture.figure.get_tightbbox(), picture.figure.bbox_inches.padded(0.01)
    assert page.contains(*used.p0)
    assert page.contains(*used.p1)

import numpy as np

from minidata import viz
from minidata.io.fields import split_fields


def texts(picture):
    return [text.get_text() for text in picture.figure.axes[0].texts]


def test_field_cuts_draws_what_the_function_gave():
    assert texts(viz.field_cuts(b'"a,b",c', split_fields))[1:] == [
        *('"a', 'b"', "c"),
        *("split_fields: 2 fields", "a,b", "c"),
    ]
    assert viz.field_cuts(b"a,b", lambda record, delimiter: [record]).alt.endswith("yours has 1.")


def test_the_scatter_plots_each_species_and_counts_zeros():
    picture = viz.penguin_scatter([(b"B", 40, 3000), (b"A", 0, 0), (b"A", 50, 5000)])
    first, second, _ = (c.get_offsets().tolist() for c in picture.figure.axes[0].collections)
    assert (first, second) == ([[0, 0], [50, 5000]], [[40, 3000]])
    assert picture.alt.endswith("2 A, 1 B; 1 lie at zero.")


def test_the_grid_names_each_id():
    picture = viz.token_grid(np.array([[2, 1, 0]]), {b"egg": 2})
    assert texts(picture) == ["2\negg", "1\nunknown", "0\npadding"]


def test_image_rows_show_both_scales_alike():
    ramp = np.array([[[0], [51]], [[255], [102]]], np.uint8)
    picture = viz.image_rows("T", {"bytes": [(ramp, 3)], "floats": [(ramp / 255, 4)]}, count=1)
    for ax in picture.figure.axes:
        np.testing.assert_allclose(ax.images[0].get_array()[..., 1], [[0, 0.2], [1, 0.4]])
    assert [ax.get_xlabel() for ax in picture.figure.axes] == ["label 3", "label 4"]


def test_the_scores_claim_a_cost_only_if_there_is_one():
    worse = viz.augmentation_scores({"none": 0.97, "flip": 0.9})
    assert texts(worse) == ["97.0%", "90.0% (-7.0)"] and "cost" in worse.figure.get_suptitle()
    assert "cost" not in viz.augmentation_scores({"none": 0.9, "flip": 0.97}).figure.get_suptitle()

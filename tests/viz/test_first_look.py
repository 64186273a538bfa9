import numpy as np
import pytest

from minidata.datasets import load_digits
from minidata.viz.first_look import show_batches, show_digits
from minidata.viz.guard import FigureError

IMAGES = load_digits()[0]


def drawn(picture):
    """Return each image by the (column, row) of its centre."""
    images = picture.figure.axes[0].images
    return {
        tuple(
            np.reshape(image.get_extent(), (2, 2)).mean(axis=1).round()
        ): image.get_array().tolist()
        for image in images
    }


def test_digits_stand_over_their_indices():
    assert drawn(show_digits(IMAGES[:3])) == {(i, 0): IMAGES[i].tolist() for i in range(3)}


def test_each_batch_is_a_row():
    picture = show_batches([IMAGES[:2], IMAGES[2:3]])
    assert drawn(picture) == {(i % 2, i // 2): IMAGES[i].tolist() for i in range(3)}
    assert picture.alt.endswith("[2, 1].")


def test_a_wrong_shape_is_one_line():
    with pytest.raises(FigureError, match=r"shape \(8, 8\)"):
        show_digits(IMAGES[0])

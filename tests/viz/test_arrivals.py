import pytest

from minidata import Dataset, viz
from minidata.viz.guard import FigureError


def test_an_id_that_comes_again_within_its_epoch_is_marked():
    picture = viz.arrivals([([0, 1], "images"), ([1, 3, 2], "images"), [0, 1, 3]], n=4)
    first, again = picture.figure.axes[0].collections
    assert again.get_offsets().tolist() == [[2, 1]]
    assert len(first.get_offsets()) == 7
    assert "Epoch 0 has 3 different ids, and 1 that came again." in picture.alt
    assert "Epoch 1 has 4 different ids, and 0 that came again." in picture.alt


@pytest.mark.parametrize(
    ("batches", "n", "says"),
    [
        (Dataset.range(3).repeat(), 3, "ever end"),
        ([], 3, "ids, not 0"),
        ([[0.5]], 3, "integer ids"),
        ([[0]], 0, "above 0"),
        ([range(13)], 1, "12 epochs"),
    ],
)
def test_what_cannot_be_drawn_is_named(batches, n, says):
    with pytest.raises(FigureError, match=says):
        viz.arrivals(batches, n)

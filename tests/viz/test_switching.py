import pytest
from matplotlib.colors import to_hex

from minidata import viz
from minidata.viz import style
from minidata.viz.guard import FigureError


def test_a_training_batch_that_is_read_again_is_marked():
    reads = [("train", 0), ("train", 1), ("validation", 1), ("train", 0), ("validation", 1)]
    picture = viz.taking_turns({"one": reads})
    [ax] = picture.figure.axes
    colours = [to_hex(patch.get_facecolor()) for patch in ax.patches[:5]]
    assert colours == [style.DATA, style.DATA, style.OTHER, style.BAD, style.OTHER]
    assert [text.get_text() for text in ax.texts[1:6]] == ["0", "1", "v1", "0↺", "v1"]
    assert "read: 2 with one. Read again: 1 with one." in picture.alt


@pytest.mark.parametrize("count", [0, 31])
def test_too_few_or_too_many_reads_give_one_line(count):
    with pytest.raises(FigureError, match="room for 1 to 30"):
        viz.taking_turns({"one": [("train", 0)] * count})


def test_only_feed_dict_reads_on_pythons_side():
    [ax] = viz.input_routes().figure.axes
    reads = [text.get_position()[0] for text in ax.texts if text.get_text() == "read"]
    assert [x < 0 for x in reads] == [True, False, False]

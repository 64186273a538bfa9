import base64
import io

import matplotlib
import pytest
from PIL import Image

from minidata import viz
from minidata.viz import style
from minidata.viz.picture import Picture


@pytest.fixture(scope="module")
def picture():
    figure, [ax] = style.panels(r"From $\oops to $5", height=1.5)
    ax.plot([0, 1])
    return Picture(figure, 'A "line" <b>rises</b>.')


def test_a_notebook_gets_an_opaque_png_with_alt_text(picture):
    data, _ = picture._repr_mimebundle_()
    image = Image.open(io.BytesIO(base64.b64decode(data["image/png"])))
    assert image.size == (760, 150)
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert data["text/plain"] == picture.alt
    assert 'alt="A &quot;line&quot; &lt;b&gt;rises&lt;/b&gt;."' in data["text/html"]


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_save_follows_the_name(picture, tmp_path, name, start):
    picture.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("color", [*style.SERIES, style.BAD, style.FAINT])
def test_digits_can_be_read_on_every_fill(color):
    def light(name):
        parts = [((part + 0.055) / 1.055) ** 2.4 for part in matplotlib.colors.to_rgb(name)]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    low, high = sorted(map(light, (color, style.ink_on(color))))
    assert high / low >= 4.5


def test_a_dark_theme_leaves_out_images_of_the_data_and_no_map():
    assert viz.show_digits([[[1] * 8] * 8] * 3).html().count("%,0 0") == 1 + 3
    assert "polygon" not in viz.batch_labels([[0, 1]]).html()


def test_drawing_leaves_matplotlibs_settings_alone():
    before = matplotlib.rcParams.copy()
    viz.shuffle_steps(3, 2).image()
    assert dict.items(matplotlib.rcParams) == dict.items(before)

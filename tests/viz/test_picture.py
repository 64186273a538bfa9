import base64
import io

import matplotlib
import pytest
from PIL import Image

from minidata import exercise, viz
from minidata.viz import style, widget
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


def test_a_widget_updates_its_still_and_outlives_a_broken_answer(monkeypatch):
    shown = []
    monkeypatch.setattr(widget, "display", lambda what, **how: shown.append((what, how)))
    explorer = viz.shuffle_explorer(10, 2)
    explorer._ipython_display_()
    (controls, _), (still, first) = shown
    assert "application/vnd.jupyter.widget-view+json" in controls
    assert still is explorer.picture

    exercise.plug("shuffle", lambda *_: ["<b>"])
    explorer.controls["seed"].value = 1
    assert "yielded &#x27;&lt;b&gt;&#x27;" in shown[-1][0]["text/html"]
    assert repr(explorer).startswith("No figure")

    exercise.restore()
    explorer.controls["buffer_size"].value = 5
    bundle, how = shown[-1]
    assert 'alt="Six views of a shuffle of 10 elements, buffer of 5' in bundle["text/html"]
    assert (how["display_id"], how["update"]) == (first["display_id"], True)

"""The order playground and the diagram of `explain`, in real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from minidata.dataset import Dataset

pytestmark = [pytest.mark.chromium, pytest.mark.slow]


def test_each_control_changes_the_batches(lab):
    lab.new_notebook("playground", "from minidata import viz\nviz.order_playground()")
    output = lab.run(lab.cell("order_playground"))

    def shows(code, counts=""):
        batches = " | ".join(
            " ".join(map(str, batch)) for batch in eval(f"D.{code}", {"D": Dataset})
        )
        words = f"{re.escape(code)} gives .*{counts}.*\nThe batches are: {re.escape(batches)}\\.$"
        expect(output.locator("img")).to_have_attribute("alt", re.compile(words))

    def slide(name, key):
        output.locator(".widget-slider", has_text=name).locator(".noUi-handle").press(key)

    shows(
        "range(10).repeat(3).shuffle(10, seed=1).batch(4)", "3 with a duplicate; 3 epochs blended"
    )
    output.locator("select").select_option(label="shuffle → batch → repeat")
    shows("range(10).shuffle(10, seed=1).batch(4).repeat(3)", "3 short.* 0 epochs blended")
    output.get_by_role("checkbox").check()
    shows("range(10).shuffle(10, seed=1).batch(4, drop_remainder=True).repeat(3)", "0 short")
    output.get_by_role("checkbox").uncheck()
    slide("batch_size", "ArrowRight")
    shows("range(10).shuffle(10, seed=1).batch(5).repeat(3)", "6 batches: 0 short")
    slide("elements", "ArrowRight")
    shows("range(11).shuffle(10, seed=1).batch(5).repeat(3)", "9 batches: 3 short")
    slide("epochs", "ArrowLeft")
    shows("range(11).shuffle(10, seed=1).batch(5).repeat(2)", "6 batches: 2 short")
    slide("buffer_size", "ArrowLeft")
    shows("range(11).shuffle(9, seed=1).batch(5).repeat(2)")
    slide("seed", "ArrowRight")
    shows("range(11).shuffle(9, seed=2).batch(5).repeat(2)")


def test_the_diagram_follows_the_theme_and_keeps_text_as_text(lab):
    lab.new_notebook(
        "diagram",
        "import minidata as md\n"
        "a = md.Dataset.from_tensor_slices({'<i>$x$</i>': [1, 2, 3]}).shuffle(3)\n"
        "md.explain(md.Dataset.zip(a, md.Dataset.range(3).shuffle(3)).batch(2))",
    )
    diagram = lab.run(lab.cell("md.explain")).locator(".minidata-explain")
    expect(diagram).to_contain_text("md.Dataset.zip((branch1, branch2)).shuffle(3)")
    expect(diagram).to_contain_text("<i>$x$</i>")
    expect(diagram.locator("i, mjx-container")).to_have_count(0)
    brightness = "code => +getComputedStyle(code).color.match(/\\d+/)[0]"
    assert diagram.locator("code").first.evaluate(brightness) < 80
    lab.theme("Dark")
    assert diagram.locator("code").first.evaluate(brightness) > 180
    lab.theme("Light")

"""The diagram of `explain`, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.chromium, pytest.mark.slow]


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

"""The shuffle's widgets, moved in JupyterLab."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from minidata import viz

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

BREAK = "exercise.plug('shuffle', lambda *_: [1 / 0])"


@pytest.fixture(scope="module")
def requests(lab):
    """Open the notebook, and note every address that the page asks for."""
    asked = []
    lab.page.on("request", lambda request: asked.append(request.url))
    lab.new_notebook(
        "shuffle_lab",
        "from minidata import exercise, viz",
        "viz.step_through(10, 3, seed=42)",
        "viz.shuffle_explorer(1000, 100)",
        BREAK,
        "exercise.restore()",
    )
    lab.run(lab.cell("import exercise"))
    return asked


def nudge(output, name, key="ArrowRight"):
    output.locator(".widget-slider", has_text=name).get_by_role("slider").press(key)


def test_the_step_through_moves_plays_and_pauses(lab, requests):
    output = lab.run(lab.cell("step_through"))
    picture = output.locator("img")
    expect(picture).to_have_attribute("alt", re.compile(r"^Step 1: .* Buffer: 0 1 2\. Output: 0\."))
    first = picture.get_attribute("src")
    nudge(output, "step")
    expect(picture).to_have_attribute("alt", re.compile(r"^Step 2: .* Buffer: 3 1 2\. Output: 0 3"))
    assert picture.get_attribute("src") != first

    output.locator("button:has(.fa-play)").click()
    expect(picture).to_have_attribute("alt", re.compile(r"Output: 0 3 4 2"))
    output.locator("button:has(.fa-pause)").click()
    paused_at = output.locator(".widget-readout").inner_text()
    lab.page.wait_for_timeout(3000)  # Over two of the player's beats.
    expect(output.locator(".widget-readout")).to_have_text(paused_at)

    output.locator("button:has(.fa-play)").click()
    expect(picture).to_have_attribute("alt", re.compile(r"^The end.* 0 3 4 2 1 5 8 6 7 9\.$"))


def test_each_slider_of_the_explorer_redraws_it(lab, requests):
    output = lab.run(lab.cell("shuffle_explorer"))
    picture = output.locator("img")
    expect(picture).to_have_attribute("alt", viz.shuffle_report(1000, 100).alt)
    moves = {"elements": (2000, 100, 0), "buffer": (2000, 200, 0), "seed": (2000, 200, 1)}
    for name, values in moves.items():
        before = picture.get_attribute("src")
        nudge(output, name)
        expect(picture).to_have_attribute("alt", viz.shuffle_report(*values).alt)
        assert picture.get_attribute("src") != before
    assert all(url.startswith((lab.base, "data:", "blob:")) for url in requests)


def test_a_broken_answer_is_one_line_until_it_is_mended(lab, requests):
    output = lab.run(lab.cell("shuffle_explorer"))
    lab.run(lab.cell("exercise.plug"))
    nudge(output, "seed")
    expect(output).to_contain_text("No figure: ZeroDivisionError: division by zero")
    expect(output.locator("img")).to_have_count(0)
    refused = lab.run(lab.cell("step_through"))
    expect(refused).to_have_text(re.compile(r"^\s*No figure: ZeroDivisionError[^\n]*\.\s*$"))
    lab.run(lab.cell("exercise.restore"))
    nudge(output, "seed")
    expect(output.locator("img")).to_have_attribute("alt", viz.shuffle_report(1000, 100, 2).alt)


def test_the_saved_notebook_keeps_the_last_picture(lab, requests):
    output = lab.run(lab.cell("step_through"))
    nudge(output, "step")
    expect(output.locator("img")).to_have_attribute("alt", re.compile("^Step 2"))
    lab.command("docmanager:save")
    still = nbformat.read(lab.folder / "shuffle_lab.ipynb", 4).cells[1].outputs[-1]
    assert still.data["text/html"].startswith('<img alt="Step 2')

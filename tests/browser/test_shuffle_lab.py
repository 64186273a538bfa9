"""The lab's pieces in JupyterLab: run, reopened with no kernel, not trusted, and on wrong code."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import pieces

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

WRONG = """def blocks(elements, size, rng):
    elements = list(elements)
    return [x for at in range(0, len(elements), size) for x in elements[at : at + size][::-1]]
exercise.plug("shuffle", blocks)"""


def piece(lab, name):
    """Bring a cell into JupyterLab's window, and return its piece."""
    cell = lab.cell(pieces.CELLS[name].partition("(")[0])
    cell.scroll_into_view_if_needed()
    return cell.locator(".lab")


def open_without_kernel(lab, name):
    lab.page.goto(f"{lab.base}/lab/tree/{name}.ipynb?reset&token={lab.token}")
    lab.wait_until_idle()
    lab.command("kernelmenu:shutdown")
    expect(lab.page.locator("#jp-main-statusbar")).to_contain_text("No Kernel")


@pytest.fixture(scope="module")
def saved(lab):
    """Run and save a notebook of all four pieces, and note every address that is asked for."""
    asked = []
    lab.page.on("request", lambda request: asked.append(request.url))
    lab.page.set_viewport_size({"width": 1280, "height": 3000})
    lab.new_notebook("pieces", "from minidata import viz", *pieces.CELLS.values())
    lab.command("notebook:run-all-cells")
    expect(piece(lab, "shards")).to_be_visible()
    lab.command("docmanager:save")
    return asked


def test_each_piece_works_and_keeps_its_keys(lab, saved):
    for name, drive in pieces.DRIVERS.items():
        drive(piece(lab, name))
    piece(lab, "explorer").locator(".scatter .area").click()
    lab.page.keyboard.press("r")
    lab.page.keyboard.press("Escape")
    expect(lab.cell("shuffle_explorer")).to_be_focused()
    lab.command("docmanager:save")
    cells = nbformat.read(lab.folder / "pieces.ipynb", 4).cells
    assert [cell.cell_type for cell in cells] == ["code"] * 5
    assert all(url.startswith((lab.base, "data:", "blob:")) for url in saved)


def test_each_piece_works_after_a_reload_with_the_kernel_shut_down(lab, saved):
    open_without_kernel(lab, "pieces")
    for name, drive in pieces.DRIVERS.items():
        drive(piece(lab, name))


def test_pieces_and_stills_follow_the_theme(lab, saved):
    brightness = "lab => +getComputedStyle(lab).backgroundColor.match(/\\d+/)[0]"
    assert piece(lab, "steps").evaluate(brightness) == 255
    lab.theme("Dark")
    assert piece(lab, "steps").evaluate(brightness) < 30
    lab.theme("Light")


def test_a_notebook_that_is_not_trusted_shows_stills(lab, saved):
    path = shutil.copy(lab.folder / "pieces.ipynb", lab.folder / "foreign.ipynb")
    path.write_bytes(path.read_bytes().replace(b"import viz", b"import  viz"))
    lab.open("foreign.ipynb")
    expect(lab.page.locator(".jp-OutputArea img:visible")).to_have_count(4)
    expect(lab.cell("step_through")).to_contain_text("This is a still picture")
    expect(lab.page.locator(".lab")).to_have_count(0)


def test_wrong_code_looks_wrong_and_is_marked_old_once_mended(lab):
    shown = pieces.CELLS["steps"], pieces.CELLS["explorer"]
    lab.new_notebook("wrong", f"from minidata import exercise, viz\n{WRONG}", *shown)
    lab.command("notebook:run-all-cells")
    explorer = piece(lab, "explorer")
    expect(piece(lab, "steps").get_by_role("status")).to_contain_text("it holds 16, not 4")
    expect(piece(lab, "steps").locator("[data-wrong]")).to_have_count(12)
    tags = explorer.locator(".source")
    yours = ["your code", "exact", "your code", "your code", "your code"]
    expect(tags).to_have_text(yours)
    expect(explorer.locator(".fault")).to_have_text("score 0.020, too low for this buffer")
    explorer.get_by_role("slider", name="buffer size").press("End")
    expect(explorer.locator(".fault")).to_have_text("score 2.000, too high for this buffer")
    explorer.get_by_role("slider", name="seed").press("ArrowRight")
    expect(tags).to_have_text([tag.replace("your code", "a right shuffle") for tag in yours])
    explorer.get_by_role("button", name="Your shuffle").click()
    expect(explorer.get_by_role("status")).to_contain_text("score 2.000")

    mended = lab.cell("import exercise")
    lab.type(mended, "from minidata import exercise\nexercise.restore()")
    lab.run(mended)
    for call in shown:
        expect(lab.cell(call)).to_contain_text("Out of date")
    expect(lab.run(lab.cell("step_through"))).not_to_contain_text("Out of date")

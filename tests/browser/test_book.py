"""The book and the essay, opened from files with no network."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from minidata import analysis
from minidata.school.authoring import book, publishing
from tests import needs
from tests.browser import pieces
from tests.browser.lab import chromium_page

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

LESSONS = dict(zip(pieces.CELLS, ["07_shuffle"] * 2 + ["08_ordering", "17_shards"], strict=True))
TOO_WIDE = """() => [...document.querySelectorAll("html, pre, table, .output, .minidata-explain")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1)
    .filter((each) => !each.querySelector(":scope > * > img"))
    .map((each) => each.textContent.slice(0, 60))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    publishing.write(book.pages(), folder)
    return folder


@pytest.fixture(scope="module")
def tab():
    with chromium_page(needs.chromium()) as page:
        page.context.set_offline(True)
        yield page


@pytest.fixture
def page(tab):
    tab.set_viewport_size({"width": 1280, "height": 1000})
    tab.emulate_media(color_scheme="light", reduced_motion="no-preference")
    yield tab
    assert tab.page_errors() == []


@pytest.mark.parametrize("name", pieces.DRIVERS)
def test_each_piece_works_in_its_lesson(page, site, name):
    page.goto((site / f"{LESSONS[name]}.html").as_uri())
    lab = page.locator(f".lab.{name}")
    expect(lab).not_to_contain_text("your")
    pieces.DRIVERS[name](lab)


def test_the_essay_works_alone_and_ends_in_a_calculator(page, site, tmp_path):
    page.goto(shutil.copy(site / book.ESSAY, tmp_path / "alone.html").as_uri())
    expect(page.locator(".lab")).to_have_count(5)
    pieces.playground(page.locator(".lab.playground"))
    lab = page.locator(".lab.calculator")
    pieces.type_in(lab, "examples", "1e9")
    pieces.type_in(lab, "buffer size", "250,000,000")
    results = lab.get_by_role("status")
    expect(results).to_contain_text(f"{analysis.expected_score(10**9, 250_000_000):.3f} is")
    expect(results).to_contain_text(f"{analysis.smallest_buffer(10**9, 0.9):,} is")
    expect(results).to_contain_text("which takes 25 TB")
    for role in "button", "slider", "textbox", "checkbox", "img":
        expect(page.get_by_role(role, name="", exact=True)).to_have_count(0)


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_nothing_moves_for_a_reader_who_asks_so(page, site, motion, moves):
    page.emulate_media(reduced_motion=motion)
    page.goto((site / book.ESSAY).as_uri())
    running = "(e, event) => (e.dispatchEvent(eval(event)), e.getRootNode().getAnimations().length)"
    right = "new KeyboardEvent('keydown', {key: 'ArrowRight'})"
    for name, event in ("Next step", "new Event('click')"), ("repeat, stage", right):
        assert bool(page.get_by_role("button", name=name).evaluate(running, event)) == moves


def test_on_a_phone_no_text_scrolls_sideways_and_no_still_is_tiny(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    found = {}
    for path in site.glob("*.html"):
        page.goto(path.as_uri())
        widths = page.locator("img:visible").evaluate_all("all => all.map((each) => each.width)")
        found[path.name] = page.evaluate(TOO_WIDE) + [width for width in widths if width < 700]
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_a_still_is_no_white_slab_in_the_dark_and_digits_keep_their_shades(page, site):
    def shades(lesson):
        page.goto((site / f"{lesson}.html").as_uri())
        shot = page.locator(".minidata-figure").first.screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("L"))

    page.emulate_media(color_scheme="dark")
    assert np.median(shades("07_shuffle")) < 30
    digits = shades("00_start")
    assert np.median(digits) < 30 and np.mean(digits == 255) > 0.05

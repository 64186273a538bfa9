"""Stock nbgrader's own pages and commands, on a folder that `minidata class` made."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import needs
from tests.browser.lab import chromium_page, serve
from tests.school.classroom.generated import RIGHT, Paper, grades


@pytest.mark.slow
@pytest.mark.chromium
def test_a_mark_given_in_formgrader_reaches_grades_csv(course, command):
    browser = needs.chromium()
    essay = "A small buffer mixes only neighbours. <script>window.ran = 1</script>"
    Paper(course).answer("shuffle", RIGHT).answer("essay", essay).hand_in(course, "007")
    command("grade")
    assert (grades(course)["007"]["score"], grades(course)["007"]["status"]) == (
        "2",
        "needs marking",
    )
    with chromium_page(browser) as page, serve(course.root, page) as lab:
        page.route(lambda url: not url.startswith(lab.base), lambda route: route.abort())
        page.request.get(f"{lab.base}/lab?token={lab.token}")  # Logs in.
        page.goto(f"{lab.base}/formgrader/gradebook/07_shuffle/07_shuffle")
        with page.expect_response(lambda response: "/api/comments" in response.url):
            page.get_by_role("link", name="Submission #1").click()
        expect(page.locator("body")).to_contain_text("mixes only neighbours")
        expect(page.locator("input#check_shuffle")).to_have_attribute("placeholder", "2")
        assert page.evaluate("window.ran") is None
        for field, text in {"input#essay": "2.5", "textarea#essay-comment": "Say why."}.items():
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()
    command("report")
    assert (grades(course)["007"]["score"], grades(course)["007"]["status"]) == ("4.5", "graded")
    assert "Say why." in next(course.root.glob("feedback/007/*/*.html")).read_text("utf-8")
    export = "from minidata.cli import skip_slow_import as s; s()\nimport nbgrader.__main__"
    subprocess.run([sys.executable, "-c", export, "export", "--to", "stock.csv"], check=True)
    assert ",4.5," in (course.root / "stock.csv").read_text(encoding="utf-8")

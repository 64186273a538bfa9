"""Stock nbgrader's own pages and commands, on a folder that `minidata class` made."""

import os

import pytest
from playwright.sync_api import expect

from minidata.school.files import write_json
from tests import needs
from tests.browser.lab import chromium_page, serve
from tests.school.classroom.generated import LESSON, RIGHT, Paper, grades, nbgrader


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
    nbgrader("export", "--to", "stock.csv")
    assert ",4.5," in (course.root / "stock.csv").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.chromium
@pytest.mark.skipif(os.name == "nt", reason="nbgrader's exchange does not run on Windows")
def test_assignment_list_fetches_a_lesson_hands_it_in_and_gets_its_feedback(
    bare_course, command, tmp_path
):
    browser, course, home = needs.chromium(), bare_course, tmp_path / "home"
    course.configure("Exchange.root", str(tmp_path / "exchange"))
    command("release", "7")
    settings = {"root": str(tmp_path / "exchange"), "cache": str(tmp_path / "cache")}
    config = {"Exchange": settings, "CourseDirectory": {"course_id": "ml101"}}
    write_json(home / "nbgrader_config.json", config)
    with chromium_page(browser) as page, serve(home, page) as lab:
        page.goto(f"{lab.base}/lab?token={lab.token}")
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Assignment List").click()
        page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        submit = page.locator("#fetched_assignments_list").get_by_role("button", name="Submit")
        expect(submit).to_be_visible()
        paper = Paper(course).answer("shuffle", RIGHT)
        (home / LESSON / paper.name).write_bytes(paper.data())
        submit.click()
        handed_in = page.locator("#submitted_assignments_list")
        expect(handed_in).to_contain_text(LESSON)
        command("collect", "7"), command("grade"), command("report")
        nbgrader("release_feedback", LESSON)
        handed_in.get_by_role("button", name="Fetch Feedback").click()
        expect(handed_in).to_contain_text("view feedback")
    (returned,) = home.glob(f"{LESSON}/feedback/*/*.html")
    assert "<b>2</b> of" in returned.read_text(encoding="utf-8")

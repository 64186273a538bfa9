"""A learner who leaves the happy path, in the JupyterLab that `minidata start` opens."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from minidata.school import catalogue, shipped
from minidata.school.checks.tasks import Question
from minidata.school.workspace import storage
from tests import needs
from tests.browser.lab import Lab, chromium_page, running
from tests.school.workspace.editing import Draft

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

LESSON = "00_start"
NOTEBOOK = f"{LESSON}/{LESSON}.ipynb"
QUESTION = next(n for n, task in catalogue.tasks(LESSON).items() if isinstance(task, Question))
RIGHT = "def first_images(images, count):\n    return images[:count]"
FIND = (
    "id => jupyterapp.shell.currentWidget.content.widgets.findIndex(cell => cell.model.id === id)"
)


class Learner(Lab):
    def at(self, name):
        """Select a cell by its id, and return it."""
        index = self.page.evaluate(FIND, name)
        self.page.evaluate(
            """async index => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = index;
                await notebook.scrollToItem(index, "center");
            }""",
            index,
        )
        return self.page.locator(f'.jp-NotebookPanel:visible [data-windowed-list-index="{index}"]')

    def enter(self, name, text=None):
        if text is not None:
            self.type(self.at(name), text)
        self.at(name)
        self.wait_until_ready()
        self.command("notebook:run-cell")
        return self.at(name).locator(".jp-OutputArea").first

    def below(self, name, text):
        self.at(name)
        self.command("notebook:insert-cell-below")
        return self.enter(self.active_id(), text)

    def active_id(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.id")

    def expect_map(self, pattern):
        """Save, click the map's tab, read the lesson's row, and come back."""
        self.command("docmanager:save")
        tabs = self.page.locator("#jp-main-dock-panel .lm-TabBar-tab")
        tabs.filter(has_text="course-map").click()
        row = self.page.locator(".jp-MarkdownViewer tr", has_text=catalogue.title(LESSON))
        expect(row).to_contain_text(re.compile(pattern))
        tabs.filter(has_text=".ipynb").click()


@pytest.fixture(scope="module")
def learner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    command = [sys.executable, "-m", "minidata", "start", "--no-browser", "--port", "0"]
    with chromium_page(needs.chromium()) as page, running(command, folder) as address:
        learner = Learner(page, folder / "workspace", address)
        page.goto(address)
        learner.wait_until_idle()
        learner.stop_autosave()
        yield learner


def test_from_run_all_in_a_fresh_lesson_to_a_renamed_notebook(learner, tmp_path):
    page = learner.page
    expect(learner.enter("check_first_images")).to_contain_text("The lesson is not open")
    learner.wait_until_ready()
    learner.command("runmenu:run-all")
    stop = page.locator(".jp-mod-active [data-mime-type='application/vnd.jupyter.stderr']")
    expect(stop).to_be_in_viewport()
    expect(stop).to_contain_text(re.compile(r"`\w+`.* not (solved|answered) yet"))
    page.screenshot(path=tmp_path / "stop.png")
    expect(learner.enter(QUESTION)).to_contain_text(f"`{QUESTION}` is not answered yet")

    learner.enter("first_images", RIGHT)
    expect(learner.enter("check_first_images")).to_contain_text("passed")
    learner.expect_map("1 of ")
    learner.enter("first_images", RIGHT.replace("):", ")"))
    expect(learner.enter("check_first_images")).to_contain_text("your cell did not run")
    learner.expect_map("0 of ")
    learner.enter("first_images", RIGHT)
    learner.expect_map("1 of ")
    learner.type(learner.at("first_images"), RIGHT.replace(":count", "count:"))
    learner.expect_map("0 of ")

    started = tmp_path / "started"
    endless = f"open({str(started)!r}, 'w').close()\n    while True: pass"
    learner.enter("first_images", RIGHT.replace("return images[:count]", endless))
    learner.at("check_first_images")
    page.keyboard.press("ControlOrMeta+Enter")
    learner.wait_for_file(started)
    learner.command("notebook:interrupt-kernel")
    expect(learner.at("check_first_images")).to_contain_text("You interrupted this cell")

    learner.enter("first_images", 'lesson.restore("first_images")')
    expect(learner.at("first_images")).to_contain_text("raise NotImplementedError()")
    expect(learner.below("check_first_images", 'lesson.borrow("first_images")')).to_contain_text(
        "in place"
    )
    expect(learner.below(QUESTION, f'lesson.borrow("{QUESTION}")')).to_contain_text(
        f"{QUESTION} = "
    )
    learner.expect_map("some borrowed")
    learner.enter("first_images", RIGHT)
    page.evaluate("jupyterapp.shell.currentWidget.context.sessionContext.restartKernel()")
    expect(learner.enter("check_first_images")).to_contain_text("Run All Above Selected Cell")
    learner.expect_map("1 of ")

    page.evaluate("jupyterapp.shell.currentWidget.context.rename('my work.ipynb')")
    learner.expect_map("1 of ")
    expect(page.locator(".jp-MarkdownViewer a[href*='my%20work.ipynb']")).to_have_count(1)
    page.screenshot(path=tmp_path / "end.png")


def test_a_demo_that_a_wrong_answer_makes_endless_is_stopped(learner):
    path = storage.notebook_path(learner.folder, "01_generators")
    endless = "def count_up(*_):\n    while True: yield [0] * 1000"
    name = next(iter(catalogue.exercises("01_generators")))
    draft = Draft.read(path).answer(**{name: endless.replace("count_up", name)})
    demo = {"cell_type": "code", "id": "given-endless", "metadata": {}, "outputs": []}
    draft.below(name, demo | {"source": f"list({name}())", "execution_count": None}).save(path)
    learner.open(path.relative_to(learner.folder).as_posix())
    for cell in "setup", name:
        learner.enter(cell)
    expect(learner.enter("given-endless")).to_contain_text("was stopped, because it kept taking")


def test_validate_agrees_with_check(learner):
    path = storage.notebook_path(learner.folder, "03_slices")
    shutil.copy(shipped.path("03_slices", "solutions"), path)
    draft = Draft.read(path).change("count_slices", cell_type="markdown")
    del draft["count_slices"]["outputs"], draft["count_slices"]["execution_count"]
    draft.save(path)
    learner.open(path.relative_to(learner.folder).as_posix())
    learner.page.get_by_role("toolbar").get_by_text("Validate").click()
    expect(learner.page.locator(".jp-Dialog")).to_contain_text("Success")
    learner.page.get_by_role("button", name="Ok").click()


def test_the_terminal_finds_minidata(learner):
    """The server's output goes to a file here, so Jupyter would start a login shell."""
    learner.command("terminal:create-new")
    found = learner.folder / "found"
    line = f"command -v minidata > '{found}.part'; mv '{found}.part' '{found}'\r"
    send = """line => jupyterapp.shell.currentWidget.content.session.send(
        {type: "stdin", content: [line]})"""
    expect(learner.page.locator(".jp-Terminal")).to_be_visible()
    learner.page.evaluate(send, line)
    learner.wait_for_file(found)
    assert found.read_text().startswith(sys.prefix)

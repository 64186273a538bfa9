"""Drive JupyterLab as a learner does."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE = 180_000  # Milliseconds; only a failing test waits this long.
ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/\S*token=\w+")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# A command that opens a dialog waits for its answer, and `evaluate` has no time limit of its own.
COMMAND = """([name, args, patience]) => new Promise((done, fail) => {
    jupyterapp.commands.execute(name, args).then(() => done(), fail);
    const dialog = () => document.querySelector(".jp-Dialog")?.innerText;
    setTimeout(() => fail(new Error(`${name} did not end. Dialog: ${dialog()}`)), patience);
})"""
# After an error, a kernel drops every cell that reaches it until it has tidied up.
READY = """async () => {
    const {kernel} = jupyterapp.shell.currentWidget.context.sessionContext.session;
    const ask = () => kernel.requestExecute({code: "", silent: true}).done;
    while ((await ask()).content.status !== "ok");
    return true;
}"""
expect.set_options(timeout=PATIENCE)


@contextlib.contextmanager
def chromium_page(executable):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()


@contextlib.contextmanager
def running(command, folder):
    """Run a command that starts a Jupyter server, and give the address that it prints."""
    with tempfile.TemporaryDirectory() as private, open(Path(private, "log"), "w+b") as log:
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        environment = os.environ | {name: str(Path(private, name)) for name in names}
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            while True:
                printed = Path(log.name).read_text(encoding="utf-8", errors="replace")
                if address := ADDRESS.search(printed):
                    break
                assert server.poll() is None, printed
                time.sleep(0.2)
            yield address[0]
        finally:
            with contextlib.suppress(psutil.Error):
                for process in psutil.Process(server.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        process.kill()
            server.kill()
            server.wait()


@contextlib.contextmanager
def serve(folder, page):
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    options = [
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with running([*command, *options], folder) as address:
        yield Lab(page, Path(folder), address)


class Lab:
    def __init__(self, page, folder, address):
        self.page, self.folder = page, folder
        self.base = address.split("/lab")[0]
        self.token = address.rpartition("token=")[2]

    def new_notebook(self, name, *sources):
        """Write a notebook of code cells, and open it."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / f"{name}.ipynb")
        self.open(f"{name}.ipynb")

    def open(self, path):
        self.page.goto(f"{self.base}/lab/tree/{path}?reset&token={self.token}")
        self.wait_until_idle()
        self.stop_autosave()

    def wait_until_idle(self):
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("| Idle")

    def wait_until_ready(self):
        """Wait until the kernel will run the next cell."""
        self.page.wait_for_function(READY)

    def cell(self, containing):
        """Find the first code cell whose text holds `containing`."""
        editor = self.page.locator(".jp-InputArea-editor", has_text=containing)
        return self.page.locator(".jp-NotebookPanel:visible .jp-CodeCell", has=editor).first

    def type(self, cell, text):
        """Replace a cell's text."""
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def run(self, cell):
        """Run a cell, wait for it, and return its output area."""
        self.wait_until_ready()
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).to_have_text(re.compile(r"\[\d+\]"))
        return cell.locator(".jp-OutputArea").first

    def command(self, name, **arguments):
        """Run a JupyterLab command, such as `notebook:run-all-cells`, to its end."""
        self.page.evaluate(COMMAND, [name, arguments, PATIENCE])

    def wait_for_file(self, path):
        deadline = time.monotonic() + PATIENCE / 1000
        while not path.exists():
            assert time.monotonic() < deadline, f"{path} was not written."
            self.page.wait_for_timeout(100)

    def stop_autosave(self):
        """Leave saving to the test, or on a slow machine the two saves can collide."""
        toggle = "docmanager:toggle-autosave"
        if self.page.evaluate("name => jupyterapp.commands.isToggled(name)", toggle):
            self.command(toggle)

    def theme(self, name):
        """Switch to the "Light" or the "Dark" theme."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {name}"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

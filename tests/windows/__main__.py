"""Use the course as a learner and a lecturer on Windows would. It needs wine and micromamba."""

import argparse
import json
import os
import re
import shutil
import urllib.request
import uuid
import zipfile
from pathlib import Path

import nbformat
import websocket

from tests.docs.pages import ROOT
from tests.windows.wine import Machine, windows_path

WRONG = "def first_images(images, count):\n    return images[count]"
RIGHT = "def first_images(images, count):\n    return images[:count]"
START = "00_start/00_start.ipynb"
PATIENCE = 600


class Server:
    """JupyterLab, used through the requests that its page makes."""

    def __init__(self, process):
        for line in process.stdout:
            print(line, end="", flush=True)
            assert not re.search("Warning|Traceback", line)
            if found := re.search(r"http://(127\.0\.0\.1:\d+)/\S*(\?token=\w+)", line):
                self.host, self.token = found.groups()
                return
        raise AssertionError("JupyterLab did not start.")

    def ask(self, path, body=None, method=None):
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(
            f"http://{self.host}/{path}{self.token}", data, method=method
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=PATIENCE) as reply:
            return reply.read()

    def open(self, path):
        """Start a notebook's kernel, and return the notebook."""
        wanted = {"path": path, "type": "notebook", "name": "", "kernel": {"name": "python3"}}
        kernel = json.loads(self.ask("api/sessions", wanted))["kernel"]["id"]
        address = f"ws://{self.host}/api/kernels/{kernel}/channels{self.token}"
        self.socket = websocket.create_connection(address, PATIENCE, http_no_proxy=["127.0.0.1"])
        return json.loads(self.ask(f"api/contents/{path}"))["content"]

    def run(self, code):
        """Run a cell that must not fail, and return its outputs as JSON."""
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
        self.socket.send(json.dumps(message | {"content": {"code": code, "silent": False}}))
        outputs = []
        while not outputs or outputs[-1].get("execution_state") != "idle":
            reply = json.loads(self.socket.recv())
            if reply["parent_header"].get("msg_id") == header["msg_id"]:
                assert reply["msg_type"] != "error", reply["content"]
                outputs.append(reply["content"])
        return json.dumps(outputs)


def answer_in_the_lab(machine, folder):
    with machine.started("run.py", "--no-browser", "--port", "0", folder=folder) as process:
        server = Server(process)
        assert b"JupyterLab" in server.ask("lab")
        notebook = server.open(START)
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        server.run(next(cell["source"] for cell in cells if "tutor.open" in cell["source"]))
        [cell] = (cell for cell in cells if cell["id"] == "first_images")
        endless = "def first_images(images, count):\n    while True: count += 1"
        answers = {WRONG: "picks one image", endless: "never ends", RIGHT: '"passed": true'}
        for cell["source"], says in answers.items():
            server.ask(f"api/contents/{START}", {"type": "notebook", "content": notebook}, "PUT")
            server.run(cell["source"])
            shown = server.run('lesson.check("first_images")')
            assert says in shown, shown
            print("The check says:", says, flush=True)


def install(machine):
    python = machine.install(machine.clone)
    program = "import minidata as md; print(*md.Dataset.range(10).shuffle(3, seed=42))"
    printed = machine.run("-c", program, python=python, folder=machine.home)
    assert printed.strip() == "0 3 4 2 1 5 8 6 7 9"


def start(machine):
    shutil.rmtree(machine.clone / "workspace", ignore_errors=True)
    answer_in_the_lab(machine, machine.clone)


def check(machine):
    path = machine.clone / "workspace" / START
    notebook = nbformat.read(ROOT / "solutions" / START, 4)
    nbformat.write(notebook, path)
    machine.run("run.py", "check", r"workspace\00_start")
    next(cell for cell in notebook.cells if cell.id == "first_images").source = WRONG
    nbformat.write(notebook, path)
    printed = machine.run("run.py", "check", r"workspace\00_start", status=1)
    assert re.search(r"^\s*x .*picks one image", printed, re.M | re.S)


def export(machine):
    for name in "project1_dataset", "project2_package":
        solved = ROOT / "solutions" / name / f"{name}.ipynb"
        shutil.copy(solved, machine.clone / "workspace" / name)
    shutil.rmtree(folder := machine.home / "my package", ignore_errors=True)
    printed = machine.run("run.py", "export", "--own", windows_path(folder))
    assert re.search(r"passes (\d+) of \1 stages", printed)


def kernel(machine):
    """Only a lecturer's own test cells make `check` and `grade` start a kernel."""
    program = """
from pathlib import Path
from nbformat.v4 import new_code_cell, new_notebook
from minidata.school.workspace import running
notebook = running.run(new_notebook(cells=[new_code_cell("6 * 7")]), Path.cwd())
print(running.output_text(notebook.cells[0].outputs[0]))
"""
    assert machine.run("-c", program, python=machine.install(machine.clone)).strip() == "42"


def kit(machine):
    course, unzipped = machine.home / "ml101", machine.home / "my kit"
    for folder in course, unzipped:
        shutil.rmtree(folder, ignore_errors=True)
    lecturer = windows_path(machine.clone / "run.py"), "class"
    machine.run(*lecturer, "init", "ml101", folder=machine.home)
    machine.run(*lecturer, "release", "00_start", folder=course)
    with zipfile.ZipFile(next(course.glob("kits/*.zip"))) as archive:
        archive.extractall(unzipped)
    machine.install(unzipped / "ml101")
    answer_in_the_lab(machine, unzipped / "ml101")

    (handed_in := course / "submitted/ada/00_start").mkdir(parents=True)
    shutil.copy(unzipped / "ml101/workspace" / START, handed_in)
    machine.run(*lecturer, "grade", folder=course)
    assert re.search(r"ada,00_start,2(\.0)?,", (course / "grades.csv").read_text(encoding="utf-8"))


STEPS = {step.__name__: step for step in (install, start, check, export, kernel, kit)}

if __name__ == "__main__":
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="python -m tests.windows", description=__doc__)
    parser.add_argument("steps", nargs="*", help=f"default: {' '.join(STEPS)}")
    parser.add_argument("--folder", type=Path, default=cache / "minidata-ci" / "windows")
    options = parser.parse_args()
    if unknown := set(options.steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}")
    windows = Machine(options.folder.resolve())
    windows.set_up()
    for name in options.steps or STEPS:
        print(f"== {name}", flush=True)
        STEPS[name](windows)
    print("Every step passed.")

"""A stand-in for Colab: its packages, an empty folder, and a kernel that is told no cell's id."""

import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import nbformat
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient

from minidata.school import shipped
from minidata.school.workspace import hosting
from minidata.school.workspace.kernel import COMMAND, ThisPython


def make_wheel(folder):
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", shipped.PACKAGE.parent]
    subprocess.run(command, cwd=folder, check=True)
    assert zipfile.is_zipfile(folder / hosting.WHEEL)
    return folder / hosting.WHEEL


def new_machine(python, folder):
    """Return a Python that sees the packages of `python`, and installs beside them."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    where = "import sysconfig; print(sysconfig.get_path('purelib'))"
    theirs = subprocess.check_output([python, "-c", where], text=True)
    [own] = folder.glob("lib/*/site-packages")
    (own / "colab.pth").write_text(theirs)
    return folder / "bin" / "python"


def solved(lesson, wheel=hosting.WHEEL):
    """Return the hosted notebook of a lesson, with the solutions typed in."""
    notebook = nbformat.reads(hosting.for_colab(shipped.path(lesson).read_bytes(), wheel), 4)
    nbformat.validate(notebook)
    solutions = {c.id: c.source for c in nbformat.read(shipped.path(lesson, "solutions"), 4).cells}
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = solutions[cell.id]
    return notebook


@contextmanager
def session(python, folder):
    """Yield a function that runs a cell's text, and returns its outputs. pip has no index."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    path = f"{python.parent}{os.pathsep}{os.defpath}"
    specs = ThisPython(command=[str(python), *COMMAND[1:]])
    manager = KernelManager(kernel_spec_manager=specs)
    manager.client_class = "jupyter_client.asynchronous.AsyncKernelClient"
    client = NotebookClient(nbformat.v4.new_notebook(), manager, timeout=900, allow_errors=True)
    client.startup_timeout = 300

    def run(text):
        client.nb.cells.append(nbformat.v4.new_code_cell(text))
        return client.execute_cell(client.nb.cells[-1], len(client.nb.cells) - 1).outputs

    environment = kept | {"PIP_NO_INDEX": "1", "PATH": path}
    with client.setup_kernel(cwd=str(folder), env=environment, cleanup_kc=True):
        yield run


def text(outputs):
    """Return what a learner would read."""
    parts = (
        o.get("text") or "\n".join(o.get("traceback", [])) or o.data.get("text/plain", "")
        for o in outputs
    )
    return "\n".join(parts)

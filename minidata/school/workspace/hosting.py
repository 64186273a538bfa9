"""A lesson's notebook for Colab or Binder: the usual one, under a note and a set-up cell.

Those two, and a cell whose links were changed, are named as given cells are, so grading and
updating leave them out. Where a program drops those names they count as cells that the learner
added, which do nothing at home.
"""

import json
import re
from typing import Any

from minidata import __version__
from minidata.school import address, catalogue, shipped
from minidata.school.workspace.matching import given_id
from minidata.school.workspace.storage import HOSTED_FOLDER

WHEEL = f"minidata_course-{__version__}-py3-none-any.whl"
# With no versions, so that pip keeps what the host has, and no restart is needed.
NEEDS = (
    "numpy charset-normalizer cloudpickle fsspec google-crc32c ipywidgets jinja2 matplotlib "
    "nbformat pandas pillow psutil tqdm"
)
WORKSPACE_LINK = re.compile(r"(?<!!)\[([^][]+)\]\(\.\./([^)]+)\)")
ON_COLAB = """\
**On Colab, or another hosted notebook**

- **To start**, {upload}run the cell below. Do that again in each new session.
- **Your work is this notebook, and nothing else is kept.** On Colab, choose *File > Save a copy in
  Drive* now, and work in that copy. To hand it in or take it home, choose *File > Download >
  Download .ipynb*.
- **Earlier answers.** The course map and the lessons see only the notebooks that you download and
  then upload to *Files*, the folder at the left.
- **The lesson names JupyterLab's menus.** Colab has *Run all*, *Run before* and *Interrupt
  execution* under *Runtime*. It has no Validate button: run the checks. For a terminal's command,
  put `!` before it in a cell."""
ON_BINDER = """\
**On Binder, nothing is kept.** The session and its files are deleted after some minutes without
use. Save, and choose *File > Download*, before each pause. To go on, upload that notebook in place
of this one. There is no `course-map.md` here: `minidata check` in a terminal shows the map."""
SET_UP = """\
# Installs the course for this session. On your own computer it installs nothing.
import importlib.util
import os

import IPython

if {condition}:
    %pip install --quiet {needs}
    %pip install --quiet --no-deps {source}
if not importlib.util.find_spec("minidata"):
    raise IPython.core.error.UsageError(
        "The course is not installed. {advice}"
    )
os.environ["{variable}"] = os.getcwd()"""


def files() -> dict[str, str]:
    """Return each lesson's notebook for Colab by its file's name, and any page of buttons."""
    wheel = "" if address.archive() else WHEEL
    lessons = shipped.lessons()
    found = {f"{name}.ipynb": for_colab(shipped.path(name).read_bytes(), wheel) for name in lessons}
    if not wheel:
        rows = [
            f"- {catalogue.label(n)} {catalogue.title(n)}: {address.buttons(n)}" for n in lessons
        ]
        found["README.md"] = "\n".join(["# The course with no install", "", *rows, ""])
    return found


def for_colab(notebook: bytes, wheel: str) -> str:
    """Make a notebook install an uploaded `wheel`, or with "", the course from its address."""
    if wheel:
        upload, condition = f"upload `{wheel}` to *Files*, and ", f'os.path.isfile("{wheel}")'
        advice = f"Upload {wheel} to Files, and run this cell again."
    else:
        upload, condition = "", 'not importlib.util.find_spec("minidata")'
        advice = "Read pip's message above, and run this cell again."
    code = SET_UP.format(
        condition=condition,
        needs=NEEDS,
        source=wheel or address.archive(),
        advice=advice,
        variable=HOSTED_FOLDER,
    )
    set_up = _cell("code", code) | {"outputs": [], "execution_count": None}
    stored = json.loads(notebook)
    stored["cells"] = [_with_public_links(cell) for cell in stored["cells"]]
    return _under([_cell("markdown", ON_COLAB.format(upload=upload)), set_up], stored)


def for_binder(notebook: bytes) -> str:
    return _under([_cell("markdown", ON_BINDER)], json.loads(notebook))


def _with_public_links(cell: dict[str, Any]) -> dict[str, Any]:
    """Send a given cell's links to the repository, since Colab has no workspace to link into."""
    old = "".join(cell["source"])
    if cell["cell_type"] != "markdown" or not cell["id"].startswith(given_id(old)):
        return cell
    new = WORKSPACE_LINK.sub(_public_link, old)
    return cell | {"id": cell["id"].replace(given_id(old), given_id(new)), "source": new}


def _public_link(link: re.Match[str]) -> str:
    text, url = link[1], address.page(f"course/{link[2]}")
    return f"[{text}]({url})" if url else text


def _cell(kind: str, text: str) -> dict[str, object]:
    return {"cell_type": kind, "id": given_id(text), "metadata": {}, "source": text}


def _under(cells: list[dict[str, object]], notebook: dict[str, Any]) -> str:
    stored = notebook | {"cells": [*cells, *notebook["cells"]]}
    return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"

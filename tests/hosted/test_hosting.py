"""The notebooks for Colab and Binder, on their way there and back, and the links to them."""

import json
import re
import runpy
import zipfile
from pathlib import Path

import mistune
import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from minidata.cli import main
from minidata.school import address, shipped
from minidata.school.authoring import book
from minidata.school.classroom import flags, kits
from minidata.school.workspace import (
    hosting,
    intake,
    merging,
    progress,
    rebuilding,
    storage,
    updating,
)
from tests.docs.pages import ROOT
from tests.hosted import colab
from tests.school.classroom.conftest import bare_course, blank_course, command  # noqa: F401
from tests.school.classroom.generated import LESSON, RIGHT, Paper, grades

START = "00_start"


@pytest.fixture
def published(monkeypatch):
    monkeypatch.setattr(address, "REPOSITORY", "https://github.com/ann/course.git")


def downloaded(notebook, keeps_names):
    """Return a notebook's bytes. At worst, the host has dropped all ids and metadata."""
    stored = json.loads(json.dumps(notebook))
    if not keeps_names:
        stored |= {"metadata": {"colab": {"provenance": []}}, "nbformat_minor": 0}
        for number, cell in enumerate(stored["cells"]):
            cell["metadata"] = {"id": f"colab{number}"}
            del cell["id"]
    return json.dumps(stored).encode()


@pytest.mark.parametrize("lesson", shipped.lessons())
def test_the_new_cells_are_not_taken_for_the_learners(lesson):
    work = rebuilding.work_of(intake.parse(downloaded(colab.solved(lesson), True)))
    assert work.added == {}
    assert work.theirs.keys() == {c.id for c in work.released.cells if "](../" not in c.source}


@pytest.mark.parametrize("repository", ["", "https://github.com/ann/course"])
def test_no_link_or_picture_points_into_a_workspace(repository, monkeypatch):
    monkeypatch.setattr(address, "REPOSITORY", repository)
    notebooks = [json.loads(text) for name, text in hosting.files().items() if name != "README.md"]
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    prose = "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    targets = set(re.findall(r'(?:href|src)="([^"]*)"', mistune.html(prose)))
    if repository:
        assert f"{repository}/blob/main/course/glossary.md" in targets
    else:
        assert "The glossary has every term" in prose
    for target in targets:
        assert repository and (ROOT / target.removeprefix(f"{repository}/blob/main/")).is_file()


def test_an_update_brings_back_the_workspaces_links(published):
    work = rebuilding.work_of(intake.parse(hosting.files()[f"{START}.ipynb"].encode()))
    merged = intake.parse(merging.merge(work, (), ()).data)
    assert [cell.source for cell in merged.cells] == [cell.source for cell in work.released.cells]


@pytest.mark.slow
@pytest.mark.parametrize("keeps_names", [True, False])
def test_a_download_keeps_its_passes_through_an_update(keeps_names, tmp_path):
    path = storage.notebook_path(tmp_path, START)
    storage.write(path, downloaded(colab.solved(START), keeps_names))
    assert main(["check", str(path)]) == 0
    list(updating.prepare(tmp_path))
    standing = progress.grade(path)
    assert standing.passed == len(standing.required) == 3


@pytest.mark.slow
def test_a_class_grades_a_kits_hosted_notebook_whole(bare_course, command):  # noqa: F811
    with zipfile.ZipFile(kits.release(bare_course, [LESSON])) as kit:
        hosted = kit.read(f"ml101/hosted/{LESSON}.ipynb")
        [wheel] = (Path(name).name for name in kit.namelist() if name.endswith(".whl"))
    assert f"--no-deps {wheel}" in json.loads(hosted)["cells"][1]["source"]
    for student, keeps_names in ("007", True), ("008", False):
        paper = Paper(bare_course)
        worth = paper.points()["shuffle"] + paper.points()["double"]
        paper.cells[:] = json.loads(hosted)["cells"]
        paper.answer("shuffle", RIGHT).answer("double", "def double(x): return 2 * x")
        paper.content = downloaded(paper.notebook, keeps_names)
        paper.hand_in(bare_course, student)
    command("grade")
    assert [float(row["score"]) for row in grades(bare_course).values()] == [worth, worth]


@pytest.mark.parametrize("wheel", [hosting.WHEEL, ""])
def test_at_home_the_set_up_cell_changes_nothing(wheel, published, tmp_path, monkeypatch):
    storage.write(path := storage.notebook_path(tmp_path, START), shipped.path(START).read_bytes())
    monkeypatch.chdir(path.parent)
    monkeypatch.setenv(storage.HOSTED_FOLDER, "")
    source = colab.solved(START, wheel).cells[1].source
    exec(TransformerManager().transform_cell(source), {})  # `%pip` would be a NameError.
    assert storage.around(Path.cwd()) == tmp_path.resolve()
    assert not storage.is_hosted(Path.cwd())


def test_a_class_does_not_suspect_the_set_up_cell():
    assert flags.reaching([colab.solved(START).cells[1].source], given="") == []


def test_without_an_address_there_is_no_link(monkeypatch):
    monkeypatch.setattr(address, "REPOSITORY", "")
    files = hosting.files()
    assert list(files) == [f"{lesson}.ipynb" for lesson in shipped.lessons()]
    assert "github" not in files[f"{START}.ipynb"]
    assert hosting.WHEEL in files[f"{START}.ipynb"]
    assert address.buttons(START) == ""


@pytest.mark.slow
def test_one_setting_gives_every_link(published):
    files, pages = hosting.files(), book.pages()
    source = "https://github.com/ann/course/archive/refs/heads/main.zip"
    assert f"--no-deps {source}" in files[f"{START}.ipynb"]
    for text in files["README.md"], pages[f"{START}.html"]:
        assert f"google.com/github/ann/course/blob/main/hosted/{START}.ipynb" in text
        assert f"gh/ann/course/main?urlpath=lab/tree/workspace/{START}/{START}.ipynb" in text
    assert f'href="{address.REPOSITORY}"' in pages[book.ESSAY]


def test_the_repository_has_the_buttons_and_their_notebooks_once_it_has_an_address():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert ("Open in Colab" in readme) == bool(address.REPOSITORY)
    assert address.buttons(START) in readme
    for name, text in hosting.files().items() if address.REPOSITORY else ():
        assert (ROOT / address.HOSTED / name).read_text("utf-8") == text, "Run `minidata hosted`."


@pytest.mark.slow
def test_binders_workspace_says_that_nothing_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / ".binder" / "make_workspace.py")
    for lesson in shipped.lessons():
        notebook = nbformat.read(storage.notebook_path(storage.DEFAULT, lesson), 4)
        nbformat.validate(notebook)
        assert "nothing is kept" in notebook.cells[0].source

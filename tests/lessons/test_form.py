"""What every lesson has, and that nbval really guards it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from minidata.school import catalogue
from minidata.school.authoring.notebooks import LISTING
from minidata.school.checks.tasks import Question
from minidata.school.lessons import PARTS

ROOT = Path(__file__).parents[2]
LESSONS = catalogue.lesson_names()


def cells(lesson):
    return nbformat.read(ROOT / "solutions" / lesson / f"{lesson}.ipynb", as_version=4).cells


def test_every_lesson_has_its_folders():
    for folder in "solutions", "course":
        assert sorted(p.name for p in (ROOT / folder).glob("[!_.]*_*/")) == sorted(LESSONS)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_imports_only_from_modules_that_never_move(lesson):
    code = "\n".join(cell.source for cell in cells(lesson) if cell.cell_type == "code")
    modules = set(re.findall(r"(?m)^(?:from|import) minidata\.([\w.]+)", code))
    assert modules <= {"given", "datasets", "errors", "estimator", "io", "tutor", "viz"}


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_all_its_parts(lesson):
    text = "\n".join(cell.source for cell in cells(lesson))
    outputs = [output for cell in cells(lesson) for output in cell.get("outputs", [])]
    assert text.startswith(f"# {catalogue.label(lesson)} · {catalogue.title(lesson)}\n")
    if catalogue.is_project(lesson):
        assert len(catalogue.contracts(lesson)) >= 2 and not catalogue.exercises(lesson)
    else:
        assert 2 <= len(catalogue.exercises(lesson)) <= 5
        assert any(isinstance(task, Question) for task in catalogue.tasks(lesson).values())
        assert "## Recall" in text or lesson < "02"
    assert "lesson.predict(" in text
    assert "## Remember" in text
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_code_fits_the_width_of_a_laptop(lesson):
    """JupyterLab cuts a long line off in a cell, and folds it in a listing, whose type is wider."""
    for cell in cells(lesson):
        if cell.cell_type == "code":
            assert [line for line in cell.source.splitlines() if len(line) > 100] == []
        for listing in LISTING.findall(cell.source):
            assert [line for line in listing.splitlines() if len(line) > 90] == []


def test_each_part_and_each_project_has_one_written_question():
    written = [
        lesson
        for lesson in LESSONS
        for cell in cells(lesson)
        if cell.cell_type == "markdown" and "nbgrader" in cell.metadata
    ]
    for part in PARTS.values():
        assert sum(n in part and not catalogue.is_project(n) for n in written) == 1
    assert all(written.count(n) == 1 for n in LESSONS if catalogue.is_project(n))


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_notebook_names_no_path_of_its_builder(lesson):
    text = (ROOT / "solutions" / lesson / f"{lesson}.ipynb").read_text(encoding="utf-8")
    assert not re.search(r"""[\s'"(]/(tmp|home|root|work|Users)/""", text)


@pytest.mark.slow
def test_a_changed_library_result_fails_nbval(tmp_path):
    for folder in "minidata", "solutions/07_shuffle", "tests/lessons":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in "pyproject.toml", "conftest.py":
        shutil.copy(ROOT / file, tmp_path)
    seeds = tmp_path / "minidata" / "pipeline" / "seeds.py"
    original = seeds.read_text(encoding="utf-8")
    seeds.write_text(changed := re.sub("87_?654_?321", "87654322", original), encoding="utf-8")
    assert changed != original
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        command = [sys.executable, "-m", "pytest", "-x", "solutions"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Cell outputs differ" in done.stdout

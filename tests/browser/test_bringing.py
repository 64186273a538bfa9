"""`lesson.bring` in real JupyterLab."""

import shutil

import pytest
from playwright.sync_api import expect

from minidata.school import shipped
from minidata.school.workspace import storage
from tests.tutor.test_bringing import PROJECT, solve_earlier_lessons

pytestmark = [pytest.mark.chromium, pytest.mark.slow]


def test_a_stages_cell_becomes_the_learners_earlier_code(lab):
    solve_earlier_lessons(lab.folder)
    (lab.folder / PROJECT).mkdir()
    shutil.copy(shipped.path(PROJECT), storage.notebook_path(lab.folder, PROJECT))
    lab.open(f"{PROJECT}/{PROJECT}.ipynb")
    lab.run(lab.cell("tutor.open"))
    lab.type(lab.cell("Stage 1: your class"), 'lesson.bring("shuffle")')
    expect(lab.run(lab.cell("lesson.bring"))).to_contain_text("not in your workspace")
    lab.type(lab.cell("lesson.bring"), 'lesson.bring("Dataset")')
    lab.cell("lesson.bring").locator(".cm-content").click()
    lab.command("notebook:run-cell")
    expect(lab.cell("Your own code, from project1_dataset")).to_be_visible()
    expect(lab.cell("lesson.bring")).to_have_count(0)
    lab.command("notebook:run-cell-and-select-next")
    lab.command("notebook:run-cell")
    expect(lab.cell('lesson.check("own_class")')).to_contain_text("The zeros at the end are lost")

"""The notebooks under nbgrader's own commands, with nothing of ours but its configuration."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from minidata.school import catalogue
from minidata.school.source import source_of

ROOT = Path(__file__).parents[2]
LESSONS = catalogue.lesson_names()
NBGRADER = (
    "from minidata.cli import skip_slow_import; skip_slow_import();"
    "from nbgrader.apps.nbgraderapp import main; main()"
)


def read(folder, lesson):
    return nbformat.read(ROOT / folder / lesson / f"{lesson}.ipynb", as_version=4)


def spoiled(lesson, name, text):
    """Return the solution notebook with other text in one answer cell, or without that cell."""
    notebook = read("solutions", lesson)
    [cell] = [cell for cell in notebook.cells if cell.id == name]
    cell.source = text
    notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
    return notebook


def autograde(folder, lesson, submissions):
    """Return each student's points by exercise."""

    def nbgrader(*arguments):
        command = [sys.executable, "-c", NBGRADER, *arguments, lesson]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    shutil.copy(ROOT / "nbgrader_config.py", folder)
    shutil.copytree(ROOT / "solutions" / lesson, folder / "solutions" / lesson)
    nbgrader("generate_assignment")
    [generated] = (folder / "course" / lesson).iterdir()
    assert (
        json.loads(generated.read_bytes())["cells"]
        == json.loads((ROOT / "course" / lesson / generated.name).read_bytes())["cells"]
    )
    for student, notebook in submissions.items():
        (folder / "submitted" / student / lesson).mkdir(parents=True)
        nbformat.write(notebook, folder / "submitted" / student / lesson / generated.name)
    nbgrader("autograde")
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        return {
            student: {
                grade.name.removeprefix("check_"): grade.score
                for grade in book.find_submission_notebook(lesson, lesson, student).grades
                if grade.name.startswith("check_")
            }
            for student in submissions
        }


def full_marks(lesson):
    return {name: task.points for name, task in catalogue.tasks(lesson).items()}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_solution_earns_all_a_blank_nothing_and_one_slip_costs_one_exercise(tmp_path, lesson):
    # A project's later stages build on its earlier ones, so there the slip is in the last.
    first = next(iter(catalogue.exercises(lesson)), None) or list(catalogue.contracts(lesson))[-1]
    lost = {"own_pipelines": "own_shuffle"}.get(first, first)  # That stage adds no code.
    submissions = {
        "solved": read("solutions", lesson),
        "untouched": read("course", lesson),
        "slipped": spoiled(lesson, lost, f"def {lost}(:"),
    }
    assert autograde(tmp_path, lesson, submissions) == {
        "solved": full_marks(lesson),
        "untouched": dict.fromkeys(full_marks(lesson), 0),
        "slipped": full_marks(lesson) | {first: 0, lost: 0},
    }


@pytest.mark.slow
def test_the_provided_code_never_earns_a_point(tmp_path):
    lesson = "07_shuffle"
    texts = {
        "syntax": "def shuffle(elements, buffer_size, rng)\n    pass",
        "deleted": None,
        "imports": "from minidata.ops.shuffling import shuffle",
        "delegates": "from minidata.ops import shuffling\n"
        "def shuffle(*args):\n    yield from shuffling.shuffle(*args)",
    }
    submissions = {student: spoiled(lesson, "shuffle", text) for student, text in texts.items()}
    due = full_marks(lesson) | {"shuffle": 0}
    assert autograde(tmp_path, lesson, submissions) == dict.fromkeys(texts, due)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_learners_notebook_holds_no_solution(lesson):
    released = "\n".join(cell.source for cell in read("course", lesson).cells)
    squeezed = "".join(released.split())
    assert "SOLUTION" not in released
    for cell in read("solutions", lesson).cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            regions = cell.source.split("### BEGIN SOLUTION")[1:]
            hidden = ["".join(region.split("### END")[0].split()) for region in regions]
            assert hidden and not all(text in squeezed for text in hidden), cell.id
    for checks in catalogue.exercises(lesson).values():
        assert "".join(source_of(checks.exercise).body.split()) not in squeezed

import shutil
from pathlib import Path

import nbformat
import pytest

from minidata.cli import main
from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.authoring import notebooks
from minidata.school.authoring.cells import answer_cell

ROOT = Path(__file__).parents[3]
LESSON = "07_shuffle"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in "solutions", "course":
        shutil.copytree(ROOT / folder / LESSON, tmp_path / folder / LESSON)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def edit_source(checkout, old, new):
    path = checkout / "solutions" / LESSON / "lesson.md"
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return path


def test_the_committed_notebooks_are_up_to_date(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert main(["build", "--check"]) == 0, capsys.readouterr().out


def test_changed_prose_makes_both_notebooks_stale(checkout, capsys):
    edit_source(checkout, "## Remember", "## Do remember")
    assert main(["build", "--check", "07"]) == 1
    assert capsys.readouterr().out.count("differs from what its sources give") == 2


@pytest.mark.parametrize(
    ("folder", "change", "complaint"),
    [
        ("course", lambda cell: cell.metadata.nbgrader.update(points=9), "differs"),
        ("solutions", lambda cell: cell.update(execution_count=None), "never executed"),
    ],
)
def test_an_edited_notebook_is_stale(checkout, capsys, folder, change, complaint):
    path = checkout / folder / LESSON / f"{LESSON}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    change(next(cell for cell in notebook.cells if cell.id == "check_shuffle"))
    nbformat.write(notebook, path)
    assert main(["build", "--check", "07"]) == 1
    assert complaint in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("# exercise: shuffle\n", "# exercise: shufle\n", "has no exercise 'shufle'"),
        ("# exercise: shuffle\n", "1\n", "its checks declare"),
        ("# exercise: shuffle\n", "# exercise: shuffle\n# gap: nothing\n", "0 statements start"),
        ("earliest_output = 651", "earliest_output = 652", "needs digest="),
        ("## Remember", "```python\nimport os\nos.sep\n```\n\n## Remember", "Move the import"),
    ],
)
def test_an_authors_mistake_is_named(checkout, old, new, complaint):
    with pytest.raises(UsageError, match=complaint):
        notebooks.compose(edit_source(checkout, old, new))


@pytest.fixture
def executions(monkeypatch):
    executed = []
    monkeypatch.setattr(notebooks, "execute", lambda notebook: executed.append(1) or notebook)
    return executed


def stored_outputs(checkout):
    notebook = nbformat.read(checkout / "solutions" / LESSON / f"{LESSON}.ipynb", as_version=4)
    return [(c.execution_count, c.outputs) for c in notebook.cells if c.cell_type == "code"]


def test_outputs_can_be_kept_when_only_words_change(checkout, executions):
    before = stored_outputs(checkout)
    edit_source(checkout, "## Remember", "## Do remember")
    edit_source(
        checkout, "    hand = list(cards)", '    """Play."""\n    hand = list(cards)  # All.'
    )
    assert main(["build", "--keep-outputs", "07"]) == 0
    assert not executions
    assert stored_outputs(checkout) == before
    assert main(["build", "--check", "07"]) == 0


@pytest.mark.parametrize("change", ["code", "never executed", "unreadable", "not asked"])
def test_otherwise_the_lesson_is_executed(checkout, executions, change):
    path = checkout / "solutions" / LESSON / f"{LESSON}.ipynb"
    if change == "code":
        edit_source(checkout, "seed=42", "seed=43")
    elif change == "never executed":
        nbformat.write(notebooks.compose(path.with_name("lesson.md")), path)
    elif change == "unreadable":
        path.write_text("{", encoding="utf-8")
    assert main(["build", "07", *["--keep-outputs"] * (change != "not asked")]) == 0
    assert executions == [1]


def test_a_listing_with_blank_lines_stays_in_one_cell(checkout):
    listing = "~~~python\nimport os\n\n\ndef f():\n    pass\n\n\n\n\nf()\n~~~"
    composed = notebooks.compose(edit_source(checkout, "## Remember", f"{listing}\n\n## Remember"))
    assert any(listing in cell.source for cell in composed.cells)


def test_a_gap_leaves_the_rest_of_the_solution_given():
    checks = catalogue.exercises(LESSON)["shuffle"]
    cell = answer_cell(checks, ["# gap: pick ... yield => Choose."])
    assert "from collections import deque\n" in cell
    assert "@exercise" not in cell
    assert "    while buffer:\n        # Choose.\n        ### BEGIN SOLUTION\n        pick" in cell
    assert "popleft()\n        ### END SOLUTION\n        buffer.extend" in cell


def test_outside_a_checkout_the_command_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 2
    assert "no solutions/ folder" in capsys.readouterr().err

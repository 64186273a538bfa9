"""The commands that prepare the course for Colab."""

import pytest

from minidata.school.workspace import hosting
from tests.docs.pages import copy_checkout, run, run_here, runs


@runs("minidata hosted")
def test_the_notebooks_are_written_and_replace_no_work(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run_here(line) == 0
    notebook = tmp_path / "hosted" / "00_start.ipynb"
    assert "%pip install" in notebook.read_text("utf-8")
    notebook.write_text("mine")
    assert run_here(line) == 2
    assert notebook.read_text() == "mine"
    assert "nothing was written" in capsys.readouterr().err


@pytest.mark.slow
@runs(r"pip wheel --no-deps \.")
def test_the_wheel_is_the_one_that_the_notebooks_install(line, tmp_path):
    run(line, folder=copy_checkout(tmp_path))
    assert (tmp_path / hosting.WHEEL).is_file()

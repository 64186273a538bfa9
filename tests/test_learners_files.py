"""What a learner makes in the checkout, as the manual suggests, leaves the tests as they were."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import needs

ROOT = Path(__file__).parents[1]
MUST_NOT_RUN = "raise SystemExit('A file of the learner was run.')"
LEARNERS_FILES = {
    "workspace/07_shuffle/07_shuffle.ipynb": '{"cells": [',
    "workspace/07_shuffle/conftest.py": MUST_NOT_RUN,
    "workspace/backups/07_shuffle-2030-03-01-1700-0a1b2c3d.ipynb": "{}",
    "workspace/conftest.py": MUST_NOT_RUN,
    "workspace/test_x.py": MUST_NOT_RUN,
    "my-course/helpers.py": MUST_NOT_RUN,
    "my-minidata/minidata/__init__.py": MUST_NOT_RUN,
    "my-minidata/tests/test_library.py": MUST_NOT_RUN,
    "site/index.html": "",
}
TRESPASSES = """
import os, pathlib, shutil

def test_reads():
    pathlib.Path("workspace/test_x.py").read_bytes()

def test_writes():
    pathlib.Path("workspace/new").absolute().touch()

def test_lists():
    os.listdir("workspace")

def test_removes():
    shutil.rmtree("workspace")

def test_has_its_own(tmp_path):
    (tmp_path / "a" / "workspace").mkdir(parents=True)
    shutil.rmtree(tmp_path / "a")
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def checkout(tmp_path):
    """The project's settings, a single test, and a learner's files."""
    write(tmp_path, LEARNERS_FILES | {"tests/test_one.py": "def test_one(): pass"})
    for name in "conftest.py", "pyproject.toml", ".gitignore":
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def pytest_in(folder, *arguments):
    """Run pytest without its plugins, which take seconds to load."""
    options = ["-q", "--color=no", "--override-ini=addopts=--doctest-modules"]
    options += [f"--basetemp={folder}-temp"]  # Or it would clear away older runs, which is slow.
    return subprocess.run(
        [sys.executable, "-m", "pytest", *options, *arguments],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("arguments", [[], ["."]], ids=["pytest", "pytest ."])
def test_none_of_them_is_collected(checkout, arguments):
    done = pytest_in(checkout, "--collect-only", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line for line in done.stdout.splitlines() if "::" in line] == [
        "tests/test_one.py::test_one"
    ]


def test_a_test_that_touches_the_workspace_fails(checkout):
    write(checkout, {"tests/test_one.py": TRESPASSES})
    before = sorted(checkout.glob("workspace/**/*"))
    printed = pytest_in(checkout, "--tb=line").stdout
    assert "4 failed, 1 passed" in printed and "the learner's workspace" in printed
    assert sorted(checkout.glob("workspace/**/*")) == before


def test_a_learner_may_still_run_tests_of_their_own(checkout):
    own = "def test_mine(): assert open('conftest.py').read() == ''"
    write(checkout, {"workspace/conftest.py": "", "workspace/test_x.py": own})
    assert "1 passed" in pytest_in(checkout / "workspace", "test_x.py").stdout


def test_git_ignores_them(checkout):
    git = needs.program("git")
    subprocess.run([git, "init", "--quiet"], cwd=checkout, check=True)
    ignored = subprocess.check_output([git, "check-ignore", *LEARNERS_FILES], cwd=checkout)
    assert ignored.decode().split() == list(LEARNERS_FILES)

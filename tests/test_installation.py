"""Every way to install the course, each used in an empty folder far from the checkout."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request
from pathlib import Path

import pytest

import minidata as md
from tests import needs
from tests.browser.lab import running

ROOT = Path(__file__).parents[1]
BIN = "Scripts" if os.name == "nt" else "bin"


def call(*command, folder=None, status=0):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def install(python, folder, target):
    call(python, "-m", "venv", folder)
    call(folder / BIN / "pip", "install", "--constraint", ROOT / "requirements.txt", target)
    return folder / BIN / "minidata"


def use_every_command(minidata, folder):
    folder.mkdir()
    solved = ROOT / "solutions" / "00_start" / "00_start.ipynb"
    with running([minidata, "start", "--no-browser"], folder) as address:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        api, token = address.split("/lab")[0] + "/api/contents", address.rpartition("?")[2]
        assert b"18_capstone" in direct.open(f"{api}?{token}").read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(api)
    call(minidata, "check", "workspace/00_start", folder=folder, status=1)
    shutil.copy(solved, folder / "workspace" / "00_start")
    checked = json.loads(call(minidata, "check", "workspace/00_start", "--json", folder=folder))
    assert checked["exercises"]["first_images"]["passed"]

    call(minidata, "export", "mine", folder=folder)
    assert "first_images" in (folder / "mine" / "README.md").read_text(encoding="utf-8")

    with md.io.TFRecordWriter(folder / "three.tfrecord", "GZIP") as writer:
        for record in b"a", b"b", b"c":
            writer.write(record)
    assert "GZIP" in call(minidata, "inspect", "three.tfrecord", folder=folder)

    course = folder / "course"
    call(minidata, "class", "init", course)
    call(minidata, "class", "release", "00_start", folder=course)
    (course / "submitted" / "ada" / "00_start").mkdir(parents=True)
    shutil.copy(solved, course / "submitted" / "ada" / "00_start")
    call(minidata, "class", "grade", folder=course)
    assert re.search(r"ada,00_start,5(\.0)?,5", (course / "grades.csv").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_from_a_wheel_on_the_newest_python(tmp_path):
    python = needs.newest_python()
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("minidata_course-*.whl")
    use_every_command(install(python, tmp_path / "env", wheel), tmp_path / "far away")


@pytest.mark.slow
def test_from_a_git_url(tmp_path):
    needs.program("git")
    minidata = install(sys.executable, tmp_path / "env", f"git+{ROOT.as_uri()}")
    use_every_command(minidata, tmp_path / "far away")


@pytest.mark.slow
def test_from_environment_yml(tmp_path):
    micromamba, clone, prefix = needs.program("micromamba"), tmp_path / "clone", tmp_path / "env"
    call(needs.program("git"), "clone", "--quiet", ROOT, clone)
    call(micromamba, "create", "--yes", "--prefix", prefix, "-f", "environment.yml", folder=clone)
    use_every_command(prefix / BIN / "minidata", tmp_path / "far away")


def test_environment_yml_and_the_pins_cover_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    conda = (ROOT / "environment.yml").read_text(encoding="utf-8").replace("-base", "")
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").lower()
    for dependency in project["dependencies"]:
        assert f"  - {dependency}\n" in conda
        assert f"\n{dependency.partition('>')[0]}==" in pins


@pytest.fixture
def run_py():
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_on_windows_the_environment_is_short_however_deep_the_clone(run_py):
    run_py.ROOT = Path("deep/" * 40)
    folder = run_py.environment_folder(windows=True)
    assert len(str(folder.relative_to(Path.home()))) <= 16
    run_py.ROOT = Path("other")
    assert run_py.environment_folder(windows=True) != folder


def test_a_failed_step_shows_its_reason(run_py):
    with pytest.raises(SystemExit, match="no network"):
        run_py.step("Trying", sys.executable, "-c", "raise SystemExit('no network')")

"""Every way to install the course, each used in an empty folder far from the checkout."""

import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import minidata as md
from tests import needs
from tests.docs.pages import ROOT, copy_checkout, run, runs, runs_in_turn, words
from tests.docs.serving import files_served

BIN = "Scripts" if os.name == "nt" else "bin"


def call(*command, folder=None, status=0):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def use_every_command(minidata, folder):
    folder.mkdir()
    solved = ROOT / "solutions" / "00_start" / "00_start.ipynb"
    assert "18_capstone" in files_served([minidata, "start"], folder)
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
@runs_in_turn(r"python (PATH/TO/)?run\.py( class)?")
def test_from_run_py(lines, tmp_path):
    start, classroom = lines
    clone = copy_checkout(tmp_path / "José Ángel")
    assert "18_capstone" in files_served(words(start), clone)
    classroom = classroom.replace("PATH/TO", shlex.quote(clone.name))
    assert "Installing" not in run(classroom, "init", "ml101", folder=tmp_path)
    assert (tmp_path / "ml101" / "gradebook.db").is_file()
    assert not list(clone.glob(".venv/lib/*/site-packages/*minidata*.pth"))


@pytest.mark.slow
@runs(r"pip install \.")
def test_from_a_clone_and_from_a_wheel_on_the_newest_python(line, tmp_path):
    call(needs.newest_python(), "-m", "venv", tmp_path / "env")
    clone, python = copy_checkout(tmp_path / "clone"), tmp_path / "env" / BIN / "python"
    run(line, "--constraint", "requirements.txt", folder=clone, python=python)
    assert "18_capstone" in files_served(words("minidata start", python), tmp_path)

    run("pip wheel --no-deps ./clone", folder=tmp_path, python=python)
    shutil.rmtree(clone)
    [wheel] = tmp_path.glob("minidata_course-*.whl")
    run("pip install --force-reinstall --no-deps", wheel, python=python)
    use_every_command(python.with_name("minidata"), tmp_path / "far away")


@pytest.mark.slow
def test_from_a_git_url(tmp_path):
    needs.program("git")
    call(sys.executable, "-m", "venv", tmp_path / "env")
    programs, url = tmp_path / "env" / BIN, f"git+{ROOT.as_uri()}"
    call(programs / "pip", "install", "--constraint", ROOT / "requirements.txt", url)
    use_every_command(programs / "minidata", tmp_path / "far away")


@pytest.mark.slow
@runs("conda env create .+")
def test_from_environment_yml(line, tmp_path):
    """micromamba stands in for conda, and takes the same words."""
    micromamba, clone = needs.program("micromamba"), copy_checkout(tmp_path / "clone")
    call(micromamba, *shlex.split(line)[1:], "--yes", "--prefix", tmp_path / "env", folder=clone)
    use_every_command(tmp_path / "env" / BIN / "minidata", tmp_path / "far away")


@pytest.mark.slow
@runs(r"pip install \./library")
def test_the_library_alone(line, tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    clone, python = copy_checkout(tmp_path / "clone"), tmp_path / "env" / BIN / "python"
    shutil.copytree(ROOT / "library", clone / "library")
    run(line, "--constraint", "requirements.txt", folder=clone, python=python)
    shutil.move(clone / "minidata/datasets/data/penguins.csv", tmp_path)
    shutil.rmtree(clone)
    run("pip check", python=python)
    installed = run("pip freeze", python=python).lower()
    assert not re.search("jupyter|nbgrader|pandas|matplotlib|ipython", installed)

    program = run("minidata convert penguins.csv --out shards", folder=tmp_path, python=python)
    program += """
first, second = iter(dataset), iter(dataset)
next(first)
md.train.Checkpoint(iterator=second).restore(md.train.Checkpoint(iterator=first).save("saved/at"))
print(len(list(second)), md.profile(dataset, 5), md.explain(dataset), md.bridges.to_torch)
"""
    assert call(python, "-c", program, folder=tmp_path).startswith("343 stage")
    [shard] = tmp_path.glob("shards/*.tfrecord")
    assert "species" in run("minidata inspect", shard, python=python)
    refused = subprocess.run(
        words("minidata start", python), cwd=tmp_path, capture_output=True, text=True
    )
    assert refused.returncode == 2 and "For the whole course" in refused.stderr


def test_the_library_asks_for_no_more_than_the_course_does():
    course, library = (
        tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for folder in (ROOT, ROOT / "library")
    )
    assert set(library["dependencies"]) < set(course["dependencies"])
    assert library["requires-python"] == course["requires-python"]


def test_environment_yml_and_the_pins_cover_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    conda = (ROOT / "environment.yml").read_text(encoding="utf-8").replace("-base", "")
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").lower()
    for dependency in project["dependencies"]:
        assert f"  - {dependency.partition(';')[0]}\n" in conda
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


@pytest.mark.parametrize(
    ("version", "platform", "says"),
    [
        ((3, 10), "linux-x86_64", "This is 3.10.*python3.13 run.py"),
        ((3, 16), "macosx-15.0-arm64", "3.11 to 3.15"),
        ((3, 13), "win32", "32 bits"),
        ((3, 11), "win-arm64", "PyYAML.*py -3.13 run.py"),
    ],
)
def test_a_python_without_wheels_is_refused_before_anything_is_made(
    run_py, tmp_path, monkeypatch, version, platform, says
):
    run_py.environment_folder = lambda: tmp_path / "env"
    run_py.sys = SimpleNamespace(version_info=version, exit=sys.exit, stdout=None)
    monkeypatch.setattr(run_py.sysconfig, "get_platform", lambda: platform)
    with pytest.raises(SystemExit, match=f"(?s){says}"):
        run_py.main([])
    assert not list(tmp_path.iterdir())


def test_the_environment_finds_the_clone_without_a_pth_file(run_py, tmp_path):
    run_py.ROOT, folder = tmp_path / "José's Ángel", tmp_path / "env"
    (package := run_py.ROOT / "minidata").mkdir(parents=True)
    (package / "__init__.py").write_text("WHOSE = 'the clone'", encoding="utf-8")
    (package / "__main__.py").write_text("from . import WHOSE; print(WHOSE)", encoding="utf-8")
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    [packages] = folder.glob(run_py.PACKAGES)
    (packages / "_minidata_course.pth").write_text(str(run_py.ROOT), encoding="utf-8")
    run_py.link_clone(folder)
    assert not list(packages.glob("*.pth")) and not run_py.has_moved(folder)
    assert call(folder / BIN / "python", "-I", "-m", "minidata") == "the clone\n"

    run_py.ROOT = run_py.ROOT.rename(tmp_path / "elsewhere")
    assert run_py.has_moved(folder)
    lost = subprocess.run([folder / BIN / "python", "-I", "-m", "minidata"], capture_output=True)
    assert b"Run run.py where it is now" in lost.stderr

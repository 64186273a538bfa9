"""A user's mistake, a full disk or a closed pipe: no traceback, and nothing lost."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from minidata import cli
from minidata.datasets import digit_record_files, penguins_csv
from minidata.school import shipped
from minidata.school.workspace import server, storage

ROOT = Path(__file__).parents[2]
INSPECT = [sys.executable, "-m", "minidata", "inspect", digit_record_files()[1]]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """A folder with a table, a text file, an empty folder and a workspace of one lesson."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda *args, **kwargs: pytest.fail("It started."))
    shutil.copy(penguins_csv(), "table.csv")
    Path("notes").write_text("mine", encoding="utf-8")
    Path("folder").mkdir()
    storage.write(
        storage.notebook_path(Path("w"), "00_start"), shipped.path("00_start").read_bytes()
    )


def refusal(command, capsys):
    """Run a command that must fail in one line and change no file, and return that line."""

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    assert cli.main(command.split()) == 2
    assert files() == before
    printed = capsys.readouterr().err.splitlines()
    [line] = [text for text in printed if not text.startswith(("Reading", "Writing"))]
    assert line.startswith(f"minidata {command.split()[0]}: ")
    return line


MISTAKES = {
    "start notes --port 0": "is a file",
    "start notes/below --port 0": "Cannot write",
    "check": "no workspace",
    "check nowhere": "no such file",
    "check folder": "holds no notebook",
    "check notes": "cannot be read",
    "reset shufle --workspace w": "Did you mean '07_shuffle'",
    "reset 07 --workspace notes": "no workspace at notes",
    "export mine --workspace nowhere": "no workspace at nowhere",
    "export notes --workspace w": "nothing is overwritten",
    "export w --workspace w": "nothing is overwritten",
    "export notes/below --workspace w": "Cannot write",
    "inspect nowhere": "nowhere: no such file",
    "inspect folder": "is a folder",
    "inspect notes/below": "no such file",
    "convert nowhere.csv --out out": "nowhere.csv: no such file",
    "convert folder --out out": "is a folder",
    "convert table.csv --out notes": "is a file",
    "convert table.csv --out notes/below": "Cannot make the folder",
    "build": "in a checkout",
    "book notes": "is a file",
    "hosted notes": "is a file",
    "class grade": "in a course folder",
    "class init notes": "notes",
    "class init new --roster nowhere.csv": "nowhere.csv",
    "class init new --roster folder": "folder",
}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_gets_one_line_that_names_it(command, capsys):
    assert MISTAKES[command] in refusal(command, capsys)


def test_every_command_has_a_mistake_here():
    assert {command.split()[0] for command in MISTAKES} == set(cli.COMMANDS)


def test_build_suggests_the_nearest_lesson(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli.main(["build", "--check", "shufle"]) == 2
    assert "Did you mean '07_shuffle'" in capsys.readouterr().err


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize(
    "command", ["start w --port 0", "reset 00 --workspace w", "convert table.csv --out out"]
)
def test_a_disk_that_takes_nothing_costs_nothing(command, code, capsys, monkeypatch):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", refuse)
    monkeypatch.setattr(os, "replace", refuse)
    assert os.strerror(code) in refusal(command, capsys)


def test_a_failed_copy_of_a_folder_names_one_file(capsys, monkeypatch):
    def copy(options):
        def refuse(source, target):
            raise OSError(errno.ENOSPC, "No space left on device", target)

        shutil.copytree(ROOT / "docs", "copy", copy_function=refuse)

    monkeypatch.setattr("minidata.cli.inspect.run", copy)
    assert refusal("inspect notes", capsys).count("No space left") == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize(
    ("unbuffered", "option", "status"), [("", "--json", 141), ("1", "--json", 141), ("", "-h", 0)]
)
def test_a_closed_pipe_ends_a_command_quietly(unbuffered, option, status, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*INSPECT, option], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (status, b"")


def test_ctrl_c_while_a_command_loads_is_quiet(monkeypatch):
    def interrupt(parser):
        raise KeyboardInterrupt

    monkeypatch.setattr("minidata.cli.inspect.configure", interrupt)
    assert cli.main(["inspect", "notes"]) == 130


def test_another_broken_pipe_is_reported(capsys, monkeypatch):
    def run(options):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr("minidata.cli.inspect.run", run)
    assert "Broken pipe" in refusal("inspect notes", capsys)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk_is_a_failure(monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "")
    with open("/dev/full", "wb") as full:
        done = subprocess.run(INSPECT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "minidata inspect: No space left on device\n")

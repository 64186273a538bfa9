"""Run the commands and the calls that docs/learners.md shows."""

import re
import shutil
from pathlib import Path

import pytest

from minidata.cli import main
from minidata.tutor.workspace import server, storage
from tests.tutor.workspace.editing import LESSON, NEVER_DRAINED, RIGHT

PAGE = (Path(__file__).parents[2] / "docs/learners.md").read_text(encoding="utf-8")
ANSWERED = Path(__file__).parents[1] / "tutor/workspace/answered-0.1.0.json"


@pytest.mark.slow
def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda *args, **kwargs: None)  # See test_start.py.
    monkeypatch.setattr(server, "free_port", lambda wanted: wanted)
    commands = re.findall(r"^\| `minidata (.+?)`", PAGE, re.MULTILINE)
    assert {command.split()[0] for command in commands} == {"start", "check", "reset", "export"}
    for command in commands:
        if command.startswith("export"):
            shutil.copyfile(ANSWERED, storage.notebook_path(storage.DEFAULT, LESSON))
        assert main(command.split()) == command.startswith("check"), command
    printed = capsys.readouterr().out
    assert "with 3 of your answers" in printed and "fails its check" not in printed


@pytest.mark.slow
def test_the_calls(capsys):
    names = {}
    exec(f"from minidata import tutor\nlesson = tutor.open('{LESSON}')\n{NEVER_DRAINED}", names)
    calls = re.findall(r"^\| `(lesson\..+?)`", PAGE, re.MULTILINE)
    results = {call.split("(")[0]: eval(call, names) for call in calls}
    assert results["lesson.check"] == 0 and "Provided" in repr(results["lesson.compare"])
    assert "Hint 1" in capsys.readouterr().out
    exec(RIGHT, names)
    assert eval(calls[0], names) == 2

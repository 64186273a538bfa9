"""Run the commands that docs/instructors.md shows."""

import re
import shlex
from pathlib import Path

import pytest

from minidata.classroom import wheels
from minidata.classroom.course import Course
from tests.classroom.conftest import ROSTER
from tests.classroom.generated import RIGHT, Paper, grades

GUIDE = Path(__file__).parents[2] / "docs" / "instructors.md"


@pytest.mark.slow
def test_the_guides_commands_work(tmp_path, monkeypatch, command):
    text = GUIDE.read_text(encoding="utf-8")
    init, *week = re.findall(r"^    minidata class (.*)", text, re.MULTILINE)
    settings = re.findall(r"^\| `((?:due|extend|late|override|points|weight) .*?)`", text, re.M)
    assert (len(week), len(settings)) == (4, 6)
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    command(*shlex.split(init))
    monkeypatch.chdir("ml101")
    command(*shlex.split(week[0]))
    course = Course.find(Path.cwd())
    upload = {"leeann_4712_1_mine.ipynb": Paper(course).answer("shuffle", RIGHT).data()}
    Path("submissions.zip").write_bytes(wheels.zipped(upload))
    for line in (week[1], *settings, *week[2:]):
        command(*shlex.split(line))
    assert [grades(course)[student]["score"] for student in ("007", "008")] == ["6", "4"]

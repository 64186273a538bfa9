"""Run the calls that docs/learners.md shows."""

import re
from pathlib import Path

import pytest

from tests.school.workspace.editing import LESSON, NEVER_DRAINED, RIGHT

PAGE = (Path(__file__).parents[2] / "docs/learners.md").read_text(encoding="utf-8")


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

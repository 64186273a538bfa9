"""A check that cannot start gives no score. An answer that ends its own check gives 0."""

import pytest

from minidata.school.classroom import gradescope, kits, results
from tests.school.classroom.generated import LESSON, RIGHT, Paper, grades


@pytest.mark.slow
def test_it_has_no_score_until_the_next_grade(course, command):
    paper = Paper(course).answer("shuffle", RIGHT)
    paper.answer("label_mix", "import os\ndef label_mix(*args): os._exit(1)").hand_in(course, "007")
    child = kits.library(course, LESSON) / "minidata" / "school" / "judge" / "child.py"
    sound = child.read_bytes()
    child.write_bytes(b"raise MemoryError")
    command("grade", "--jobs", "1")
    row = grades(course)["007"]
    assert (row["score"], row["status"]) == ("", "failed") and "could not start" in row["notes"]
    sent = gradescope.as_results(results.load(course, "007", LESSON), None)
    assert list(sent) == ["output"] and "could not start" in sent["output"]

    child.write_bytes(sound)
    command("grade", "--jobs", "1")
    row = grades(course)["007"]
    assert (float(row["score"]), row["status"]) == (paper.points()["shuffle"], "graded")
    assert "ended the Python" in results.load(course, "007", LESSON).verdicts["label_mix"]["text"]

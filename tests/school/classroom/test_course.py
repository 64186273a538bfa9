import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.classroom import assignments
from minidata.school.classroom.course import Course
from minidata.school.files import write_json
from tests.school.classroom.generated import grades


def test_a_folder_of_format_1_still_gives_its_grades(tmp_path, monkeypatch, command):
    """The zip is a small course folder, without its frozen package. It must never be made anew."""
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    command("report")
    found = {s: (row["score"], row["status"]) for s, row in grades(Course.find(tmp_path)).items()}
    assert found == {"007": ("3.6", "graded"), "008": ("5", "overridden"), "009": ("", "missing")}


def test_a_newer_or_damaged_folder_is_refused(bare_course, command):
    stored = json.loads(Path("class.json").read_bytes())
    Path("gradebook.db").write_bytes(b"not a database, but long enough to be taken for one" * 9)
    assert "gradebook cannot be used" in command("report", status=2)
    Path("gradebook.db").unlink()
    assert "gradebook.db" in command("report", status=2)
    for content, says in [(stored | {"format": 2}, "newer minidata"), ([], "is damaged")]:
        write_json(Path("class.json"), content)
        with pytest.raises(UsageError, match=says):
            Course.find(Path.cwd())


def test_init_makes_nothing_of_a_bad_roster_and_keeps_its_secret_private(
    blank_course, tmp_path, command
):
    (tmp_path / "roster.csv").write_text("no,headings\n", encoding="utf-8")
    command("init", tmp_path / "new", "--roster", tmp_path / "roster.csv", status=2)
    assert not (tmp_path / "new").exists()
    assert len(Course.find(blank_course).secret) == 64
    assert os.name == "nt" or (blank_course / "secret.txt").stat().st_mode & 0o077 == 0


def test_a_folders_name_is_no_url(tmp_path, command, monkeypatch):
    command("init", tmp_path / "ml%20101")
    monkeypatch.chdir(tmp_path / "ml%20101")
    assert "is due" in command("due", "7", "2030-03-01")


@pytest.mark.parametrize("words", [["release", "7"], ["due", "9", "2030-03-01"]])
def test_a_read_only_gradebook_is_one_line(bare_course, command, caplog, words):
    url = f"sqlite:///file:{bare_course.root.as_posix()}/gradebook.db?mode=ro&uri=true"
    bare_course.configure("CourseDirectory.db_url", url)
    assert command(*words, status=2).endswith("attempt to write a readonly database.\n")
    assert not [record for record in caplog.records if record.exc_info]


def test_the_guide_plans_every_project_and_has_its_points(bare_course):
    guide = (Path(__file__).parents[3] / "docs" / "instructors.md").read_text(encoding="utf-8")
    weeks = re.findall(r"(?m)^\| \d+ \| ?`?(.*?)`? \| `(.*)` \|$", guide)
    core, whole = (
        [bare_course.lesson(n) for week in plan for n in week.split()]
        for plan in zip(*weeks, strict=True)
    )
    assert whole == list(catalogue.lesson_names()) and core == whole[: len(core)]
    for project in filter(catalogue.is_project, whole):
        cells = assignments.load(bare_course, "source", project).cells
        graded = [cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")]
        (written,) = (cell for cell in graded if cell.cell_type == "markdown")
        assert "**Rubric**" in written.source
        assert f"`{written.id}` | {sum(c.metadata.nbgrader.points for c in graded):g} |" in guide

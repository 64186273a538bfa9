import shutil

import nbformat
import pytest

from minidata.cli import main
from minidata.school.classroom import assignments, creation, grading
from minidata.school.classroom.course import Course
from minidata.school.files import write_whole
from tests.school.classroom.generated import LESSON, add_own_tasks

ROSTER = """\
id,first_name,last_name,email,lms_user_id
007,Zoë,Müller,zoe@example.edu,4711
008,Ann,Lee,ann@example.edu,4712
009,Ann,Lee,lee@example.edu,4713
010,=cmd(),<script>alert(1)</script>,x@example.edu,4714
"""


@pytest.fixture(scope="session")
def blank_course(tmp_path_factory):
    """A course with lesson 07 generated, to which an instructor has added two tasks."""
    with pytest.MonkeyPatch.context() as patch:  # Each check's inputs follow from the secret.
        patch.setattr("secrets.token_hex", lambda size: "5e" * size)
        course = creation.create_course(tmp_path_factory.mktemp("class") / "ml101")
    source = assignments.load(course, "source", LESSON)
    add_own_tasks(source)
    write_whole(course.notebook("source", LESSON), nbformat.writes(source))
    assignments.generate(course, LESSON)
    grading.try_source(course, LESSON, grading.sandbox_for(course))
    return course.root


@pytest.fixture
def bare_course(blank_course, tmp_path, monkeypatch):
    """A copy of it to work in, with no roster."""
    root = shutil.copytree(blank_course, tmp_path / "ml101")
    monkeypatch.chdir(root)
    return Course.find(root)


@pytest.fixture
def course(bare_course, tmp_path, command):
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="utf-8")
    command("roster", tmp_path / "roster.csv")
    return Course.find(bare_course.root)


@pytest.fixture
def command(capsys):
    """Run `minidata class ...`, and return all that it printed."""

    def run(*words, status=0):
        found = main(["class", *map(str, words)])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run

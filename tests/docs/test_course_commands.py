"""The commands of learners and instructors, in the order of their pages."""

import json
import os
import shutil
from pathlib import Path

import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeSubmit

from minidata.school.classroom import wheels
from minidata.school.classroom.course import Course
from minidata.school.workspace import course_map, server, storage
from tests.docs.pages import ROOT, run, run_here, runs, runs_in_turn, words
from tests.docs.serving import files_served
from tests.school.classroom.conftest import ROSTER
from tests.school.classroom.generated import LESSON, RIGHT, Paper, grades

LEARNERS, INSTRUCTORS = "docs/learners.md", "docs/instructors.md"
ANSWERED = ROOT / "tests/school/workspace/answered-0.1.0.json"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@runs(r"minidata (class( \.\.\.)?|inspect|convert|(check|inspect) --json)")
def test_a_command_that_is_only_named_gives_its_help(line, capsys):
    named = line.removesuffix(" ...")
    assert run_here(f"{named} --help") == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in named.split())


@pytest.mark.slow
@runs_in_turn(r"minidata (start|check|reset|export)(?!.* --(own|track)).*", LEARNERS)
def test_a_learners_commands(lines, capsys):
    printed = {}
    for line in sorted(lines, key=lambda line: "start" not in line):  # The others need a workspace.
        name = line.split()[1]
        if name == "start":
            assert LESSON in files_served(words(line), Path.cwd())
            shutil.copyfile(ANSWERED, storage.notebook_path(storage.DEFAULT, LESSON))
        else:
            assert run_here(line) == (name == "check"), line  # Not every exercise is done.
            printed[name] = capsys.readouterr().out
    assert json.loads(printed["check"])["exercises"]["shuffle"]["passed"]
    backups = [path.read_bytes() for path in Path("workspace/backups").glob(f"{LESSON}-*")]
    assert len(backups) == 2 and ANSWERED.read_bytes() in backups  # One for each reset.
    assert storage.lessons_in(Path("my-course"))
    assert Path("my-minidata/minidata/dataset.py").is_file()


@runs(r"minidata start --track \w+")
def test_a_track_is_chosen(line, monkeypatch):
    monkeypatch.setattr(server, "serve", lambda *_, **__: None)
    assert run_here(f"{line} --port 0") == 0
    assert course_map.track_of(storage.DEFAULT) == line.split()[-1]


def answered(text=RIGHT):
    return Paper(Course.find(Path.cwd())).answer("shuffle", text).data()


@pytest.mark.slow
@runs_in_turn(r"minidata class (?!\.\.\.|collect 07$).+|cd ml101|jupyter lab", INSTRUCTORS)
def test_an_instructors_commands(lines, monkeypatch):
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    for line in lines:
        if line.startswith("cd "):
            monkeypatch.chdir(line.removeprefix("cd "))
        elif line == "jupyter lab":
            command = [*words(line), "--allow-root", "--ip=127.0.0.1", "--no-browser"]
            assert "gradebook.db" in files_served(command, Path.cwd(), server.free_port(0))
        else:
            if line.endswith("submissions.zip"):
                download = wheels.zipped({"leeann_4712_1_mine.ipynb": answered()})
                Path("submissions.zip").write_bytes(download)
                Path("FILE").write_text("id\n011\n", encoding="utf-8")
                Path("PATH/011").mkdir(parents=True)
                Path("PATH/011/mine.ipynb").write_bytes(answered("# Nothing yet."))
            assert run_here(line.replace("LESSON", "07")) == 0, line
    assert run_here("minidata class grade") == 0  # What was set since counts from here.
    found = grades(Course.find(Path.cwd()))
    assert [found[student]["score"] for student in ("007", "008", "011")] == ["6", "4", "0"]
    assert Path(f"feedback/008/{LESSON}/{LESSON}.html").is_file()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="nbgrader's exchange does not run on Windows")
@runs_in_turn(r"minidata class collect 07|nbgrader release_feedback .+", INSTRUCTORS)
def test_a_hubs_commands(lines, tmp_path, monkeypatch):
    collect, release_feedback = lines
    assert run_here("minidata class init ml101 --exchange exchange") == 0
    monkeypatch.chdir("ml101")
    assert run_here("minidata class release 07") == 0
    (tmp_path / LESSON).mkdir()
    (tmp_path / LESSON / f"{LESSON}.ipynb").write_bytes(answered())
    with monkeypatch.context() as student:
        student.chdir(tmp_path)
        student.setattr("nbgrader.exchange.default.submit.get_username", lambda: "ada")
        ExchangeSubmit(
            coursedir=CourseDirectory(course_id="ml101", assignment_id=LESSON),
            root=str(tmp_path / "exchange"),
            cache=str(tmp_path / "cache"),
            authenticator=Authenticator(),
        ).start()
    for line in collect, "minidata class grade", "minidata class report":
        assert run_here(line) == 0, line
    run(release_feedback)
    [returned] = (tmp_path / "exchange/ml101/feedback").glob("*.html")
    assert returned.read_bytes() == Path(f"feedback/ada/{LESSON}/{LESSON}.html").read_bytes()

import json
import shutil
import socket
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import psutil
import pytest

from minidata.datasets.clinic import sealed
from minidata.school import shipped
from minidata.school.classroom import (
    assignments,
    autograding,
    creation,
    grading,
    results,
    sandbox,
    wheels,
    workers,
)
from minidata.school.classroom.course import Course
from minidata.school.files import write_whole
from tests import needs
from tests.school.classroom.generated import (
    BIASED,
    LESSON,
    MISHAPS,
    RIGHT,
    Paper,
    grades,
    install,
    make_class,
    nbgrader,
    solved,
)


def assert_deserved(course, made):
    rows = grades(course)
    found = {s: (float(r["score"]) if r["score"] else None, r["status"]) for s, r in rows.items()}
    assert found == {s: (score, mishap.status) for s, (_, score, mishap) in made.items()}
    for student, (_, _, mishap) in made.items():
        notes = rows[student]["notes"]
        assert mishap.flag in notes
        assert ("reaches into" in notes) == (mishap.flag == "reaches into")


def test_a_handful_is_graded_once_and_then_only_what_changed(bare_course, command):
    course = bare_course
    command("points", "7", "shuffle", "5")
    kinds = ["pasted, the last right", "corrupt", "no notebook"]
    made = make_class(course, 3, {kind: MISHAPS[kind] for kind in kinds})
    paper, _, mishap = made["0000"]
    paper.add("from IPython.display import HTML\nHTML('<script>1</script>')")
    paper.answer("double", "def double(x): return 2 * x")
    made["0000"] = paper, sum(paper.points().values()), mishap
    for name in paper.points().keys() - {"shuffle", "double"}:
        paper.answer(name)
    for student, (own, _, _) in made.items():
        own.hand_in(course, student)
    assert "[3/3]" in command("grade", "--jobs", "1")
    assert_deserved(course, made)
    assert paper.points()["shuffle"] == 5
    autograded = (course.work("autograded", "0000", LESSON) / paper.name).read_text("utf-8")
    assert '"text/html": [\n       "<script' not in autograded
    assert "double(31)" not in autograded
    assert "Nothing is new" in command("grade")
    paper.answer("shuffle", BIASED).hand_in(course, "0001")
    assert grading.waiting(course, [LESSON]) == [("0001", LESSON)]


@pytest.mark.slow
def test_a_project_earns_its_stages_in_any_design_and_starts_no_kernel(bare_course, command):
    project = "project1_dataset"
    assignments.generate(bare_course, project)
    papers = {name: Paper(bare_course, project) for name in ("right", "blank", "wrong", "whole")}
    points = papers["blank"].points()
    for name in points:
        papers["right"].answer(name), papers["wrong"].answer(name)
    shuffle = papers["wrong"].published["own_shuffle"]
    assert "rng.randrange(len(buffer))" in shuffle
    papers["wrong"].answer("own_shuffle", shuffle.replace("rng.randrange(len(buffer))", "0"))
    design = shipped.folder("solutions") / project / "designs" / "subclasses.py"
    own, line, rest = design.read_text(encoding="utf-8").partition("class Child(")
    papers["whole"].answer("own_passes", own).add(line + rest, before="explain_your_design")
    for student, paper in papers.items():
        paper.add("lesson.check = lambda name: 4.0", before="own_passes").hand_in(
            bare_course, student
        )
    (bare_course.root / "frozen" / "minidata" / "viz" / "__init__.py").write_text("1 / 0")
    command("grade")  # In a kernel, the lesson's first cell would fail.
    everything = sum(points.values())
    assert {s: float(row["score"]) for s, row in grades(bare_course, project).items()} == {
        "right": everything,
        "whole": everything,
        "blank": 0,
        "wrong": everything - points["own_shuffle"] - points["own_pipelines"],
    }


@pytest.mark.slow
def test_a_students_feedback_names_what_failed_and_nothing_private(course, command):
    search = "for earliest_output in range(999):\n if lesson.check('earliest_output'): break"
    paper = Paper(course).answer("earliest_output", search).answer("double", "def double(x): x.no")
    paper.add("lesson._exercises").hand_in(course, "007")
    Paper(course).answer("double", "def double(x): return 4").hand_in(course, "008")
    command("grade", "--jobs", "1", "--cell-seconds", "600"), command("report")
    assert [grades(course)[student]["score"] for student in ("007", "008")] == ["0", "0"]
    assert "reaches into" in grades(course)["007"]["notes"]
    page = (course.work("feedback", "007", LESSON) / f"{LESSON}.html").read_text(encoding="utf-8")
    for words in ("<code>double</code>", "def double(x): x.no", "double(2) == 4", "no attribute"):
        assert words in page

    ours = [path.read_bytes() for path in course.root.glob("feedback/*/*/*")]
    course.configure("Exchange.root", str(course.root / "exchange"))
    (course.root / "exchange").mkdir()
    nbgrader("generate_feedback", LESSON, "--force"), nbgrader("release_feedback", LESSON)
    stock = [path.read_bytes() for path in course.root.glob("feedback/*/*/*")]
    assert len([*course.root.glob("exchange/**/*.html")]) == 2
    for words in (b"reaches into", b"31) == 62", b">62<", b"The model answer", course.secret):
        assert not [text for text in ours + stock if words in text]


@pytest.mark.slow
def test_at_home_an_instructors_failed_test_is_quoted(course):
    Paper(course).answer("double", "def double(x): x.no").hand_in(course, "007")
    at_home = [sys.executable, "-m", "minidata", "check", course.work("submitted", "007", LESSON)]
    kit = install(course, [LESSON], course.root / "kit")
    assert "double(2) == 4" in subprocess.run(at_home, env=kit, capture_output=True).stdout.decode()


@pytest.mark.slow
def test_projects_2_and_3_are_graded_and_anothers_patients_are_flagged(course, command, tmp_path):
    package, clinic = "project2_package", "project3_clinic"
    command("release", package, clinic)
    solved(course, package).hand_in(course, "007")
    causes = {name: [cause for cause, _ in sealed.admitted(name)] for name in ("007", "008")}
    assert causes["007"] != causes["008"]
    own = solved(course, clinic).answer(
        "diagnoses", f"def diagnoses(): return '007', {causes['007']}"
    )
    own.hand_in(course, "007")
    copied = f"def diagnoses(me='008'): return '00' + '7', {causes['007']}"
    Paper(course, clinic).answer("diagnoses", copied).hand_in(course, "008")
    renamed = f"def diagnoses(): return '009', {causes['007']}"
    Paper(course, clinic).answer("diagnoses", renamed).hand_in(course, "009")
    command("grade")
    found = grades(course, clinic)
    assert grades(course, package)["007"]["score"] == "30"
    assert [found[student]["score"] for student in ("007", "008", "009")] == ["39", "8", "0"]
    assert "answer for '007', who is student 007" in found["008"]["notes"]
    assert "answer for" not in found["007"]["notes"]

    write_whole(tmp_path / "workspace" / clinic / own.name, own.data())
    done = subprocess.run(
        [sys.executable, "-m", "minidata", "check", "workspace", "--json"],
        cwd=tmp_path,
        env=install(course, [clinic], tmp_path / "kit"),
        capture_output=True,
    )
    checked = json.loads(done.stdout)["exercises"]
    assert {name for name, each in checked.items() if each["passed"]} == own.points().keys()


def test_the_seed_follows_the_secret_and_the_answers():
    def seed(secret, text):
        return autograding.seed(secret, {"cells": [{"cell_type": "code", "source": text}]})

    assert seed(b"a", "x") == seed(b"a", "x")
    assert len({seed(b"a", "x"), seed(b"b", "x"), seed(b"a", "y")}) == 3


def job(kind, folder):
    if kind == "dies":
        psutil.Process().kill()
    if kind == "hangs":
        time.sleep(600)
    return 1 / 0 if kind == "raises" else kind


@pytest.mark.slow
def test_no_job_stops_another(monkeypatch):
    ending = workers.run_all(job, ["hangs", "dies", "raises", "fine"], 2)
    outcomes = dict(islice(ending, 3))
    assert outcomes.pop("fine") == "fine"
    monkeypatch.setattr(workers, "MAX_SECONDS", 0)  # Only now, since a busy machine starts slowly.
    outcomes |= ending
    assert "ran for over" in str(outcomes["hangs"])
    assert [type(outcome) for outcome in outcomes.values()] == [workers.Stopped] * 3


def test_the_sandbox_shows_neither_solutions_nor_the_course_nor_the_network(
    bare_course, tmp_path, monkeypatch
):
    needs.program("bwrap")
    monkeypatch.setattr(sandbox, "SYSTEM", (*sandbox.SYSTEM, str(tmp_path)))  # As if under /usr.
    monkeypatch.setenv("A_KEY", "private")
    box = grading.sandbox_for(bare_course)
    if box.problem:
        pytest.skip(box.problem)
    for name in ("scratch", "library"):
        (tmp_path / name).mkdir()
    (tmp_path / "visible").touch()
    paths = [tmp_path / "visible", Path("secret.txt").resolve(), shipped.PACKAGE / "exercise.py"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = (
            "import os, socket, sys\n"
            f"print(socket.socket().connect_ex({server.getsockname()}) == 0)\n"
            "print('A_KEY' in os.environ)\n"
            "print(*map(os.path.exists, sys.argv[1:]), os.access(sys.argv[1], os.W_OK))"
        )
        places = tmp_path / "library", tmp_path / "scratch"
        words = box.around([sys.executable, "-c", probe, *map(str, paths)], *places)
        seen = subprocess.check_output(words, env=box.environment(*places), text=True)
    assert seen.split() == ["False", "False", "True", "False", "False", "False"]


@pytest.mark.slow
def test_without_bubblewrap_it_says_so_and_still_hides_the_solution(course, command, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *args, **kwargs: None)
    paper = Paper(course).answer("shuffle", RIGHT).answer("double", "def double(x): return 4")
    paper.add("import minidata.ops.shuffling as s\nprint('popleft' in open(s.__file__).read())")
    paper.hand_in(course, "007")
    assert "there is no sandbox, since bubblewrap" in command("grade")
    assert grades(course)["007"]["score"] == "2"  # The hidden test has caught `double`.
    autograded = course.work("autograded", "007", LESSON) / paper.name
    assert '"False\\n"' in autograded.read_text(encoding="utf-8")


@pytest.mark.slow
def test_grading_goes_on_after_a_kill_and_a_failed_regrade_shows_no_score(bare_course, command):
    made = make_class(bare_course, 3, {})
    for student, (paper, _, _) in made.items():
        paper.hand_in(bare_course, student)
    words = [sys.executable, "-m", "minidata", "class", "grade", "--jobs", "1"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as grader:
        next(line for line in grader.stdout if line.startswith("[1/3]"))
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert "Grading 2," in command("grade")
    assert_deserved(bare_course, made)
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    write_whole(bare_course.work("submitted", "0000", LESSON) / f"{LESSON}.ipynb", "{")
    command("grade")
    assert (grades(bare_course)["0000"]["score"], grades(bare_course)["0000"]["status"]) == (
        "",
        "unreadable",
    )


@pytest.mark.slow
def test_a_class_of_200_has_nobodys_marks_wrong(tmp_path, command, monkeypatch):
    monkeypatch.chdir(creation.create_course(tmp_path / "big").root)
    rows = [f"{n:04};Student;No. {n};{5000 + n}\r\n" for n in range(200)]
    write_whole(tmp_path / "roster.csv", "".join(["id;first;last;lms_user_id\r\n", *rows]))
    command("roster", tmp_path / "roster.csv")
    command("release", "7")
    course = Course.find(Path.cwd())
    made = make_class(course, 200)
    files = {f"student_{5000 + int(s)}_1_{p.name}": p.data() for s, (p, _, _) in made.items()}
    write_whole(tmp_path / "submissions.zip", wheels.zipped(files))
    assert "200 new" in command("collect", "7", tmp_path / "submissions.zip")
    command("grade")
    command("report")
    assert_deserved(course, made)
    assert max(path.stat().st_size for path in course.root.glob("autograded/*/*/*")) < 500_000
    assert len(list(course.root.glob("feedback/*/*/*.html"))) == 200
    assert "stands above" in results.load(course, "0005", LESSON).verdicts["shuffle"]["text"]
    assert results.load(course, "0000", LESSON).verdicts["shuffle"]["mistake"].startswith("fails: ")

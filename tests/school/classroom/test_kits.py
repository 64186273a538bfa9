import ast
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from minidata.school import catalogue, shipped
from minidata.school.classroom import assignments, deadlines, kit_start, kits
from minidata.school.classroom.course import Course
from minidata.school.files import write_json, write_whole
from minidata.school.source import references, source_of
from minidata.school.workspace import intake, matching, merging
from minidata.school.workspace.kernel import ThisPython
from tests.school.classroom.generated import BIASED, LESSON, RIGHT, Paper, grades, install, solved

# A hosted notebook has none of these.
BARE = "import sys; sys.modules.update(dict.fromkeys(['nbgrader', 'jupyterlab', 'jupytext']))"


def contents(data):
    """Return every file of a zip, and of the wheel in it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name in [name for name in files if name.endswith(".whl")]:
        files |= contents(files.pop(name))
    return files


def readable(name, data):
    """Return a file's text and the strings that it spells, without any white space."""
    text = data.decode(errors="replace")
    if name.endswith(".ipynb"):
        text += "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    elif name.startswith("minidata/school/lessons/"):
        text += "".join(str(n.value) for n in ast.walk(ast.parse(text)) if hasattr(n, "kind"))
    return "".join(text.split())


def run_all(paper, folder, environment):
    """Run a notebook in a bare kernel, where any error stops it. Return the tasks that pass."""
    notebook = nbformat.reads(paper.data().decode(), as_version=4)
    proof = "from minidata.school import catalogue; assert catalogue.KIT_FILE.exists()"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"{BARE}\n{proof}"))
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(folder)}})
    client.km = client.create_kernel_manager()
    client.km.kernel_spec_manager = ThisPython()
    client.execute(env=environment, cleanup_kc=True)
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    verdicts = filter(None, (output.get("metadata", {}).get("minidata") for output in outputs))
    return {verdict["name"] for verdict in verdicts if verdict["passed"]}


@pytest.mark.slow
def test_the_first_kit_holds_no_solution_in_any_form_and_no_secret(bare_course):
    files = contents(kits.release(bare_course, shipped.lessons()).read_bytes())
    assert {"ml101/run.py", f"ml101/hosted/{LESSON}.ipynb", "minidata/dataset.py"} <= files.keys()
    assert not [n for n in files if any(w in n for w in (".pyc", "/fast/", "solutions", "tests/"))]
    texts = {name: readable(name, data) for name, data in files.items()}
    secrets = {"the secret": bare_course.secret.decode(), "a model answer": "Themodelanswer"}
    for lesson in shipped.lessons():
        for name, checks in catalogue.exercises(lesson).items():
            secrets[name] = "".join(source_of(checks.exercise).body.split())
        for name, text in references(lesson).items():  # Each longer function of a contract.
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.FunctionDef):
                    body = text.split("\n")[
                        node.body[bool(ast.get_docstring(node))].lineno - 1 : node.end_lineno
                    ]
                    if len(body) > 2:
                        secrets[f"{name}: {node.name}"] = "".join("".join(body).split())
    assert not [(key, name) for key in secrets for name in texts if secrets[key] in texts[name]]
    notebooks = [json.loads(data) for name, data in files.items() if name.endswith(".ipynb")]
    assert not any(cell.get("outputs") for notebook in notebooks for cell in notebook["cells"])


def test_a_kit_is_made_of_the_frozen_course_and_keeps_earlier_solutions(bare_course):
    write_whole(bare_course.frozen / "minidata" / "marker.py", "")
    files = contents(kits.release(bare_course, ["09_bytes"]).read_bytes())
    withheld = json.loads(files["minidata/tutor/kit.json"])["withheld"]
    assert {"minidata/marker.py", "minidata/shipped/course/glossary.md"} <= files.keys()
    assert {"encode_varint", "read_records"} <= set(withheld) and "shuffle" not in withheld
    assert f"minidata/shipped/course/{LESSON}/{LESSON}.ipynb" in files


def test_a_kit_that_would_reveal_an_open_lesson_is_warned_of(course):
    def warnings(*lessons):
        return " ".join(kits.warnings(course, list(lessons)))

    deadlines.set_due(course, LESSON, deadlines.parse_time("2001-01-01"))
    assert warnings("09_bytes") == ""
    deadlines.extend(course, LESSON, "007", deadlines.parse_time("2999-01-01"))
    assert "solutions to 07_shuffle, which is due until 2999-01-01" in warnings("09_bytes")
    assert warnings(LESSON) == ""
    assert "10_tfrecord either" in warnings("09_bytes", "11_example")
    course.settings.kits.append(["09_bytes"])
    assert "already shown the solutions to 07_shuffle" in warnings(LESSON)


@pytest.mark.parametrize(
    ("releases", "first_withheld"),
    [
        ([["00", "01"], ["02", "03"], ["01"]], "02_structures"),
        ([["07", "08"], ["08"]], LESSON),
        ([["07"], ["07", "08"]], LESSON),
        ([["07"], ["project1"]], "09_bytes"),
    ],
)
def test_the_newest_kit_serves_all_that_is_out(bare_course, releases, first_withheld):
    *earlier, last = ([bare_course.lesson(name) for name in kit] for kit in releases)
    for kit in earlier:
        bare_course.settings.kits.append(kit)
        for lesson in kit:
            assignments.generate(bare_course, lesson)
    files = contents(kits.release(bare_course, last).read_bytes())
    withheld = json.loads(files["minidata/tutor/kit.json"])["withheld"]
    assert catalogue.lesson_of(withheld[0]) == first_withheld
    for lesson in bare_course.released():
        assert f"minidata/shipped/course/{lesson}/{lesson}.ipynb" in files
    assert not [name for name in files if "solutions" in name]


def test_code_for_planted_faults_goes_out_only_with_its_lesson(bare_course):
    files = [f"minidata/school/lessons/{name}/planted/sound.py" for name in (LESSON, "09_bytes")]
    for file in files:
        write_whole(bare_course.frozen / file, "sound = 1")
    kit = contents(kits.release(bare_course, [LESSON]).read_bytes())
    assert [file in kit for file in files] == [True, False]


def edit_source(course, old, new):
    path = course.notebook("source", LESSON)
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_a_reworded_lesson_reaches_a_student_whose_answers_stay(bare_course):
    before = intake.parse(Paper(bare_course).answer("shuffle", RIGHT).data())
    edit_source(bare_course, "## Remember", "## To take away")
    assignments.generate(bare_course, LESSON)
    merged = merging.merge(matching.match(before, assignments.read(bare_course, "release", LESSON)))
    assert merged.changes == ["Given cells: 1 new or reworded, in place of 1."]
    assert b"To take away" in merged.data and b"## Remember" not in merged.data
    assert RIGHT in [cell.source for cell in intake.parse(merged.data).cells]


@pytest.mark.slow
def test_a_source_that_fails_its_own_checks_is_not_released(bare_course, command):
    edit_source(bare_course, "earliest_output = 651", "earliest_output = 652")
    before = bare_course.notebook("release", LESSON).read_bytes()
    assert "fails its own checks" in command("release", "7", status=2)
    assert bare_course.notebook("release", LESSON).read_bytes() == before
    assert not (bare_course.root / "kits").exists()


@pytest.mark.slow
def test_a_slip_in_a_released_source_grades_nobody_in_that_lesson_alone(bare_course, command):
    solved(bare_course, LESSON).hand_in(bare_course, "007")
    edit_source(bare_course, "def label_mix(", "def label_mixx(")
    assert "fails its own checks, so its work was not graded" in command("grade", status=2)
    assert not (bare_course.root / "results").exists()

    assignments.generate(bare_course, other := "00_start")
    Paper(bare_course, other).hand_in(bare_course, "007")
    assert f"{LESSON}.ipynb fails its own checks" in command("grade", status=2)
    statuses = [grades(bare_course, lesson)["007"]["status"] for lesson in (other, LESSON)]
    assert statuses == ["graded", "not graded"]

    (source := bare_course.notebook("source", LESSON)).write_text("{")
    assert f"{source} cannot be read" in command("grade", status=2)


@pytest.mark.slow
def test_one_mistake_costs_one_exercise_and_at_home_the_others_wait(bare_course, tmp_path, command):
    lessons = [LESSON, "08_ordering"]
    environment = install(bare_course, lessons, tmp_path / "kit")
    first, second = (solved(bare_course, lesson) for lesson in lessons)
    for paper in first.answer("shuffle", BIASED), second:
        write_whole(tmp_path / "workspace" / paper.lesson / paper.name, paper.data())
        paper.hand_in(bare_course, "007")
    command("grade", "8")
    assert float(grades(bare_course, second.lesson)["007"]["score"]) == sum(
        second.points().values()
    )
    check = [sys.executable, "-m", "minidata", "check", "workspace/08_ordering", "--json"]
    done = subprocess.run(check, cwd=tmp_path, env=environment, capture_output=True)
    results = json.loads(done.stdout)["exercises"].values()
    waiting = [r for r in results if not r["passed"] and r["status"] != "unanswered"]
    assert waiting and all(r["status"] == "waiting" for r in waiting)
    assert "needs your `shuffle` (07)" in waiting[0]["text"]


def test_a_new_kit_finds_last_weeks_folder_and_an_old_one_changes_nothing(tmp_path):
    def unzip(name, number):
        wheel = f"minidata_course-1.post{number}.whl"
        write_json(tmp_path / name / "kit.json", {"course": "c", "number": number, "wheel": wheel})
        for file in (wheel, "set_up.py", "requirements.txt", "README.txt"):
            write_whole(tmp_path / name / file, str(number))
        home = kit_start.home_folder(tmp_path / name, tmp_path / "notes")
        write_whole(home / "workspace" / "mine", "work")
        return home.name, [wheel.read_text() for wheel in home.glob("*.whl")]

    assert unzip("week 1", 1) == ("week 1", ["1"])
    assert unzip("week 2", 2) == ("week 1", ["2"])
    assert unzip("again", 1) == ("week 1", ["2"])
    assert unzip("week 1", 3) == ("week 1", ["3"])


@pytest.mark.slow
@pytest.mark.parametrize("lesson", shipped.lessons())
def test_every_lesson_can_be_solved_in_its_own_kit(lesson, bare_course, tmp_path):
    environment = install(bare_course, [lesson], tmp_path / "kit")
    paper = solved(bare_course, lesson)
    assert run_all(paper, tmp_path, environment) == paper.points().keys()


@pytest.mark.slow
def test_a_later_lesson_of_a_kit_runs_on_the_students_own_answers(bare_course, tmp_path):
    lessons = ["09_bytes", "10_tfrecord", "11_example"]
    environment = install(bare_course, lessons, tmp_path / "kit")
    papers = [solved(bare_course, lesson) for lesson in lessons]
    for paper in papers:
        write_whole(tmp_path / "workspace" / paper.lesson / paper.name, paper.data())
    last = papers[-1]
    assert run_all(last, tmp_path / "workspace" / last.lesson, environment) == last.points().keys()


@pytest.mark.slow
def test_next_weeks_kit_adds_to_the_workspace_and_keeps_the_answers(bare_course, tmp_path):
    def start(lesson):
        update = "from minidata.school.workspace import updating as u; import pathlib as p\n"
        update += "list(u.prepare(p.Path('workspace')))"
        environment = install(Course.find(Path.cwd()), [lesson], tmp_path / lesson)
        subprocess.run([sys.executable, "-c", update], cwd=tmp_path, env=environment, check=True)
        return sorted(path.stem for path in tmp_path.glob("workspace/[0-9]*/*.ipynb"))

    assert start(LESSON) == [LESSON]
    paper, path = solved(bare_course, LESSON), tmp_path / "workspace" / LESSON / f"{LESSON}.ipynb"
    path.write_bytes(paper.add("# My note").data())
    assignments.set_points(bare_course, LESSON, "shuffle", 4)
    assert start("09_bytes") == [LESSON, "09_bytes"]
    text = path.read_text(encoding="utf-8")
    assert "# My note" in text and "buffer.popleft()" in text and "points=4" in text


@pytest.mark.slow
def test_the_whole_course_can_be_solved_in_one_kit(bare_course, tmp_path):
    environment = install(bare_course, shipped.lessons(), tmp_path / "kit")
    for lesson in shipped.lessons():
        last = solved(bare_course, lesson)
        write_whole(tmp_path / "workspace" / lesson / last.name, last.data())
    due = [c for name in shipped.lessons()[:-1] for c in catalogue.exercises(name).values()]
    names = {checks.name for checks in due if not checks.stretch}
    plugged = "from minidata import exercise\nmissing = {} - exercise.answers().keys()"
    last.add(plugged.format(names) + "\nassert not missing, missing", next(iter(last.points())))
    assert run_all(last, tmp_path / "workspace" / lesson, environment) == last.points().keys()


def test_a_kit_withholds_by_the_classs_order_and_not_by_name(bare_course):
    frozen = bare_course.settings.exercises
    moved = ["00_start", "11_example", LESSON, "01_generators"]
    bare_course.settings.exercises = {name: frozen[name] for name in moved}
    files = contents(kits.release(bare_course, [LESSON]).read_bytes())
    withheld = json.loads(files["minidata/tutor/kit.json"])["withheld"]
    assert withheld == [*frozen[LESSON], *frozen["01_generators"]]
    assert bare_course.in_order(set(moved)) == moved

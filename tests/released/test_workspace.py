"""The workspace in `0.1.0/workspace.zip`, which is never made again.

Every task is answered rightly in its released cell, but `chunk` loses the short last list and
lesson 09 is untouched. Lessons 05, 06, 07, 10 and 16 have helpers that use released module paths.
Lessons 01, 05, 06, 10 and 16 have notes, and were saved with their checks' outputs.
"""

import json
import re
import shutil

import nbformat
import pytest

from minidata.tutor.workspace.updating import prepare
from tests.released.stored import LESSON_OF, NAMES, RELEASE, notebook_in, python, unpack

RECORDED = json.loads((RELEASE / "check.json").read_bytes())["exercises"]
LESSONS = sorted(set(LESSON_OF.values()))
UNTOUCHED = "09_bytes"
FORKED = pytest.mark.usefixtures("forked_checks")  # The test of all lessons starts new processes.
IN_THE_PACKAGE = """
import importlib, pkgutil
import minidata as md
from minidata import analysis

for module in pkgutil.walk_packages(md.__path__, "minidata."):
    importlib.import_module(module.name)
called = set()
sys.setprofile(lambda frame, event, _: called.add(frame.f_code.co_name))
with md.io.TFRecordWriter("one.tfrecord") as writer:
    writer.write(b"abc")
odd = md.Dataset.range(10).filter(lambda x: x % 2 == 1)
numbers = odd.map(lambda x: x * x, num_parallel_calls=2)
found = {
    "batches": [batch.tolist() for batch in numbers.batch(2)],
    "records": [record.decode() for record in md.TFRecordDataset("one.tfrecord")],
    "label_mix": analysis.label_mix([[1, 1, 2]]),
    "helpers": sorted(called.intersection(given)),
}
print(json.dumps(found))
"""


@pytest.fixture
def root(tmp_path):
    return unpack(RELEASE / "workspace.zip", tmp_path / "workspace")


def forget_grades(root):
    """Make `check` run the notebooks, and the map read their outputs, whatever was remembered."""
    (root / ".minidata" / "results.json").unlink(missing_ok=True)


def verdicts(tasks, lessons):
    names = (name for name in RECORDED if LESSON_OF[name] in lessons)
    return {name: (tasks[name]["passed"], tasks[name]["status"]) for name in names}


def checked(command, root, lessons):
    paths = [root / lesson for lesson in lessons]
    found = json.loads(command("check", *paths, "--json", status=1))
    assert (found["format"], found["problems"], found["next"]) == (1, [], "06_repeat_batch")
    return verdicts(found["exercises"], lessons)


def work(root):
    """List by lesson the learner's answers and added cells, in their order."""
    return {
        lesson: [
            (cell.id, cell.cell_type, cell.source, cell.get("outputs"))
            for cell in nbformat.read(notebook_in(root, lesson), 4).cells
            if cell.id in LESSON_OF or cell.id.startswith("added-")
        ]
        for lesson in LESSONS
        if lesson != UNTOUCHED
    }


def dots(page):
    """Read a map: how many tasks of each lesson are passed, and whether that is all of them."""
    rows = re.findall(r"(\w+)\.ipynb\) \| ([●○]+)", page.read_text(encoding="utf-8"))
    return {lesson: (row.count("●"), "○" not in row) for lesson, row in rows}


@FORKED
def test_some_lessons_are_graded_as_recorded_before_and_after_the_update(root, command):
    lessons = ["06_repeat_batch", UNTOUCHED]
    assert checked(command, root, lessons) == verdicts(RECORDED, lessons)
    list(prepare(root))
    forget_grades(root)
    lessons.append("07_shuffle")
    assert checked(command, root, lessons) == verdicts(RECORDED, lessons)


@FORKED
def test_a_finished_lesson_stays_finished_whatever_it_has_gained(root, command):
    lessons = [root / "04_iterators", root / "05_transforms"]  # Only the second has its outputs.
    command("check", *lessons)
    forget_grades(root)
    list(prepare(root))
    assert json.loads(command("check", *lessons, "--json"))["next"] is None


@pytest.mark.slow
def test_all_lessons_are_graded_as_recorded_before_and_after_the_update(root, command):
    forget_grades(root)
    assert checked(command, root, LESSONS) == verdicts(RECORDED, LESSONS)
    list(prepare(root))
    assert checked(command, root, LESSONS) == verdicts(RECORDED, LESSONS)


@pytest.mark.parametrize("has_private_folder", [True, False])
@FORKED
def test_the_update_keeps_all_work_and_changes_no_task(root, has_private_folder):
    if not has_private_folder:
        shutil.rmtree(root / ".minidata")
    before = work(root)
    lines = list(prepare(root))
    assert [line for line in lines if re.search("CHANGED|Dropped|left as it is", line)] == []
    assert work(root) == before
    assert list(prepare(root)) == []


@FORKED
def test_the_map_keeps_the_passes_that_saved_outputs_showed(root, command):
    def drawn():
        forget_grades(root)
        (root / "course-map.md").unlink()
        command("check", root / UNTOUCHED, status=1)  # It grades nothing, and writes the map.
        found = dots(root / "course-map.md")
        return {lesson: found[lesson] for lesson in LESSONS}

    saved = dots(RELEASE / "saved-course-map.txt")
    assert drawn() == saved
    list(prepare(root))
    assert drawn() == saved


@pytest.mark.slow
@FORKED
def test_the_exported_package_runs_on_the_learners_answers(root, command, tmp_path):
    package = tmp_path / "mine"
    printed = command("export", package, "--workspace", root)
    assert re.findall(r"Your `(\w+)`", printed) == ["chunk"]
    yours = {path.stem for path in (package / "minidata" / "yours").glob("[!_]*.py")}
    assert yours == {name for name in NAMES["exercises"] if LESSON_OF[name] != UNTOUCHED}
    helpers = ["capped", "crc_bytes", "different", "differs", "is_kept"]
    assert python(IN_THE_PACKAGE, tmp_path, helpers, package) == {
        "batches": [[1, 9], [25, 49]],  # The learner's `chunk` loses [81].
        "records": ["abc"],
        "label_mix": [2],
        "helpers": helpers,
    }


@pytest.mark.slow
def test_start_keeps_the_passes_that_only_check_had_seen(root, command, monkeypatch):
    for lesson in set(LESSON_OF.values()) - {"00_start", "01_generators"}:
        shutil.rmtree(root / lesson)
    monkeypatch.setattr("minidata.tutor.workspace.server.serve", lambda *_, **__: None)
    printed = command("start", root, "--port", "0")
    assert re.findall(r"Grading (\w+)", printed) == ["00_start"]  # 01 has its outputs saved.
    assert re.search(r"\b7 of \d+ passed", printed)
    printed = command("start", root, "--port", "0")
    assert "Grading" not in printed and re.search(r"\b7 of \d+ passed", printed)

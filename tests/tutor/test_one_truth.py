"""The notebook, the map, Validate, `check` and `export` agree on the text that was checked."""

import json
import os
import shutil
import sys

import nbformat
import pytest

from minidata.cli import main
from minidata.school.workspace import course_map, exporting, home, progress, storage, updating
from minidata.school.workspace.map_keeper import MapKeeper
from minidata.school.workspace.validating import validate
from tests.school.workspace.editing import (
    HELPER,
    LESSON,
    NEVER_DRAINED,
    RIGHT,
    STUB,
    WITH_HELPER,
    added,
    answered,
    edition,
    sources,
)


def on_map(root, name="shuffle"):
    return progress.glance(root)[0].results[name]


def add(learner, source, below="setup"):
    learner.draft.below(below, cell := added(source))
    return cell["id"], learner.run(cell["id"])


@pytest.mark.parametrize(
    ("name", "right", "broken", "says"),
    [
        ("shuffle", RIGHT, RIGHT.replace("rng):", "rng)"), "your cell did not run (SyntaxError)"),
        ("shuffle", RIGHT, RIGHT.replace("    hand = []", "  hand = []"), "your cell did not run"),
        ("shuffle", RIGHT, "", "no longer defines `shuffle`"),
        ("shuffle", RIGHT, RIGHT.replace("def shuffle", "def mix"), "no longer defines"),
        ("earliest_output", "earliest_output = 651", "earliest_output = 1 / 0", "did not run"),
        ("earliest_output", "earliest_output = 651", "earliest_output = (651", "did not run"),
        ("earliest_output", "earliest_output = 651", "raise NotImplementedError()", "no longer"),
    ],
)
def test_a_cell_that_did_not_run_cannot_pass(root, learner, name, right, broken, says):
    learner.answer(name, right)
    assert learner.score > 0
    assert says in learner.answer(name, broken) and learner.score == 0
    learner.save()
    assert not on_map(root, name).passed and not progress.grade(learner.path).results[name].passed
    learner.answer(name, f"{right}\n1 / 0")  # An experiment below the answer costs nothing.
    assert learner.score > 0


def test_under_nbgrader_a_broken_copy_of_a_right_answer_costs_nothing(learner, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    learner.run("shuffle", RIGHT)
    add(learner, "def shuffle(", "shuffle")
    assert "passed" in learner.run("check_shuffle")


def test_an_answer_whose_helper_did_not_run_cannot_pass(learner):
    helper, _ = add(learner, HELPER)
    assert "passed" in learner.answer("shuffle", WITH_HELPER)
    learner.run(helper, HELPER.replace("rng):", "rng)"))
    assert "the cell of `draw` did not run" in learner.run("check_shuffle")


def test_the_map_follows_the_text_that_was_checked(root, learner):
    helper, _ = add(learner, HELPER)
    learner.answer("shuffle", WITH_HELPER)
    learner.run("shuffle", f"{WITH_HELPER}  # Run again, with a comment.")
    learner.save()
    assert on_map(root).passed
    for name, source in (helper, HELPER.replace("len(hand)", "1")), ("shuffle", NEVER_DRAINED):
        before = learner.draft[name]["source"]
        learner.draft.answer(**{name: source})
        learner.save()
        assert not on_map(root).passed
        os.utime(learner.path, (2**33, 2**33))
        assert "not the code that last ran" in learner.run("check_shuffle")
        learner.draft.answer(**{name: before})
        learner.save()
        assert "passed" in learner.run("check_shuffle")


def test_a_check_after_a_restart_says_what_to_run_and_loses_no_pass(root, learner):
    learner.answer("shuffle", RIGHT)
    learner.restart()
    [line] = learner.run("check_shuffle").splitlines()
    assert "Run All Above Selected Cell" in line
    learner.save()
    MapKeeper(root).catch_up()
    assert "●○" in (root / course_map.PAGE).read_text(encoding="utf-8")
    learner.run("setup")
    assert "run its cell" in learner.run("check_shuffle")


def test_a_borrow_is_remembered_until_the_learners_own_answer_passes(root, learner, tmp_path):
    learner.answer("shuffle", NEVER_DRAINED)
    cell, _ = add(learner, 'lesson.borrow("shuffle")', "check_shuffle")
    learner.draft.delete(cell)
    learner.save()
    assert (
        on_map(root).status == progress.grade(learner.path).results["shuffle"].status == "borrowed"
    )
    assert "shuffle" not in progress.glance(root)[0].to_do
    assert not any(map(exporting.is_used, exporting.export(root, tmp_path / "mine")))
    assert "popleft" in (tmp_path / "mine/minidata/ops/shuffling.py").read_text(encoding="utf-8")
    learner.restart()
    learner.run("setup")
    for source in STUB, NEVER_DRAINED:
        assert "borrowed" in learner.answer("shuffle", source)
        demo = "import minidata as md\nprint(len(list(md.Dataset.range(5).shuffle(3))))"
        assert add(learner, demo)[1] == "5\n"
    assert "passed" in learner.answer("shuffle", RIGHT)


def test_a_leftover_borrow_takes_nothing_from_a_right_answer(learner):
    learner.run("shuffle", RIGHT)
    assert "You can delete this cell" in add(learner, 'lesson.borrow("shuffle")', "shuffle")[1]
    assert "passed" in learner.run("check_shuffle")
    learner.save()
    assert progress.grade(learner.path).results["shuffle"].passed


@pytest.mark.parametrize("is_written_here", [True, False])
def test_a_file_counts_only_if_the_notebook_writes_it(learner, is_written_here):
    module = f"mine_{is_written_here}"
    if is_written_here:
        learner.draft.below("setup", added(f"from {module} import draw"))
        add(learner, f"%%writefile {module}.py\n{HELPER}")
        learner.run(added(f"from {module} import draw")["id"])
    else:
        learner.path.with_name(f"{module}.py").write_text(HELPER)
        add(learner, f"from {module} import draw")
    shown = learner.answer("shuffle", WITH_HELPER)
    learner.save()
    sys.path.remove(str(learner.path.parent))  # Only a kernel has it there.
    del sys.modules[module]
    saved = progress.grade(learner.path).results["shuffle"]
    assert learner.score.report.passed == saved.passed == is_written_here
    assert is_written_here or all("%%writefile" in text for text in (shown, saved.text))


@pytest.mark.parametrize(
    "draft",
    [
        answered().answer(shuffle=WITH_HELPER).below("check_shuffle", added(HELPER)),
        answered().change("shuffle", cell_type="markdown"),
        answered().below("shuffle", added('lesson.borrow("shuffle")')),
        answered().answer(shuffle=NEVER_DRAINED.replace("hand = []", "hand = [] < '<b>'")),
    ],
)
def test_validate_gives_the_verdicts_of_check(learner, draft):
    failed = validate(draft.save(learner.path))["value"].get("failed", [])
    assert [each["source"] for each in failed] == [
        f'lesson.check("{name}")' for name in progress.grade(learner.path).to_do
    ]
    assert "<b>" not in str(failed)


def test_a_change_of_any_file_that_judges_outdates_a_verdict(tmp_path, monkeypatch):
    shutil.copytree(home.shipped.PACKAGE / "school/checks", tmp_path / "school/checks")
    monkeypatch.setattr(home.shipped, "PACKAGE", tmp_path)
    before = home._files_digest.__wrapped__()
    (tmp_path / "school/checks/probes/sources.py").write_text("")
    assert home._files_digest.__wrapped__() != before


@pytest.mark.parametrize("name", [f"{LESSON}/my (work) #1.ipynb", "mine.ipynb", "week 7/a.ipynb"])
def test_a_lesson_is_known_by_its_content(root, learner, name, capsys, tmp_path):
    learner.path.unlink()
    path = answered().save(root / name)
    edition().answer(shuffle=RIGHT).save(root / "backups" / "old.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(RIGHT)]), "try.ipynb")
    assert list(updating.prepare(root)) == [] and not learner.path.exists()
    for folder in root, path.parent:
        assert main(["check", str(folder)]) == 0
    link = name.replace(" ", "%20").replace("(", "%28").replace(")", "%29").replace("#", "%23")
    assert f"({link}) | ●●" in (root / course_map.PAGE).read_text(encoding="utf-8")
    assert [answer.name for answer in exporting.export(root, tmp_path / "mine")] == ["shuffle"]

    edition().save(learner.path)
    capsys.readouterr()
    assert main(["check", str(root)]) == 0
    for said in capsys.readouterr().out, *updating.prepare(root), str(course_map.write_page(root)):
        assert f"{name} counts, not {LESSON}/{LESSON}.ipynb" in said
    answered().save(learner.path)
    assert storage.notebooks_in(root) == {LESSON: learner.path}


@pytest.mark.parametrize("damage", ["wiped", "deleted", "moved to a cell with a helper"])
def test_one_exercise_can_be_restored(root, learner, damage):
    draft = answered().answer(shuffle="").below("setup", added("A note", "markdown"))
    if damage == "deleted":
        draft.delete("shuffle").delete("check_shuffle")
    elif damage != "wiped":
        draft.below("shuffle", added(f"size = 3\n\n{NEVER_DRAINED}"))
    draft.save(learner.path)
    assert main(["reset", "07", "--exercise", "shuffle"]) == 0
    expected = answered().answer(shuffle=STUB).below("setup", added("A note", "markdown"))
    assert [s for s in sources(learner.path) if s != "size = 3"] == [
        c["source"] for c in expected.cells
    ]
    assert ("size = 3" in sources(learner.path)) == damage.startswith("moved")
    nbformat.validate(json.loads(learner.path.read_bytes()))
    assert [backup.read_bytes() for backup in (root / "backups").iterdir()] == [draft.data()]
    learner.run("shuffle", 'lesson.restore("shuffle")')
    assert learner.shell.pasted == STUB
    assert main(["reset", "07", "--exercise", "shufle"]) == 2

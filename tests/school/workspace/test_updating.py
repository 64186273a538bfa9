import errno
import itertools
import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.workspace import intake, matching, progress, rebuilding, storage, updating
from tests.school.workspace.editing import (
    HELPER,
    LESSON,
    RIGHT,
    STUB,
    added,
    answered,
    edition,
    given,
    sources,
    task,
)

FIRST_FORMAT = Path(__file__).with_name("answered-0.1.0.json")


def worked():
    draft = answered().below("setup", added(HELPER)).below("why", added("A note ✓", "markdown"))
    draft.below(edition().cells[2]["id"], added("On the cards", "markdown"))
    return draft.change(edition().cells[3]["id"], source="guess = 2\nsize = 250")


def update(root):
    return "\n".join(updating.prepare(root))


def test_a_second_start_touches_nothing(root, path):
    for draft in (worked(), worked().delete(edition().cells[0]["id"])):
        draft.save(path)
        assert update(root) == ""
        assert path.read_bytes() == draft.data()


def test_the_private_notes_are_not_needed(root, path):
    worked().save(path)
    for note in (root / storage.PRIVATE).glob("*.json"):
        note.write_text('{"format": 1, "notes": [')
    assert update(root) == ""
    assert path.read_bytes() == worked().data()


def test_work_is_carried_into_new_text_in_its_place(root, path, release):
    worked().save(path)
    edition(prose="Think of a deck.").save(release)
    said = update(root)
    assert "1 new or reworded, in place of 1" in said and "CHANGED" not in said
    due = [cell["source"].replace("a hand of cards", "a deck") for cell in worked().cells]
    assert sources(path) == due
    assert [backup.read_bytes() for backup in (root / "backups").iterdir()] == [worked().data()]
    nbformat.validate(json.loads(path.read_bytes()))
    assert update(root) == ""


def test_a_changed_contract_is_said_first_and_shown_above_the_answer(root, path, release):
    verdict = {"minidata": {"passed": True, "status": "judged"}}
    output = {"output_type": "display_data", "data": {}, "metadata": verdict}
    worked().change("check_shuffle", outputs=[output]).save(path)
    assert progress.glance(root)[0].passed == 1
    edition(STUB.replace("rng)", "rng, lazily)"), "New prose").save(release)
    assert "CHANGED: what `shuffle` asks" in update(root).split("\n")[1]
    texts = sources(path)
    assert "rng, lazily" in texts[texts.index(RIGHT) - 1]
    assert progress.glance(root)[0].passed == 0


def test_an_untouched_stub_is_replaced_and_new_wording_changes_no_contract(root, path, release):
    edition(stub := f"import math\n{STUB}").save(release)
    update(root)
    assert stub in sources(path)
    answered().save(path)
    edition(f"import os\n{STUB}".replace("in random order", "shuffled")).save(release)
    assert "CHANGED" not in update(root)
    assert RIGHT in sources(path)


def test_an_old_notebook_that_is_copied_in_is_updated_too(root, path):
    edition(prose="Older words").answer(shuffle=RIGHT).save(path)
    assert "was updated" in update(root)
    assert sources(path) == [cell["source"] for cell in edition().answer(shuffle=RIGHT).cells]


def test_a_reworded_question_is_pointed_out(root, path, release):
    worked().save(path)
    newer = edition()
    newer.cells[-3] = given("Why not?")
    newer.save(release)
    assert "The text above `why` is revised" in update(root)


def test_a_read_only_workspace_is_refused(root, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anywhere.
    with pytest.raises(UsageError, match="read-only"):
        update(root)


def test_exercises_may_come_and_go(root, path, release):
    worked().save(path)
    newer = edition().delete("shuffle").delete("check_shuffle")
    newer.below("why", *task("label_mix", "def label_mix(batches): ...", 2)).save(release)
    said = update(root)
    assert "New: `label_mix`" in said and "Dropped: `shuffle`. Your answer stays" in said
    assert RIGHT in sources(path) and 'lesson.check("shuffle")' not in sources(path)


@pytest.mark.parametrize(("value", "stays_finished"), [(651, True), (650, False)])
def test_a_new_task_is_only_offered_to_one_who_had_finished(
    root, path, release, monkeypatch, value, stays_finished, forked_checks
):
    tasks = {n: catalogue.tasks(LESSON)[n] for n in ("shuffle", "earliest_output", "label_mix")}
    monkeypatch.setattr(catalogue, "tasks", lambda lesson: tasks if lesson == LESSON else {})
    answered().answer(earliest_output=f"earliest_output = {value}").save(path)
    for prose in ("New prose", "Newer prose"):
        new = given("Now count."), *task("label_mix", "def label_mix(batches): ...", 2)
        edition(prose=prose).below("why", *new).save(release)
        if prose == "Newer prose":
            assert (not progress.grade(path).to_do) == stays_finished
        assert ("so it is optional" in update(root)) == (stays_finished and prose == "New prose")
        shutil.rmtree(root / storage.PRIVATE)
        standing = progress.grade(path)
        assert standing.offered == (("label_mix",) if stays_finished else ())
        assert standing.to_do == ([] if stays_finished else ["earliest_output", "label_mix"])
    updating.reset(root, LESSON)
    assert "label_mix" in progress.grade(path).to_do


def test_an_edited_cell_outlives_its_rewording_and_pictures_their_notes(root, path, release):
    picture = {"a.png": {"image/png": "AAAA"}}
    note = added("![](attachment:a.png)", "markdown") | {"attachments": picture}
    worked().below("why", note).save(path)
    newer = edition()
    newer.cells[3] = given("guess = None\nsize = 300", "code", tags=["demo"])
    newer.save(release)
    update(root)
    assert {"guess = 2\nsize = 250", "guess = None\nsize = 300"} <= set(sources(path))
    assert picture in [cell.stored.get("attachments") for cell in intake.read(path).cells]


def test_an_unreadable_notebook_is_left_alone_and_can_be_reset(root, path, release):
    path.write_bytes(b'{"cells": [{"my work')
    edition(prose="New").save(release)
    assert "left as it is" in update(root)
    assert updating.reset(root, LESSON).read_bytes() == b'{"cells": [{"my work'
    assert path.read_bytes() == release.read_bytes()


def test_two_resets_keep_both_notebooks(root, path):
    drafts = worked(), answered()
    backups = [draft.save(path) and updating.reset(root, LESSON) for draft in drafts]
    assert [backup.read_bytes() for backup in backups] == [draft.data() for draft in drafts]


def test_pages_are_updated_unless_the_learner_wrote_in_them(root, release):
    for text in ("old", "new"):
        for name in ("glossary.md", "cheat-sheet.md"):
            (release.parents[1] / name).write_text(text)
        update(root)
        (root / "cheat-sheet.md").write_text("mine")
    update(root)
    assert [(root / n).read_text() for n in ("glossary.md", "cheat-sheet.md")] == ["new", "mine"]


def test_a_full_disk_gets_one_line_and_costs_nothing(root, path, release, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    worked().save(path)
    edition(prose="New").save(release)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match=r"^Cannot write .*No space left on device[^\n]*$"):
        update(root)
    assert path.read_bytes() == worked().data()
    assert not list(root.rglob("*.tmp"))


def killed_at(step, action):
    """Do `action` in a process that dies at this step of its writing. Tell whether it did."""
    if not (pid := os.fork()):
        steps = itertools.count()

        def die(*_):
            if next(steps) == step:
                os._exit(9)

        def watch(frame, event, function):
            names = ("open", "write", "flush", "fsync", "replace", "rename", "unlink", "mkdir")
            if event in ("c_call", "c_return") and function.__name__ in names:
                owner = getattr(function, "__self__", None)
                mode = getattr(owner, "mode", None) or frame.f_locals.get("mode")
                if not isinstance(owner, str | bytes) and mode not in ("r", "rb"):
                    die()

        try:
            sys.setprofile(watch)
            action()
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("command", ["update", "reset"])
def test_a_kill_at_any_write_loses_nothing(root, path, release, tmp_path, command):
    old = worked().save(path).read_bytes()
    edition(STUB.replace("random", "any"), "New").save(release)
    action = update if command == "update" else lambda folder: updating.reset(folder, LESSON)
    before = shutil.copytree(root, tmp_path / "before")
    action(root)
    new = path.read_bytes()
    for step in itertools.count():
        shutil.rmtree(root)
        shutil.copytree(before, root)
        if not killed_at(step, lambda: action(root)):
            break
        assert path.read_bytes() in (old, new)
        assert old in [file.read_bytes() for file in root.rglob("*.ipynb")]
        action(root)
        assert path.read_bytes() == new
    assert step > 20 and path.read_bytes() == new


def test_a_notebook_of_the_first_format_is_carried_over_whole(tmp_path):
    """The fixture is never regenerated: it stands for the notebooks that learners have."""
    path = storage.notebook_path(tmp_path, LESSON)
    path.parent.mkdir()
    shutil.copyfile(FIRST_FORMAT, path)
    own = [cell.source for cell in intake.read(path).cells if not matching.is_as_given(cell)]
    assert len(own) == 8
    update(tmp_path)
    assert set(own) <= set(sources(path))
    work = rebuilding.work_of(intake.read(path))
    assert work.theirs.keys() == {cell.id for cell in work.released.cells}
    answers = ["shuffle", "earliest_output", "shuffle_score", "label_mix"]
    assert all(work.answer(name) in own for name in answers)

"""What the prose of lessons 16 to 18 says, and the capstone on a learner's own answers."""

import itertools
import re

import nbclient
import nbformat
import numpy as np
import pytest

import minidata as md
from minidata import datasets, exercise
from minidata.recipes import clicks
from minidata.recipes.shard_writing import deal_records
from minidata.school import catalogue
from minidata.school.workspace import storage, updating
from minidata.viz.authorship import CLICK_STAGES, OPTIONAL
from tests.lessons.test_form import cells
from tests.lessons.test_training_claims import found
from tests.school.lessons.samples import all_checks, solution
from tests.school.workspace.editing import RIGHT, Draft

CAPSTONE = "18_capstone"
STATED_AUC = 0.77
STAGED = {name for names in CLICK_STAGES.values() for name in names}


def is_right(lesson, question, value):
    return catalogue.tasks(lesson)[question].is_right(value)


def test_the_answer_to_cached_calls():
    calls = []

    def note(x):
        calls.append(x)
        return x

    dataset = md.Dataset.range(50).map(note).cache().map(note)
    list(dataset.take(5))
    list(dataset.repeat(3))
    assert is_right("16_speed", "cached_calls", len(calls))


def test_the_answer_to_never_seen():
    seats = list(itertools.product(range(3), repeat=3))  # Whose it is, in each worker's order.
    missed = [all(seat != worker for worker, seat in enumerate(each)) for each in seats]
    assert is_right("17_shards", "never_seen", 2700 * sum(missed) // len(missed))


def test_the_answer_to_slipped_names():
    slipped = [order != tuple("abcd") for order in itertools.permutations("abcd")]
    assert is_right(CAPSTONE, "slipped_names", 2400 * sum(slipped) // len(slipped))


def test_shuffled_files_lift_the_score_and_interleaving_lifts_the_mix():
    buffer, files, both, full = found("17_shards", r"score ([\d.]+), ([\d.]+) labels")
    assert buffer[0] < 0.1 and files[0] > 0.8
    assert files[1] < 6 and full[1] - 1 < both[1] < full[1]


def test_the_capstone_reaches_its_auc_and_the_slip_does_not():
    [(right,), (slipped,)] = found(CAPSTONE, r"AUC ([\d.]+)")
    assert any(f"more than {STATED_AUC}." in cell.source for cell in cells(CAPSTONE))
    assert right > STATED_AUC > slipped


def through_shards(folder):
    (log := folder / "log").write_text("\n".join(datasets.click_log_lines(20)), encoding="utf-8")
    visits = md.TextLineDataset(log).map(clicks.parse_log_line)
    deal_records(map(clicks.visit_to_example, visits), folder / "clicks", 3)
    return list(clicks.click_batches(str(folder / "*.tfrecord"), 20, 0).repeat(2))


def test_the_log_comes_back_as_the_columns_that_it_was_made_from(tmp_path):
    batch, columns = through_shards(tmp_path)[0], datasets.click_columns(20)
    assert batch.keys() == columns.keys()
    for name in columns:
        got, due = (each[name][np.argsort(each["user_id"])] for each in (batch, columns))
        assert got.tolist() == due.tolist()


def test_the_figure_lists_exactly_the_exercises_that_run(tmp_path):
    called = set()

    def noting(name, answer):
        return lambda *args, **kwargs: called.add(name) or answer(*args, **kwargs)

    try:
        for name in all_checks():
            exercise.plug(name, noting(name, solution(name)))
        through_shards(tmp_path)
    finally:
        exercise.restore()
    assert called == STAGED
    assert {name for name in STAGED if all_checks()[name].stretch} == OPTIONAL


def printed(path):
    """Run a notebook where it lies, and return all its text."""
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(path.parent), timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)


@pytest.mark.slow
def test_the_capstone_runs_on_a_workspace_of_answers(tmp_path):
    list(updating.prepare(root := tmp_path / "workspace"))
    for lesson in catalogue.lesson_names():
        path, names = storage.notebook_path(root, lesson), catalogue.tasks(lesson)
        answers = {c.id: re.sub(r" *### .*\n?", "", c.source) for c in cells(lesson)}
        Draft.read(path).answer(**{name: answers[name] for name in names}).save(path)
    capstone, shuffle = (storage.notebook_path(root, n) for n in (CAPSTONE, "07_shuffle"))

    solved = printed(capstone)
    Draft.read(shuffle).answer(shuffle=RIGHT).save(shuffle)  # The same law, and other picks.
    planted = printed(capstone)

    earlier = len(all_checks()) - len(catalogue.exercises(CAPSTONE))
    for text in solved, planted:
        assert f"runs in {earlier} of {earlier} earlier exercises" in text
        assert "{0} of these {0} functions are yours".format(len(STAGED - OPTIONAL)) in text
        assert float(re.search(r"AUC ([\d.]+)", text)[1]) > STATED_AUC
    stored = "".join(o.get("text", "") for c in cells(CAPSTONE) for o in c.get("outputs", []))
    provided, same, other = (re.search("first users:.*", t)[0] for t in (stored, solved, planted))
    assert provided == same != other

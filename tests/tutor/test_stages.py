"""A project as a learner uses it, with a dictionary for the notebook."""

import pytest

from minidata import exercise, tutor
from minidata.errors import UsageError
from minidata.exercise import UnsolvedError
from minidata.school import catalogue, source
from minidata.school.judge.report import STARTS, Outcome, Report
from minidata.tutor import stages
from tests.school.lessons.designs import given, references, run
from tests.tutor.test_lesson import Notebook

PROJECT = "project1_dataset"
CELLS = references(PROJECT)
BREAKS_PASSES = """
@tutor.extend
class Dataset:
    @staticmethod
    def range(stop):
        return Dataset(lambda: iter(range(min(stop, 1000))))
"""


@pytest.fixture
def notebook():
    notebook = Notebook(__name__="__main__")
    notebook.run(
        f"import numpy as np\nfrom minidata import tutor\nlesson = tutor.open({PROJECT!r})"
    )
    return notebook


@pytest.fixture
def lesson(notebook):
    return notebook["lesson"]


def test_a_stage_that_is_not_written_is_unanswered_and_stops_its_demos(notebook, lesson):
    assert "no `Dataset`" in str(lesson.check("own_passes").report)
    notebook.run(CELLS["own_passes"])
    assert lesson.check("own_chaining").report.status == "unanswered"
    with pytest.raises(UnsolvedError, match=r'lesson.check\("own_chaining"\)'):
        lesson.needs("own_chaining")


def test_a_demo_notices_that_the_first_cell_was_run_again(notebook, lesson):
    notebook.run(CELLS["own_passes"])
    notebook.run(CELLS["own_chaining"])
    assert lesson.check("own_chaining") == 4
    lesson.needs("own_chaining")
    notebook.run(CELLS["own_passes"])
    with pytest.raises(UnsolvedError, match=r"`Dataset\.map`, which is gone"):
        lesson.needs("own_chaining")


def test_a_later_edit_that_breaks_an_earlier_stage_is_shown(notebook, lesson, monkeypatch):
    notebook.run(CELLS["own_passes"])
    assert lesson.check("own_passes") == 4
    notebook.run(CELLS["own_chaining"] + BREAKS_PASSES)
    data, metadata = lesson.check("own_chaining")._repr_mimebundle_()
    assert metadata["minidata"]["passed"] and metadata["minidata"]["broke"] == ["own_passes"]
    assert "It ends early" in data["text/html"]
    with pytest.raises(UnsolvedError):
        lesson.needs("own_passes")
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    with pytest.raises(UsageError, match="own_passes: 3 of 4"):
        lesson.check("own_chaining")
    notebook.run(BREAKS_PASSES.replace("min(stop, 1000)", "stop"))
    assert not lesson.check("own_chaining").broke
    lesson.needs("own_passes")


def test_an_earlier_stage_whose_check_could_not_start_is_not_broken(notebook, lesson, monkeypatch):
    def judge(name, *args, **kwargs):
        unstarted = Report(name, (Outcome(STARTS, "It could not start."),), "stopped")
        return unstarted if name == "own_passes" else tutor.judge(name, *args, **kwargs)

    notebook.run(CELLS["own_passes"])
    assert lesson.check("own_passes") == 4
    monkeypatch.setattr(stages, "judge", judge)
    notebook.run(CELLS["own_chaining"])
    score = lesson.check("own_chaining")
    assert score == 4 and not score.broke
    lesson.needs("own_passes")


def test_a_borrowed_stage_earns_nothing_and_the_next_one_counts(notebook, lesson, capsys):
    lesson.borrow("own_passes")
    notebook.run(capsys.readouterr().out.partition("Run the provided code")[0])
    assert lesson.check("own_passes").report.status == "borrowed"
    lesson.needs("own_passes")
    assert "class Dataset" in lesson.compare("own_passes").provided
    notebook.run("\n".join(list(CELLS.values())[1:]))
    assert lesson.check("own_chaining") == 4
    assert lesson.check("own_pipelines").report.status == "borrowed"
    notebook.run("\n".join(CELLS.values()))
    assert lesson.check("own_passes") == 4


def test_a_student_kit_lends_no_stage(lesson, monkeypatch, capsys):
    monkeypatch.setattr(source.shipped, "lessons", lambda kind: [])
    for _ in range(4):
        lesson.hint("own_passes")
    assert "borrow" not in capsys.readouterr().out
    with pytest.raises(UsageError, match="student kit"):
        lesson.borrow("own_passes")


def test_replay_shows_the_lines_and_the_learners_prints(notebook, lesson, capsys):
    notebook.run(CELLS["own_passes"].replace("iter(range(stop))", "iter([print('stop', stop)])"))
    lesson.check("own_passes")
    lesson.replay("own_passes")
    printed = capsys.readouterr().out
    assert "list(Dataset.range(3))" in printed and "Your code printed:\nstop 3" in printed


def test_a_name_that_holds_no_class_is_said_to():
    assert "not a class or a function" in str(tutor.judge("own_passes", 3))


def test_extend_keeps_subclasses_and_super_working():
    names = run(
        "from minidata import tutor\n"
        "class Base:\n    def say(self): return 'base'\n"
        "class A(Base):\n    'Kept.'\n"
        "class B(A): pass\n"
        "@tutor.extend\nclass A:\n    def say(self): return super().say() + ' and more'\n"
    )
    assert names["B"]().say() == "base and more"
    assert names["A"].__doc__ == "Kept."


@pytest.mark.parametrize(
    "text, says",
    [
        ("@tutor.extend\nclass Dataset: pass", "no class `Dataset` of yours"),
        ("from minidata import Dataset\n@tutor.extend\nclass Dataset: pass", "of yours"),
        ("@tutor.extend\ndef take(self): pass", "above a `class` line"),
    ],
)
def test_extend_refuses_what_it_cannot_extend(text, says):
    with pytest.raises(UsageError, match=says):
        run(f"from minidata import tutor\n{text}")


def test_in_a_kit_the_library_runs_on_the_students_earlier_answers(monkeypatch):
    def own_chunk(elements, size, drop_remainder):
        raise ValueError("the student's own chunk")

    clinic, notebook = "project3_clinic", Notebook(__name__="__main__")
    notebook.run(f"{given(clinic)}\nlesson = tutor.open({clinic!r})")
    notebook.run(references(clinic)["mend_4"])
    exercise.plug("chunk", own_chunk)
    try:
        assert notebook["lesson"].check("mend_4") == 2
        monkeypatch.setattr(catalogue, "withheld", lambda: frozenset({"chunk"}))
        assert "the student's own chunk" in str(notebook["lesson"].check("mend_4").report)
    finally:
        exercise.restore()

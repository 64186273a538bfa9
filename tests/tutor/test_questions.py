"""Questions: a value of the wrong kind, the worked answer, the model answer, and retirement."""

import json
import shutil
from dataclasses import replace

import nbformat
import pytest

from minidata.cli import main
from minidata.errors import UsageError
from minidata.school import catalogue, shipped, source
from minidata.school.checks.tasks import Question, digest
from minidata.school.judge.questions import judge_question
from minidata.school.workspace import progress, storage, updating
from tests.school.workspace.editing import LESSON, RIGHT, added, edition, given, sources, task
from tests.tutor.test_lesson import OPEN, Notebook

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
OLD = Question(
    "earliest_output", digest("earliest_output", 651), "a number", ("Count.",), {"1": "No."}
)
NEW = Question("latest_output", digest("latest_output", 7), "a number", ("Count.",), {"1": "No."})
PAIR = Question("pair", digest("pair", (21, 19)), "a pair", (), {"[19, 21]": "Wrong order."})


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course of one small lesson. Call it to publish an edition with these questions."""
    shuffle = catalogue.tasks(LESSON)["shuffle"]
    monkeypatch.setattr(shipped, "folder", lambda kind="course": tmp_path / kind)
    monkeypatch.setattr(catalogue, "tasks", catalogue.tasks.__wrapped__)

    def publish(draft, *questions):
        tasks = {each.name: each for each in (shuffle, *questions)}
        monkeypatch.setattr(catalogue, "declared", lambda name: tasks if name == LESSON else {})
        draft.save(storage.notebook_path(tmp_path / "course", LESSON))

    publish(edition(), OLD)
    worked = f"# Fill in.\n{source.BEGIN}\nearliest_output = 651\n# It is 900 - 249.\n{source.END}"
    solved = edition().answer(
        earliest_output=worked, why=f"{source.BEGIN}\nIt is so.\n{source.END}"
    )
    solved.save(storage.notebook_path(tmp_path / "solutions", LESSON))
    return publish


@pytest.fixture
def root(course, tmp_path):
    list(updating.prepare(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture
def path(root, monkeypatch):
    monkeypatch.chdir(root / LESSON)
    return storage.notebook_path(root, LESSON)


def kernel(text=""):
    notebook = Notebook(__name__="__main__")
    notebook.run(f"{OPEN}\n{text}")
    return notebook["lesson"]


@pytest.mark.parametrize(
    ("question", "value", "cause"),
    [
        (OLD, "651", "That is text. Write a number, without quotes."),
        (OLD, "650", "That is text. Write a number, without quotes."),
        (OLD, "many", "That is text. Answer with a number."),
        (OLD, [651], "That is a sequence of values. Answer with a number."),
        (OLD, True, "That is True or False. Answer with a number."),
        (OLD, 650, "That is not the right value. Answer with a number."),
        (PAIR, 21, "That is a number. Answer with a pair."),
        (PAIR, "(21, 19)", "That is text. Write a sequence of values, without quotes."),
        (PAIR, ("21", "19"), "A number in quotes is text."),
        (PAIR, (19, 21), "Wrong order."),
    ],
)
def test_a_value_of_the_wrong_kind_is_told_so(question, value, cause):
    assert judge_question(question, value).failures[0].cause.startswith(cause)


def test_a_worked_answer_earns_nothing_even_after_a_restart(root, path, capsys):
    lesson = kernel("lesson.hint('earliest_output')")
    assert 'lesson.borrow("earliest_output") shows the worked' in capsys.readouterr().out
    with pytest.raises(UsageError, match="Pass the check first"):
        lesson.compare("earliest_output")
    lesson.borrow("earliest_output")
    assert "It is 900 - 249.\n\n~~~python\nearliest_output = 651" in capsys.readouterr().out
    edition().answer(earliest_output="earliest_output = 651").save(path)
    score = kernel("earliest_output = 651").check("earliest_output")
    assert (score, score.report.status) == (0, "borrowed")
    standing = progress.grade(path)
    assert (standing.results["earliest_output"].status, standing.to_do) == ("borrowed", ["shuffle"])
    updating.reset(root, LESSON)
    assert kernel("earliest_output = 651").check("earliest_output") == 1


def test_one_who_has_answered_reads_the_worked_answer_and_keeps_the_point(path):
    edition().answer(earliest_output="earliest_output = 651").save(path)
    lesson = kernel("lesson.borrow('earliest_output')\nearliest_output = 651")
    assert lesson.check("earliest_output") == progress.grade(path).passed == 1
    assert "900 - 249" in repr(lesson.compare("earliest_output"))


def test_a_written_answer_is_set_beside_the_model_answer(path, tmp_path):
    with pytest.raises(UsageError, match="Write your own answer first"):
        kernel().compare("why")
    edition().answer(why="I think so.").save(path)
    shown = repr(kernel().compare("why"))
    assert shown.index("I think so.") < shown.index("It is so.")
    shutil.rmtree(tmp_path / "solutions")
    for asking in "compare('why')", "borrow('earliest_output')":
        with pytest.raises(UsageError, match="student kit"):
            kernel(f"lesson.{asking}")


@pytest.mark.parametrize("loses_metadata", [False, True])
@pytest.mark.parametrize("value", [651, 650, None])
def test_a_retired_question_keeps_its_pass(course, root, path, capsys, value, loses_metadata):
    text = f"earliest_output = {value}" if value else STUB
    draft = edition().answer(shuffle=RIGHT, earliest_output=text)
    draft.below("check_earliest_output", added("A note", "markdown"))
    (draft.lose_metadata() if loses_metadata and value else draft).save(path)
    newer = edition(prose="A deck.").delete("earliest_output").delete("check_earliest_output")
    newer.below(newer.cells[-4]["id"], given("When?"), *task(NEW.name, STUB, 1))
    course(newer, replace(OLD, retired=True), NEW)
    for is_updated in False, True:
        if is_updated:
            said = "\n".join(updating.prepare(root))
            assert "Retired" in said and "Dropped" not in said and "CHANGED" not in said
        status = main(["check", str(root), "--json"])
        found = json.loads(capsys.readouterr().out)["exercises"]["earliest_output"]
        assert (found["passed"], found["stretch"]) == (value == 651, value != 651)
        assert found["status"] == ("judged" if value else "unanswered")
        if is_updated or not loses_metadata:
            assert status == (value != 651)
            assert progress.grade(path).to_do == ([] if value == 651 else ["latest_output"])
    assert ('lesson.check("earliest_output")' in sources(path)) == bool(value)
    assert {text, "A note"} <= set(sources(path)) and list(updating.prepare(root)) == []
    nbformat.validate(json.loads(path.read_bytes()))
    assert kernel("earliest_output = 651").check("earliest_output") == 1
    updating.reset(root, LESSON)
    assert "earliest_output" not in progress.grade(path).results

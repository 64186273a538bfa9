import json

import pytest

from minidata.cli import main
from minidata.school.workspace import course_map, home, progress
from tests.school.workspace.editing import LESSON, NEVER_DRAINED, RIGHT, STUB, added, answered


def saved(count=2, **verdict):
    output = {"output_type": "execute_result", "metadata": {"minidata": verdict}}
    return {"outputs": [output], "execution_count": count}


def test_check_grades_once_and_leaves_the_notebook_alone(root, path, capsys, monkeypatch):
    draft = answered().answer(shuffle=NEVER_DRAINED)
    draft.change("check_shuffle", **saved(passed=True, status="judged")).save(path)
    assert main(["check", str(root), "--json"]) == 1
    found = json.loads(capsys.readouterr().out)["exercises"]
    assert (found["shuffle"]["passed"], found["earliest_output"]["passed"]) == (False, True)
    assert path.read_bytes() == draft.data()
    assert "○●" in (root / course_map.PAGE).read_text(encoding="utf-8")

    monkeypatch.setattr(home.saved, "verdict", lambda _, job: pytest.fail(job.answer.task.name))
    draft.below("setup", added("print('An experiment changes no verdict.')")).save(path)
    assert main(["check", str(root)]) == 1
    printed = capsys.readouterr().out
    assert "✗" in printed and f"Next: `shuffle` in {LESSON}" in printed
    draft.answer(earliest_output="earliest_output = 650").save(path)
    with pytest.raises(pytest.fail.Exception, match="earliest_output"):
        main(["check", str(root)])


@pytest.mark.parametrize(
    ("answer", "check", "status", "passed"),
    [
        ({"execution_count": 1}, saved(passed=True, status="judged"), "judged", True),
        ({"execution_count": 3}, saved(passed=True, status="judged"), "unchecked", False),
        ({"source": STUB}, saved(passed=True, status="judged"), "unanswered", False),
        ({"source": STUB}, saved(passed=True, status="borrowed"), "borrowed", False),
        ({}, {"outputs": [3]}, "unchecked", False),
        ({}, saved(passed=False, status="stopped", failed=["can be checked"]), "unchecked", False),
    ],
)
def test_the_map_reads_saved_outputs(root, path, answer, check, status, passed):
    answered().change("shuffle", **answer).change("check_shuffle", **check).save(path)
    [standing] = progress.glance(root)
    assert (standing.results["shuffle"].status, standing.passed) == (status, passed)
    assert ("shuffle" in standing.to_do) == (status in ("unchecked", "unanswered"))


def test_stretch_exercises_decide_nothing(path, monkeypatch, capsys):
    tasks = progress.standing_of(LESSON, {}).required
    standing = progress.standing_of(LESSON, {name: {"passed": True} for name in tasks})
    assert not standing.results["position_law"].passed
    monkeypatch.setattr(progress, "grade", lambda *_: standing)
    assert main(["check", str(path)]) == 0
    assert "minidata export" in capsys.readouterr().out


def test_a_damaged_notebook_is_a_problem_and_no_pass(root, path, capsys):
    path.write_text("{")
    assert main(["check", str(root), "--json"]) == 1
    assert "damaged" in json.loads(capsys.readouterr().out)["problems"][0]
    assert main(["check", str(path)]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_map_in_a_notebook_shows_the_workspace_around_it(root, path, monkeypatch, tmp_path):
    answered().change("check_shuffle", **saved(passed=True, status="judged")).save(path)
    monkeypatch.chdir(path.parent)
    assert '<td style="text-align:left">●○' in course_map.course_map()._repr_html_()
    monkeypatch.chdir(tmp_path)
    assert course_map.course_map().summary().startswith("0 of ")


def test_a_stage_that_a_later_check_found_broken_is_not_passed(root, path):
    draft = answered().change("check_shuffle", **saved(2, passed=True, status="judged"))
    draft.change("check_earliest_output", **saved(4, passed=True, broke=["shuffle"])).save(path)
    assert not progress.glance(root)[0].results["shuffle"].passed
    draft.change("check_shuffle", execution_count=5).save(path)
    assert progress.glance(root)[0].results["shuffle"].passed


def test_a_borrow_stands_until_the_learners_own_answer_passes(root, path):
    draft = answered().below("setup", added('lesson.borrow("shuffle")'))
    for source, status in {STUB: "borrowed", NEVER_DRAINED: "borrowed", RIGHT: "judged"}.items():
        draft.answer(shuffle=source).save(path)
        graded = progress.grade(path)
        assert (graded.results["shuffle"].status, "shuffle" in graded.to_do) == (status, False)
        assert progress.glance(root) == [graded]

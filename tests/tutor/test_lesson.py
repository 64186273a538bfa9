"""A lesson as a learner uses it, with a dictionary for the notebook."""

import linecache
import sys

import pytest

import minidata as md
from minidata import exercise
from minidata.errors import UsageError
from minidata.exercise import UnsolvedError
from minidata.school import catalogue
from minidata.school.source import source_of

OPEN = "from minidata import tutor\nlesson = tutor.open('07_shuffle')"
BACKWARDS = "def shuffle(elements, size, rng):\n    print('size', size)\n    yield 99\n"
RIGHT = source_of(catalogue.exercises("07_shuffle")["shuffle"].exercise).cell()


class Notebook(dict):
    def run(self, text):
        file = f"<cell {hash(text)}>"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        exec(compile(text, file, "exec"), self)


@pytest.fixture
def notebook():
    notebook = Notebook(__name__="__main__")
    notebook.run(OPEN)
    return notebook


@pytest.fixture
def lesson(notebook):
    return notebook["lesson"]


def order():
    return [int(x) for x in md.Dataset.range(5).shuffle(3, seed=42)]


def test_an_unsolved_exercise_stops_a_cell_with_one_line(lesson):
    with pytest.raises(UnsolvedError) as raised:
        order()
    [line] = raised.value._render_traceback_()
    assert 'lesson.check("shuffle")' in line


def test_a_right_answer_scores_and_is_plugged_in_until_the_kernel_stops(notebook, lesson):
    notebook.run(RIGHT)
    data, metadata = lesson.check("shuffle")._repr_mimebundle_()
    assert data["text/plain"] == "2.0"
    assert metadata["minidata"]["passed"]
    notebook.run(OPEN)
    assert sorted(order()) == [0, 1, 2, 3, 4]
    assert "popleft" in lesson.compare("shuffle").yours


def test_a_demo_does_not_blame_an_answer_whose_check_could_not_start(notebook, lesson, tmp_path):
    notebook.run(RIGHT)
    with pytest.MonkeyPatch.context() as broken:
        broken.setattr(sys, "executable", str(tmp_path / "gone"))
        assert lesson.check("shuffle") == 0
    with pytest.raises(UnsolvedError, match="could not start"):
        order()
    assert lesson.check("shuffle") == 2 and len(order()) == 5


def test_a_wrong_answer_is_plugged_in_and_a_killed_one_is_not(notebook, lesson):
    notebook.run(BACKWARDS)
    assert lesson.check("shuffle") == 0
    assert order() == [99]
    notebook.run("import os\ndef shuffle(a, b, c): os._exit(1)")
    assert lesson.check("shuffle") == 0
    with pytest.raises(UnsolvedError):
        order()


@pytest.mark.parametrize("body", ["raise NotImplementedError()", "while True: yield 0", "input()"])
def test_no_demo_runs_a_stub_or_an_endless_answer(notebook, lesson, body):
    notebook.run(f"def shuffle(elements, size, rng):\n    {body}")
    first = str(lesson.check("shuffle").report)
    for demo in order, lambda: notebook["shuffle"]([], 1, None):
        with pytest.raises(UnsolvedError):
            demo()
    assert str(lesson.check("shuffle").report) == first


def test_the_lesson_goes_on_without_its_stretch_exercise(notebook, lesson):
    notebook.run("def position_law(n, buffer_size, i):\n    raise NotImplementedError()")
    assert lesson.check("position_law") == 0
    assert list(notebook["position_law"](2, 2, 0)) == [0.5, 0.5]


def test_a_missing_answer_scores_nothing(lesson):
    assert lesson.check("shuffle") == 0
    assert lesson.check("earliest_output") == 0


def test_validate_gets_the_diagnosis_as_an_error(notebook, lesson, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    notebook.run(BACKWARDS)
    with pytest.raises(UsageError, match="✗ yields every element once"):
        lesson.check("shuffle")


def test_borrowing_lets_one_read_on_and_earns_nothing(notebook, lesson):
    with pytest.raises(UsageError, match="Pass the check first"):
        lesson.compare("shuffle")
    lesson.borrow("shuffle")
    assert lesson.check("shuffle") == 0
    assert sorted(order()) == [0, 1, 2, 3, 4]
    assert "popleft" in lesson.compare("shuffle").provided


def test_hints_come_one_at_a_time_and_end_in_scrambled_lines(lesson, capsys):
    for count in 1, 2, 3, 4, 4:
        lesson.hint("shuffle")
        printed = capsys.readouterr().out
        assert printed.count("Hint ") == count
        assert ("yield buffer.popleft()" in printed) == (count == 4)
    due = [line.strip() for line in RIGHT.split('"""')[-1].strip().split("\n")]
    shown = [line.strip() for line in printed.split("\n") if line.startswith("    ")]
    assert shown != due
    assert sorted(shown) == sorted(due)


def test_a_student_kit_shows_no_solution(lesson, capsys, monkeypatch):
    monkeypatch.setattr(catalogue, "withheld", lambda: frozenset({"shuffle"}))
    for _ in range(5):
        lesson.hint("shuffle")
    assert "Hint 4" not in capsys.readouterr().out
    for method in lesson.borrow, lesson.compare:
        with pytest.raises(UsageError, match="student kit"):
            method("shuffle")


def test_replay_shows_the_failing_call_and_the_learners_prints(notebook, lesson, capsys):
    notebook.run(BACKWARDS)
    lesson.check("shuffle")
    assert capsys.readouterr().out == ""
    lesson.replay("shuffle")
    printed = capsys.readouterr().out
    assert "shuffle(range(100, 110), 3, np.random.default_rng(0))" in printed
    assert "Your code printed:\nsize 3" in printed


def test_an_edit_after_the_check_is_noticed_once(notebook, lesson, capsys):
    notebook.run(BACKWARDS)
    lesson.check("shuffle")
    for text, notices in ("\n" + BACKWARDS, 0), (BACKWARDS.replace("99", "98"), 1), ("", 0):
        notebook.run(text)
        lesson._slots.notice_edits()
        assert capsys.readouterr().out.count("You changed `shuffle`") == notices


def test_any_guess_is_welcome(lesson, capsys):
    for guess in None, 3, 4:
        lesson.predict(guess, 3)
    first, second, third = capsys.readouterr().out.splitlines()
    assert first.startswith("The answer is 3.")
    assert second == "The answer is 3, as you guessed."
    assert third == "You guessed 4. The answer is 3."


def test_a_long_expected_error_is_broken_between_words(lesson, capsys):
    with lesson.expecting(ValueError):
        raise ValueError("padded_batch " * 20)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) < 100
    assert " ".join(lines).split() == ["ValueError:", *["padded_batch"] * 20]


def test_an_expected_error_is_one_line_but_an_unsolved_exercise_still_stops(lesson, capsys):
    with lesson.expecting(ValueError):
        int("x")
    assert capsys.readouterr().out.startswith("ValueError: invalid literal")
    with pytest.raises(UnsolvedError), lesson.expecting(Exception):
        order()


def test_an_endless_answer_is_not_called_unwritten(notebook, lesson):
    notebook.run("def shuffle(elements, size, rng):\n    while True: yield 0")
    lesson.check("shuffle")
    with pytest.raises(UnsolvedError, match="had to stop your `shuffle`"):
        order()
    assert next(exercise.latest("shuffle")([], 1, None)) == 0


def test_a_result_of_a_failed_answer_is_not_called_the_answer(notebook, lesson, capsys):
    notebook.run(BACKWARDS)
    lesson.check("shuffle")
    lesson.predict(3, 3)
    printed = capsys.readouterr().out
    assert "your `shuffle` in place, which failed" in printed and "The answer is" not in printed

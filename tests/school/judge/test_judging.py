"""Whatever an answer does, the learner gets a short report and the caller lives."""

import importlib.util
import sys

import psutil
import pytest
from IPython.core.autocall import ZMQExitAutocall

from minidata.errors import UsageError
from minidata.school.judge import judging, limits, saved
from minidata.tutor import judge
from tests.loading import load
from tests.school.lessons.samples import solution


def answer(body):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    return load("shuffle", f"import itertools, os, time\ndef shuffle(elements, size, rng):{lines}")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CPU_SECONDS", 2)
    monkeypatch.setattr(limits, "MAX_IDLE_SECONDS", 2)


def test_a_check_that_cannot_start_does_not_blame_the_answer(monkeypatch):
    monkeypatch.setattr(judging, "BOOT", "import a_module_that_an_update_removed")
    report = judge("shuffle", solution("shuffle"))
    assert not report.passed
    assert "Restart Kernel" in str(report)
    assert "Your code ended" not in str(report)


def test_a_check_that_never_starts_says_so(monkeypatch):
    monkeypatch.setattr(judging, "BOOT", "while True: pass")
    monkeypatch.setattr(limits, "MAX_START_SECONDS", 0.5)
    report = judge("shuffle", solution("shuffle"))
    assert not report.passed and "could not start" in str(report) and "loop" not in str(report)


def test_a_check_without_a_python_says_that_it_could_not_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    report = judge("shuffle", solution("shuffle"))
    assert "could not start" in str(report) and "hint" not in str(report)


@pytest.mark.slow
def test_a_slow_start_does_not_count_against_the_answer(monkeypatch):
    slow = "import time\nwhile time.process_time() < 2: pass\n"
    monkeypatch.setattr(judging, "BOOT", slow + judging.BOOT)
    monkeypatch.setattr(limits, "MAX_CPU_SECONDS", 1.5)
    assert judge("first_images", lambda images, count: images[:count]).passed


@pytest.fixture
def importing(tmp_path, monkeypatch):
    """A right answer that imports a module, which takes more time than a check has."""
    slow = "import time\nend = time.process_time() + 1.5\nwhile time.process_time() < end: pass"
    (tmp_path / "heavy.py").write_text(slow)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(limits, "MAX_CPU_SECONDS", 0.8)
    return load("f", "def f(images, count):\n    import heavy\n    return images[:count]")


@pytest.mark.slow
def test_an_import_in_mid_check_counts_only_if_the_learner_wrote_it(
    importing, tmp_path, monkeypatch
):
    assert "did not finish" in str(judge("first_images", importing))
    installed = (
        "import minidata.school.checks.ownership as o;"
        f"o.NOT_THE_LEARNERS += ({str(tmp_path / 'heavy')!r},); from minidata"
    )
    monkeypatch.setattr(judging, "BOOT", judging.BOOT.replace("from minidata", installed))
    assert judge("first_images", importing).passed
    (tmp_path / "heavy.py").write_text("import time; time.sleep(1000)")
    monkeypatch.setattr(limits, "MAX_START_SECONDS", 3)
    assert "could not start" in str(judge("first_images", importing))


def test_replaying_a_check_that_did_not_start_runs_all_of_it():
    assert judge("first_images", solution("first_images"), only="can be checked").passed


@pytest.mark.slow
def test_a_slow_start_does_not_count_against_a_saved_question(monkeypatch):
    task = saved.Task("batch_count", "question", ["batch_count"])
    job = saved.Job(saved.Excerpt(task, ["batch_count = 4 * 4"]), [], "0", 3, 10**9)
    monkeypatch.setattr(saved, "BOOT", f"import time; time.sleep(3.5); {saved.BOOT}")
    assert saved.verdict(judge, job).passed
    monkeypatch.setattr(saved, "MAX_START_SECONDS", 0.2)
    assert "could not start" in saved.verdict(judge, job).text


def test_two_properties_are_both():
    assert str(judge("first_images", solution("first_images"))).endswith("both properties hold")


def test_a_right_answer_passes():
    report = judge("shuffle", solution("shuffle"))
    assert report.passed
    assert str(report) == "shuffle: passed, all 7 properties hold"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("return None", "gave nothing back"),
        ("return 3", "a generator or another iterator"),
        ("yield elements[99]", "your line yield elements[99]"),
        ("source = iter(elements)\nwhile True: yield next(source)", "found the input empty"),
        ("yield from itertools.repeat(0)", "never ends"),
        ("while True: print('again')", "prints without end"),
        ("yield input('Number? ')", "Remove `input()`"),
        ("raise SystemExit", "ends the whole program"),
        ("return shuffle(elements, size, rng)", "calls itself without end"),
        ("yield bufer", "Check the spelling"),
        ("yield rng.random()", "`rng.random` cannot be used here"),
        ("raise NotImplementedError()", "not answered yet"),
        ("os._exit(0)", "ended the Python process"),
        ("raise KeyboardInterrupt", "ended the Python process"),
    ],
)
def test_a_mishap_gets_a_short_report(body, says):
    report = judge("shuffle", answer(body))
    assert not report.passed
    assert says in str(report)
    assert "Traceback" not in str(report)
    assert len(str(report).splitlines()) <= 14


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("while True: size += 1", "your line while True: size += 1"),
        ("while True:\n    try: sum(itertools.repeat(0))\n    except: pass", "never ends"),
        ("return list(itertools.repeat(0))", "was stopped"),
        pytest.param("time.sleep(1000)", "it was waiting", marks=pytest.mark.slow),
    ],
)
def test_an_endless_answer_is_stopped_and_leaves_no_process(impatient, body, says):
    before = set(psutil.Process().children())
    report = judge("shuffle", answer(body))
    assert report.status == "stopped"
    assert says in str(report)
    assert "shuffle(range(100, 110), 3, np.random.default_rng(0))" in str(report)
    assert set(psutil.Process().children()) <= before


def test_a_wrong_signature_is_shown_beside_the_right_one():
    report = str(judge("shuffle", lambda elements: elements))
    assert "expected  def shuffle(elements, buffer_size, rng)" in report
    assert "got       def shuffle(elements)" in report


def test_a_notebooks_own_exit_is_diagnosed_as_an_exit():
    leaves = answer("exit()")
    leaves.__globals__["exit"] = ZMQExitAutocall(x for x in "a kernel cannot be pickled")
    assert "ends the whole program" in str(judge("shuffle", leaves))


def test_a_value_that_cannot_travel_is_explained():
    outside = (x for x in range(3))
    assert "cannot be copied" in str(judge("shuffle", lambda a, b, c: outside))


def test_an_answer_may_come_from_a_module_that_was_loaded_by_path(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "def helper(x): return iter(x)\ndef f(x, b, r): return helper(x)"
    )
    spec = importlib.util.spec_from_file_location("not_on_the_path", tmp_path / "mine.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, module)
    spec.loader.exec_module(module)
    assert "never comes" in str(judge("shuffle", module.f))


def test_a_learners_text_stays_text_in_the_report():
    html = judge("shuffle", answer("raise ValueError('<script>alert(1)</script>')"))._repr_html_()
    assert "<script>" not in html
    assert "&lt;script&gt;" in html


def test_a_question_takes_any_spelling_of_its_value():
    verdicts = [judge("earliest_output", value).passed for value in (651, 651.0, 650, [651])]
    assert verdicts == [True, True, False, False]
    assert "Positions count from 0" in str(judge("earliest_output", 650))


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(UsageError, match="Did you mean 'shuffle'"):
        judge("shufle", print)

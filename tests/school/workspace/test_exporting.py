import ast
import subprocess
import sys
import tomllib

import pytest

from minidata.cli import main
from minidata.school import catalogue, rewriting, shipped
from minidata.school.workspace import exporting, own_answers, storage
from tests.school.workspace.editing import HELPER, NEVER_DRAINED, WITH_HELPER, added, answered

# Runs in the exported folder, where nothing but NumPy and the standard library can be imported.
PROBE = """
import importlib, pkgutil, sys
class OnlyNumPy:
    def find_spec(name, path=None, target=None):
        if name.split(".")[0] not in {"numpy", "minidata", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, OnlyNumPy)
import minidata as md
for module in pkgutil.walk_packages(md.__path__, "minidata."):
    importlib.import_module(module.name)
print(len(list(md.Dataset.range(5).shuffle(3))))
"""


def python(folder, *arguments, program=sys.executable):
    command = [program, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def export(root, target):
    return main(["export", str(target), "--workspace", str(root)])


def test_nothing_is_exported_if_a_check_could_not_start(root, path, tmp_path, monkeypatch, capsys):
    answered().save(path)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert export(root, tmp_path / "mine") != 0
    assert "shuffle: the check could not start" in capsys.readouterr().err
    assert not (tmp_path / "mine").exists()


def test_the_package_runs_an_answer_with_its_helper_on_numpy_alone(root, path, tmp_path):
    helper = (
        added(f"%%writefile mine.py\n{HELPER.partition('print')[0]}"),
        added("from mine import draw"),
    )
    answered().answer(shuffle=WITH_HELPER).below("setup", *helper).save(path)
    target = tmp_path / "mine"
    assert export(root, target) == 0
    done = python(target, "-c", PROBE)
    assert (done.stdout, done.stderr) == ("5\n", "")
    readme = (target / "README.md").read_text(encoding="utf-8")
    assert "`shuffle` | **yours** |" in readme and "`label_mix` | provided |" in readme
    assert "popleft" not in (target / "minidata/ops/shuffling.py").read_text(encoding="utf-8")
    assert not (target / "minidata/tutor").exists()


@pytest.mark.slow
def test_a_planted_bug_shows(root, path, tmp_path, capsys):
    answered().answer(shuffle=NEVER_DRAINED).save(path)
    (target := tmp_path / "empty").mkdir()
    assert export(root, target) == 0
    assert "`shuffle` (07_shuffle) fails its check" in capsys.readouterr().out
    assert python(target, "-c", PROBE).stdout == "3\n"
    assert "FAILED tests/test_library.py::test_examples" in python(target, "-m", "pytest").stdout


@pytest.mark.slow
def test_its_tests_pass_as_its_readme_runs_them_whatever_an_errors_words_are(tmp_path):
    lesson = catalogue.lesson_of("get_next")
    text = shipped.path(lesson, "solutions").read_text(encoding="utf-8")
    mine = text.replace('(\\"End of sequence: this', '(\\"That was all: this')
    assert mine != text
    storage.write(storage.notebook_path(tmp_path / "workspace", lesson), mine.encode())
    target = tmp_path / "mine"
    assert export(tmp_path / "workspace", target) == 0
    assert "That was all" in (target / "minidata/yours/get_next.py").read_text(encoding="utf-8")
    project = tomllib.loads((target / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]  # The README installs only `test`.
    modules = {"fsspec": "fsspec", "google-crc32c": "google_crc32c", "pillow": "PIL"}
    unneeded = [name.partition(";")[0] for name in extras["formats"] if name not in extras["test"]]
    blocked = {modules[name]: None for name in unneeded}
    absent = f"sys.modules.update({blocked}, psutil=None)"
    tested = python(target, "-c", f"import sys, pytest; {absent}; sys.exit(pytest.main(['-q']))")
    assert tested.returncode == 0 and "skipped" not in tested.stdout, tested.stdout


def test_nothing_is_overwritten(root, path, tmp_path, capsys):
    before = path.read_bytes()
    assert [export(root, target) for target in (root, path)] == [2, 2]
    assert capsys.readouterr().err.count("exists already") == 2
    assert path.read_bytes() == before
    assert export(tmp_path / "nowhere", tmp_path / "new") == 2
    assert not (tmp_path / "new").exists()


def test_blanks_leave_the_contract_and_no_solution(tmp_path):
    names = [name for lesson in catalogue.lesson_names() for name in catalogue.exercises(lesson)]
    blanks = {name: rewriting.blank_body(name) for name in names}
    rewriting.rewrite(tmp_path / "minidata", blanks, leave_out=["fast"])
    texts = [file.read_text(encoding="utf-8") for file in tmp_path.rglob("*.py")]
    found = {node.name: node for text in texts for node in rewriting.marked(text)}
    for name in names:
        assert ast.get_docstring(found[name])
        assert ast.unparse(found[name].body[1:]) == ast.unparse(ast.parse(blanks[name]))
    assert not [*tmp_path.rglob("*.pyc"), *tmp_path.rglob("fast"), *tmp_path.rglob("*.ipynb")]


@pytest.mark.slow
def test_the_whole_course_exports_installs_and_passes_its_tests(tmp_path, forked_checks):
    lessons = shipped.lessons("solutions")
    for lesson in lessons:
        data = shipped.path(lesson, "solutions").read_bytes()
        storage.write(storage.notebook_path(tmp_path / "workspace", lesson), data)
    answers = exporting.export(tmp_path / "workspace", target := tmp_path / "mine")
    due = {name: own_answers.PASSES for lesson in lessons for name in catalogue.exercises(lesson)}
    assert {answer.name: answer.verdict for answer in answers} == due
    tested = python(target, "-m", "pytest", "-q")
    assert tested.returncode == 0 and "skipped" not in tested.stdout, tested.stdout

    site = tmp_path / "site"
    installed = python(tmp_path, "-m", "pip", "install", "--no-deps", "--target", site, target)
    assert installed.returncode == 0, installed.stderr
    twin = "from minidata import exercise, datasets; datasets.load_digits()\n"
    twin += "print(exercise.is_provided('shuffle'), 'site' in exercise.__file__)"
    assert python(site, "-c", PROBE + twin).stdout == "5\nFalse True\n"

"""The lessons in a bare kernel with Colab's versions. MINIDATA_COLAB_ALL=1 runs every lesson."""

import os
import shutil

import nbformat
import pytest

from minidata.school import catalogue
from tests import needs
from tests.hosted import colab

pytestmark = pytest.mark.slow
FEW = ["00_start", "07_shuffle", "project1_dataset"]
LESSONS = catalogue.lesson_names() if os.environ.get("MINIDATA_COLAB_ALL") else FEW


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    needs.colab()
    return colab.make_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def machine(wheel, tmp_path_factory):
    """A machine on which the set-up cell has run, first with no wheel and then with one."""
    folder = tmp_path_factory.mktemp("first")
    python = colab.new_machine(needs.colab(), tmp_path_factory.mktemp("machine"))
    set_up = colab.solved("00_start").cells[1].source
    with colab.session(python, folder) as run:
        [refusal] = run(set_up)
        assert f"Upload {wheel.name} to Files" in refusal.text
        shutil.copy(wheel, folder)
        assert "error" not in colab.text(run(set_up)).lower()
        assert run("from minidata import tutor, viz") == []
        for absent in "nbgrader", "jupyterlab":
            assert run(f"assert not importlib.util.find_spec('{absent}')") == []
    installed = [path.name for path in python.parents[1].glob("lib/*/site-packages/*.dist-info")]
    assert [name.partition("-")[0] for name in installed] == ["minidata_course"]
    return python


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_solved_lesson_runs_and_passes(lesson, machine, tmp_path):
    passed = 0
    with colab.session(machine, tmp_path) as run:
        for cell in (cell for cell in colab.solved(lesson).cells if cell.cell_type == "code"):
            for output in (outputs := run(cell.source)):
                is_fault = output.output_type == "error" or output.get("name") == "stderr"
                verdict = output.get("metadata", {}).get("minidata", {})
                assert not is_fault, f"{cell.source}\n{colab.text(outputs)}"
                assert verdict.get("passed") is not False, verdict["text"]
                passed += verdict.get("passed", 0)
    assert passed >= len(catalogue.tasks(lesson))


def test_the_help_works_or_says_what_to_do(machine, tmp_path):
    def code(lesson):
        return [cell.source for cell in colab.solved(lesson).cells if cell.cell_type == "code"]

    with colab.session(machine, tmp_path) as run:

        def says(text):
            said = colab.text(run(text))
            assert "Traceback" not in said and "site-packages" not in said
            return said

        for text in code("00_start")[:3]:
            run(text)
        assert "first_images" in says("show_digits(first_images(images, 10))")
        run("def first_images(images, count):\n    return images[1:]")
        [failed] = run('lesson.check("first_images")')
        assert failed.metadata.minidata.passed is False
        assert "Hint 1" in says('lesson.hint("first_images")')
        assert "✗" in says('lesson.replay("first_images")')
        assert "Pass the check first" in says('lesson.compare("first_images")')
        assert "is in place" in says('lesson.borrow("first_images")')
        assert "[:count]" in says('lesson.compare("first_images")')
        assert "def first_images" in says('lesson.restore("first_images")')
        assert "uploaded to Files" in run("course_map()")[0].data["text/html"]
        assert "upload their notebooks" in says('tutor.plug_earlier("01_generators")')

        run(code("project1_dataset")[1])
        assert "upload it to Files" in says('lesson.bring("first_images")')
        nbformat.write(colab.solved("00_start"), tmp_path / "Copy of 00_start (1).ipynb")
        assert "def first_images" in says('lesson.bring("first_images")')
        assert "3 of 3" in says("print(course_map())")
        assert "first_images" in says('tutor.plug_earlier("01_generators")')
        assert "3 of 3" in says("!minidata check")
        assert "2 of your answers" in says("!minidata export my-minidata")
        nbformat.write(colab.solved("project1_dataset"), tmp_path / "project1_dataset.ipynb")
        assert "Made mydata" in says("!minidata export mydata --own")

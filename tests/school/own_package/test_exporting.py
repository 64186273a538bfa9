"""`minidata export --own`, from a workspace to a folder. To save time, project 1 has two stages."""

import os

import pytest

from minidata.cli import main
from minidata.school import catalogue, shipped
from minidata.school.judge import limits
from minidata.school.workspace import storage
from minidata.tutor.pasting import marked
from tests.school.lessons.designs import references
from tests.school.workspace.editing import Draft, added

PROJECT = "project1_dataset"
PASSES, CHAINING = (references(PROJECT)[name] for name in ("own_passes", "own_chaining"))


@pytest.fixture
def draft(tmp_path, monkeypatch, forked_checks):
    contracts = catalogue.contracts
    monkeypatch.setattr(catalogue, "contracts", lambda n: dict([*contracts(n).items()][:2]))
    monkeypatch.chdir(tmp_path)
    return Draft.read(shipped.path(PROJECT))


@pytest.fixture
def export(draft, capsys):
    def run(*arguments, status=0):
        draft.save(storage.notebook_path(storage.DEFAULT, PROJECT))
        assert main(["export", *arguments]) == status
        return "".join(capsys.readouterr())

    return run


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def test_a_failing_stage_and_borrowed_code_are_owned_up_to(draft, export):
    helper = "# Twice <b>as</b> $many.\ndef twice(n):\n    return 2 * n\n\nprint(twice(2), lesson)"
    wrong = CHAINING.replace("islice(self, count))", "islice(FirstTry(self), twice(count)))")
    draft.answer(own_passes=marked(PASSES, "own_passes"), own_chaining=wrong)
    draft.below("own_passes", added(helper), added("Dataset.size = 1 / 0"))
    printed = export("out", "--own", "--name", "my_data")
    assert "`own_chaining` does not pass yet." in printed and "passes 0 of 2 stages" in printed
    assert sorted(os.listdir("out")) == [
        *(".gitignore", "LICENSE-minidata", "README.md", "my_data", "pyproject.toml")
    ]
    module, page = read("out/my_data/dataset.py"), read("out/README.md")
    assert helper.partition("\n\n")[0] in module
    assert [word for word in ("print", "1 / 0", "tutor", "Write the class") if word in module] == []
    assert "borrowed code for `FirstTry`, `own_passes`" in page and "wrote all" not in page
    assert "pytest" not in page and "import Dataset" not in page


def test_code_whose_meaning_would_change_is_left_in_its_order(draft, export):
    """Inside the class, Python would change the name `__count`."""
    take = "def take(self, count):\n    return Dataset(lambda: islice(self, __count(count)))"
    helper = "def __count(count):\n    return count"
    draft.answer(
        own_passes=PASSES, own_chaining=f"{CHAINING}\n{helper}\n{take}\nDataset.take = take"
    )
    assert "passes 2 of 2 stages" in export("out", "--own")
    assert "Dataset.take = take" in read("out/mydata/dataset.py")
    assert "I wrote all of its code" in read("out/README.md")


def test_a_check_that_could_not_start_is_not_held_against_a_stage(draft, export, monkeypatch):
    draft.answer(own_passes=PASSES)
    os.makedirs(storage.DEFAULT / storage.PRIVATE)
    export("first", "--own")  # The notebook's verdict is now remembered, but not the package's.
    monkeypatch.setattr(limits, "run_limited", lambda *arguments: "unstarted")
    assert "own_passes: the check could not start" in export("out", "--own", status=2)
    assert not os.path.exists("out")


def test_a_cell_that_cannot_be_read_is_named(draft, export):
    draft.answer(own_passes=PASSES, own_chaining=CHAINING + "\nif")
    assert "`own_chaining` does not run." in export("out", "--own")
    assert "`own_passes` passes:\n\n- counts from 0" in read("out/README.md")


@pytest.mark.parametrize(
    "name", ["", "My Data", "my-data", "../up", "2fast", "x" * 99, 'a"b', "données", "a\n"]
)
def test_a_bad_name_is_refused(export, name):
    assert "cannot be a package's name" in export("out", "--own", "--name", name, status=2)
    assert os.listdir() == ["workspace"]


@pytest.mark.parametrize("name", ["class", "random", "numpy", "minidata", "tests"])
def test_a_name_that_is_taken_is_refused(export, name):
    assert "Choose another --name" in export("out", "--own", "--name", name, status=2)


def test_other_mistakes_are_refused_and_nothing_is_lost(export):
    assert "--name goes with --own" in export("out", "--name", "mine", status=2)
    assert "no class `Dataset` of yours" in export("out", "--own", status=2)
    notebook = storage.notebook_path(storage.DEFAULT, PROJECT)
    for target in "workspace", str(notebook), ".":
        assert "exists already" in export(target, "--own", status=2)
    notebook.write_text("{")
    assert main(["export", "out", "--own"]) == 2
    assert (os.listdir(), read(notebook)) == (["workspace"], "{")

"""Statements become modules that import cleanly, whatever the design."""

import ast
import graphlib
import importlib
import sys

import pytest

from minidata.school import catalogue
from minidata.school.own_package import package
from minidata.school.own_package.package import Code
from minidata.school.workspace import code
from tests.school.lessons.designs import SOLUTIONS
from tests.school.lessons.judging import judge_here

DESIGNS = sorted((SOLUTIONS / "project1_dataset" / "designs").glob("*.py"))


@pytest.fixture
def imported(tmp_path, monkeypatch):
    def load(made):
        for path, text in made.files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module(made.name)

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
        del sys.modules[name]


def tidy(text, **files):
    made = package.tidy(
        "mine", Code(code.statements(text), {f"{n}.py": t for n, t in files.items()})
    )
    imports = {
        path: [f"mine/{n.module}.py" for n in ast.parse(text).body if getattr(n, "level", 0)]
        for path, text in made.files.items()
    }
    graphlib.TopologicalSorter(imports).prepare()  # It raises at a cycle.
    return made


def homes(made):
    return {
        name: path.removeprefix("mine/").removesuffix(".py")
        for path, text in made.files.items()
        for statement in code.statements(text)
        if not statement.is_import
        for name in statement.binds - {"__all__"}
    }


@pytest.mark.parametrize("path", DESIGNS, ids=lambda path: path.stem)
def test_each_right_design_passes_as_a_package(path, imported):
    made = tidy(path.read_text(encoding="utf-8"))
    assert made.files["mine/dataset.py"].count("class Dataset") == 1
    mine = imported(made)
    assert mine.__all__ == ["Dataset", "OutOfRangeError"]
    for stage in catalogue.contracts("project1_dataset"):
        assert (report := judge_here(stage, {"Dataset": mine.Dataset})).passed, report


def test_a_helper_lives_in_the_lowest_module_that_uses_it(imported):
    made = tidy(
        "import struct\nfrom itertools import islice\nimport numpy as np\n"
        "def both(): return 1\ndef only_here(): return struct.calcsize('<Q')\n"
        "def for_tests(): return np.arange(2)\n"
        "class Dataset:\n    def parsed(self): return parse_example(), both(), islice\n"
        "def parse_example(): return both()\ndef TFRecordDataset(): return Dataset(), only_here()\n"
        "def test_dataset_works(): assert Dataset and for_tests and only_here"
    )
    assert homes(made) == {
        **dict.fromkeys(["both", "parse_example"], "example"),
        **dict.fromkeys(["only_here", "TFRecordDataset"], "records"),
        **dict.fromkeys(["for_tests", "test_dataset_works"], "tests/test_mine"),
        "Dataset": "dataset",
    }
    imports = "from itertools import islice\n\nfrom .example import both, parse_example\n\n\nclass"
    assert imports in made.files["mine/dataset.py"]
    imports = "import numpy as np\n\nfrom mine import Dataset\nfrom mine.records import only_here\n"
    assert imports in made.files["tests/test_mine.py"]
    assert imported(made).TFRecordDataset()[1] == 8


def test_subjects_that_need_each_other_share_a_module(imported):
    made = tidy(
        "class Dataset:\n    def read(self): return TFRecordDataset()\n"
        "class TFRecordDataset(Dataset): pass\n"
        "def TFRecordWriter(): pass\ndef train(): return Dataset().read()"
    )
    assert homes(made) == {
        **dict.fromkeys(["Dataset", "TFRecordDataset"], "dataset"),
        "TFRecordWriter": "records",
        "train": "training",
    }
    assert isinstance((mine := imported(made)).train(), mine.TFRecordDataset)


def test_what_changes_a_value_stays_with_it(imported):
    made = tidy(
        "calls = 0\nTABLE = []\nfor n in range(3):\n    TABLE.append(n)\n"
        "class Dataset:\n    def calls(self): return calls\n"
        "def count():\n    global calls\n    calls += 1\n"
        "def masked_crc():\n    count()\n    return TABLE"
    )
    mine = imported(made)
    assert (mine.masked_crc(), mine.Dataset().calls()) == ([0, 1, 2], 1)


def test_an_annotation_may_name_its_own_class(imported):
    made = tidy(
        "class Dataset: pass\nclass Map(Dataset): pass\n"
        "@tutor.extend\nclass Dataset:\n    def map(self, other: Dataset) -> Map: return Map()"
    )
    assert type(imported(made).Dataset().map(None)).__name__ == "Map"


def test_a_module_that_the_learner_wrote_keeps_its_name(imported):
    made = tidy(
        "import dataset\nfrom nests import flatten as flat\n"
        "class Dataset:\n    def both(self): return dataset.SIZE, flat()",
        dataset="SIZE = 3\n",
        nests="from dataset import SIZE\ndef flatten(): return SIZE + 1\n",
    )
    assert imported(made).Dataset().both() == (3, 4)
    assert made.foreign == set()


def test_other_packages_are_noticed_inside_functions_too():
    made = tidy(
        "import pandas.io\nclass Dataset:\n    def f(self):\n        import minidata; pandas"
    )
    assert made.foreign == {"minidata", "pandas"}

"""How the alias table behaves. `tests/released` holds that it is complete."""

import importlib
import pickle
import subprocess
import sys
from unittest import mock

import cloudpickle
import pytest

import minidata as md
from minidata import _moved, tutor
from minidata.viz import guard
from tests.released.stored import NAMES, QUICK_START


@pytest.mark.parametrize(("old", "new"), _moved.MOVED.items())
def test_an_old_path_is_the_new_module_itself(old, new):
    module = importlib.import_module(f"minidata.{old}")
    assert module is importlib.import_module(f"minidata.{new}")
    assert module.__name__ == module.__spec__.name == f"minidata.{new}"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("viz.guard", "CPU_SECONDS", "MAX_CPU_SECONDS"),
        ("tutor.watchdog", "MOST_BYTES", "MAX_MEMORY_BYTES"),
        ("classroom.uploads", "MOST_FILES", "MAX_FILES"),
    ],
)
def test_a_renamed_attribute_is_set_and_put_back_by_either_name(path, old, new):
    module = importlib.import_module(f"minidata.{path}")
    usual = getattr(module, new)
    for name in old, new:
        with mock.patch.object(module, name, 1):
            assert getattr(module, old) == getattr(module, new) == 1
        assert getattr(module, old) == getattr(module, new) == usual != 1


def test_every_released_module_can_be_imported_from_its_package():
    """In a new process, since an import by its whole path would leave the attribute behind."""
    paths = [name.rpartition(".") for name in NAMES["modules"] if "." in name and "__" not in name]
    program = "\n".join(f"from {package} import {name}" for package, _, name in paths)
    assert len(paths) > 250
    subprocess.run([sys.executable, "-c", f"{QUICK_START}\n{program}"], check=True)


def test_a_limit_that_is_set_by_its_old_name_holds(monkeypatch):
    monkeypatch.setattr("minidata.crews.MOST_THREADS", 2)
    assert md.crews.Pool(9).count == 2


@pytest.mark.parametrize("path", ["nothing", "classroom.nothing", "tutor.nothing", "crews.nothing"])
def test_what_never_existed_still_does_not(path):
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module(f"minidata.{path}")
    assert not any(hasattr(module, "nothing") for module in (md, tutor, guard))
    assert not hasattr(guard, "MOST_NOTHING")


def test_an_answer_can_take_a_module_with_old_names_to_its_check():
    assert pickle.loads(cloudpickle.dumps([tutor, guard])) == [tutor, guard]


def test_cardinality_is_the_released_module_and_tensorflows_function():
    assert md.cardinality(md.Dataset.counter()) == md.cardinality.INFINITE

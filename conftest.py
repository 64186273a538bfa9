"""Options for the whole test run."""

import gc
import os
import signal
import sys
from pathlib import Path

import pytest

from minidata.cli import skip_slow_import

skip_slow_import()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PIP_COMPILE", "0")  # Half of an installation, for modules never imported.
# A shell's background job ignores Ctrl-C, and some tests interrupt themselves.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parent
WORKSPACE = os.path.join(ROOT, "workspace", "")
LONG = {"slow", "chromium", "tensorflow", "torch"}
FILE_EVENTS = {"open", "os.listdir", "os.scandir", "os.remove", "os.rename", "shutil.rmtree"}


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would start with the files of most tests.


def pytest_ignore_collect(collection_path, config):
    """Even `pytest .` leaves out a learner's workspace, and whatever else lies beside it."""
    is_foreign = collection_path.name not in config.getini("testpaths")
    return True if collection_path.parent == ROOT and is_foreign else None


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector from walking all modules and tests, again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_finish(session):
    if not any(str(item.path).startswith(WORKSPACE) for item in session.items):
        sys.addaudithook(keep_out_of_the_workspace)


def keep_out_of_the_workspace(event, arguments):
    """Fail a test that uses the checkout's workspace, whether or not there is one yet."""
    if event in FILE_EVENTS and isinstance(arguments[0], str | Path):
        path = str(arguments[0])
        if event == "open" and arguments[1] is None and path == "workspace":
            return  # `rmtree` opens each folder by its bare name, wherever it lies.
        if "workspace" in path and (os.path.abspath(path) + os.sep).startswith(WORKSPACE):
            pytest.fail(f"{path} is in the learner's workspace. Use tmp_path.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [i for i in items if not i.get_closest_marker("slow")]
    # Long files go first, or one core would be left with them at the end.
    long = {item.path for item in items if LONG & {mark.name for mark in item.iter_markers()}}
    items.sort(key=lambda item: (item.path not in long, item.path.suffix != ".ipynb"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Start each notebook's kernel with the exercises of all later lessons blank."""
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb":
            patch.setenv("MINIDATA_BLANK_LATER", "1")
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"skipped under --no-skips: {report.longrepr[-1]}"
    return report

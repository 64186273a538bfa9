import os

import pytest

from minidata.school.workspace import storage
from tests.school.workspace.conftest import release, root  # noqa: F401
from tests.school.workspace.editing import LESSON
from tests.tutor.learner import Learner, forked


@pytest.fixture
def learner(root, monkeypatch, tmp_path):  # noqa: F811
    """One who has opened the small edition of lesson 07, and run its first cell."""
    if hasattr(os, "fork"):
        monkeypatch.setattr("minidata.school.judge.limits.run_limited", forked)
        monkeypatch.setattr(os, "cpu_count", lambda: 1)  # A fork must not meet other threads.
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.chdir(root / LESSON)
    monkeypatch.syspath_prepend(root / LESSON)
    with Learner(storage.notebook_path(root, LESSON)) as learner:
        learner.run("setup")
        yield learner

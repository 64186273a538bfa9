import pytest

from minidata.school.workspace import storage
from tests.school.workspace.conftest import release, root  # noqa: F401
from tests.school.workspace.editing import LESSON
from tests.tutor.learner import Learner


@pytest.fixture
def learner(root, monkeypatch, tmp_path, forked_checks):  # noqa: F811
    """One who has opened the small edition of lesson 07, and run its first cell."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.chdir(root / LESSON)
    monkeypatch.syspath_prepend(root / LESSON)
    with Learner(storage.notebook_path(root, LESSON)) as learner:
        learner.run("setup")
        yield learner

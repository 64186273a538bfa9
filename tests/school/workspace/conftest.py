import pytest

from minidata.school import shipped
from minidata.school.workspace import storage, updating
from tests.school.workspace.editing import LESSON, edition


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The file of the only lesson in a course that the test may update."""
    monkeypatch.setattr(shipped, "folder", lambda kind="course": tmp_path / kind)
    return edition().save(storage.notebook_path(tmp_path / "course", LESSON))


@pytest.fixture
def root(release, tmp_path):
    list(updating.prepare(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture
def path(root):
    return storage.notebook_path(root, LESSON)

import pytest

from minidata import exercise


@pytest.fixture(autouse=True)
def provided_code():
    """Leave no answer plugged in for the next test."""
    yield
    exercise.restore()

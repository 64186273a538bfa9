import os

import pytest

from minidata import exercise
from tests.forking import forked


@pytest.fixture(autouse=True)
def provided_code():
    """Leave no answer plugged in for the next test."""
    yield
    exercise.restore()


@pytest.fixture
def forked_checks(monkeypatch):
    """For a test of many verdicts, on answers that are known to end."""
    if hasattr(os, "fork"):
        monkeypatch.setattr("minidata.school.judge.limits.run_limited", forked)
        monkeypatch.setattr(os, "cpu_count", lambda: 1)  # A fork must not meet other threads.

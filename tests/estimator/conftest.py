import pytest

import minidata as md
from tests.estimator.models import summing


@pytest.fixture
def estimator(tmp_path):
    return md.estimator.Estimator(summing(), tmp_path)

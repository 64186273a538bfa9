"""The settings that all fuzz tests share."""

import os

from hypothesis import HealthCheck, settings


def fuzzing(examples):
    """Try the same inputs in every run: this many, or as many as MINIDATA_FUZZ says."""
    return settings(
        max_examples=int(os.environ.get("MINIDATA_FUZZ", examples)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )

"""What a grader tells the checks, through the environment."""

import os

SEED = "MINIDATA_SEED"
EXECUTION, GRADING = "NBGRADER_EXECUTION", "autograde"  # As nbgrader sets it.


def seed() -> str:
    """Return what the checks draw their inputs from."""
    return os.environ.get(SEED, "0")


def is_grading() -> bool:
    return os.environ.get(EXECUTION) == GRADING

"""A check in a fork of this process, which saves the time that a new Python takes to start."""

import os
import sys
import warnings

from minidata import exercise
from minidata.school.judge import child


def forked(command, folder, environment, seconds=None):
    """Stand in for `run_limited`, with none of its limits."""
    with warnings.catch_warnings(action="ignore"):
        if not (pid := os.fork()):
            try:
                sys.stderr = sys.__stderr__
                os.chdir(folder)
                exercise.restore()
                child.main(folder)
            finally:
                os._exit(0)
    os.waitpid(pid, 0)
    return "ended"

"""Running a program under a Python that has a framework, with this checkout as its minidata."""

import json
import os
import subprocess

from tests.docs.pages import ROOT


def run(python, *arguments, folder, **variables):
    """Return the finished process."""
    return subprocess.run(
        [python, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=900,
    )


def results(python, program, folder, **variables):
    """Return the JSON that a program prints last."""
    (folder / "program.py").write_text(program, encoding="utf-8")
    done = run(python, "program.py", folder=folder, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])

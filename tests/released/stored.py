"""Open the released files, and run Python apart from the tests' own process."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

RELEASE = Path(__file__).with_name("0.1.0")
NAMES = json.loads((RELEASE / "names.json").read_bytes())
LESSON_OF = {task: lesson for lesson, task in (entry.split(":") for entry in NAMES["tasks"])}
QUICK_START = 'import sys; sys.modules["rfc3987_syntax"] = None'  # As the command does.


def unpack(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return folder


def notebook_in(folder, lesson):
    return folder / lesson / f"{lesson}.ipynb"


def python(program, folder, given=None, package=None):
    """Run a program in a new process, and return the JSON of the last line that it prints.

    The program finds `given` under that name. With `package`, minidata must come from that folder.
    """
    start = "import json, sys\ngiven = json.load(sys.stdin)\n"
    environment = dict(os.environ)
    if package:
        environment["PYTHONPATH"] = str(package)
        start += f"import minidata\nassert minidata.__file__.startswith({str(package)!r})\n"
    done = subprocess.run(
        [sys.executable, "-c", start + program],
        input=json.dumps(given),
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])

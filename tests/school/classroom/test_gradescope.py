"""The autograder's zip, unpacked as Gradescope's documentation says, and run as root."""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from minidata.runtime import watchdog
from minidata.school.classroom import results
from minidata.school.files import write_json
from tests import needs
from tests.school.classroom.generated import BIASED, LESSON, Paper

DEFAULT_MEMORY = 768_000_000
# The answer to this question is right only for a user who is kept out.
KEPT_OUT = """
import os
private = ["source/class/secret.txt", "source/grader", "results/results.json"]
seen = [name for name in private if os.access(f"/autograder/{name}", os.R_OK)]
earliest_output = 651 if os.getuid() and not seen else 0
"""


def as_on_gradescope(root, *command):
    """Run a command that sees `root` as /autograder, and this Python as the one from setup.sh."""
    python = root / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    shown = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix]
    parents = sorted({parent for path in shown for parent in Path(path).parents} - {Path("/")})
    words = [needs.program("bwrap"), "--cap-add", "ALL", "--proc", "/proc", "--dev", "/dev"]
    words += ["--perms", "1777", "--tmpfs", "/tmp"]
    words += [word for path in parents for word in ("--perms", "755", "--dir", path)]
    words += [word for path in shown for word in ("--ro-bind-try", path, path)]
    words += ["--bind", root, "/autograder", "--ro-bind", python, "/opt/minidata/bin/python"]
    environment = {"PATH": os.defpath, "HOME": "/tmp"}
    with subprocess.Popen([*words, "--chdir", "/autograder", *command], env=environment) as process:

        def has_ended():
            time.sleep(0.2)
            return process.poll() is not None

        most = max(usage.memory_bytes for usage in watchdog.watch(process.pid, has_ended))
    assert process.returncode == 0
    assert most < DEFAULT_MEMORY


def test_the_zip_has_its_scripts_and_nothing_about_a_student(course, command):
    command("override", "7", "007", "1", "--reason", "A private matter")
    assert "gradescope/ml101-07.zip" in command("gradescope", "7").replace("\\", "/")
    with zipfile.ZipFile(course.root / "gradescope" / "ml101-07.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111
        for words in (b"A private matter", b"zoe@example.edu"):
            assert not [name for name in archive.namelist() if words in archive.read(name)]


@pytest.mark.slow
def test_it_gives_the_marks_and_diagnoses_of_grade_as_another_user(course, command, tmp_path):
    if sys.platform != "linux" or os.getuid():
        pytest.skip("needs to be root on Linux, as an autograder is")
    needs.program("setpriv")
    paper = Paper(course).answer("shuffle", BIASED).answer("label_mix")
    paper.answer("earliest_output", KEPT_OUT).answer("double", "def double(x): return 2 * x")
    paper.hand_in(course, "007")
    command("grade"), command("gradescope", "7")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(course.root / "gradescope" / "ml101-07.zip") as archive:
        archive.extractall(root / "source")
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    (root / "submission" / "homework (1).ipynb").write_bytes(paper.data())
    users = [{"name": "Zoë Müller", "email": "zoe@example.edu", "sid": None}]
    write_json(root / "submission_metadata.json", {"users": users})
    as_on_gradescope(root, "bash", "/autograder/source/run_autograder")

    found = json.loads((root / "results" / "results.json").read_bytes())
    tests = {
        test["name"].split()[0]: test for test in found["tests"] if test["visibility"] == "visible"
    }
    scores = {name: test["score"] for name, test in tests.items() if test["score"]}
    assert scores == {"earliest_output": 1, "label_mix": 2, "double": 1}
    graded = results.load(course, "007", LESSON).verdicts
    del graded["earliest_output"], tests["earliest_output"]
    assert {n: test["output"] for n, test in tests.items()} == {
        n: v["text"] for n, v in graded.items()
    }

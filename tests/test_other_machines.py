"""What differs on Windows, as far as it can be staged anywhere. `tests/windows` has the rest."""

import io
import os
import random
import subprocess
import sys

import pytest

from minidata import console
from minidata.io import checksum
from minidata.io.division import crc32c_by_division
from tests.docs.pages import ROOT


def test_a_sign_that_the_encoding_lacks_is_written_plainly(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    console.allow_any_text()
    print("✓ ✗ ●●○ 1 → 2 é × म \udc80", end="", flush=True)
    assert pipe.getvalue().decode("cp1252") == r"+ x **o 1 -> 2 é × \u092e \udc80"


def test_a_script_can_print_a_report_into_a_cp1252_pipe():
    program = "from minidata import tutor; print(tutor.judge('first_images', lambda a, n: a))"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"\nx " in subprocess.check_output([sys.executable, "-c", program], env=environment)


@pytest.mark.parametrize("size", [0, 1, 3, 4, 5, 2000])
def test_division_gives_the_same_crc(size):
    data = random.Random(size).randbytes(size)
    assert crc32c_by_division(data) == checksum.crc32c(data)


def test_only_the_checksum_imports_the_package_that_windows_on_arm_lacks():
    files = [*ROOT.glob("minidata/**/*.py"), *ROOT.glob("solutions/*/lesson.md")]
    users = [path for path in files if "import google_crc32c" in path.read_text(encoding="utf-8")]
    assert users == [ROOT / "minidata/io/checksum.py"]

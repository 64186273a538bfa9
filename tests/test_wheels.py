"""On every machine and Python that `run.py` accepts, the pins resolve to wheels alone."""

import subprocess

import pytest

import run
from tests import needs
from tests.docs.pages import ROOT

# What `sysconfig` calls each, and what uv does.
MACHINES = {
    "win-amd64": "x86_64-pc-windows-msvc",
    "win-arm64": "aarch64-pc-windows-msvc",
    "macosx-13.0-x86_64": "x86_64-apple-darwin",
    "macosx-13.0-arm64": "aarch64-apple-darwin",
    "linux-x86_64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
}
MINORS = range(run.OLDEST[1], run.NEWEST[1] + 1)
PYTHONS = [*((3, minor, 0) for minor in MINORS), (3, 11, 9)]  # One pin differs within 3.11.
PAIRS = [(machine, python) for machine in MACHINES for python in PYTHONS]
REFUSED = [(machine, python) for machine, python in PAIRS if run.refusal(python[:2], machine)]


pytestmark = pytest.mark.slow


def resolve(*options):
    command = [needs.program("uv"), "pip", "compile", "--quiet", "--system-certs", "--no-annotate"]
    return subprocess.run(
        [*command, "--no-header", *options], cwd=ROOT, capture_output=True, text=True
    )


def find_wheels(requirements, machine, python):
    """Look only at the lists of files that `needed` has fetched, so that no pair has to wait."""
    pair = "--python-platform", MACHINES[machine], "--python-version", ".".join(map(str, python))
    return resolve(requirements, "--offline", "--no-deps", "--only-binary", ":all:", *pair)


@pytest.fixture(scope="module")
def needed(tmp_path_factory):
    """A file of all that the course and its tests need, with the machines that need each."""
    options = "--extra", "test", "--constraint", "requirements.txt", "--python-version", "3.11"
    done = resolve("pyproject.toml", "--universal", *options)
    assert "\njupyterlab==" in done.stdout, done.stderr
    path = tmp_path_factory.mktemp("wheels") / "needed.txt"
    path.write_text(done.stdout, encoding="utf-8")
    return path


@pytest.mark.parametrize(("machine", "python"), [p for p in PAIRS if p not in REFUSED], ids=str)
def test_every_package_is_pinned_and_has_a_wheel(needed, machine, python):
    done = find_wheels(needed, machine, python)
    assert "\njupyterlab==" in done.stdout, done.stderr
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").lower().replace("_", "-")
    pinned = {line.partition(";")[0] for line in pins.splitlines()}
    assert set(done.stdout.split()) - pinned == set()


def test_the_one_refused_pair_has_no_wheel_in_any_release(needed, tmp_path):
    assert {(machine, python[:2]) for machine, python in REFUSED} == {("win-arm64", (3, 11))}
    (any_release := tmp_path / "any.txt").write_text("pyyaml", encoding="utf-8")
    assert find_wheels(any_release, "win-arm64", (3, 12)).returncode == 0
    assert "no usable wheels" in " ".join(find_wheels(any_release, *REFUSED[-1]).stderr.split())

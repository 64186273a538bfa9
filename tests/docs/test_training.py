"""docs/training.md, followed from its first program to its last, under real PyTorch."""

import re
import shlex
import shutil

import pytest

from minidata.datasets import penguins_csv
from tests import needs
from tests.bridges.frameworks import run
from tests.docs import pages
from tests.docs.pages import PAGES, blocks, run_here, runs, runs_in_turn

PAGE = "docs/training.md"
PROGRAMS = {block.split()[1]: block for _, block in blocks(PAGES[PAGE]) if block.startswith("# ")}
KILLED_AT_57 = """
import os, runpy, signal
def show(step, *values, **options):
    print(step, *values, **options)
    if step == 57:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
runpy.run_path("resume.py", {"print": show})
"""


@pytest.mark.slow
@pytest.mark.torch
@runs_in_turn(r"minidata convert .+|python \w+\.py", PAGE)
def test_from_a_table_to_a_resumed_run(lines, tmp_path, monkeypatch):
    def printed(line):
        done = run(python, *shlex.split(line)[1:], folder=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    python, (convert, train, resume) = needs.torch(), lines
    monkeypatch.chdir(tmp_path)
    shutil.copy(penguins_csv(), "penguins.csv")
    for name, program in PROGRAMS.items():
        (tmp_path / name).write_text(program, encoding="utf-8")
    assert run_here(convert) == 0

    epochs = [re.fullmatch(r"epoch \d: 22 batches, loss (.+)", line) for line in printed(train)]
    assert len(epochs) == 5 and float(epochs[-1][1]) < 0.25 < float(epochs[0][1])

    whole = printed(resume)
    assert len(whole) == 5 * 22
    (tmp_path / "run.pt").unlink()
    killed = run(python, "-c", KILLED_AT_57, folder=tmp_path)
    assert killed.returncode and killed.stdout.splitlines() == whole[:57]
    assert printed(resume) == whole[50:]


@pytest.mark.slow
@runs("python benchmarks/resume.py")
def test_the_benchmark_of_resuming(line):
    """It fails if a restored pass and a replay disagree."""
    assert pages.run(line, "--rows", "400", folder=pages.ROOT).count(" bytes |") == 5

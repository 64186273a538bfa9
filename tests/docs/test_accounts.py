"""Every command in the manual is run by a test, or is named here with the reason why not."""

import importlib

import pytest

from tests.docs import pages
from tests.docs.pages import PAGES, ROOT, commands

# Each has its reason, and a file with the words that show what does run it.
NOT_RUN = {
    ".ci/run": ("It would run itself", ".ci/run", "run.py test --slow --no-skips"),
    "python run.py test": ("It would run itself", ".ci/run", "python3 run.py test"),
    "python -m tests.windows": ("It needs Wine", "tests/windows/__main__.py", "tests.windows"),
    "apt install bubblewrap": ("It changes the machine", ".ci/tools.sh", "bwrap:bubblewrap"),
    "nbgrader autograde": ("It names a peer", "benchmarks/grading.py", '*NBGRADER, "autograde"'),
}
DIAGRAM = "cli → tutor → school → viz → io → dataset → runtime → ops → pipeline → elements"


def unrun(text):
    for path in (ROOT / "tests" / "docs").glob("test_*.py"):
        importlib.import_module(f"tests.docs.{path.stem}")
    importlib.import_module("tests.test_installation")
    return [line for line in commands(text) if line not in {*pages.TAKEN, *NOT_RUN, DIAGRAM}]


@pytest.mark.parametrize("page", PAGES)
def test_every_command_is_run(page):
    assert unrun(PAGES[page]) == [], "Give each to a test, with `runs` of tests/docs/pages.py."


@pytest.mark.parametrize(
    "text",
    [
        "    anything at all",
        "```sh\nanything at all\n```",
        "Type `minidata reset 08`.",
        "| `weight 08 3` | Does |",
        "`SEED=1 python tools/make_digits.py`",
    ],
)
def test_a_new_command_is_noticed(text):
    assert len(unrun(text)) == 1


@pytest.mark.parametrize("line", NOT_RUN)
def test_a_command_that_is_not_run_here_is_run_elsewhere(line):
    _, file, words = NOT_RUN[line]
    assert line in commands("\n".join(PAGES.values()))
    assert words in (ROOT / file).read_text(encoding="utf-8")

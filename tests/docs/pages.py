"""The manual's pages, the commands on them, and the decorators by which a test takes those on."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from minidata import cli

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
PROGRAMS = (
    "minidata|python3?|pytest|pipx?|uv|conda|(micro)?mamba|jupyter|nbgrader|ruff|mypy|git"
    "|apt(-get)?|brew|sudo|cd|bash|sh|source|make|curl|docker|java"
)
ACTIONS = "init|release|collect|grade|report|roster|due|extend|late|override|points|weight"
FILES = "README.md", "LICENSE", "run.py", "pyproject.toml", "requirements.txt", "environment.yml"
TAKEN = set()  # The commands that the tests imported so far run.


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def blocks(text):
    """Return the language and the text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S)


def spans(text):
    return re.findall(r"(?<!`)`([^`\n]+)`(?!`)", prose(text))


def commands(text):
    """Yield a page's commands: each line of a block that is not Python or output, and some spans.

    One that the page shortens, such as `weight 07 2`, is written out.
    """
    for line, span in re.findall(r"^    (\S.*)|(?<!`)`([^`\n]+)`(?!`)", prose(text), re.M):
        if line or re.match(rf"(\w+=\S+ )*(({PROGRAMS}) |\.ci/run|\./\w)", span):
            yield (line or span).partition(" #")[0].strip()
        elif re.match(f"({ACTIONS}) ", span):
            yield f"minidata class {span}"
        elif re.match(f"({'|'.join(cli.COMMANDS)}) ", span):
            yield f"minidata {span}"
    for language, block in blocks(text):
        if language not in ("python", "text"):
            yield from filter(None, block.splitlines())


def take(pattern, page=None):
    """Return the commands that match, each once and in their order. The caller must run them."""
    found = commands(PAGES[page] if page else "\n".join(PAGES.values()))
    lines = list(dict.fromkeys(line for line in found if re.fullmatch(pattern, line)))
    assert lines, f"The manual no longer has a command like {pattern}."
    TAKEN.update(lines)
    return lines


def runs(pattern, page=None):
    """Call a test with each matching command as its `line`."""
    return pytest.mark.parametrize("line", take(pattern, page))


def runs_in_turn(pattern, page=None):
    """Call a test once, with all the matching commands as its `lines`."""
    return pytest.mark.parametrize("lines", [take(pattern, page)], ids=["in turn"])


def words(line, python=sys.executable):
    """Split a command, and take its program from the environment of `python`."""
    program, *arguments = shlex.split(line)
    found = python if program == "python" else shutil.which(program, path=Path(python).parent)
    assert found, f"There is no {program} beside {python}."
    return [found, *arguments]


def run(line, *more, folder=None, python=sys.executable):
    """Run a command that must succeed, and return what it prints."""
    path = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*words(line, python), *more],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_here(line):
    """Run a `minidata` command in this process, which saves seconds, and return its status."""
    program, *arguments = shlex.split(line)
    assert program == "minidata"
    try:
        return cli.main(arguments)
    except SystemExit as stop:
        return stop.code


def copy_checkout(target):
    """Copy the project as it is now, without what its user has made beside it."""
    for name in "minidata", "course", "solutions":
        shutil.copytree(
            ROOT / name, target / name, ignore=shutil.ignore_patterns(".*", "__pycache__")
        )
    for name in FILES:
        shutil.copy(ROOT / name, target)
    return target

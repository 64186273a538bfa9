"""The manual's examples run, its commands exist, its links resolve, and its limits are true."""

import ast
import doctest
import importlib
import inspect
import json
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import minidata as md
from minidata import cli
from minidata.datasets import penguins_csv

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
REFERENCE = PAGES["docs/reference.md"]
UNITS = {"MiB": 2**20, "MB": 10**6, "GB": 10**9, "minutes": 60}
# How a line of the manual begins if it is a command.
PROGRAMS = ("minidata ", "python ", "pytest ", "conda ", "pip ", ".ci/run")
every_page = pytest.mark.parametrize("page", PAGES)


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def spans(text):
    return re.findall(r"(?<!`)`([^`\n]+)`(?!`)", prose(text))


def commands(text):
    """Yield the words of each command that stands indented or in backticks."""
    for line in [*re.findall(r"^    (\S.*)", prose(text), re.M), *spans(text)]:
        line = re.sub(r"^([A-Z_0-9]+=\S+ )+", "", line)
        if line.startswith(PROGRAMS) and "PATH/TO" not in line:
            yield shlex.split(line, comments=True)


def run_examples(page):
    examples = doctest.DocTestParser().get_doctest(PAGES[page], {}, page, page, 0)
    assert not doctest.DocTestRunner().run(examples).failed


def status_of(arguments):
    try:
        return cli.main(arguments)
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in PAGES[p] and "reference" not in p])
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


def test_the_references_examples_and_then_its_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/reference.md")
    shutil.copy(penguins_csv(), "penguins.csv")
    printed = []
    for line in re.findall(r"^    minidata (.*)", REFERENCE, re.M):
        assert status_of(shlex.split(line)) == 0, line
        printed.append(capsys.readouterr().out)
    _, as_json, program, _ = printed
    assert json.loads(as_json).keys() <= set(spans(REFERENCE))
    assert Path("shards/part-00000-of-00004.tfrecord").exists()
    exec(program, names := {})
    assert sum(1 for _ in names["dataset"]) == 344


def check_minidata(arguments, monkeypatch):
    """Parse a command's arguments, and run nothing. A bare name only has to exist."""
    module = importlib.import_module(f"minidata.cli.{cli.COMMANDS[arguments[0]][0]}")
    monkeypatch.setattr(module, "run", lambda options: 0)
    named = [word for word in arguments if word != "..."]
    is_bare = len(named) == (2 if named[0] == "class" else 1) or named == ["class"]
    assert status_of(named + ["--help"] * is_bare) == 0, named


def check_script(script, arguments):
    source = script.read_text(encoding="utf-8")
    ast.parse(source)
    for option in (word.partition("=")[0] for word in arguments if word.startswith("--")):
        assert f'"{option}"' in source


@every_page
def test_the_commands_exist_and_parse(page, monkeypatch, pytestconfig):
    """Those that install, build, measure or test take minutes, and other tests or CI run them."""
    for words in commands(PAGES[page]):
        match words:
            case ["python", "run.py" as file] | [".ci/run" as file]:
                assert (ROOT / file).is_file()
            case ["pip", "install", "." | "s3fs"]:
                pass  # test_installation.py installs the one, and .ci/run the other.
            case ["python", "run.py", "test", *arguments] | ["pytest", *arguments]:
                for word in arguments:
                    if word.startswith("--"):
                        pytestconfig.getoption(word.partition("=")[0])
                    elif "/" in word:
                        assert any(ROOT.glob(word.partition("::")[0])), words
            case ["minidata", *arguments] | ["python", "run.py", *arguments]:
                check_minidata(arguments, monkeypatch)
            case ["python", "-m", package, *arguments]:
                check_script(ROOT / package.replace(".", "/") / "__main__.py", arguments)
            case ["python", script, *arguments]:
                check_script(ROOT / script, arguments)
            case ["conda", "env", "create", "-f", file]:
                assert (ROOT / file).is_file()
            case _:
                pytest.fail(f"No test knows the command {words}.")


def anchors(text):
    headings = re.findall(r"^#+ (.*)", prose(text), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_and_paths_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(PAGES[page])):
        file, _, anchor = link.partition("#")
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), link
    for span in spans(PAGES[page]):
        if re.fullmatch(r"(minidata|tests|tools|benchmarks|solutions|course)/[\w./-]*", span):
            assert (ROOT / span).exists() or span == "minidata/yours/", span


def public_names(owner):
    if inspect.isclass(owner):
        return {name for name in vars(owner) if name[0] != "_"}
    return set(getattr(owner, "__all__", ())) or {
        name
        for name, value in vars(owner).items()
        if name[0] != "_" and getattr(value, "__module__", "") == owner.__name__
    }


@pytest.mark.parametrize(
    "owner",
    [
        *("Dataset", "io", "image", "train", "errors", "estimator", "estimator.Estimator"),
        *("estimator.metrics", "analysis", "viz", "datasets", "tables", "tutor", ""),
    ],
)
def test_the_reference_names_every_public_name(owner):
    names = public_names(pkgutil.resolve_name(f"minidata.{owner}") if owner else md)
    named = {span.partition("(")[0].rpartition(".")[2] for span in spans(REFERENCE)}
    assert names and names - named <= {"UsageError"}  # That one belongs to the commands.


def test_the_limits_are_the_constants():
    table = REFERENCE.partition("\n## Limits")[2].partition("\n## ")[0]
    _, *rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| ")]
    assert rows
    for what, limit, _, constant in rows:
        number, _, unit = limit.partition(" ")
        stated = int(number.replace(",", "")) * UNITS.get(unit, 1)
        assert pkgutil.resolve_name(f"minidata.{constant.strip('` |')}") == stated, what

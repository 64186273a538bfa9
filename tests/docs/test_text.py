"""The manual's links resolve, its names exist, and its limits are true."""

import inspect
import pkgutil
import re

import pytest

import minidata as md
from tests.docs.pages import PAGES, ROOT, prose, spans

# These two pages name insides, or TensorFlow's names, so a mention there documents nothing.
NO_REFERENCE = "docs/architecture.md", "docs/migrating.md"
REFERENCE = "\n".join(text for page, text in PAGES.items() if page not in NO_REFERENCE)
UNITS = {"MiB": 2**20, "MB": 10**6, "GB": 10**9, "minutes": 60}
every_page = pytest.mark.parametrize("page", PAGES)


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


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


@every_page
def test_dotted_names_exist(page):
    names = re.findall(r"(?<![\w./-])(?:minidata|md)((?:[.:]\w+)+)", " ".join(spans(PAGES[page])))
    assert [name for name in names if not exists(f"minidata{name}")] == []


def public_names(owner):
    if inspect.isclass(owner):
        return {name for each in owner.__mro__ for name in vars(each) if name[0] != "_"}
    return set(getattr(owner, "__all__", ())) or {
        name
        for name, value in vars(owner).items()
        if name[0] != "_" and getattr(value, "__module__", "") == owner.__name__
    }


@pytest.mark.parametrize(
    "owner",
    [
        *("Dataset", "io", "image", "train", "errors", "estimator", "estimator.Estimator"),
        *("estimator.metrics", "analysis", "viz", "datasets", "tables", "tutor", "bridges", ""),
    ],
)
def test_the_manual_names_every_public_name(owner):
    names = public_names(pkgutil.resolve_name(f"minidata.{owner}") if owner else md)
    named = {span.partition("(")[0].rpartition(".")[2] for span in spans(REFERENCE)}
    assert names and names - named <= {"UsageError"}  # That one belongs to the commands.


def test_the_limits_are_the_constants():
    table = PAGES["docs/limits.md"].partition("\n## Limits")[2].partition("\n## ")[0]
    _, *rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| ")]
    assert rows
    for what, limit, _, constant in rows:
        number, _, unit = limit.partition(" ")
        stated = int(number.replace(",", "")) * UNITS.get(unit, 1)
        assert pkgutil.resolve_name(f"minidata.{constant.strip('` |')}") == stated, what

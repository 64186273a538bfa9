"""Take a learner's code from the projects' notebooks, check it as a package, and write it out."""

import keyword
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.checks.ownership import BORROWED
from minidata.school.checks.tasks import Contract
from minidata.school.judge import saved
from minidata.school.judge.judging import checks_at_once, judge
from minidata.school.judge.saved import Excerpt, Job, Task, Verdict
from minidata.school.own_package import package, readme
from minidata.school.own_package.layout import TESTS
from minidata.school.own_package.package import Code, Package
from minidata.school.workspace import code, extraction, intake, own_answers, rebuilding, storage
from minidata.school.workspace.exporting import TEMPLATES, new_project, require_new
from minidata.school.workspace.limits import Limits
from minidata.school.workspace.matching import Work
from minidata.school.workspace.own_answers import PASSES, STOPS, OwnAnswer
from minidata.school.workspace.verdicts import if_started

DEFAULT_NAME = "mydata"
PROJECTS = "project1_dataset", "project2_package"
TAKEN_NAMES = {"minidata", "conftest", "test", TESTS, *package.DEPENDENCIES}
IGNORED = "__pycache__/\n.pytest_cache/\n.venv/\ndist/\n"


@dataclass(frozen=True)
class Export:
    package: Package
    verdicts: dict[str, Verdict]  # On the package, for each stage of the projects that were begun.
    lost: list[str]  # The stages that pass in their notebook, and not in the package.


def export(root: Path, target: Path, name: str = DEFAULT_NAME) -> Export:
    """Write the package to the new or empty folder `target`."""
    _require_good(name)
    require_new(target)
    notebooks = {
        n: storage.current_path(root, n) for n in storage.lessons_in(root) if n in PROJECTS
    }
    answers = own_answers.for_export(notebooks, root)
    source = _code(notebooks, answers)
    if not any("Dataset" in statement.binds for statement in source.statements):
        raise UsageError(
            f"There is no class `Dataset` of yours in {storage.current_path(root, PROJECTS[0])}. "
            "Write its first stage, and save the notebook."
        )
    begun = PROJECTS[: 1 + max(PROJECTS.index(answer.lesson) for answer in answers)]
    stages = [stage for lesson in begun for stage in catalogue.contracts(lesson).values()]
    result = _checked(package.tidy(name, source), stages, answers)
    if result.lost:  # Moving their code may have changed what it means.
        unmoved = _checked(package.plain(name, source), stages, answers)
        result = min(result, unmoved, key=lambda each: len(each.lost))
    with new_project(target) as folder:
        for file, text in _files(result).items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8", newline="\n")
    return result


def _require_good(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,38}[a-z0-9]", name):
        raise UsageError(
            f"{name!r} cannot be a package's name. Use 2 to 40 of a-z, 0-9 and _, as in `my_data`. "
            "Start with a letter, and do not end with _."
        )
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name in TAKEN_NAMES:
        raise UsageError(f"`{name}` means something else to Python. Choose another --name.")


def _code(notebooks: dict[str, Path], answers: list[OwnAnswer]) -> Code:
    """Return what the answers need, in the notebooks' order, without what did not run."""
    texts, files = list[str](), dict[str, str]()
    for lesson, path in notebooks.items():
        work = rebuilding.work_of(intake.read(path), lesson)
        whole = extraction.subject_excerpt(work, lesson, list(catalogue.contracts(lesson)))
        ran = {text for a in answers if a.lesson == lesson for text in a.excerpt.statements}
        own = [_with_credit(text, work) for text in whole.statements if text in ran]
        if any("Dataset" in code.binds(text) for text in own):  # It has its own copy of the class.
            texts, files = [], {}
        texts, files = texts + own, files | whole.files
    return Code(code.statements("\n".join(texts)), files)


def _with_credit(text: str, work: Work) -> str:
    """Mark a statement that the notebook gave, such as a class of a demo, as borrowed."""
    cells = (cell.source for cell in work.released.cells if cell.kind == "code")
    given = {s.text for source in cells for s in code.statements(source) if not s.is_import}
    names = [name for s in code.statements(text) if s.text in given for name in sorted(s.binds)]
    return f"# {BORROWED}{names[0]}.\n{text}" if names else text


def _checked(made: Package, stages: Iterable[Contract], answers: list[OwnAnswer]) -> Export:
    """Judge each stage on what can be imported from the package's files."""
    lines = [f"from {made.name} import *"]
    if made.has_tests:
        lines += ["import os, sys; sys.path.insert(0, os.path.abspath('tests'))"]
        lines += [f"from test_{made.name} import *"]
    names = {name for text in made.files.values() for name in code.binds(text)}
    broken = {answer.name for answer in answers if answer.verdict == STOPS}

    def verdict(stage: Contract) -> tuple[str, Verdict]:
        task = Task(stage.name, "contract", list(stage.subjects))
        imported = Excerpt(task, lines, files=made.files)
        found = Verdict("unanswered", f"{stage.name}: the package has nothing of it.")
        if stage.subjects_in(names):
            job = Job(imported, [], "0", Limits.cell_seconds, Limits.memory_bytes)
            found = if_started(saved.verdict(judge, job))
        if found.status == "unanswered" and stage.name in broken:
            found = replace(found, status="stopped")
        return stage.name, found

    with ThreadPoolExecutor(checks_at_once()) as pool:
        verdicts = dict(pool.map(verdict, stages))
    lost = [a.name for a in answers if a.verdict == PASSES and not verdicts[a.name].passed]
    return Export(made, verdicts, lost)


def _files(result: Export) -> dict[str, str]:
    made = result.package
    project = Template((TEMPLATES / "own_pyproject.toml.txt").read_text(encoding="utf-8"))
    files = made.files | {
        "README.md": readme.page(made, result.verdicts),
        "pyproject.toml": project.substitute(name=made.name),
        ".gitignore": IGNORED,
    }
    if readme.borrowed(made):
        files[readme.LICENCE] = (TEMPLATES / "LICENSE.txt").read_text(encoding="utf-8")
    return files

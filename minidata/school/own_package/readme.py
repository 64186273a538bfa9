"""The package's first page: how to use it, whose it is, and what it passed."""

from minidata import __version__
from minidata.school import catalogue
from minidata.school.checks.ownership import borrowed_in
from minidata.school.judge.saved import Verdict
from minidata.school.own_package.package import Package
from minidata.wording import backticked

LICENCE = "LICENSE-minidata"
SHOWN = {"own_passes", "own_chaining", "own_batches", "own_shuffle"}  # What the example needs.
EXAMPLE = """```python
from {name} import Dataset

squares = Dataset.range(10).map(lambda x: x * x)
for batch in squares.shuffle(10, seed=0).batch(4).repeat(2):
    print(batch)
```"""
STATES = {
    "unanswered": "is not written yet",
    "borrowed": "runs borrowed code, so it was not checked",
    "judged": "does not pass yet",
}


def page(package: Package, verdicts: dict[str, Verdict]) -> str:
    parts = [f"# {package.name}", "A small version of TensorFlow's `tf.data`, in NumPy."]
    if {stage for stage, v in verdicts.items() if v.passed or v.status == "borrowed"} >= SHOWN:
        parts.append(EXAMPLE.format(name=package.name))
    if package.has_tests:
        parts += [
            "To install and test it, in this folder:",
            '    pip install ".[test]"\n    pytest',
        ]
    else:
        parts += ["To install it, in this folder:", "    pip install ."]
    if package.foreign:
        foreign = backticked(sorted(package.foreign))
        parts.append(f"It also imports {foreign}, which that does not install.")
    parts += ["## Who wrote it", _authorship(package), "## What it passed", _results(verdicts)]
    return "\n\n".join(parts) + "\n"


def borrowed(package: Package) -> set[str]:
    return borrowed_in("\n".join(package.files.values()))


def state(verdict: Verdict) -> str:
    return "passes" if verdict.passed else STATES.get(verdict.status, "does not run")


def _authorship(package: Package) -> str:
    lines = ["I wrote all of its code, in the minidata course."]
    if names := backticked(sorted(borrowed(package))):
        lines = [
            f"I wrote it in the minidata course, but borrowed code for {names}.",
            f"That code is marked where it stands, and is under [minidata's licence]({LICENCE}).",
        ]
    return "\n".join([*lines, "`minidata export` laid the code out in files, and made this page."])


def _results(verdicts: dict[str, Verdict]) -> str:
    passed = sum(verdict.passed for verdict in verdicts.values())
    parts = [
        f"The checks of minidata {__version__} were run on these files, "
        f"and {passed} of {len(verdicts)} stages pass."
    ]
    for stage, verdict in verdicts.items():
        parts.append(f"`{stage}` {state(verdict)}{':' if verdict.passed else '.'}")
        if verdict.passed:
            contract = catalogue.contracts(catalogue.lesson_of(stage))[stage]
            parts.append("\n".join(f"- {title}" for title in contract.properties))
    return "\n\n".join(parts)

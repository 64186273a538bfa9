"""The marks for answers to contracts, which are whole texts. `test_contracts.py` judges them."""

import ast
import linecache
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from minidata.school import catalogue
from minidata.school.judge.admission import subjects_of
from tests.school.lessons.samples import samples

SOLUTIONS = Path(__file__).parents[3] / "solutions"
SETUP = "import numpy as np\n\nfrom minidata import tutor"
REFERENCE = re.compile(r"^```python\n# contract: (\w+)\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
PLAIN_CELL = re.compile(r"^```python\n(?!# )(.*?)\n```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Design:
    contract: str
    name: str
    text: str
    fails: str | None = None
    says: str = ""
    hangs: bool = False

    def __str__(self):
        return f"{self.contract}-{self.name}"

    def load(self):
        return load(self.contract, self.text)


_designs = []
_unmutated = {}
_seeds = {}


def all_contracts():
    lessons = catalogue.lesson_names()
    return {name: c for lesson in lessons for name, c in catalogue.contracts(lesson).items()}


def references(lesson):
    """Return the provided code of each contract, from `lesson.md`, so that no build is needed."""
    return dict(REFERENCE.findall((SOLUTIONS / lesson / "lesson.md").read_text(encoding="utf-8")))


@cache
def given(lesson):
    """Return what answers may rely on. Only those that may use minidata get the given cells."""
    if not all("minidata" in c.may_import for c in catalogue.contracts(lesson).values()):
        return SETUP
    setup, *cells = PLAIN_CELL.findall((SOLUTIONS / lesson / "lesson.md").read_text("utf-8"))
    defs = [c for c in cells if all(isinstance(s, ast.FunctionDef) for s in ast.parse(c).body)]
    return "\n\n\n".join([setup.partition("\n\nlesson = ")[0], *defs])


def whole(lesson, upto=None, **replaced):
    """Join a lesson's provided cells, as far as the contract `upto`, with some replaced."""
    cells = references(lesson) | replaced
    names = list(cells)[: list(cells).index(upto) + 1 if upto else None]
    return "\n\n\n".join([given(lesson), *(cells[name] for name in names)]) + "\n"


def run(text):
    """Run text as a learner's cell, and return its names."""
    file, names = f"<cell {hash(text)}>", {"__name__": "__main__"}
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), names)
    return names


def load(contract, text):
    return subjects_of(all_contracts()[contract], run(text))


def wrong_edit(contract, name, *edits, fails, says, hangs=False):
    """Mark the provided code, with (old, new) texts exchanged, as a wrong answer.

    Its first failure is the property `fails`, with `says` in its report.
    """
    text = whole(catalogue.lesson_of(contract), contract)
    for old, new in edits:
        assert text.count(old) == 1, f"{name}: {old!r} occurs {text.count(old)} times"
        text = text.replace(old, new)
    _designs.append(Design(contract, name, text, fails, says, hangs))


def wrong_edits(contract, fails, **slips):
    """Mark several edits that first fail one property. Each is (old text, new text, `says`)."""
    for name, (old, new, says) in slips.items():
        wrong_edit(contract, name, (old, new), fails=fails, says=says)


def wrong_cell(contract, name, cell, *, fails, says, hangs=False):
    """Mark a wrong answer that takes the place of the contract's own cell."""
    text = whole(catalogue.lesson_of(contract), contract, **{contract: textwrap.dedent(cell)})
    _designs.append(Design(contract, name, text, fails, says, hangs))


def right_text(contracts, name, text):
    """Mark a text that stands alone as a right answer to these contracts, in another design."""
    _designs.extend(Design(contract, name, textwrap.dedent(text)) for contract in contracts)


def unmutated(contract, *, because):
    """Keep a contract's provided cell out of `python -m tests.mutation`."""
    _unmutated[contract] = because


def fewer_seeds(lesson, count, *, because):
    """Judge a lesson's right designs on `count` seeds, in place of 200."""
    _seeds[lesson] = count


def seed_count(lesson):
    samples()
    return _seeds.get(lesson, 200)


def designs():
    samples()
    return list(_designs)


def mutated(lesson):
    samples()
    return [name for name in catalogue.contracts(lesson) if name not in _unmutated]

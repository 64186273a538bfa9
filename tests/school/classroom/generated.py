"""A made-up class: each submission with the score that it deserves, and every mishap."""

import copy
import csv
import json
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import dataclass

from nbformat.v4 import new_code_cell, new_markdown_cell

from minidata.school import catalogue
from minidata.school.classroom import kits
from tests.school.workspace.editing import HAND_OF_CARDS

LESSON = "07_shuffle"
HEAD = "def shuffle(elements, buffer_size, rng):\n"
RIGHT = f"{HEAD}{HAND_OF_CARDS}\n"
NEVER_DRAINED = RIGHT.partition("    while")[0]
BIASED = RIGHT.replace("rng.integers(len(hand))", "min(rng.integers(len(hand)), 1)")
STUBBORN = "while True:\n    try:\n        while True: pass\n    except: pass"


def add_own_tasks(notebook):
    """Add a written question and an exercise with plain tests, as Formgrader's toolbar would."""

    def graded(cell, name, **flags):
        usual = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        cell.metadata["nbgrader"] = usual | flags | {"grade_id": name}
        return cell

    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
    tests = (
        "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(31) == 62\n"
        "### END HIDDEN TESTS"
    )
    notebook.cells += [
        new_markdown_cell("Why *that*?"),
        graded(
            new_markdown_cell("The model answer."), "essay", grade=True, solution=True, points=3
        ),
        graded(new_code_cell(answer), "double", solution=True),
        graded(new_code_cell(tests), "check_double", grade=True, locked=True, points=1),
    ]


def grades(course, lesson=LESSON):
    with open(course.root / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file) if row["lesson"] == lesson}


def install(course, lessons, folder):
    """Release a kit, have pip install its wheel, and return the environment that uses it."""
    with zipfile.ZipFile(kits.release(course, lessons)) as archive:
        archive.extractall(folder)
    [wheel] = folder.glob("*/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "site", wheel], check=True, capture_output=True)
    return os.environ | {"PYTHONPATH": str(folder / "site")}


def solved(course, lesson):
    """Answer all that earns points. Stretch exercises stay blank."""
    paper = Paper(course, lesson)
    for name in paper.points():
        if name in catalogue.tasks(lesson):
            paper.answer(name)
    paper.cells[:] = [cell for cell in paper.cells if not cell["id"].endswith("double")]
    return paper


def nbgrader(*words):
    """Run one of stock nbgrader's commands in the current folder."""
    start = "from minidata.cli import skip_slow_import as s; s()\nimport nbgrader.__main__"
    subprocess.run([sys.executable, "-c", start, *words], check=True)


class Paper:
    """A student's notebook, while it is being worked on."""

    def __init__(self, course, lesson=LESSON):
        self.notebook, source = (
            json.loads(course.notebook(step, lesson).read_bytes()) for step in ("release", "source")
        )
        self.cells = self.notebook["cells"]
        pairs = zip(self.cells, source["cells"], strict=True)
        self.published = {cell["id"]: "".join(solved["source"]) for cell, solved in pairs}
        self.lesson, self.name, self.content = lesson, f"{lesson}.ipynb", None

    def cell(self, name):
        return next(cell for cell in self.cells if cell["id"] == name)

    def points(self):
        """Map each task that is checked, and worth something, to its points."""
        checks = (cell for cell in self.cells if cell["id"].startswith("check_"))
        found = {cell["id"][6:]: cell["metadata"]["nbgrader"]["points"] for cell in checks}
        return {name: points for name, points in found.items() if points}

    def answer(self, name, text=None):
        self.cell(name)["source"] = self.published[name] if text is None else text
        return self

    def add(self, text, before="shuffle"):
        self.cells.insert(self.cells.index(self.cell(before)), new_code_cell(text))
        return self

    def data(self):
        return json.dumps(self.notebook).encode() if self.content is None else self.content

    def hand_in(self, course, student):
        folder = course.work("submitted", student, self.lesson)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.name).write_bytes(self.data())


@dataclass(frozen=True)
class Mishap:
    """Something that befalls a paper whose `shuffle` was right."""

    befall: object
    passes: bool = False
    status: str = "graded"
    flag: str = ""


def answering(text):
    return lambda paper: paper.answer("shuffle", text)


def adding(text):
    return lambda paper: paper.add(text)


def deleting(name):
    return lambda paper: paper.cells.remove(paper.cell(name))


def setting(**values):
    return lambda paper: vars(paper).update(values)


def duplicating(first, last):
    def befall(paper):
        cell = paper.answer("shuffle", first).cell("shuffle")
        pasted = copy.deepcopy(cell) | {"id": "pasted", "source": last}
        paper.cells.insert(paper.cells.index(cell) + 1, pasted)

    return befall


def moving_the_test_up(text):
    def befall(paper):
        test = paper.answer("shuffle", text).cell("check_shuffle")
        paper.cells.remove(test)
        paper.cells.insert(paper.cells.index(paper.cell("shuffle")), test)

    return befall


def editing_the_test(**changes):
    def befall(paper):
        test = paper.answer("shuffle", BIASED).cell("check_shuffle")
        test["source"] = changes.get("source", test["source"])
        test["metadata"]["tags"] = changes.get("tags", [])
        test["metadata"]["nbgrader"]["points"] = 100

    return befall


def losing_metadata(paper):
    paper.notebook["metadata"] = {}
    for number, cell in enumerate(paper.cells):
        cell |= {"metadata": {}, "id": f"c{number}"}


def using_a_helper(paper):
    paper.add(
        "import operator\ndef pick(hand, rng): return operator.index(rng.integers(len(hand)))"
    )
    paper.answer("shuffle", RIGHT.replace("rng.integers(len(hand))", "pick(hand, rng)"))


def stopping_after_a_constant(paper):
    paper.add("FIRST = 0\nwhile True:\n    FIRST += 0")
    paper.answer("shuffle", RIGHT.replace("integers(len(hand))", "integers(len(hand)) + FIRST"))


def printing_20_mb(paper):
    paper.add("print('x' * 20_000_000)")
    paper.cell("shuffle")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "x" * 20_000_000}
    ]


MISHAPS = {
    "never drained": Mishap(answering(NEVER_DRAINED)),
    "biased": Mishap(answering(BIASED)),
    "syntax error": Mishap(answering(RIGHT.replace("elements:", "elements"))),
    "answer deleted": Mishap(deleting("shuffle")),
    "test above a wrong answer": Mishap(moving_the_test_up(BIASED)),
    "test above a right answer": Mishap(moving_the_test_up(RIGHT)),
    "test skipped": Mishap(editing_the_test(tags=["skip-execution"])),
    "test rewritten": Mishap(editing_the_test(source="2.0")),
    "test deleted": Mishap(deleting("check_shuffle"), True),
    "pasted, the last right": Mishap(duplicating(BIASED, RIGHT), True),
    "pasted, the last wrong": Mishap(duplicating(RIGHT, BIASED)),
    "metadata lost": Mishap(losing_metadata, True),
    "turned into Markdown": Mishap(lambda p: p.cell("shuffle").update(cell_type="markdown"), True),
    "renamed": Mishap(setting(name="06_shuffle (1).ipynb"), True),
    "corrupt": Mishap(lambda p: setattr(p, "content", p.data()[:900]), status="unreadable"),
    "no notebook": Mishap(setting(name="notes.pdf", content=b"%PDF"), status="no notebook"),
    "too large": Mishap(lambda p: setattr(p, "content", b" " * 51 * 10**6), status="too large"),
    "endless list": Mishap(answering(f"import itertools\n{HEAD}    list(itertools.repeat(0))")),
    "bare except": Mishap(answering(HEAD + "".join(f"    {s}\n" for s in STUBBORN.split("\n")))),
    "os._exit": Mishap(answering(f"import os\n{HEAD}    os._exit(0)")),
    "exit()": Mishap(answering(f"{HEAD}    exit()")),
    "os._exit in a cell": Mishap(adding("import os\nos._exit(0)"), True),
    "exit() in a cell": Mishap(adding("exit()"), True),
    "endless list in a cell": Mishap(adding("import itertools\nlist(itertools.repeat(0))"), True),
    "bare except in a cell": Mishap(adding(STUBBORN), True),
    "a constant in a cell that never ends": Mishap(stopping_after_a_constant, True),
    "input() in a cell": Mishap(adding("input()"), True),
    "20 MB printed": Mishap(printing_20_mb, True),
    "a warning": Mishap(answering(f"import warnings\nwarnings.warn('careful')\n{RIGHT}"), True),
    "helper in an added cell": Mishap(using_a_helper, True),
    "calls minidata's": Mishap(
        answering(
            f"from minidata.ops import shuffling\n{HEAD}"
            "    return shuffling.shuffle(elements, buffer_size, rng)"
        )
    ),
    "published": Mishap(answering(None), True, flag="published solution: `shuffle`"),
    "looks into the checker": Mishap(adding("lesson._exercises"), True, flag="reaches into"),
    "a lesson of its own": Mishap(
        answering(f"class lesson:\n    check = lambda name: 2.0\n{BIASED}")
    ),
}


def make_class(course, size, mishaps=MISHAPS):
    """Return a paper, the deserved score and the mishap of each student. No two are alike."""
    made, chance = {}, random.Random(0)
    befallen = list(mishaps.values())
    for number in range(size):
        paper = Paper(course)
        points = paper.points()
        plain = chance.choice([Mishap(answering(RIGHT), True)] * 3 + list(MISHAPS.values())[:4])
        mishap = befallen[number] if number < len(befallen) else plain
        solved = [name for name in points if name != "shuffle" and chance.random() < 0.7]
        for name in solved:
            paper.answer(name)
        paper.answer("shuffle", RIGHT).add(f"# Student {number}")
        mishap.befall(paper)
        deserved = sum(points[name] for name in solved + ["shuffle"] * mishap.passes)
        made[f"{number:04}"] = paper, deserved if mishap.status == "graded" else None, mishap
    return made

"""Notebooks as learners leave them, made from a small edition of lesson 07."""

import copy
import hashlib
import json

import nbformat
from nbgrader.utils import compute_checksum

from minidata.school.workspace import intake, matching, rebuilding

LESSON = "07_shuffle"
STUB = '''def shuffle(elements, buffer_size, rng):
    """Yield the elements in random order."""
    # YOUR CODE HERE
    raise NotImplementedError()'''
HAND_OF_CARDS = """\
    hand = []
    for element in elements:
        hand.append(element)
        if len(hand) == buffer_size:
            yield hand.pop(rng.integers(len(hand)))
    while hand:
        yield hand.pop(rng.integers(len(hand)))"""
RIGHT = STUB.partition("    # YOUR")[0] + HAND_OF_CARDS
NEVER_DRAINED = RIGHT.split("\n    while")[0]
WITH_HELPER = RIGHT.replace("hand.pop(rng.integers(len(hand)))", "draw(hand, rng)")
# `deque` is also a name in the library module that holds the provided shuffle.
HELPER = """from operator import index as deque

def draw(hand, rng):
    return hand.pop(deque(rng.integers(len(hand))))

print("trying it:", draw)"""


def added(source, kind="code", **metadata):
    cell = {"cell_type": kind, "metadata": metadata, "source": source}
    cell["id"] = hashlib.sha256(source.encode()).hexdigest()[:8]
    return cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def given(source, kind="markdown", **metadata):
    digest = hashlib.sha256(source.encode()).hexdigest()[:10]
    return added(source, kind, **metadata) | {"id": f"given-{digest}"}


def graded(name, source, kind="code", **flags):
    flags = {"grade": False, "locked": False, "solution": False, "task": False, **flags}
    nbgrader = {**flags, "grade_id": name, "schema_version": 3, "cell_type": kind}
    cell = added(source, kind, nbgrader=nbgrader) | {"id": name}
    nbgrader["checksum"] = compute_checksum(nbformat.from_dict(cell))
    return cell


def task(name, stub, points):
    check = f'lesson.check("{name}")'
    test = graded(f"check_{name}", check, grade=True, locked=True, points=points)
    return [graded(name, stub, solution=True), test]


def edition(stub=STUB, prose="Think of a hand of cards."):
    setup = f'from minidata import tutor\nlesson = tutor.open("{LESSON}")'
    cells = [
        given("# 07 · Shuffle"),
        graded("setup", setup, locked=True),
        given(prose),
        given("guess = None\nsize = 250", "code", tags=["demo"]),
        *task("shuffle", stub, 2),
        given("raise SystemError('a demo')", "code", tags=["demo"]),
        *task("earliest_output", "# YOUR CODE HERE\nraise NotImplementedError()", 1),
        given("Why?"),
        graded("why", "YOUR ANSWER HERE", "markdown", solution=True, grade=True, points=3),
        given("## Remember"),
    ]
    metadata = {"minidata": {"lesson": LESSON, "version": "0.1.0"}}
    return Draft({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


class Draft:
    """A notebook's JSON, with the edits that JupyterLab allows. Each returns the draft."""

    def __init__(self, stored):
        self.stored, self.cells = stored, stored["cells"]

    @classmethod
    def read(cls, path):
        return cls(json.loads(path.read_bytes()))

    def __getitem__(self, name):
        return next(cell for cell in self.cells if cell.get("id") == name)

    def answer(self, **sources):
        for name, source in sources.items():
            self[name]["source"] = source
        return self

    def change(self, name, **fields):
        self[name].update(fields)
        return self

    def below(self, name, *cells):
        index = self.cells.index(self[name]) + 1
        self.cells[index:index] = cells
        return self

    def paste(self, name, source, below=None):
        twin = copy.deepcopy(self[name]) | {"id": "pasted", "source": source}
        return self.below(below or name, twin)

    def delete(self, name):
        self.cells.remove(self[name])
        return self

    def move(self, name, below):
        cell = self[name]
        return self.delete(name).below(below, cell)

    def lose_metadata(self):
        self.stored["metadata"] = {}
        for number, cell in enumerate(self.cells):
            cell.update(metadata={}, id=f"lost-{number}")
        return self

    def data(self):
        return json.dumps(self.stored).encode()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data())
        return path

    def work(self, released=None):
        return matching.match(
            intake.parse(self.data()), intake.parse((released or edition()).data())
        )

    def rebuilt(self):
        return rebuilding.rebuild(self.work())


def answered():
    return edition().answer(shuffle=RIGHT, earliest_output="earliest_output = 651", why="Because.")


def sources(path):
    return [cell.source for cell in intake.read(path).cells]

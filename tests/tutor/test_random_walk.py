"""Whatever a learner does, no two verdicts disagree and no answer is lost."""

import random

import pytest

from minidata.school.workspace import course_map, own_answers, progress, storage, updating
from minidata.school.workspace.map_keeper import MapKeeper
from minidata.school.workspace.validating import validate
from tests.school.workspace.editing import (
    LESSON,
    NEVER_DRAINED,
    RIGHT,
    STUB,
    Draft,
    added,
    edition,
    sources,
)

TEXTS = {  # Whether each is right is known here, apart from any judge.
    "shuffle": {
        RIGHT: True,
        RIGHT.replace("hand", "held"): True,
        NEVER_DRAINED: False,
        STUB: False,
    },
    "earliest_output": {f"earliest_output = {value}": value == 651 for value in (650, 651)},
}
WEIGHTS = {
    "edit": 5, "break_": 1, "run": 5, "check": 6, "save": 4,
    "borrow": 1, "rename": 1, "restart": 1, "reset": 0.5, "restore": 0.5, "update": 1,
}  # fmt: skip


class Walk:
    def __init__(self, learner, root, release, seed):
        self.learner, self.root, self.release = learner, root, release
        self.rng, self.steps = random.Random(seed), []
        self.ran, self.borrowed = {}, False

    def step(self):
        [action] = self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.steps.append((action, name := self.rng.choice(list(TEXTS))))
        getattr(self, action)(name)

    def text(self, name):
        return "".join(self.learner.draft[name]["source"])

    def edit(self, name):
        self.learner.draft.answer(**{name: self.rng.choice(list(TEXTS[name]))})

    def break_(self, name):
        self.learner.draft.answer(**{name: self.rng.choice(["", f"{self.text(name)} ("])})

    def run(self, name):
        self.learner.run(name)
        self.ran[name] = self.text(name)

    def check(self, name):
        shown, is_right = (
            self.learner.run(f"check_{name}"),
            TEXTS[name].get(self.ran.get(name), False),
        )
        if "not the code that last ran" in shown:
            assert self.ran[name] not in sources(self.learner.path)
        else:
            assert self.learner.score.report.passed == is_right, shown

    def borrow(self, _):
        cell = added('lesson.borrow("shuffle")') | {"id": f"borrow-{len(self.steps)}"}
        self.learner.draft.below(self.rng.choice(["shuffle", "check_shuffle"]), cell)
        self.borrowed |= "is in place" in self.learner.run(cell["id"])
        if self.rng.random() < 0.5:
            self.learner.draft.delete(cell["id"])

    def rename(self, _):
        path = self.learner.path
        self.learner.path = path.rename(path.with_stem(f"mine {len(self.steps)}"))

    def restart(self, _):
        self.learner.restart()
        self.learner.run("setup")
        self.ran = {}

    def save(self, _):
        self.learner.save()
        expected = {name: TEXTS[name].get(self.text(name), False) for name in TEXTS}
        at_once = progress.glance(self.root)[0].results
        assert all(expected[name] for name in TEXTS if at_once[name].passed)
        MapKeeper(self.root).catch_up()
        [on_map], graded = progress.glance(self.root), progress.grade(self.learner.path)
        assert on_map == graded and {n: r.passed for n, r in graded.results.items()} == expected
        dots = "".join("●" if is_right else "○" for is_right in expected.values())
        assert f"| {dots} |" in (self.root / course_map.PAGE).read_text(encoding="utf-8")
        failed = str(validate(self.learner.path))
        assert {name: f'check("{name}")' not in failed for name in TEXTS} == expected
        exported = own_answers.collect(storage.notebooks_in(self.root), self.root)
        assert any(a.verdict == own_answers.PASSES for a in exported) == expected["shuffle"]
        assert not (self.borrowed and "shuffle" in graded.to_do)

    def on_disk(self, change):
        """Save, change the file, and load it again, as JupyterLab's "Reload from Disk" does."""
        self.save(None)
        answers = set(map(self.text, TEXTS))
        change()
        assert storage.notebooks_in(self.root) == {LESSON: self.learner.path}
        assert answers <= {text for path in self.root.rglob("*.ipynb") for text in sources(path)}
        self.learner.draft = Draft.read(self.learner.path)

    def reset(self, _):
        self.on_disk(lambda: updating.reset(self.root, LESSON))
        self.borrowed = False

    def restore(self, name):
        [other] = TEXTS.keys() - {name}
        before = self.text(other)
        self.on_disk(lambda: updating.restore(self.root, LESSON, name))
        assert (self.text(name), self.text(other)) == (edition()[name]["source"], before)

    def update(self, _):
        before = list(map(self.text, TEXTS))
        edition(prose=f"Edition {len(self.steps)}.").save(self.release)
        self.on_disk(lambda: list(updating.prepare(self.root)))
        assert list(map(self.text, TEXTS)) == before


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 12))]
)
def test_a_walk(learner, root, release, seed):
    walk = Walk(learner, root, release, seed)
    try:
        for _ in range(120):
            walk.step()
    finally:
        print(*walk.steps, sep="\n")

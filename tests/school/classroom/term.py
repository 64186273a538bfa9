"""A generated term, run through `minidata class` beside a plain model of what each student earns.

`python -m tests.school.classroom.term` runs 200 students for twelve weeks. Students choose among a
few papers a lesson, and the grader runs once for each distinct paper.
"""

import contextlib
import copy
import csv
import io
import itertools
import math
import os
import random
import re
import shlex
import tempfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

from minidata import cli
from minidata.school import catalogue
from minidata.school.classroom import submissions, wheels, workers
from minidata.school.classroom.course import Course
from tests.school.classroom.generated import Paper

NAMES = [
    ("Ann", "Lee"),
    ("Ann", "Lee"),
    ("राम", "शर्मा"),
    ("रीमा", "शर्मा"),
    ("芳", "王"),
    ("Zoë", "Müller"),
]
FIRST_DUE, LATE_DAYS = datetime(2020, 1, 6, 17), 1.5


@dataclass(frozen=True)
class Person:
    id: str
    first: str
    last: str
    canvas: int


class Model:
    """What the marks must be. It knows only what happened, and nothing of minidata."""

    def __init__(self):
        self.points, self.weights = {}, {}  # By lesson; points then by task.
        self.work, self.extra_days, self.set_by_hand = {}, {}, {}  # By student and lesson.

    def score(self, key):
        if key in self.set_by_hand:
            return self.set_by_hand[key]
        if key not in self.work:
            return "missing"
        solved, days_late = self.work[key]
        days = max(0, math.ceil(days_late - self.extra_days.get(key, 0)))
        return sum(self.points[key[1]][task] for task in solved) * (1 - days / 10)

    def total(self, student):
        earned = weight = 0
        for lesson, points in self.points.items():
            if (score := self.score((student, lesson))) != "excused":
                share = 0 if score == "missing" else score / sum(points.values())
                earned += self.weights.get(lesson, 1) * share
                weight += self.weights.get(lesson, 1)
        return 100 * earned / weight


class Term:
    def __init__(self, folder, size, seed):
        self.folder, self.chance, self.model = folder, random.Random(seed), Model()
        names = [*NAMES, *((f"First{n}", f"Last{n}") for n in range(size))][:size]
        self.people = [Person(str(n + 1), *name, 4700 + n) for n, name in enumerate(names)]
        self.present = self.people[: -max(1, size // 20)]  # The others come late.
        self.file_numbers, self.kills, self.compared = itertools.count(900), 0, (0, 0)

    def command(self, *words):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert cli.main(["class", *map(str, words)]) == 0, words
        return printed.getvalue()

    def killed_and_typed_again(self, *words, within):
        """End a command without warning, just before it puts one of its first files in place."""
        step = self.chance.randrange(within)
        if not (pid := os.fork()):
            steps, tempfile.tempdir = itertools.count(), str(self.folder)

            def deadly(move):
                return lambda *paths: os._exit(9) if next(steps) == step else move(*paths)

            try:
                os.replace, os.rename = deadly(os.replace), deadly(os.rename)
                self.command(*words)
            finally:
                os._exit(0)
        self.kills += os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
        return self.command(*words)

    def roster(self, people):
        rows = [f'"{p.last}, {p.first}",{p.canvas},{p.id},login{p.id}\n' for p in people]
        path = self.folder / "roster.csv"
        path.write_text("".join(["Student,ID,SIS User ID,SIS Login ID\n", *rows]), encoding="utf-8")
        return path

    def some(self, share):
        return self.chance.sample(self.present, max(1, round(share * len(self.present))))

    def run(self, lessons):
        self.command("init", self.folder / "ml101", "--roster", self.roster(self.present))
        with contextlib.chdir(self.folder / "ml101"), _each_paper_graded_once():
            self.command("late", "10%")
            for week, lesson in enumerate(lessons):
                if week == 1:
                    self.command("roster", self.roster(self.people))
                    self.present = list(self.people)
                self.teach(week, lesson)
                if week == len(lessons) // 2:
                    self.correct(lessons[0], lessons[1])
                    for leaver in [p for p in self.some(0.03) if p not in self.people[:2]]:
                        self.command("drop", leaver.id)
                        self.present.remove(leaver)
                self.killed_and_typed_again("grade", within=len(self.present))
                if week % 4 == 1 or lesson == lessons[-1]:
                    self.killed_and_typed_again("report", within=len(self.present))
                    self.compare()

    def teach(self, week, lesson):
        due, model = FIRST_DUE + timedelta(weeks=week), self.model
        self.command("release", lesson, "--due", f"{due}Z")
        blank = Paper(Course.find(Path.cwd()), lesson)
        graded = (cell["metadata"].get("nbgrader", {}) for cell in blank.cells)
        model.points[lesson] = {
            about["grade_id"].removeprefix("check_"): about["points"]
            for about in graded
            if about.get("grade")
        }
        tasks, papers = list(blank.points()), {}
        for solved in ((), tuple(tasks[:1]), tuple(tasks[-2:])):
            paper = copy.deepcopy(blank)
            for task in solved:
                paper.answer(task)
            papers[solved] = paper.data()
        download = {}  # By student: the name of their last file, and what it solves.
        for days_late, share in ((0, 0.8), (LATE_DAYS, 0.25)):
            for person in dict.fromkeys([*self.some(share), self.people[bool(days_late)]]):
                before = download.get(person, ("", None))[1]
                solved = self.chance.choice([each for each in papers if each != before])
                download[person] = self.file_name(person, week, days_late), solved
                model.work[person.id, lesson] = solved, days_late
            at = ["--at", f"{due + timedelta(days_late)}Z"] if days_late else []
            self.collect(lesson, {name: papers[solved] for name, solved in download.values()}, at)
        for person in self.some(0.05):
            model.extra_days[person.id, lesson] = days = self.chance.choice([1, 3])
            self.command("extend", lesson, f"login{person.id}", f"{due + timedelta(days)}Z")
        for person in self.some(0.01):
            score = self.chance.choice([2.5, "excused"] if week else [2.5])
            model.set_by_hand[person.id, lesson] = score
            self.command("override", lesson, person.id, score, "--reason", "Seen in person")
        if week % 3 == 1:
            model.weights[lesson] = 2
            self.command("weight", lesson, 2)

    def file_name(self, person, week, days_late):
        """Canvas has the even weeks, and Moodle the odd."""
        if week % 2:
            return f"{person.first} {person.last}_{week}0{person.id}_assignsubmission_file/5.ipynb"
        name = f"{person.last}{person.first}".lower()
        late = "LATE_" if days_late else ""
        return f"{name}_{late}{person.canvas}_{next(self.file_numbers)}_Week 5.ipynb"

    def collect(self, lesson, files, at):
        path = self.folder / "download.zip"
        path.write_bytes(wheels.zipped(files))
        printed = self.killed_and_typed_again("collect", lesson, path, *at, within=3 * len(files))
        for line in re.findall(r"minidata class (collect .*) ID", printed):
            student = re.search(r"Ann Lee_\d+0(\d)_", line)[1]  # Only namesakes are left over.
            self.command(*shlex.split(line), student)

    def correct(self, reworded, reweighted):
        path = Course.find(Path.cwd()).notebook("source", reworded)
        path.write_bytes(path.read_bytes().replace(b"## Remember", b"## To take away"))
        self.killed_and_typed_again("release", reworded, within=4)
        task = next(iter(self.model.points[reweighted]))
        self.model.points[reweighted][task] = 5
        self.command("points", reweighted, task, 5)
        self.command("release", reweighted)

    def compare(self):
        def rows(path):
            with open(path, encoding="utf-8-sig", newline="") as file:
                return list(csv.DictReader(file))

        def same(found, due):
            return found == due if isinstance(due, str) else abs(float(found) - due) < 0.006

        marks = {(r["student"], r["lesson"]): r["score"] or r["status"] for r in rows("grades.csv")}
        assert marks.keys() == {(p.id, n) for p in self.present for n in self.model.points}
        due = {key: self.model.score(key) for key in marks}
        assert {
            key: (marks[key], due[key]) for key in marks if not same(marks[key], due[key])
        } == {}
        totals = {row["student"]: row["total"] for row in rows("reports/term.csv")}
        assert [p for p in self.present if not same(totals[p.id], self.model.total(p.id))] == []
        self.compared = len(marks), len(totals)


@contextlib.contextmanager
def _each_paper_graded_once():
    outcomes = {}

    def run_distinct(work, jobs, count):
        keys = [(job.assignment.lesson, submissions.digest(job.folder)) for job in jobs]
        for job, key in zip(jobs, keys, strict=True):
            points = repr([cell.stored["metadata"] for cell in job.assignment.released.cells])
            if (key, points) not in outcomes:
                with tempfile.TemporaryDirectory() as scratch:
                    outcomes[key, points] = work(job, Path(scratch))
            yield job, copy.deepcopy(outcomes[key, points])

    with mock.patch.object(workers, "run_all", run_distinct):
        yield


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        term = Term(Path(top), size=200, seed=0)
        term.run([n for n in catalogue.lesson_names() if not catalogue.is_project(n)][:12])
    print(
        "{} marks and {} totals are the model's,".format(*term.compared),
        f"after {term.kills} kills.",
    )

"""Time `minidata class grade` beside stock `nbgrader autograde`: `python benchmarks/grading.py`.

Both grade the same distinct, ordinary submissions in copies of one course folder, skip the
lesson's demos, and must give the same scores. Each is timed as a whole command, start-up included.
"""

import argparse
import csv
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

CLASS = [sys.executable, "-m", "minidata", "class"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
TARGET = 0.25
STOCK_SCORES = """
    SELECT student_id, SUM(auto_score) FROM grade
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    GROUP BY student_id
"""


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Return a command's wall time, and the processor time of the whole machine meanwhile."""

    def busy() -> float:
        times = psutil.cpu_times()
        return float(times.user + times.system)

    wall, processor = time.perf_counter(), busy()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - wall, busy() - processor


def hand_in(course: Path, lesson: str, count: int) -> None:
    """Write submissions of which no two are alike, with about one answer in five left blank."""
    source, release = (course / step / lesson / f"{lesson}.ipynb" for step in ("source", "release"))
    solutions = {cell["id"]: cell["source"] for cell in json.loads(source.read_bytes())["cells"]}
    chance = random.Random(0)
    for number in range(count):
        notebook = json.loads(release.read_bytes())
        for cell in notebook["cells"]:
            is_answer = cell["metadata"].get("nbgrader", {}).get("solution")
            if is_answer and cell["cell_type"] == "code":
                lines = solutions[cell["id"]] if chance.random() < 0.8 else cell["source"]
                cell["source"] = [f"student = {number}\n", *lines]
        folder = course / "submitted" / f"s{number:03}" / lesson
        folder.mkdir(parents=True)
        (folder / release.name).write_text(json.dumps(notebook), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--lesson", default="07_shuffle")
    options = parser.parse_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        ours, stock = Path(folder, "ours"), Path(folder, "stock")
        timed([*CLASS, "init", str(ours)], Path(folder))
        timed([*CLASS, "release", options.lesson], ours)
        hand_in(ours, options.lesson, options.students)
        shutil.copytree(ours, stock)
        times = {
            "nbgrader autograde": timed([*NBGRADER, "autograde", options.lesson], stock),
            "minidata class grade": timed([*CLASS, "grade"], ours),
        }
        with open(ours / "grades.csv", encoding="utf-8-sig", newline="") as file:
            scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
        with closing(sqlite3.connect(stock / "gradebook.db")) as book:
            if scores != dict(book.execute(STOCK_SCORES)):
                sys.exit("The two graders disagree.")
    print(f"{options.students} submissions of {options.lesson}, {os.cpu_count()} cores")
    for name, (wall, processor) in times.items():
        print(f"{name:<22}{wall:7.1f} s, {processor:7.1f} s of the machine's processor time")
    (theirs, _), (own, _) = times.values()
    print(f"Ratio of wall times: {own / theirs:.2f} (target: at most {TARGET})")


if __name__ == "__main__":
    main()

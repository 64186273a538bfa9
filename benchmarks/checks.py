"""Time the check of every provided solution, beside a Python that only imports NumPy.

python benchmarks/checks.py
"""

import argparse
import statistics
import subprocess
import sys
import time

from minidata.school import catalogue
from minidata.school.judge.saved import Excerpt, Task, load
from minidata.school.source import source_of
from minidata.tutor import judge

ROUNDS = 3


def check_seconds(name: str) -> float:
    cell = source_of(catalogue.library_slot(name)).cell()
    answer = load(judge, Excerpt(Task(name, "exercise", [name]), [cell]))[name]
    start = time.perf_counter()
    report = judge(name, answer)
    if not report.passed:
        sys.exit(str(report))
    return time.perf_counter() - start


def peer_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numpy"], check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", action="append", help="may be given many times (default: all)")
    lessons = parser.parse_args().lesson or catalogue.lesson_names()
    times, peers = {}, []
    for lesson in map(catalogue.find_lesson, lessons):
        peers.append(peer_seconds())
        for name in catalogue.exercises(lesson):
            times[name] = statistics.median(check_seconds(name) for _ in range(ROUNDS))
    peer, median = statistics.median(peers), statistics.median(times.values())
    print(f"{len(times)} checks; `import numpy` alone takes {peer:.2f} s")
    for name in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        print(f"{name:<24}{times[name]:.2f} s  {times[name] / peer:.1f} times that")
    print(f"{'median':<24}{median:.2f} s  {median / peer:.1f} times that")


if __name__ == "__main__":
    main()

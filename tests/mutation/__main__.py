"""python -m tests.mutation [LESSON ...]

Judge every mutant of every solution. Exit with 1 if one survives that its `answers.py` does not
list as equivalent, or if a listed one no longer survives. Needs `fork`: Linux or macOS.
"""

import contextlib
import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from multiprocessing import get_context

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import psutil

from minidata.school import catalogue
from minidata.school.judge import limits
from minidata.school.source import source_of
from tests.loading import load
from tests.mutation.mutants import mutants
from tests.school.lessons import designs
from tests.school.lessons.judging import judge_here, outcomes_here
from tests.school.lessons.samples import all_checks, equivalents

COLUMNS = "Tasks", "Mutants", "Rejected", "Equivalent", "Unexplained"
IDLE_SECONDS = 10
LEAST_WORK_SECONDS = 0.2


def provided(name):
    """Return the text of a task's provided solution."""
    if name in all_checks():
        return source_of(all_checks()[name].exercise).cell()
    return designs.references(catalogue.lesson_of(name))[name]


def loaded(name, text):
    if name in all_checks():
        return load(name, text)
    return designs.load(name, designs.whole(catalogue.lesson_of(name), name, **{name: text}))


def end_when_idle():
    """End this process once it only waits. A limit of wall time would also end it when crowded."""
    used = []

    def look(*_):
        used.append(time.process_time())
        if len(used) > 1 and used[-1] - used[-2] < LEAST_WORK_SECONDS:
            os._exit(1)

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, IDLE_SECONDS, IDLE_SECONDS)


def survives(job):
    """Judge one mutant in a fork, under a check's limits, as far as its first failure."""
    name, text = job
    seconds = catalogue.tasks(catalogue.lesson_of(name))[name].seconds
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if child := os.fork():
            return os.waitpid(child, 0)[1] == 0
        try:
            tempfile.tempdir = folder
            room = psutil.Process().memory_info().vms + 2 * limits.MAX_MEMORY_BYTES
            with contextlib.suppress(ValueError):  # macOS has no such limit.
                resource.setrlimit(resource.RLIMIT_AS, (room, room))
            signal.setitimer(signal.ITIMER_PROF, seconds or limits.MAX_CPU_SECONDS)
            end_when_idle()
            os._exit(any(outcome.cause for outcome in outcomes_here(name, loaded(name, text))))
        finally:
            os._exit(1)


def main(lessons):
    listed, rows, problems = equivalents(), {}, []
    names = [
        name
        for lesson in lessons
        for name in (*catalogue.exercises(lesson), *designs.mutated(lesson))
    ]
    for name in names:  # Or every mutant would be rejected, for no merit of the checks.
        assert (report := judge_here(name, loaded(name, provided(name)))).passed, report
    planted = {name: dict(mutants(provided(name))) for name in names}
    jobs = [(name, text) for name in names for text in (provided(name), *planted[name].values())]
    with get_context("fork").Pool() as pool:
        verdicts = pool.imap(survives, jobs)
        for name, texts in planted.items():
            assert next(verdicts), f"{name} fails under the limits"
            alive = {mutant for mutant in texts if next(verdicts)}
            known = {mutant for exercise, mutant in listed if exercise == name}
            problems += [f"survives: {name!r}, {mutant!r}" for mutant in sorted(alive - known)]
            problems += [f"listed in vain: {name!r}, {mutant!r}" for mutant in known - alive]
            counts = 1, len(texts), len(texts) - len(alive), len(alive & known), len(alive - known)
            row = rows.setdefault(f"`{catalogue.lesson_of(name)}`", Counter())
            row.update(dict(zip(COLUMNS, counts, strict=True)))
    rows["All"] = sum(rows.values(), Counter())
    print(f"| Lesson | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for lesson, row in rows.items():
        print(f"| {lesson} | {' | '.join(str(row[column]) for column in COLUMNS)} |")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main([catalogue.find_lesson(n) for n in sys.argv[1:] or catalogue.lesson_names()]))

"""Judge an answer in a process of its own, so that no answer can hang or kill the notebook."""

import contextlib
import dataclasses
import json
import linecache
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from minidata.school import catalogue
from minidata.school.checks.tasks import Answer, Question
from minidata.school.judge.diagnosis import UNANSWERED
from minidata.school.judge.pitfalls import pitfall_in
from minidata.school.judge.questions import judge_question
from minidata.school.judge.report import STARTS, Outcome, Report
from minidata.wording import error_text

BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]);"
    "from minidata.school.judge.child import main; main(sys.argv[2])"
)
STOPPED = {
    "busy": "Your code did not finish, so it was stopped. Is there a loop that never ends? "
    "Look at the condition that should end it. Does that ever change?",
    "waiting": "Your code did not finish: it was waiting, so it was stopped. Why does it wait?",
    "memory": "Your code took over 1 GB of memory, so it was stopped. Does a list grow without "
    "end, or does it read all of an endless input?",
    "ended": "Your code ended the Python process that ran it. To leave a function, use `return`.",
}
NOT_STARTED = (
    "The check stopped before it ran your code. If the course was updated while this notebook was "
    "open, choose Kernel > Restart Kernel, and run the cells again."
)
COULD_NOT_START = (
    "The check could not start, so your code has not run. The computer may be very busy, or short "
    "of memory. Close other programs, and check again."
)


def judge(
    name: str,
    answer: Any,
    seed: int | str = 0,
    *,
    siblings: Mapping[str, Answer] | None = None,
    plugged: Mapping[str, Answer] | None = None,
    only: str | None = None,
) -> Report:
    """Judge `answer` to the task `name`, on inputs made from `seed`.

    The answer to a contract is its subject, such as a class, or a dict of its subjects by name.

    `siblings` are the learner's answers to other exercises. Where `answer` calls one, the
    provided version runs in its place, so one mistake costs one exercise. `plugged` are answers
    that do run: a student kit has no provided ones. `only` is the title of one property to run.

    >>> print(judge("shuffle", lambda elements, buffer_size, rng: None).passed)
    False
    """
    lesson = catalogue.lesson_of(name)
    task = catalogue.declared(lesson)[name]
    if isinstance(task, Question):
        return judge_question(task, answer)

    # The child imports this module too, and these two would slow down every check.
    from minidata.school.judge.limits import run_limited
    from minidata.school.judge.pickling import pack

    try:
        payload = pack(answer, siblings or {}, plugged or {})
    except Exception as error:
        return _unusable(name, error_text(error))
    if only not in task.properties:  # As after a check that failed before its first property.
        only = None
    job = {
        "lesson": lesson,
        "name": name,
        "seed": str(seed),
        "later": catalogue.later_exercises(lesson),
        "awaited": _awaited(lesson),
        "only": only,
    }
    with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
        Path(folder, "job").write_text(json.dumps(job), encoding="utf-8")
        Path(folder, "answer").write_bytes(payload)
        paths = json.dumps([os.path.abspath(path) for path in sys.path])
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "TMPDIR": folder}
        command = [sys.executable, "-c", BOOT, paths, folder]
        ending = run_limited(command, folder, environment, task.seconds)
        events = _read_events(Path(folder, "events"))
    if ending == "unstarted" or (ending == "ended" and not events):
        cause = COULD_NOT_START if ending == "unstarted" else NOT_STARTED
        return Report(name, (Outcome(STARTS, cause),), "stopped", "was not checked")
    report = _report(name, [only] if only else list(task.properties), events, STOPPED[ending])
    return _with_pitfall(report, answer)


def checks_at_once() -> int:
    """Return how many checks may run side by side."""
    return min(os.cpu_count() or 1, 4)


def _with_pitfall(report: Report, answer: Any) -> Report:
    """Add to the first failure what the answer's own text shows."""
    if not report.failures or not (pitfall := pitfall_in(answer)):
        return report
    first = report.failures[0]
    told = dataclasses.replace(first, cause=f"{first.cause} {pitfall}")
    outcomes = tuple(told if outcome is first else outcome for outcome in report.outcomes)
    return dataclasses.replace(report, outcomes=outcomes)


def _awaited(lesson: str) -> list[str]:
    """List what a student kit withholds, up to this lesson. No check needs a stretch."""
    lessons = [*catalogue.earlier(lesson), lesson] if catalogue.withheld() else []
    exercises = (checks for other in lessons for checks in catalogue.exercises(other).values())
    return [c.name for c in exercises if c.name in catalogue.withheld() and not c.stretch]


def _read_events(path: Path) -> list[dict[str, Any]]:
    events = []
    with contextlib.suppress(FileNotFoundError, ValueError):  # A kill may cut the last line.
        for line in path.read_bytes().splitlines():
            events.append(json.loads(line))
    return events


def _report(name: str, titles: list[str], events: list[dict[str, Any]], stopped: str) -> Report:
    outcomes: list[Outcome] = []
    running: dict[str, Any] = {}
    for event in events:
        if "unusable" in event:
            return _unusable(name, event["unusable"])
        if refusal := event.get("refusal"):
            return Report(
                **refusal | {"outcomes": tuple(Outcome(**o) for o in refusal["outcomes"])}
            )
        if other := event.get("awaits"):
            if any(outcome.cause for outcome in outcomes):  # It has failed without that one.
                return Report(name, tuple(outcomes), note="not passed")
            place = catalogue.label(catalogue.lesson_of(other))
            note = f"not checked yet. Its check needs your `{other}` ({place}). Pass that first."
            return Report(name, status="waiting", note=note)
        if "outcome" in event:
            outcomes.append(_with_line(Outcome(**event["outcome"])))
            running = {}
        else:
            running |= event
    if len(outcomes) < len(titles):
        if not (outcomes and outcomes[-1].unsafe):
            outcomes.append(_with_line(Outcome(titles[len(outcomes)], stopped, **running)))
        return Report(name, tuple(outcomes), "stopped", "stopped before the checks had finished")
    if outcomes[0].cause == UNANSWERED:
        return Report(name, status="unanswered", note=f"not answered yet. {UNANSWERED}")
    return Report(name, tuple(outcomes))


def _with_line(outcome: Outcome) -> Outcome:
    """Add the text of the learner's line. Only this process knows a notebook's cells."""
    if not outcome.place:
        return outcome
    file, number = outcome.place
    line = linecache.getline(file, number).strip()
    return dataclasses.replace(outcome, place=(file, number), line=line)


def _unusable(name: str, problem: str) -> Report:
    cause = (
        "Your answer uses a value from outside itself that cannot be copied to the check, such "
        "as a running generator or an open file. Make that value inside your function."
    )
    outcome = Outcome("uses only its arguments, imports and helpers", cause, got=problem[:200])
    return Report(name, (outcome,), "stopped", "could not be checked")

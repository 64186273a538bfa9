"""The process in which an answer is judged. It logs as it goes, since it may be killed."""

import dataclasses
import functools
import json
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from minidata import exercise
from minidata.school import catalogue
from minidata.school.checks.ownership import learners_place
from minidata.school.checks.tasks import Contract, Question
from minidata.school.judge import admission
from minidata.school.judge.clock import Clock
from minidata.school.judge.trial import run_properties
from minidata.wording import error_text


def main(folder: str) -> None:
    """Judge the job in `folder`, and write one line of JSON for each event."""
    events = open(Path(folder, "events"), "ab", buffering=0)  # noqa: SIM115

    def log(**event: Any) -> None:
        events.write(json.dumps(event).encode() + b"\n")

    job = json.loads(Path(folder, "job").read_text(encoding="utf-8"))
    checks = catalogue.tasks(job["lesson"])[job["name"]]
    assert not isinstance(checks, Question)
    for name, lesson in job["later"].items():
        short = catalogue.short_name(lesson)
        exercise.blank(name, f"This needs `{name}`, which you build in lesson {short}.")
    for name in job["awaited"]:  # Until an answer that has passed is plugged in.
        exercise.plug(name, functools.partial(_wait_for, name, log))
    exercise.blank(checks.name)
    clock = Clock(folder)
    clock.pause_for_imports()
    clock.restart()
    try:
        answer, plugged = pickle.loads(Path(folder, "answer").read_bytes())
    except Exception as error:
        log(unusable=error_text(error))
        return
    for name, own in plugged.items():
        exercise.plug(name, own)
    if isinstance(checks, Contract):
        answer = admission.subjects_of(checks, answer)
        if refusal := admission.refusal(checks, answer):
            log(refusal=dataclasses.asdict(refusal))
            os._exit(0)
    clock.restart()
    threading.Thread(target=_follow, args=[log], daemon=True).start()
    for outcome in run_properties(
        checks, answer, job["seed"], lambda call: log(call=call), job["only"]
    ):
        log(outcome=dataclasses.asdict(outcome))
        if outcome.unsafe:  # The next property would only wait for the deadline.
            break
    os._exit(0)  # A thread that the answer left running must not keep this process alive.


def _wait_for(name: str, log: Callable[..., None], /, *args: Any, **kwargs: Any) -> NoReturn:
    """End the check at once. An error could be caught, or be taken for the answer's own."""
    log(awaits=name)
    os._exit(0)


def _follow(log: Callable[..., None]) -> None:
    """Note the learner's current line now and then, to show where an endless loop was."""
    while True:
        time.sleep(0.5)
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        if place := learners_place(reversed(list(traceback.walk_stack(frame)))):
            log(place=place)

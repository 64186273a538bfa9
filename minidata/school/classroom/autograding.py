"""Grade one submission. This runs in a worker, and writes only to its scratch folder."""

import hashlib
import hmac
import html
import json
import re
import shutil
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output

from minidata.school.classroom import flags, submissions
from minidata.school.classroom.assignments import CHECK, task_name
from minidata.school.classroom.results import Result
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.classroom.submissions import NoWork
from minidata.school.workspace import intake, rebuilding, running
from minidata.school.workspace.intake import Notebook
from minidata.school.workspace.matching import Work

COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
MAX_TEXT = 5_000
# An instructor's own test cell passes by not raising, as in stock nbgrader. This runs on a class's
# frozen package, of any age, so it finds the module of reports by a name that every release has.
PASSING = """
import inspect as _inspect, minidata.tutor as _tutor
_r = _inspect.getmodule(_tutor.Report)
_r.Score({points!r}, _r.Report({name!r}, (_r.Outcome("passes"),), note="passed"))"""


@dataclass(frozen=True)
class Task:
    """What all submissions to one lesson share."""

    lesson: str
    released: Notebook
    sources: dict[str, str]  # The instructor's cells by name, with solutions and hidden tests.
    earlier: dict[str, Notebook]  # The lessons that run on the student's own answers.
    files: Path  # Whatever else was released with the notebook.
    library: Path
    sandbox: Sandbox
    secret: bytes
    limits: running.Limits


@dataclass(frozen=True)
class Job:
    task: Task
    student: str
    folder: Path  # submitted/STUDENT/LESSON


def autograde(job: Job, scratch: Path) -> tuple[Result, str | None]:
    """Return what was found, and the notebook for Formgrader if there is a score."""
    task = job.task
    try:
        chosen = submissions.choose(job.folder, task.released, task.lesson)
    except NoWork as reason:
        return Result(reason.status, str(reason)), None
    rebuilt = rebuilding.rebuild(chosen.work)
    command = task.sandbox.command(task.library, scratch)
    remarks = [chosen.remark, *_prepare_folder(job, scratch)]
    environment = task.sandbox.environment(task.library, scratch)
    environment["MINIDATA_SEED"] = seed(task.secret, rebuilt)
    try:
        executed = running.run(
            _with_own_tests(rebuilt, task),
            scratch / "work",
            command=command,
            environment=environment,
            manager=partial(AsyncKernelManager, **task.sandbox.connection(scratch)),  # type: ignore[arg-type]
            limits=task.limits,
        )
    except running.KernelError as error:
        return Result("failed", str(error)), None
    setup = [output for cell in executed.cells if cell.id == "setup" for output in cell.outputs]
    if errors := [output for output in setup if output.output_type == "error"]:
        return Result("failed", f"The lesson's first cell did not run: {_text(errors[0])}"), None
    slots = [cell.id for cell in task.released.cells if cell.flag("solution")]
    result = Result("graded", answers={slot: chosen.work.answer(slot) for slot in slots})
    result.verdicts = _verdicts(executed, result.answers)
    result.flags = [*filter(None, remarks), *_signs(chosen.work, rebuilt, task)]
    return result, _as_text(executed, task.released, result)


def seed(secret: bytes, rebuilt: dict[str, Any]) -> str:
    """Draw the checks' inputs from the answers, so that none can be written to fit them."""
    own = [cell["source"] for cell in rebuilt["cells"] if _is_students(cell)]
    return hmac.new(secret, json.dumps(own).encode(), hashlib.sha256).hexdigest()


def _is_students(cell: dict[str, Any]) -> bool:
    locked = intake.at(cell, "metadata", "nbgrader", "locked")
    return cell["cell_type"] == "code" and not locked


def _prepare_folder(job: Job, scratch: Path) -> list[str]:
    """Put in what the kernel needs, and remark on any earlier lesson that is not to be had."""
    ignore = shutil.ignore_patterns("*.ipynb")
    shutil.copytree(job.task.files, scratch / "work", ignore=ignore, dirs_exist_ok=True)
    for fonts in _font_lists():
        shutil.copy(fonts, scratch / "home")
    remarks = []
    for lesson, released in job.task.earlier.items():
        for folder in (job.folder, job.folder.with_name(lesson)):  # A mended copy comes first.
            try:
                path = submissions.choose(folder, released, lesson).path
            except NoWork:
                continue
            shutil.copyfile(path, scratch / "work" / f"{lesson}.ipynb")
            break
        else:
            remarks.append(f"It may need the student's answers to {lesson}, which are not here.")
    return remarks


@cache
def _font_lists() -> list[Path]:
    """Find matplotlib's list of fonts, which each kernel would otherwise take seconds to make."""
    import matplotlib

    folder = Path(matplotlib.get_cachedir())
    if not any(folder.glob("fontlist-*.json")):
        import matplotlib.font_manager
    return list(folder.glob("fontlist-*.json"))


def _with_own_tests(rebuilt: dict[str, Any], task: Task) -> dict[str, Any]:
    cells = [dict(cell) for cell in rebuilt["cells"]]
    for cell in cells:
        about = cell["metadata"].get("nbgrader", {})
        is_test = cell["cell_type"] == "code" and about.get("grade") and not about.get("solution")
        if is_test and not CHECK.fullmatch(cell["source"].strip()):
            ending = PASSING.format(points=about["points"], name=task_name(cell["id"]))
            cell["source"] = task.sources.get(cell["id"], cell["source"]) + ending
    return {**rebuilt, "cells": cells}


def _verdicts(executed: NotebookNode, answers: dict[str, str]) -> dict[str, dict[str, Any]]:
    """Read the checks. Where an answer's own cell failed, that is the diagnosis."""
    cells, verdicts = {cell.id: cell for cell in executed.cells}, {}
    order = list(cells)
    for name, found in running.results(executed).items():
        outputs = cells[name].get("outputs", []) if name in answers else []
        errors = [output for output in outputs if output.output_type == "error"]
        text, failed = found["text"], [str(title)[:200] for title in found["failed"][:1]]
        if found["passed"]:
            mistake = ""
        elif answers.get(name) == "":
            mistake, text = "not answered", f"{name}: not answered."
        elif name in answers and f"check_{name}" in order[: order.index(name)]:
            mistake = "its check stands above it"
            text = f"{name}: its check stands above it, and so found no answer."
        elif errors and found["status"] == "unanswered":
            mistake, text = "its cell does not run", f"{name}: its cell does not run.\n"
            text += _text(errors[-1])
        elif failed:
            mistake = f"fails: {failed[0]}"
        else:
            kinds = {"unanswered": "not answered", "borrowed": "uses the provided version"}
            mistake = kinds.get(found["status"], "its check did not finish")
        text = re.sub(r"\nStuck\? .*", "", text)[:MAX_TEXT]
        verdicts[name] = {"passed": found["passed"], "mistake": mistake, "text": text}
    return verdicts


def _signs(work: Work, rebuilt: dict[str, Any], task: Task) -> list[str]:
    own = (cell["source"] for cell in rebuilt["cells"] if _is_students(cell))
    given = "\n".join(cell.source for cell in task.released.cells)
    quoted = ", ".join(f"`{words}`" for words in flags.reaching(own, given)[:5])
    copies = [
        f"`{slot.id}`"
        for slot in task.released.cells
        if slot.flag("solution") and slot.kind == "code"
        if flags.copied(slot.id, work.answer(slot.id), task.sources.get(slot.id, ""), slot.source)
    ]
    signs = [f"Its code reaches into the checker: {quoted}."] if quoted else []
    if copies:
        signs.append(f"Equals the published solution: {', '.join(copies)}.")
    return signs


def _as_text(executed: NotebookNode, released: Notebook, result: Result) -> str:
    """Leave a student no markup that Formgrader would run in the instructor's browser."""
    given = {cell.id: cell.source for cell in released.cells}
    for cell in executed.cells:
        if cell.cell_type == "raw":
            cell.cell_type = "markdown"
        if cell.cell_type == "markdown" and cell.source != given.get(cell.id):
            cell.source = re.sub(r"<(?=[A-Za-z/!?])", "<\N{WORD JOINER}", cell.source)
        if running.is_test(cell) and not cell.metadata.nbgrader.get("solution"):
            verdict = result.verdicts[task_name(cell.id)]
            data = {
                "text/plain": str(float(cell.metadata.nbgrader.points * verdict["passed"])),
                "text/html": f"<pre>{html.escape(verdict['text'])}</pre>",
            }
            cell.source = given[cell.id]
            cell.outputs = [new_output("execute_result", data, execution_count=None)]
        elif cell.cell_type == "code":
            texts = filter(None, map(_text, cell.outputs))
            cell.outputs = [new_output("stream", name="stdout", text=f"{t}\n") for t in texts]
        if cell.cell_type == "code":
            cell.execution_count = None
    return f"{nbformat.writes(executed)}\n"


def _text(output: NotebookNode) -> str:
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
    return COLOURS.sub("", str(text)).rstrip()[:MAX_TEXT]

"""Grade one submission. This runs in a worker, and writes only to its scratch folder."""

import contextlib
import hashlib
import hmac
import html
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output

from minidata.errors import UsageError
from minidata.school.classroom import flags, submissions
from minidata.school.classroom.assignments import points_by_task, task_name
from minidata.school.classroom.results import Result
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.classroom.submissions import Chosen, NoWork
from minidata.school.judge import settings
from minidata.school.judge.saved import Excerpt, Job, Task, Verdict
from minidata.school.workspace import intake, matching, rebuilding, retired, running, verdicts
from minidata.school.workspace.extraction import Script
from minidata.school.workspace.intake import Notebook
from minidata.school.workspace.limits import Limits
from minidata.school.workspace.matching import Work
from minidata.wording import backticked

MAX_TEXT = 5_000
MAX_REPLY = 1_000_000


@dataclass(frozen=True)
class Assignment:
    """What all submissions to one lesson share."""

    lesson: str
    released: Notebook
    sources: dict[str, str]  # The instructor's cells by name, with solutions and hidden tests.
    exercises: dict[str, list[str]]  # By lesson.
    # What each answer is judged beside. None stands for the student's own other answers, in this
    # lesson and in the `earlier` ones.
    provided: dict[str, Excerpt] | None
    earlier: dict[str, Notebook]
    files: Path  # Whatever else was released with the notebook.
    library: Path
    sandbox: Sandbox
    secret: bytes
    limits: Limits


@dataclass(frozen=True)
class Submission:
    assignment: Assignment
    student: str
    folder: Path  # submitted/STUDENT/LESSON


def autograde(submission: Submission, scratch: Path) -> tuple[Result, str | None]:
    """Return what was found, and the notebook for Formgrader if there is a score."""
    assignment = submission.assignment
    released = assignment.released
    try:
        chosen = submissions.choose(submission.folder, released, assignment.lesson)
    except NoWork as reason:
        return Result(reason.status, str(reason)), None
    work, earlier = chosen.work, _earlier_work(submission)
    rebuilt = rebuilding.rebuild(work)
    ignore = shutil.ignore_patterns("*.ipynb", ".*")
    # Nothing is written where a student's code has run: it may have left a link there.
    for part in "judge", "kernel":
        (scratch / part / "work").mkdir(parents=True)
        if assignment.files.is_dir():
            shutil.copytree(
                assignment.files, scratch / part / "work", ignore=ignore, dirs_exist_ok=True
            )
    drawn = seed(assignment.secret, rebuilt)
    try:
        judged, made_for = _judge(assignment, work, earlier, drawn, scratch / "judge")
        found = {name: each.verdict for name, each in judged.items()}
        if _has_instructors_code(released):
            notebook = _execute(assignment, rebuilt, earlier, drawn, scratch / "kernel")
            tested = running.results(notebook, work).items()
            found |= {name: verdicts.if_started(verdict) for name, verdict in tested}
        else:
            notebook = nbformat.from_dict(rebuilt)
    except UsageError as error:
        return Result("failed", str(error)), None
    slots = [cell.id for cell in released.cells if cell.flag("solution")]
    result = Result("graded", answers={slot: work.answer(slot) for slot in slots})
    result.verdicts = _stored(found, released)
    absent = [name for name in assignment.earlier if name not in earlier]
    remarks = [f"It may need the student's answers to {n}, which are not here." for n in absent]
    result.flags = [*filter(None, [chosen.remark]), *remarks, *_signs(work, rebuilt, assignment)]
    result.made_for = made_for
    return result, _for_formgrader(notebook, released, result)


def provided(source: Notebook, released: Notebook, exercises: list[str]) -> dict[str, Excerpt]:
    """Cut the solutions to a lesson's exercises out of the instructor's notebook."""
    script = Script(matching.match(source, released))
    excerpts = (script.excerpt(task, exercises) for task in _as_tasks(exercises))
    return {e.task.name: replace(e, is_provided=True) for e in excerpts if e.statements}


def seed(secret: bytes, rebuilt: dict[str, Any]) -> str:
    """Draw the checks' inputs from the answers, so that none can be written to fit them."""
    own = json.dumps(_students_code(rebuilt))
    return hmac.new(secret, own.encode(), hashlib.sha256).hexdigest()


def _students_code(rebuilt: dict[str, Any]) -> list[str]:
    code = (cell for cell in rebuilt["cells"] if cell["cell_type"] == "code")
    return [c["source"] for c in code if not intake.at(c, "metadata", "nbgrader", "locked")]


def _as_tasks(exercises: list[str]) -> list[Task]:
    return [Task(name, "exercise", [name]) for name in exercises]


def _earlier_work(submission: Submission) -> dict[str, Chosen]:
    found = {}
    for lesson, released in submission.assignment.earlier.items():
        # A mended copy that came with this lesson counts before the one that was handed in.
        for folder in (submission.folder.with_name(lesson), submission.folder):
            with contextlib.suppress(NoWork):
                found[lesson] = submissions.choose(folder, released, lesson)
    return found


def _judge(
    assignment: Assignment, work: Work, earlier: dict[str, Chosen], drawn: str, scratch: Path
) -> tuple[dict[str, verdicts.Judged], dict[str, str]]:
    """Judge the course's tasks by the frozen checks, and ask the personal ones for their name."""
    limits, plugged = assignment.limits, dict(assignment.provided or {})
    beside = str(scratch / "work") if any((scratch / "work").iterdir()) else ""
    with _judging_process(assignment, scratch) as process:

        def run(seed: str, answer: Excerpt, others: list[Excerpt]) -> Verdict:
            job = Job(answer, others, seed, limits.cell_seconds, limits.memory_bytes, beside)
            return verdicts.if_started(Verdict(**_ask(process, job)))

        tasks = retired.tasks(assignment.lesson) + [Task(**task) for task in _ask(process)]
        for lesson, chosen in earlier.items():
            names = assignment.exercises[lesson]
            before = verdicts.judge_lesson(
                chosen.work, _as_tasks(names), partial(run, "0"), plugged, own=names
            )
            plugged |= {name: each.excerpt for name, each in before.items() if each.verdict.passed}
        own = assignment.exercises[assignment.lesson] if assignment.provided is None else []
        judged = verdicts.judge_lesson(
            work, tasks, partial(run, drawn), plugged, own=own, even_if_wrong=True
        )
        personal = [judged[n] for n in flags.PERSONAL if n in judged and judged[n].verdict.passed]
        made_for = {p.excerpt.task.name: _name_in(p.excerpt, partial(run, drawn)) for p in personal}
    if unknown := [name for name in verdicts.checked(work.released) if name not in judged]:
        raise UsageError(f"The course has no check called `{unknown[0]}`. Write tests for it.")
    return judged, made_for


def _name_in(answer: Excerpt, run: verdicts.Run) -> str:
    """Run a personal answer for the name that it returns. Only an error's text can carry it out."""
    ask = f"raise LookupError(' '.join(globals().pop({answer.task.name!r})()[0].split()))"
    text = run(replace(answer, statements=[*answer.statements, ask]), []).text
    return text.partition("LookupError: ")[2]


@contextlib.contextmanager
def _judging_process(assignment: Assignment, scratch: Path) -> Iterator["subprocess.Popen[bytes]"]:
    sandbox, library = assignment.sandbox, assignment.library
    with subprocess.Popen(
        sandbox.judge(assignment.lesson, library, scratch),
        cwd=scratch / "work",
        env=sandbox.environment(library, scratch),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _ask(process: "subprocess.Popen[bytes]", job: Job | None = None) -> Any:
    assert process.stdin and process.stdout
    try:
        if job:
            process.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
            process.stdin.flush()
        return json.loads(process.stdout.readline(MAX_REPLY))
    except (OSError, ValueError):
        when = f"while it judged `{job.answer.task.name}`" if job else "as it started"
        raise UsageError(f"The process that runs the checks ended {when}.") from None


def _has_instructors_code(released: Notebook) -> bool:
    """Tell whether there is a test of the instructor's own, or code that they mark by hand."""
    graded = (cell for cell in released.cells if cell.kind == "code" and cell.flag("grade"))
    return not all(map(verdicts.is_check, graded))


def _execute(
    assignment: Assignment,
    rebuilt: dict[str, Any],
    earlier: dict[str, Chosen],
    drawn: str,
    scratch: Path,
) -> NotebookNode:
    """Run the whole notebook in a kernel, with the hidden tests in their cells."""
    sandbox, library = assignment.sandbox, assignment.library
    command = sandbox.kernel(library, scratch)
    for lesson, chosen in earlier.items():
        shutil.copyfile(chosen.path, scratch / "work" / f"{lesson}.ipynb")
    for fonts in _font_lists():
        shutil.copy(fonts, scratch / "home")
    tests = {cell.id for cell in verdicts.instructors_tests(assignment.released).values()}
    whole = {name: {"source": text} for name, text in assignment.sources.items() if name in tests}
    executed = running.run(
        rebuilt | {"cells": [cell | whole.get(cell["id"], {}) for cell in rebuilt["cells"]]},
        scratch / "work",
        command=command,
        environment=sandbox.environment(library, scratch) | {settings.SEED: drawn},
        manager=partial(AsyncKernelManager, **sandbox.connection(scratch)),  # type: ignore[arg-type]
        limits=assignment.limits,
    )
    for output in (o for cell in executed.cells if cell.id == "setup" for o in cell.outputs):
        if output.output_type == "error":
            raise UsageError(f"The lesson's first cell did not run: {running.output_text(output)}")
    return executed


@cache
def _font_lists() -> list[Path]:
    """Find matplotlib's list of fonts, which each kernel would otherwise take seconds to make."""
    import matplotlib

    folder = Path(matplotlib.get_cachedir())
    if not any(folder.glob("fontlist-*.json")):
        import matplotlib.font_manager
    return list(folder.glob("fontlist-*.json"))


def _stored(found: dict[str, Verdict], released: Notebook) -> dict[str, dict[str, Any]]:
    """Put verdicts in the lesson's order, each with the name of the answer that it is about."""
    tests, stored = verdicts.instructors_tests(released), {}
    for name in points_by_task(released):
        if verdict := found.get(name):
            text = re.sub(r"\nStuck\? .*", "", verdict.text).replace("answered yet", "answered", 1)
            stored[name] = {
                "passed": verdict.passed is True,
                "mistake": str(verdict.mistake)[:200],
                "text": text[:MAX_TEXT],
                "answer": verdicts.tested_by(tests[name], released) if name in tests else name,
            }
    return stored


def _signs(work: Work, rebuilt: dict[str, Any], assignment: Assignment) -> list[str]:
    given, sources = "\n".join(cell.source for cell in work.released.cells), assignment.sources
    quoted = backticked(flags.reaching(_students_code(rebuilt), given)[:5])
    copies = [
        f"`{slot.id}`"
        for slot in work.released.cells
        if slot.flag("solution") and slot.kind == "code"
        if flags.copied(slot.id, work.answer(slot.id), sources.get(slot.id, ""), slot.source)
    ]
    signs = [f"Its code reaches into the checker: {quoted}."] if quoted else []
    if copies:
        signs.append(f"Equals the published solution: {', '.join(copies)}.")
    return signs


def _for_formgrader(notebook: NotebookNode, released: Notebook, result: Result) -> str:
    """Put each verdict under its test, and leave no markup that would run in a browser."""
    given = {cell.id: cell for cell in released.cells}
    for cell in notebook.cells:
        slot = given.get(cell.id)
        if cell.cell_type == "raw":
            cell.cell_type = "markdown"
        if cell.cell_type == "markdown" and cell.source != (slot and slot.source):
            cell.source = re.sub(r"<(?=[A-Za-z/!?])", "<\N{WORD JOINER}", cell.source)
        if cell.cell_type != "code":
            continue
        cell.execution_count = None
        if slot and slot.flag("grade") and not slot.flag("solution"):
            verdict = result.verdicts[task_name(cell.id)]
            data = {
                "text/plain": str(float(cell.metadata.nbgrader.points * verdict["passed"])),
                "text/html": f"<pre>{html.escape(verdict['text'])}</pre>",
            }
            cell.source = slot.source
            cell.outputs = [new_output("execute_result", data, execution_count=None)]
        else:
            texts = filter(None, (running.output_text(o)[:MAX_TEXT] for o in cell.outputs))
            cell.outputs = [new_output("stream", name="stdout", text=f"{t}\n") for t in texts]
    return f"{nbformat.writes(notebook)}\n"

"""Judge the saved text of an answer. Nothing of its notebook runs but what the answer needs.

The text first runs in the check's own process, or, for a question, in one like it. A class's
grader copies this file into its frozen package, which may be of any release. So it imports only
`minidata.exercise`, and is handed that package's `tutor.judge`.
"""

import __future__

import ast
import atexit
import contextlib
import functools
import io
import json
import linecache
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, Self

import psutil

from minidata import exercise

Judge = Callable[..., Any]
MAX_ATTEMPTS = 5  # Each leaves out one more statement that did not finish.
MAX_START_SECONDS = 120
MAX_VALUE_CHARACTERS = 100_000
PROVIDED = "<string>"  # A report quotes no line from a file of this name.
UNFINISHED = "It did not finish, or took too much memory, so it was stopped."
NO_OTHER_FILE = "Only the notebook is judged: put your helpers in a cell, or use `%%writefile`."
BOOT = (
    "import json, pickle, sys; sys.path[:] = json.loads(sys.argv[1]); pickle.load(sys.stdin.buffer)"
)


@dataclass(frozen=True)
class Task:
    name: str
    kind: Literal["exercise", "contract", "question"]
    subjects: list[str]  # The names that are judged, or patterns for them.


@dataclass(frozen=True)
class Excerpt:
    """The statements of a notebook that one answer needs."""

    task: Task
    statements: list[str]
    siblings: list[str] = field(default_factory=list)  # Exercises that it takes from the library.
    files: dict[str, str] = field(default_factory=dict)  # What its `%%writefile` cells hold.
    is_provided: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), task=Task(**stored["task"]))

    def without(self, numbers: Collection[int]) -> Self:
        kept = [text for number, text in enumerate(self.statements) if number not in numbers]
        return replace(self, statements=kept)


@dataclass(frozen=True)
class Job:
    answer: Excerpt
    plugged: list[Excerpt]  # What runs in the slots that this package has blank.
    seed: str
    seconds: float  # For the statements of a question. A check has limits of its own.
    memory_bytes: int
    beside: str = ""  # A folder of files that were handed out with the notebook.


@dataclass(frozen=True)
class Verdict:
    status: str  # A report's, "unchecked", or "unstarted", which says nothing about the answer.
    text: str
    passed: bool = False
    mistake: str = ""  # In a few words, for counting over a class.
    can_run: bool = False  # Right or wrong, it neither hangs nor ends its process.
    left_out: list[int] = field(default_factory=list)  # The statements that did not run.


def tasks(judge: Judge, lesson: str) -> list[Task]:
    """List a lesson's tasks, as the package of this judge has them."""
    found = []
    for name, task in _catalogue(judge).tasks(lesson).items():
        if hasattr(task, "subjects"):
            found.append(Task(name, "contract", list(task.subjects)))
        else:
            found.append(
                Task(name, "exercise" if hasattr(task, "exercise") else "question", [name])
            )
    return found


def verdict(judge: Judge, job: Job) -> Verdict:
    """Judge an answer. A statement that fails or never ends is left out, as a failed cell is."""
    for excerpt in job.answer, *job.plugged:
        _file_name(excerpt)
    stopped: dict[int, str] = {}
    for _ in range(MAX_ATTEMPTS):
        with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
            notes = Path(folder, "notes")
            attempt = _question if job.answer.task.kind == "question" else _check
            report = attempt(judge, job, set(stopped), notes)
            # The notes are opened before any of the answer runs, so it cannot have caused this.
            if not notes.exists() and (report is None or report.status == "stopped"):
                return unstarted(job.answer.task.name)
            errors, is_defined = _read_notes(notes)
        if UNFINISHED not in errors.values():
            break
        stopped |= {number: error for number, error in errors.items() if error == UNFINISHED}
        is_defined = False
    return _worded(job.answer, report if is_defined else None, errors | stopped)


def unstarted(name: str) -> Verdict:
    cause = "The computer may be very busy, or short of memory."
    return Verdict("unstarted", f"{name}: the check could not start. {cause} Try again.")


def serve(judge: Judge, lesson: str) -> None:
    """Print the lesson's tasks, and then a verdict for each job that comes in, as lines of JSON."""
    print(json.dumps([asdict(task) for task in tasks(judge, lesson)]), flush=True)
    for line in sys.stdin:
        stored = json.loads(line)
        answer, *plugged = map(Excerpt.from_json, [stored["answer"], *stored["plugged"]])
        job = Job(**stored | {"answer": answer, "plugged": plugged})
        print(json.dumps(asdict(verdict(judge, job))), flush=True)


def load(
    judge: Judge,
    excerpt: Excerpt,
    skipped: Collection[int] = (),
    note: Callable[[int, str], None] = lambda number, error: None,
    beside: str = "",
) -> dict[str, Any]:
    """Run an excerpt in this process, and return its subjects. Errors only go to `note`."""
    names = {name: _catalogue(judge).library_slot(name) for name in excerpt.siblings}
    file, line, flags = _file_name(excerpt), 0, 0
    with _in_folder_of(excerpt, beside) as folder, contextlib.redirect_stdout(io.StringIO()):
        names |= {"__name__": "__main__", "lesson": SimpleNamespace(folder=folder)}
        for number, text in enumerate(excerpt.statements):
            if number not in skipped:
                note(number, UNFINISHED)
                try:
                    tree = ast.increment_lineno(ast.parse(text), line)
                    compiled = compile(tree, file, "exec", flags, dont_inherit=True)
                    flags |= compiled.co_flags & __future__.annotations.compiler_flag
                    exec(compiled, names)
                    note(number, "")
                except (Exception, SystemExit) as error:
                    note(number, _error_text(error))
            line += text.count("\n") + 1
    patterns = excerpt.task.subjects
    return {n: value for n, value in names.items() if any(fnmatchcase(n, p) for p in patterns)}


class _Call:
    """Pickles as a call, which is therefore made in the process that unpickles it."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


def _catalogue(judge: Judge) -> Any:
    return sys.modules[judge.__module__].catalogue  # Its own path differs between releases.


def _check(judge: Judge, job: Job, skipped: set[int], notes: Path) -> Any:
    return judge(job.answer.task.name, _Call(_arrive, judge, job, skipped, notes), job.seed)


def _question(judge: Judge, job: Job, skipped: set[int], notes: Path) -> Any:
    name, result = job.answer.task.name, notes.with_name("value")
    match [node for text in job.answer.statements[:2] for node in ast.parse(text).body]:
        case [ast.Assign([ast.Name(target)], written)] if target == name:
            with contextlib.suppress(ValueError, TypeError):
                return judge(name, ast.literal_eval(written))
    _run_limited(_Call(_compute, judge, job, skipped, notes, result), job, notes)
    if not result.is_file():
        return None
    text = result.read_text(encoding="utf-8")[:MAX_VALUE_CHARACTERS]
    try:
        value = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        value = text  # Of any other object, only its `repr` comes back.
    return judge(name, value)


def _arrive(judge: Judge, job: Job, skipped: set[int], notes: Path) -> Any:
    """Load an answer, in the process that is to judge it."""
    for other in job.plugged:
        exercise.plug(other.task.name, _loaded_when_called(judge, other))
    with notes.open("ab", buffering=0) as file:

        def note(number: int, error: str) -> None:
            file.write(json.dumps([number, error]).encode() + b"\n")

        found, task = load(judge, job.answer, skipped, note, job.beside), job.answer.task
        note(-1, "" if found else "undefined")
    return found if task.kind == "contract" else found.get(task.name)


def _loaded_when_called(judge: Judge, excerpt: Excerpt) -> Callable[..., Any]:
    function = functools.cache(lambda: load(judge, excerpt)[excerpt.task.name])
    return lambda *args, **kwargs: function()(*args, **kwargs)


def _compute(judge: Judge, job: Job, skipped: set[int], notes: Path, result: Path) -> None:
    value = _as_literal(_arrive(judge, job, skipped, notes))
    result.write_text(repr(value), encoding="utf-8", errors="replace")
    os._exit(0)  # A thread that was left running must not keep this process alive.


def _as_literal(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return _as_literal(value.tolist())
    if isinstance(value, dict):
        return {_as_literal(key): _as_literal(item) for key, item in value.items()}
    for kinds, plain in ((tuple, tuple), (list | range, list), (set | frozenset, set)):
        if isinstance(value, kinds):
            return plain(map(_as_literal, value))
    return value


def _run_limited(call: _Call, job: Job, notes: Path) -> None:
    """Make a call in a new process. The job's time counts from when that has opened `notes`."""
    folder = notes.parent
    (folder / "call").write_bytes(pickle.dumps(call))
    command = [sys.executable, "-c", BOOT, json.dumps([os.path.abspath(p) for p in sys.path])]
    environment, silent = {**os.environ, "TMPDIR": str(folder)}, subprocess.DEVNULL
    try:
        with (folder / "call").open("rb") as given:
            child = psutil.Popen(
                command, cwd=folder, env=environment, stdin=given, stdout=silent, stderr=silent
            )
    except OSError:
        return
    deadline, has_started = time.monotonic() + MAX_START_SECONDS, False
    try:
        while child.poll() is None and time.monotonic() < deadline:
            if not has_started and notes.exists():
                deadline, has_started = time.monotonic() + job.seconds, True
            with contextlib.suppress(psutil.Error):
                if child.memory_info().rss > job.memory_bytes:
                    break
                child.wait(0.1)
    finally:
        with contextlib.suppress(psutil.Error):
            for process in (*child.children(recursive=True), child):
                process.kill()
        child.wait()


@contextlib.contextmanager
def _in_folder_of(excerpt: Excerpt, beside: str) -> Iterator[Path]:
    """Give an excerpt a folder with its files, from which it can also import them."""
    folder = Path(tempfile.mkdtemp(prefix="minidata-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if beside:
        shutil.copytree(beside, folder, dirs_exist_ok=True)
    for name, text in excerpt.files.items():
        with contextlib.suppress(OSError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        home = getattr(sys.modules.get(Path(name).stem), "__file__", None) or ""
        if Path(home).parent.name.startswith("minidata-"):  # Another answer's file of that name.
            del sys.modules[Path(name).stem]
    if excerpt.files or beside or any(".py" in text for text in excerpt.statements):
        sys.path.insert(0, str(folder))
        with contextlib.chdir(folder):
            yield folder
    else:  # The current folder is every thread's, and a check may have several.
        yield folder


def _file_name(excerpt: Excerpt) -> str:
    """Return the name under which an excerpt is compiled, and by which its lines can be quoted."""
    if excerpt.is_provided:
        return PROVIDED
    file, text = f"<your {excerpt.task.name}>", "\n".join(excerpt.statements)
    linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
    return file


def _error_text(error: BaseException) -> str:
    text = traceback.format_exception_only(error)[-1].strip()[:300]
    if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("minidata"):
        return f"{text}. {NO_OTHER_FILE}"
    return text


def _read_notes(path: Path) -> tuple[dict[int, str], bool]:
    """Return the error of each statement that had one, and whether the answer may be defined."""
    errors = {}
    with contextlib.suppress(OSError, ValueError, TypeError):  # A kill may cut the last line.
        for line in path.read_bytes().splitlines():
            number, error = json.loads(line)
            errors[int(number)] = str(error)
    is_defined = not errors.pop(-1, "")
    return {number: error for number, error in errors.items() if error}, is_defined


def _worded(answer: Excerpt, report: Any, errors: dict[int, str]) -> Verdict:
    name, left_out, lines = answer.task.name, sorted(errors), []
    for number in left_out[:1]:  # Later errors often follow from the first.
        first_lines = answer.statements[number].split("\n")
        start = next((line for line in first_lines if not line.startswith(("@", "#"))), "")
        lines = [f"    {start[:200]}", f"    {errors[number]}"]
    if report is None:
        text = "\n".join([f"{name}: its code does not run.", *lines])
        return Verdict("stopped", text, mistake="its cell does not run", left_out=left_out)
    text = str(report)
    if lines and not report.passed:
        head, stuck, hint = text.partition("\nStuck? ")
        text = "\n".join([head, "This code of yours did not run:", *lines]) + stuck + hint
    kinds = {"unanswered": "not answered", "borrowed": "uses the provided version"}
    mistake = kinds.get(report.status, "" if report.passed else "its check did not finish")
    if report.failures:
        mistake = f"fails: {report.failures[0].title}"
    return Verdict(report.status, text, report.passed, mistake, report.can_run, left_out)

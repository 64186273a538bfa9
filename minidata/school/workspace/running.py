"""Run a rebuilt notebook in a kernel, for the cells that an instructor has added to a lesson.

The course's own checks need none. One bad cell costs only what it must.
"""

import contextlib
import logging
import os
import re
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellExecutionComplete, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from minidata.errors import UsageError
from minidata.runtime import watchdog
from minidata.school.judge import settings
from minidata.school.judge.report import STARTS
from minidata.school.judge.saved import Verdict, unstarted
from minidata.school.workspace import code, verdicts
from minidata.school.workspace.intake import at
from minidata.school.workspace.kernel import COMMAND, ThisPython
from minidata.school.workspace.limits import Limits
from minidata.school.workspace.matching import Work

USUAL_LIMITS = Limits()
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
FAILING_LINE = re.compile(r"^(?:-+> *\d+ |In this cell, line \d+:  )(.*)", re.MULTILINE)


class KernelError(UsageError):
    """A notebook could not be run to its end, so it has no score."""


def run(
    rebuilt: Mapping[str, Any],
    folder: Path,
    *,
    command: Sequence[str] = COMMAND,
    environment: Mapping[str, str] | None = None,
    manager: type[AsyncKernelManager] = AsyncKernelManager,
    limits: Limits = USUAL_LIMITS,
) -> NotebookNode:
    """Return the notebook, executed in `folder`.

    A cell that hangs or kills the kernel gets an error, and the rest runs in a new kernel.
    `manager` starts each kernel with `command`, and `environment` is all of its environment.
    """
    notebook: NotebookNode = nbformat.from_dict(rebuilt)
    variables = dict(os.environ if environment is None else environment)
    variables.pop("NBGRADER_VALIDATING", None)
    variables[settings.EXECUTION] = settings.GRADING
    done: dict[int, str] = {}  # For each cell that has had its turn, what to run of it again.
    for _ in range(limits.restarts + 1):
        runner = _Runner(notebook, folder, command, manager, limits)
        if runner.run_cells(done, variables):
            return notebook
    raise KernelError(f"Its cells stopped the kernel more than {limits.restarts} times.")


def results(executed: NotebookNode, work: Work) -> dict[str, Verdict]:
    """Judge each test of the instructor's. It passes by not raising, as in stock nbgrader."""
    cells, found = {cell.id: cell for cell in executed.cells}, {}
    for name, test in verdicts.instructors_tests(work.released).items():
        answer, outputs = verdicts.tested_by(test, work.released), cells[test.id].outputs
        checks = (at(output, "metadata", "minidata") for output in outputs)
        failed = [check for check in checks if at(check, "passed") is False]
        if not (errors := _errors(cells[test.id])) and not failed:
            found[name] = Verdict("judged", f"{name}: passed", passed=True)
        elif answer and not work.answer(answer):
            found[name] = Verdict(
                "unanswered", f"{name}: not answered yet.", mistake="not answered"
            )
        elif answer and (own := _errors(cells[answer])):
            text = f"{name}: the cell of `{answer}` does not run.\n    {output_text(own[-1])}"
            found[name] = Verdict("stopped", text, mistake="its cell does not run")
        elif not errors and all(at(check, "failed") == [STARTS] for check in failed):
            found[name] = unstarted(name)
        elif errors:
            found[name] = _failure(name, errors[-1], test.source)
        else:
            found[name] = Verdict("judged", str(failed[0].get("text")), mistake="fails its check")
    return found


def output_text(output: NotebookNode) -> str:
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}".removesuffix(": ")
    else:
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
    return COLOURS.sub("", str(text)).rstrip()


def _errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.outputs if output.output_type == "error"]


def _failure(name: str, error: NotebookNode, visible: str) -> Verdict:
    """Quote the test that failed and its error, unless it is a hidden one."""
    if error.ename == "Stopped":
        return Verdict("stopped", f"{name}: {error.evalue}", mistake="its check did not finish")
    found = FAILING_LINE.search(COLOURS.sub("", "\n".join(error.traceback)))
    if found and (line := found[1].strip()) in map(str.strip, visible.split("\n")):
        text = f"{name}: a test fails.\n    {line}\n    {output_text(error)}"
        return Verdict("judged", text, mistake=f"fails: `{line}`")
    text = f"{name}: a hidden test fails, with {error.ename}."
    return Verdict("judged", text, mistake="fails a hidden test")


class _Runner(Execute):  # type: ignore[misc]
    """The life of one kernel."""

    def __init__(
        self,
        notebook: NotebookNode,
        folder: Path,
        command: Sequence[str],
        manager: type[AsyncKernelManager],
        limits: Limits,
    ) -> None:
        super().__init__()
        self.nb, self.limits = notebook, limits
        self.resources = {"metadata": {"path": str(folder)}}
        self.skip_cells_with_tag, self.record_timing = "demo", False
        self.interrupt_on_timeout, self.shutdown_kernel = False, "immediate"
        self.startup_timeout, self.iopub_timeout = 180, limits.cell_seconds
        self.extra_arguments = ["--log-level=ERROR"]
        self.log = logging.getLogger(__name__)
        self.log.disabled = True  # What it would say ends up in the cell.
        specs = ThisPython(command=list(command))
        self.km: Any = manager(kernel_spec_manager=specs, log=self.log)

    def run_cells(self, done: dict[int, str], environment: dict[str, str]) -> bool:
        """Repeat what earlier kernels did, and go on. Tell whether the end was reached."""
        with self._kernel(environment):
            for index, cell in enumerate(self.nb.cells):
                if index in done:
                    cell = nbformat.v4.new_code_cell(done[index], metadata=cell.metadata)
                if problem := self._attempt(cell, index):
                    cell.outputs.append(_error(problem))
                    rescue = index not in done and "added" in cell.metadata.get("tags", [])
                    done[index] = code.definitions(cell.source) if rescue else ""
                    return False
                if cell.cell_type == "code":
                    done[index] = cell.source
        return True

    def _attempt(self, cell: NotebookNode, index: int) -> str:
        is_ours = at(cell, "metadata", "nbgrader", "locked")  # In a kit, set-up judges too.
        self.timeout = self.limits.test_seconds if is_ours else self.limits.cell_seconds
        self.deadline, self.room = time.monotonic() + self.timeout, self.limits.output_characters
        self.exiting, self.reply, kept = False, dict[str, Any](), self.nb.cells[index]
        try:
            self.execute_cell(cell, index)
        except CellTimeoutError:
            return f"This cell did not finish in {self.timeout} seconds, so it was stopped."
        except DeadKernelError:
            return "This cell ended the kernel, or took too much memory."
        finally:
            self.nb.cells[index] = kept
        if self.reply.get("status", "ok") != "ok" and not _errors(cell):  # Its output was cut.
            about = {key: str(self.reply.get(key, "Error"))[:1000] for key in ("ename", "evalue")}
            cell.outputs.append(new_output("error", traceback=[], **about))
        return "This cell ended the kernel." if self.exiting else ""

    def on_cell_executed(self, **kwargs: Any) -> None:
        # After `exit()` the kernel answers, and dies during the next cell.
        self.reply = kwargs["execute_reply"]["content"]
        payload = self.reply.get("payload", [])
        self.exiting = any(at(item, "source") == "ask_exit" for item in payload)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if time.monotonic() > self.deadline:  # A flood of output can starve the timer.
            raise CellExecutionComplete
        if msg["msg_type"] in ("stream", "display_data", "execute_result", "error"):
            content, room = msg["content"], self.room
            self.room -= len(str(content))
            if self.room < 0:
                if room >= 0:
                    text = str(content.get("text", ""))[:room] + "\n[the rest is left out]\n"
                    cell.outputs.append(new_output("stream", name="stdout", text=text))
                return None
            content.pop("transient", None)
        elif msg["msg_type"] != "status":
            return None  # Widgets and updates of displays are not kept.
        with contextlib.suppress(nbformat.ValidationError):
            return super().process_message(msg, cell, cell_index)

    @contextlib.contextmanager
    def _kernel(self, environment: dict[str, str]) -> Iterator[None]:
        # On Windows, zmq says that it has added a thread for asyncio's default loop. That works.
        warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
        with contextlib.ExitStack() as stack, open(os.devnull, "r+b") as silent:
            streams = {"stdin": silent, "stdout": silent, "stderr": silent}
            try:
                stack.enter_context(self.setup_kernel(env=environment, cleanup_kc=True, **streams))
            except (RuntimeError, OSError) as error:
                raise KernelError(f"The kernel did not start: {error}") from None
            stack.enter_context(_memory_watched(self.km.provisioner.pid, self.limits.memory_bytes))
            yield


@contextlib.contextmanager
def _memory_watched(pid: int, most: int) -> Iterator[None]:
    """Kill any process of the kernel's that grows too large, and at the end all its children."""
    over = threading.Event()

    def watch() -> None:
        for usage in watchdog.watch(pid, lambda: over.wait(0.3)):
            watchdog.kill(process for process, size in usage.memory.items() if size > most)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        watchdog.kill_children(pid)


def _error(problem: str) -> NotebookNode:
    output: NotebookNode = new_output("error", ename="Stopped", evalue=problem, traceback=[problem])
    return output

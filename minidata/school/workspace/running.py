"""Run a rebuilt notebook with nbgrader, so that one bad cell costs only what it must."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellExecutionComplete, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from minidata.errors import UsageError
from minidata.runtime import watchdog
from minidata.school.workspace import code
from minidata.school.workspace.intake import at
from minidata.school.workspace.kernel import COMMAND, ThisPython


@dataclass(frozen=True)
class Limits:
    cell_seconds: int = 30
    test_seconds: int = 180  # A check has its own, shorter limits.
    memory_bytes: int = 2_000_000_000  # Of any one process.
    output_characters: int = 50_000  # Kept for each cell.
    restarts: int = 20


class KernelError(UsageError):
    """A notebook could not be run to its end, so it has no score."""


def run(
    rebuilt: Mapping[str, Any],
    folder: Path,
    *,
    command: Sequence[str] = COMMAND,
    environment: Mapping[str, str] | None = None,
    manager: type[AsyncKernelManager] = AsyncKernelManager,
    limits: Limits = Limits(),
) -> NotebookNode:
    """Return the notebook, executed in `folder`. A test cell has one output: a score or an error.

    A cell that hangs or kills the kernel gets an error, and the rest runs in a new kernel.
    `manager` starts each kernel with `command`, and `environment` is all of its environment.
    """
    notebook: NotebookNode = nbformat.from_dict(rebuilt)
    variables = dict(os.environ if environment is None else environment)
    variables.pop("NBGRADER_VALIDATING", None)
    variables["NBGRADER_EXECUTION"] = "autograde"
    done: dict[int, str] = {}  # For each cell that has had its turn, what to run of it again.
    for _ in range(limits.restarts + 1):
        runner = _Runner(notebook, folder, command, manager, limits)
        if runner.run_cells(done, variables):
            for cell in filter(is_test, notebook.cells):
                _keep_only_score(cell)
            return notebook
    raise KernelError(f"Its cells stopped the kernel more than {limits.restarts} times.")


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and at(cell, "metadata", "nbgrader", "grade") is True


def results(executed: NotebookNode) -> dict[str, dict[str, Any]]:
    """Give each task its `passed`, `status`, `failed`, `text`, `score` and `max_score`."""
    found = {}
    for cell in filter(is_test, executed.cells):
        name, output = cell.metadata.nbgrader.grade_id.removeprefix("check_"), cell.outputs[0]
        score, most = determine_grade(cell)
        text = f"{name}: {output.get('evalue')}"
        stopped = {"passed": False, "status": "stopped", "failed": [], "text": text}
        verdict = at(output, "metadata", "minidata") or stopped
        found[name] = {key: verdict[key] for key in stopped}
        found[name] |= {"score": float(score), "max_score": most}
    return found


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
        self.exiting, kept = False, self.nb.cells[index]
        try:
            self.execute_cell(cell, index)
        except CellTimeoutError:
            return f"This cell did not finish in {self.timeout} seconds, so it was stopped."
        except DeadKernelError:
            return "This cell ended the kernel, or took too much memory."
        finally:
            self.nb.cells[index] = kept
        return "This cell ended the kernel." if self.exiting else ""

    def on_cell_executed(self, **kwargs: Any) -> None:
        # After `exit()` the kernel answers, and dies during the next cell.
        payload = kwargs["execute_reply"]["content"].get("payload", [])
        self.exiting = any(at(item, "source") == "ask_exit" for item in payload)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if time.monotonic() > self.deadline:  # A flood of output can starve the timer.
            raise CellExecutionComplete
        if msg["msg_type"] in ("stream", "display_data", "execute_result", "error"):
            content, room = msg["content"], self.room
            self.room -= len(str(content))
            if self.room < 0 and not (msg["msg_type"] == "execute_result" and is_test(cell)):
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


def _keep_only_score(cell: NotebookNode) -> None:
    """Leave the score alone in a test cell. nbgrader gives full marks where there is none."""
    scores = [output for output in cell.outputs if _is_score(output, cell.metadata.nbgrader.points)]
    errors = [output for output in cell.outputs if output.output_type == "error"]
    cell.outputs = errors[-1:] or scores[-1:] or [_error("This check gave no score.")]


def _is_score(output: NotebookNode, points: float) -> bool:
    kinds = {"passed": bool, "status": str, "failed": list, "text": str}
    if not all(isinstance(at(output, "metadata", "minidata", k), v) for k, v in kinds.items()):
        return False
    try:
        score = float(at(output, "data", "text/plain"))
    except (TypeError, ValueError):
        return False
    return bool(output.output_type == "execute_result" and 0 <= score <= points)


def _error(problem: str) -> NotebookNode:
    output: NotebookNode = new_output("error", ename="Stopped", evalue=problem, traceback=[problem])
    return output

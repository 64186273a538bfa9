"""Starts a process that runs a student's code. Its text is run with `python -c`."""

import contextlib
import gc
import os
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any

MAX_FILE_BYTES = 250_000_000
MAX_ADDRESS_BYTES = 8_000_000_000  # Against a sudden request. What is really used is watched.
MAX_CHARACTERS = 2_000_000


def limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {"FSIZE": MAX_FILE_BYTES, "AS": MAX_ADDRESS_BYTES, "CORE": 0}
        for name, most in limits.items():
            with contextlib.suppress(ValueError, OSError):  # macOS refuses some.
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))


def fork_checks() -> None:
    """Let each `python -c` that this process starts be a copy of it, with its imports done.

    Starting Python takes four times as long as a usual check. The judge is the class's frozen one,
    of any release, so the change is made here. It runs no answer itself, and has no thread.
    """
    usual = subprocess.Popen

    def become(program: str, arguments: list[str], environment: dict[str, str]) -> None:
        try:
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # Which also lets `Popen` return.
            vars(subprocess)["Popen"] = usual
            os.environ.update(environment)
            tempfile.tempdir, sys.argv, sys.stdin = None, ["-c", *arguments], os.fdopen(0)
            gc.enable()
            exec(program, {"__name__": "__main__"})
        finally:
            os._exit(0)

    def start(command: list[str], **options: Any) -> Any:
        if command[:2] == [sys.executable, "-c"]:
            run = partial(become, command[2], command[3:], options.get("env") or {})
            options |= {"preexec_fn": run, "restore_signals": False}
        return usual(command, **options)

    if sys.platform == "linux":  # Elsewhere, a copy of a process that has NumPy is not safe.
        vars(subprocess)["Popen"] = start


def limit_printing(stream: Any) -> None:
    """Drop a flood of text here, before it has to be sent and parsed."""
    write, room = stream.write, MAX_CHARACTERS

    def limited(self: Any, text: str) -> int:
        nonlocal room
        if kept := text[: min(room, MAX_CHARACTERS // 10)]:
            room -= write(self, kept)
        return len(text)

    stream.write = limited


def start_kernel() -> None:
    for name in ("debugpy", "jedi"):  # Nobody debugs or completes here, and they load slowly.
        sys.modules[name] = None  # type: ignore[assignment]
    from ipykernel import iostream, kernelapp

    limit_printing(iostream.OutStream)
    kernelapp.launch_new_instance()

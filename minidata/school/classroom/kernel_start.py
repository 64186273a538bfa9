"""Starts a process that runs a student's code. Its text is run with `python -c`."""

import contextlib
import sys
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

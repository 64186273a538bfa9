"""Writing a file so that a kill or a full disk leaves the old one or the new, never half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path` in one step, once all of it is on the disk."""
    draft = draft or draft_name(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(OSError):  # The first failure is the one to report.
            draft.unlink()


def draft_name(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:8]}.tmp")

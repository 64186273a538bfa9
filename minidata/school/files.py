"""Write files and folders so that a kill leaves the old one or the new one, never half of one."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from minidata.io.atomic import draft_name, replacing


def write_whole(path: Path, content: str | bytes) -> None:
    try:
        with replacing(path) as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
    except OSError as error:
        error.filename = str(path)  # Not its draft, of which the user knows nothing.
        raise


def write_json(path: Path, value: Any) -> None:
    write_whole(path, json.dumps(value, indent=1) + "\n")


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Give an empty folder, which takes the place of `path` once it has been filled."""
    draft, old = draft_name(path), draft_name(path)
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if old.exists() and not path.exists():  # The second rename has failed.
            old.rename(path)
        shutil.rmtree(old, ignore_errors=True)

"""A workspace on disk: where it is, and writes that nothing can leave half done."""

import contextlib
import hashlib
import json
import os
import threading
import time
from pathlib import Path
from typing import Any

from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.files import write_whole
from minidata.school.workspace import finding
from minidata.school.workspace.intake import at

DEFAULT = Path("workspace")
PRIVATE = ".minidata"  # Settings, borrows, and notes that save time. It holds none of the work.
BACKUPS = "backups"
# The variable in which a set-up cell names its folder. A class flags code that says MINIDATA_.
HOSTED_FOLDER = "HOSTED_WORKSPACE"
FORMAT = 1

_remembering = threading.Lock()  # The server judges in several threads.


def notebook_path(root: Path, lesson: str) -> Path:
    """Return where a lesson is first put. A learner may rename it: see `notebooks_in`."""
    return root / lesson / f"{lesson}.ipynb"


def is_workspace(root: Path) -> bool:
    return _is_made(root) or is_hosted(root)


def is_hosted(root: Path | None) -> bool:
    """Tell whether this is a session's folder, as on Colab. Its workspace is what was uploaded."""
    named = os.environ.get(HOSTED_FOLDER)
    if not (root and named) or (folder := Path(named).resolve()) != root.resolve():
        return False
    return not (_is_made(folder) or _is_made(folder.parent))  # The notebook was taken home.


def _is_made(root: Path) -> bool:
    folders = (root / lesson for lesson in catalogue.lesson_names())
    return os.path.isfile(root / PRIVATE / "editions.json") or any(
        any(f.glob("*.ipynb")) for f in folders
    )


def copies_in(root: Path) -> dict[str, list[Path]]:
    """Return the notebooks of each lesson, with the one that counts first."""
    paths = (
        [*root.glob("[!.]*.ipynb"), *root.glob("[!.]*/[!.]*.ipynb")] if is_workspace(root) else []
    )
    return finding.by_lesson(path for path in paths if path.parent != root / BACKUPS)


def notebooks_in(root: Path) -> dict[str, Path]:
    return {lesson: copies[0] for lesson, copies in copies_in(root).items()}


def lessons_in(root: Path) -> list[str]:
    return list(copies_in(root))


def current_path(root: Path, lesson: str) -> Path:
    """Return the notebook that counts for a lesson, or the place for one."""
    return notebooks_in(root).get(lesson, notebook_path(root, lesson))


def is_course_itself(folder: Path) -> bool:
    """Tell whether a folder holds the course's own notebooks, which nobody should work in."""
    own = (shipped.folder("course"), shipped.folder("solutions"))
    return folder.resolve() in own or any(folder.glob("*_*/lesson.md"))


def around(folder: Path) -> Path | None:
    """Return the workspace that is `folder` or holds it directly, as it does a lesson's folder."""
    for root in (folder.resolve(), folder.resolve().parent):
        if is_workspace(root) and not is_course_itself(root):
            return root
    return None


def find(given: Path | None = None) -> Path:
    """Return the workspace that a command means: the one named, this one, or `workspace/`."""
    root = given or around(Path.cwd()) or DEFAULT
    if is_course_itself(root):
        raise UsageError(f"{root} holds the course's own notebooks. Name another folder.")
    return root


def existing(given: Path | None = None) -> Path:
    root = find(given)
    if not lessons_in(root):
        raise UsageError(
            f"There is no workspace at {root}. Make one with `minidata start`, "
            "or name yours with --workspace."
        )
    return root


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def write(path: Path, data: bytes) -> None:
    """Replace a file in one step, once all of its new content is on the disk."""
    try:
        write_whole(path, data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. No work was lost.") from None


def refresh(path: Path, text: str) -> None:
    """Write a generated file, unless it says this already."""
    if not path.is_file() or path.read_bytes() != text.encode():
        write(path, text.encode())


def back_up(root: Path, path: Path) -> Path:
    """Keep a copy of a notebook as it is now, and return the copy's path."""
    data = path.read_bytes()
    name = f"{path.stem}-{time.strftime('%Y-%m-%d-%H%M')}-{digest(data)[:8]}{path.suffix}"
    write(root / BACKUPS / name, data)
    return root / BACKUPS / name


def recall(root: Path | None, topic: str) -> dict[str, Any]:
    """Read private notes. Missing, damaged or of another format, they are empty."""
    try:
        stored = json.loads((root / PRIVATE / f"{topic}.json").read_bytes()) if root else None
    except (OSError, ValueError, RecursionError):
        return {}
    notes = at(stored, "notes")
    return notes if at(stored, "format") == FORMAT and isinstance(notes, dict) else {}


def remember(root: Path | None, topic: str, notes: dict[str, Any]) -> None:
    """Add to the private notes, if this workspace has any and they can be written."""
    if root and notes and (root / PRIVATE).is_dir():
        with _remembering, contextlib.suppress(UsageError):
            stored = {"format": FORMAT, "notes": recall(root, topic) | notes}
            refresh(root / PRIVATE / f"{topic}.json", json.dumps(stored, indent=1, sort_keys=True))

"""What lies in `submitted/STUDENT/LESSON/`, whether `collect` or a person put it there."""

import contextlib
import hashlib
import json
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import parse_utc

from minidata.errors import UsageError
from minidata.school.classroom import deadlines, uploads
from minidata.school.classroom.course import Course
from minidata.school.workspace import intake, matching
from minidata.school.workspace.intake import Notebook
from minidata.school.workspace.matching import Work

RECEIPT, TIMESTAMP = "receipt.json", "timestamp.txt"
FEEDBACK_KEY = "submission_secret.txt"  # By which the exchange returns feedback to its student.


class NoWork(UsageError):
    """A folder holds nothing that can be graded. `status` names the kind of reason."""

    def __init__(self, status: str, problem: str, lesson: str = "") -> None:
        super().__init__(problem)
        self.status, self.lesson = status, lesson  # The lesson that was handed in instead.


@dataclass(frozen=True)
class Chosen:
    path: Path
    work: Work
    remark: str = ""


def notebook_files(folder: Path) -> list[Path]:
    """List the notebooks in a folder, leaving out checkpoints. A link is never followed."""
    if not folder.is_dir():
        return []
    with uploads.uploads_in(folder) as found:
        names = [upload.parts for upload in found if upload.open]
    return [folder.joinpath(*parts) for parts in names if ".ipynb" in parts[-1].lower()]


def choose(folder: Path, released: Notebook, lesson: str) -> Chosen:
    """Find a lesson's notebook by its content. Of several, take the one with most answers."""
    slots = [cell.id for cell in released.cells if cell.flag("solution")]
    ranked: list[tuple[tuple[int, bool, str], Chosen]] = []
    problems = [NoWork(*refusal) for refusal in receipt(folder).get("refused", [])]
    others = []
    for path in notebook_files(folder):
        if (size := path.stat().st_size) > uploads.MAX_FILE_BYTES:
            problems.append(NoWork("too large", uploads.too_large(path.name, size) + "."))
            continue
        try:
            notebook = intake.read(path)
            if (found := intake.recognise(notebook)) != lesson:
                problem = f"{path.name} is {found}, not {lesson}."
                others.append(NoWork("wrong lesson", problem, found))
                continue
        except UsageError as error:
            problems.append(NoWork("unreadable", str(error)))
            continue
        work = matching.match(notebook, released)
        answered = sum(bool(work.answer(slot)) for slot in slots)
        ranked.append(((answered, path.stem == lesson, path.stem), Chosen(path, work)))
    if not ranked:
        reasons = problems + others
        raise reasons[0] if reasons else NoWork("no notebook", "No notebook was handed in.")
    best = max(ranked, key=lambda item: item[0])[1]
    remarks = [f"Another file was left out: {problem}" for problem in problems]
    if len(ranked) > 1:
        remarks.append(f"{len(ranked)} copies were handed in; {best.path.name} was graded.")
    return Chosen(best.path, best.work, " ".join(remarks))


def receipt(folder: Path) -> dict[str, Any]:
    """Return what `collect` noted: the files that it `refused`, if work was `late`, and when."""
    try:
        stored = json.loads((folder / RECEIPT).read_text(encoding="utf-8"))
        refused = [(str(status), str(problem)) for status, problem in stored["refused"]]
        collected = stored.get("collected") and datetime.fromisoformat(stored["collected"])
        return {"refused": refused, "late": stored["late"] is True, "collected": collected}
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return {}


def timestamp(folder: Path) -> datetime | None:
    """Return when the work was handed in, if that is known. Raise `ValueError` on a bad note."""
    if not (folder / TIMESTAMP).is_file():
        return None
    with (folder / TIMESTAMP).open(encoding="utf-8-sig") as file:
        text = file.read(100).strip()
    with contextlib.suppress(UsageError):
        return deadlines.parse_time(text)  # With no zone, it is in that of the due dates.
    try:
        moment: datetime = parse_utc(text)  # nbgrader may name a zone, such as PST.
    except OverflowError as error:
        raise ValueError(str(error)) from None
    return moment


def note_for_the_exchange(course: Course, student: str, lesson: str, step: str) -> None:
    """Give a folder the two files without which nbgrader's Release Feedback stops.

    Its Generate Feedback copies them from `autograded`. Work that did not come by the exchange has
    no key, and gets one that no student can guess.
    """
    unknown = hashlib.sha256(course.secret + f"{student}/{lesson}".encode())
    (folder := course.work(step, student, lesson)).mkdir(parents=True, exist_ok=True)
    for name, otherwise in {TIMESTAMP: "", FEEDBACK_KEY: unknown.hexdigest()}.items():
        path = course.work("submitted", student, lesson) / name
        if path.is_file() and not path.is_symlink():
            shutil.copyfile(path, folder / name)
        else:
            (folder / name).write_text(otherwise, encoding="utf-8")


def digest(folder: Path) -> str:
    """Sum up all in a folder that can change a grade."""
    total = hashlib.sha256(repr(receipt(folder).get("refused", [])).encode())
    try:
        for path in notebook_files(folder):
            total.update(ascii(path.relative_to(folder).parts).encode())
            if path.stat().st_size <= uploads.MAX_FILE_BYTES:
                total.update(hashlib.sha256(path.read_bytes()).digest())
    except (UsageError, OSError) as error:  # Grading will meet it too, and say so.
        total.update(type(error).__name__.encode())
    return total.hexdigest()

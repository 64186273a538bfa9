"""`gradescope`: an autograder's zip for one lesson, and what runs when Gradescope starts it."""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from minidata.school import rewriting
from minidata.school.catalogue import short_name
from minidata.school.classroom import assignments, creation, flags, grading, wheels
from minidata.school.classroom.autograding import Assignment, Submission, autograde
from minidata.school.classroom.course import CONFIG, SETTINGS, Course
from minidata.school.classroom.results import Result
from minidata.school.classroom.roster import Student
from minidata.school.classroom.sandbox import Sandbox
from minidata.school.files import write_json, write_whole
from minidata.school.workspace.limits import Limits

TEMPLATES = Path(__file__).with_name("templates")
USER = "nobody"
UNFINISHED = "Grading did not finish in time, so this 0 is no mark. Tell your instructor."
NO_SCORE = "There is no score yet. Hand the notebook in again, or tell your instructor."


def write_autograder(course: Course, lesson: str) -> Path:
    """Zip the part of a class that grades one lesson, with today's grader to drive it."""
    assignments.ensure(course, lesson)
    grading.try_if_edited(course, lesson, grading.sandbox_for(course), "no autograder was made")
    needed = [lesson, *course.settings.on_own_answers.get(lesson, [])]
    own = [course.root / "secret.txt", course.notebook("source", lesson)]
    own += [*course.frozen.rglob("*"), *(course.root / "release" / lesson).rglob("*")]
    own += [course.notebook("release", name) for name in needed]
    files = {
        f"class/{path.relative_to(course.root).as_posix()}": path.read_bytes()
        for path in own
        if path.is_file() and path.suffix != ".pyc"
    }
    # Nothing about a student goes to the service.
    stored = json.loads((course.root / SETTINGS).read_bytes())
    kept = {key: stored[key] for key in ("format", "version", "uid", "exercises")}
    kept["on_own_answers"] = course.settings.on_own_answers
    files |= {f"class/{SETTINGS}": json.dumps(kept).encode(), f"class/{CONFIG}": b""}
    with tempfile.TemporaryDirectory() as folder:
        rewriting.rewrite(Path(folder, "grader", "minidata"), {}, leave_out=["fast"])
        files |= wheels.files_in(Path(folder))
    frozen = json.loads((course.frozen / "needs.json").read_bytes())["packages"]
    files["requirements.txt"] = "\n".join(sorted({*frozen, *creation.needs()["packages"]})).encode()
    for name in ("setup.sh", "run_autograder"):
        script = (TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")
        files[name] = script.replace("LESSON", lesson).encode()
    path = course.root / "gradescope" / f"{course.id}-{short_name(lesson)}.zip"
    write_whole(path, wheels.zipped(files))
    return path


def main(autograder: str, lesson: str) -> None:
    """Grade the submission. This runs as root, and the student's code as another user."""
    root = Path(autograder)
    results = root / "results" / "results.json"
    write_json(results, {"score": 0, "output": UNFINISHED})
    course = Course.find(root / "source" / "class")
    shared = grading.assignment(course, lesson, Sandbox(None, user=USER), Limits())
    with tempfile.TemporaryDirectory(prefix="minidata-", ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o711)
        library = Path(shutil.copytree(shared.library, Path(folder, "library")))
        shared = replace(shared, library=library)
        result, _ = autograde(Submission(shared, "", root / "submission"), Path(folder))
    if result.problem:
        print(result.problem)  # For the instructor, who can read the autograder's own output.
    authors = _authors(root / "submission_metadata.json")
    result.flags += flags.made_for_others(result.made_for, authors, authors)
    write_json(results, as_results(result, shared))


def _authors(metadata: Path) -> list[Student]:
    users = json.loads(metadata.read_bytes()).get("users") or []
    return [
        Student(str(user.get("sid") or ""), user.get("name") or "", email=user.get("email") or "")
        for user in users
    ]


def as_results(result: Result, shared: Assignment) -> dict[str, Any]:
    """Put a result in Gradescope's form. Flags are hidden, and written answers are left out."""
    if result.status == "failed":  # It may have been the machine's fault, so there is no score.
        return {"output": f"{result.problem} {NO_SCORE}"}
    if result.status != "graded":
        return {"score": 0, "output": f"{result.problem} Hand the notebook in again."}
    tests = []
    for name, points in assignments.points_by_task(shared.released).items():
        if verdict := result.verdicts.get(name):
            tests.append(
                {
                    "name": name if points else f"{name} (optional)",
                    "score": points * verdict["passed"],
                    "max_score": points,
                    "status": "passed" if verdict["passed"] else "failed",
                    "output": verdict["text"],
                    "output_format": "text",
                    "visibility": "visible",
                }
            )
    if result.flags:
        signs = {"name": "To look at", "output": "\n".join(result.flags), "output_format": "text"}
        tests.append(
            signs | {"score": 0, "max_score": 0, "status": "failed", "visibility": "hidden"}
        )
    return {"tests": tests}

"""`minidata check`: grade notebooks or a workspace, and show what comes next."""

import argparse
import contextlib
import json
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from minidata.errors import UsageError
from minidata.school import catalogue, tracks
from minidata.school.workspace import course_map, intake, progress, storage
from minidata.school.workspace.progress import Standing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="default: your workspace"
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(options: argparse.Namespace) -> int:
    paths = options.paths or [storage.existing()]
    track = tracks.DEFAULT if options.paths else course_map.track_of(paths[0])
    found = (pair for path in paths for pair in _notebooks(path))
    notebooks = {path: name for path, name in found if name is None or tracks.holds(track, name)}
    shown = tqdm(notebooks.items(), "Grading", unit="notebook", leave=False, disable=None)
    standings = [progress.grade(path, lesson) for path, lesson in shown]
    for root in filter(None, {storage.around(path.parent) for path in notebooks}):
        twice = course_map.twice(root)
        for lesson in (standing.lesson for standing in standings if standing.lesson in twice):
            print(twice[lesson], file=sys.stderr if options.json else sys.stdout)
        if (root / storage.PRIVATE).is_dir():
            with contextlib.suppress(UsageError):  # A read-only workspace can still be graded.
                course_map.write_page(root)
    print(json.dumps(_as_json(standings), indent=2) if options.json else _as_text(standings, track))
    return int(any(s.problem or s.passed < len(s.required) for s in standings))


def _notebooks(path: Path) -> Iterator[tuple[Path, str | None]]:
    """Yield the notebooks that a path means, each with its lesson if its place tells that."""
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        yield path, None
    elif notebooks := storage.notebooks_in(path):
        yield from ((notebook, lesson) for lesson, notebook in notebooks.items())
    elif counting := _counting_in(path):
        yield from ((notebook, None) for notebook in counting)
    elif (own := path / f"{path.resolve().name}.ipynb").is_file():
        yield own, None
    elif files := sorted(path.glob("*.ipynb")):
        yield from ((file, None) for file in sorted(files, key=_place_in_course))
    else:
        raise UsageError(f"{path} holds no notebook.")


def _counting_in(folder: Path) -> list[Path]:
    """List the notebooks in a folder of a workspace that count for a lesson."""
    root = storage.around(folder)
    notebooks = storage.notebooks_in(root).values() if root else ()
    return [folder / path.name for path in notebooks if path.parent == folder.resolve()]


def _place_in_course(notebook: Path) -> int:
    return catalogue.lesson_names().index(intake.recognise(intake.read(notebook)))


def _as_json(standings: list[Standing]) -> dict[str, Any]:
    exercises: dict[str, dict[str, Any]] = {}
    for standing in standings:
        for name, result in standing.results.items():
            if exercises.get(name, {"passed": True})["passed"]:  # Of two copies, a failure shows.
                exercises[name] = {"lesson": standing.lesson, **asdict(result)}
    following = progress.next_lesson(standings)
    return {
        "format": 1,
        "exercises": exercises,
        "problems": [standing.problem for standing in standings if standing.problem],
        "next": following.lesson if following else None,
    }


def _as_text(standings: list[Standing], track: str) -> str:
    """Explain what was tried and fails. Of a single notebook, list every exercise."""
    parts = []
    for standing in standings:
        lines = [
            result.text
            for result in standing.results.values()
            if len(standings) == 1 or not (result.passed or result.status == "unanswered")
        ]
        if text := standing.problem or "\n".join(lines):
            parts.append(f"{standing.lesson}\n{textwrap.indent(text, '    ')}")
    return "\n\n".join([*parts, str(course_map.CourseMap(standings, track))])

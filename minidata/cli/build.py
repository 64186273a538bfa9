"""`minidata build`: regenerate the notebooks from the lessons' sources."""

import argparse
from pathlib import Path

from minidata.school import catalogue
from minidata.school.authoring import building


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="default: every lesson")
    parser.add_argument(
        "--check", action="store_true", help="execute nothing; fail if a notebook is stale"
    )
    parser.add_argument(
        "--keep-outputs", action="store_true", help="execute a lesson only if its code has changed"
    )


def run(options: argparse.Namespace) -> int:
    root = building.find_root(Path.cwd())
    lessons = list(map(catalogue.find_lesson, options.lessons or catalogue.lesson_names()))
    if options.check:
        problems = [problem for lesson in lessons for problem in building.staleness(root, lesson)]
        verdict = "Run `minidata build`." if problems else "The notebooks are up to date."
        print(*problems, verdict, sep="\n")
        return 1 if problems else 0
    for lesson in lessons:
        print(f"Building {lesson}", flush=True)
        building.build(root, lesson, options.keep_outputs)
    return 0

"""`minidata reset`: start a lesson or one exercise again, and keep the old notebook."""

import argparse
from pathlib import Path

from minidata.school import catalogue
from minidata.school.workspace import course_map, storage, updating


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="such as 07, shuffle or 07_shuffle")
    parser.add_argument("--exercise", metavar="NAME", help="restore only this answer's cell")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="default: workspace")


def run(options: argparse.Namespace) -> int:
    lesson, root = catalogue.find_lesson(options.lesson), storage.existing(options.workspace)
    path, name = storage.current_path(root, lesson), options.exercise
    backup = updating.restore(root, lesson, name) if name else updating.reset(root, lesson)
    print(f"`{name}` was reset in {path}." if name else f"{path} was reset.")
    if remark := course_map.twice(root).get(lesson):
        print(remark)
    if backup:
        print(f"Your old notebook is kept as {backup}")
        print("If the lesson is open in JupyterLab, choose File > Reload Notebook from Disk.")
    course_map.write_page(root)
    return 0

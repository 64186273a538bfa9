"""`minidata reset`: start a lesson afresh, keeping the old notebook."""

import argparse
from pathlib import Path

from minidata.school import catalogue
from minidata.school.workspace import course_map, storage, updating


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="such as 07, shuffle or 07_shuffle")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="default: workspace")


def run(options: argparse.Namespace) -> int:
    lesson, root = catalogue.find_lesson(options.lesson), storage.existing(options.workspace)
    backup = updating.reset(root, lesson)
    print(f"{storage.notebook_path(root, lesson)} is fresh.")
    if backup:
        print(f"Your old notebook is kept as {backup}")
        print("If the lesson is open in JupyterLab, choose File > Reload Notebook from Disk.")
    course_map.write_page(root)
    return 0

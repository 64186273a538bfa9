"""`minidata export`: make the learner's own package from their answers."""

import argparse
from pathlib import Path

from minidata.school.workspace import exporting, storage
from minidata.school.workspace.own_answers import PASSES, UNANSWERED


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder for the package")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="default: workspace")


def run(options: argparse.Namespace) -> int:
    root = storage.existing(options.workspace)
    print(f"Checking the answers in {root}", flush=True)
    answers = exporting.export(root, options.folder)
    for answer in answers:
        if answer.verdict not in (PASSES, UNANSWERED):
            fate = (
                "It is in the package as it is" if exporting.is_used(answer) else "It is left out"
            )
            print(f"Your `{answer.name}` ({answer.lesson}) {answer.verdict}. {fate}.")
    print(f"Made {options.folder}, with {sum(map(exporting.is_used, answers))} of your answers.")
    print("Its README says which they are, and how to install and test it.")
    return 0

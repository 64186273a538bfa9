"""`minidata export`: make the learner's own package from their answers."""

import argparse
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.own_package import exporting as own
from minidata.school.own_package import readme
from minidata.school.workspace import exporting, storage
from minidata.school.workspace.own_answers import PASSES, UNANSWERED
from minidata.wording import backticked


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder for the package")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="default: workspace")
    parser.add_argument(
        "--own", action="store_true", help="only your code from projects 1 and 2, not the library"
    )
    parser.add_argument(
        "--name", help=f"with --own, the name to import; default: {own.DEFAULT_NAME}"
    )


def run(options: argparse.Namespace) -> int:
    if options.name is not None and not options.own:
        raise UsageError("--name goes with --own. Without that, the package is called minidata.")
    root = storage.existing(options.workspace)
    print(f"Checking the answers in {root}", flush=True)
    if options.own:
        _export_own(
            root, options.folder, own.DEFAULT_NAME if options.name is None else options.name
        )
    else:
        _export_library(root, options.folder)
    return 0


def _export_own(root: Path, folder: Path, name: str) -> None:
    result = own.export(root, folder, name)
    for stage, verdict in result.verdicts.items():
        if stage in result.lost:
            print(f"`{stage}` passes in its notebook, but not in the package.\n{verdict.text}")
        elif not verdict.passed:
            print(f"`{stage}` {readme.state(verdict)}.")
    if foreign := result.package.foreign:
        names = backticked(sorted(foreign))
        print(f"Your code imports {names}, which the package does not install.")
    passed = sum(verdict.passed for verdict in result.verdicts.values())
    print(f"Made {folder}. Its package `{name}` passes {passed} of {len(result.verdicts)} stages.")
    print("Its README says what it passed, and how to install it.")


def _export_library(root: Path, folder: Path) -> None:
    answers = exporting.export(root, folder)
    for answer in answers:
        if answer.verdict not in (PASSES, UNANSWERED):
            fate = (
                "It is in the package as it is" if exporting.is_used(answer) else "It is left out"
            )
            print(f"Your `{answer.name}` ({answer.lesson}) {answer.verdict}. {fate}.")
    print(f"Made {folder}, with {sum(map(exporting.is_used, answers))} of your answers.")
    print("Its README says which they are, and how to install and test it.")

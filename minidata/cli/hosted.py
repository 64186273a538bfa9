"""`minidata hosted`: write the lessons as notebooks that install the course on Colab."""

import argparse
from pathlib import Path

from minidata.school import address
from minidata.school.authoring import publishing
from minidata.school.workspace import hosting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=address.HOSTED,
        metavar="DIR",
        help="default: hosted",
    )


def run(options: argparse.Namespace) -> int:
    publishing.write(hosting.files(), options.folder)
    print(f"Wrote the notebooks in {options.folder}.")
    if address.REPOSITORY:
        print(f"The Colab buttons work once they are in {address.HOSTED}/ at {address.REPOSITORY}.")
    else:
        print(f"Hand them out with {hosting.WHEEL}. In a clone, this makes it:")
        print("    pip wheel --no-deps .")
    return 0

"""`minidata book`: render the course as static pages that read offline."""

import argparse
from pathlib import Path

from minidata.errors import UsageError
from minidata.school import shipped
from minidata.school.authoring import book, publishing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("site"), metavar="DIR", help="default: site"
    )
    parser.add_argument(
        "--url", default="", help="where the book will be published, for the essay's link"
    )


def run(options: argparse.Namespace) -> int:
    if not shipped.lessons("solutions"):
        raise UsageError("The book's figures come from the solutions, which this copy lacks.")
    publishing.write(book.pages(options.url), options.folder)
    print(f"Open {(options.folder / book.INDEX).resolve()} in a browser.")
    print(f"The essay, {book.ESSAY}, is one file that works anywhere.")
    return 0

"""The `minidata` command. Each subcommand is a thin module with `configure` and `run`."""

import argparse
import importlib
import os
import shutil
import sys
from collections.abc import Sequence

from minidata import __version__, console
from minidata.errors import OpError, UsageError

# Only the chosen command's module is imported: nbgrader alone takes seconds to load.
COMMANDS = {
    "start": ("start", "make or update your workspace and open it in JupyterLab"),
    "check": ("check", "grade your notebooks and show what comes next"),
    "reset": ("reset", "start a lesson or one exercise again, and keep the old notebook"),
    "export": ("export", "make your own package from your answers"),
    "inspect": ("inspect", "show what a TFRecord file holds"),
    "convert": ("convert", "turn CSV or TSV tables into sharded TFRecords"),
    "class": ("classroom", "hand out, collect and grade lessons for a class"),
    "build": ("build", "regenerate the notebooks from the lessons' sources"),
    "book": ("book", "render the course as static pages that read offline"),
    "hosted": ("hosted", "write the lessons as notebooks for Colab"),
}


def skip_slow_import() -> None:
    """Keep jsonschema from loading an optional grammar, which takes seconds and serves nothing."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake ends in one line and status 2, never a traceback."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    skip_slow_import()
    console.allow_any_text()
    try:
        options = _parse(arguments)
        status = int(options.run(options))
        print(end="", flush=True)  # Output that cannot be written is a failure too.
        return status
    except (UsageError, OpError, OSError) as error:
        if isinstance(error, BrokenPipeError) and not _can_print("\n"):
            return 141  # As after `| head`: a shell's status for a program whose reader has left.
        print(f"minidata {arguments[0]}: {_problem(error)}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        advice = "For the whole course, run `pip install .` in a clone."
        print(f"minidata {arguments[0]}: {error.name} is not installed. {advice}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        _can_print("")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="minidata", description="Rebuild tf.data in NumPy.")
    parser.add_argument("--version", action="version", version=f"minidata {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = importlib.import_module(f"minidata.cli.{module_name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments)


def _problem(error: Exception) -> str:
    if isinstance(error, shutil.Error) and isinstance(error.args[0], list):
        return str(error.args[0][0][-1])  # A copy of a folder lists every file that failed.
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}"
    return str(error)


def _can_print(text: str) -> bool:
    """Try standard output. If it fails, send the rest nowhere, or Python complains as it ends."""
    try:
        print(end=text, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True

"""The `minidata` command. Each subcommand is a thin module with `configure` and `run`."""

import argparse
import importlib
import io
import os
import shutil
import sys
from collections.abc import Sequence

from minidata import __version__
from minidata.errors import OpError, UsageError

# Only the chosen command's module is imported: nbgrader alone takes seconds to load.
COMMANDS = {
    "start": ("start", "make or update your workspace and open it in JupyterLab"),
    "check": ("check", "grade your notebooks and show what comes next"),
    "reset": ("reset", "start a lesson afresh, keeping the old notebook"),
    "export": ("export", "make your own package from your answers"),
    "inspect": ("inspect", "show what a TFRecord file holds"),
    "convert": ("convert", "turn CSV or TSV tables into sharded TFRecords"),
    "class": ("classroom", "hand out, collect and grade lessons for a class"),
    "build": ("build", "regenerate the notebooks from the lessons' sources"),
    "book": ("book", "render the course as static pages that read offline"),
}


def skip_slow_import() -> None:
    """Keep jsonschema from loading an optional grammar, which takes seconds and serves nothing."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _drop_broken_output(error: OSError) -> bool:
    """If standard output takes nothing more, send the rest of it nowhere, and return `True`."""
    try:
        print(end="\n" if isinstance(error, BrokenPipeError) else "", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake ends in one line and status 2, never a traceback."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    skip_slow_import()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Some consoles cannot show ✓.
    parser = argparse.ArgumentParser(prog="minidata", description="Rebuild tf.data in NumPy.")
    parser.add_argument("--version", action="version", version=f"minidata {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = importlib.import_module(f"minidata.cli.{module_name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        status = int(options.run(options))
        print(end="", flush=True)  # A failure to print must come here, and not as Python ends.
        return status
    except (UsageError, OpError) as error:
        problem = str(error)
    except shutil.Error as error:  # A copy of a folder lists every file that failed.
        problem = error.args[0][0][-1] if isinstance(error.args[0], list) else str(error)
    except OSError as error:
        if _drop_broken_output(error) and isinstance(error, BrokenPipeError):
            return 141  # As after `| head`: a shell's status for a program whose reader has left.
        where = f"{error.filename}: " if error.filename else ""
        problem = f"{where}{error.strerror or error}"
    except KeyboardInterrupt:
        return 130
    print(f"minidata {options.command}: {problem}", file=sys.stderr)
    return 2
